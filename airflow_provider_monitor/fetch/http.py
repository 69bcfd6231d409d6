"""One HTTP request, within limits on size and time."""

import re
import socket
from datetime import UTC, datetime
from http.cookies import Morsel
from ipaddress import ip_address

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from airflow_provider_monitor.config.deployment import redact
from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.fetch.access import ANONYMOUS, Credentials
from airflow_provider_monitor.fetch.answers import is_success
from airflow_provider_monitor.fetch.body import check_markup, read_body, states_its_end
from airflow_provider_monitor.fetch.guard import AddressGuard
from airflow_provider_monitor.model.errors import FetchError, RefusedError, TransientError
from airflow_provider_monitor.model.page import MAX_LISTING_BYTES, MAX_PAGE_BYTES, Page, Role
from airflow_provider_monitor.model.poll import Validators

# The security policies, cookies and preloads of big sites outgrow aiohttp's 8 KB and 128 lines.
_MAX_HEADER_BYTES = 64 * 1024
_MAX_HEADERS = 500
# Cookies and the like stay out of the archive.
_KEPT_HEADERS = (
    "cf-mitigated",
    "x-amzn-waf-action",
    "content-type",
    "content-language",
    "date",
    "etag",
    "last-modified",
    "location",
    "refresh",
    "retry-after",
)
_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class _GuardedResolver(AbstractResolver):
    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_INET) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in await self._guard.addresses(host, port)
        ]

    async def close(self) -> None:
        pass


class _VerbatimJar(aiohttp.CookieJar):
    """A browser returns a value as it came. aiohttp adds quotes or, with `quote_cookie` off, removes them."""

    def _build_morsel(self, cookie: Morsel[str]) -> Morsel[str]:
        return cookie


class Http:
    def __init__(self, fetch: Fetch, guard: AddressGuard, access: Credentials = ANONYMOUS) -> None:
        self._guard = guard
        self._access = access
        self._relay = access.relay(guard)
        self._seconds = fetch.timeout
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=_GuardedResolver(guard), limit=0),
            cookie_jar=_VerbatimJar(unsafe=True),
            headers={"User-Agent": fetch.user_agent, "Accept": _ACCEPT, "Accept-Encoding": "gzip"},
            auto_decompress=False,  # aiohttp takes a gzip stream that is cut off for a whole one
            timeout=aiohttp.ClientTimeout(total=fetch.timeout),
            max_field_size=_MAX_HEADER_BYTES,
            max_headers=_MAX_HEADERS,
            read_bufsize=256 * 1024,
        )

    async def close(self) -> None:
        await self._session.close()
        if self._relay:
            await self._relay.close()

    async def request(self, url: str, role: Role, validators: Validators | None = None) -> Page:
        """The answer, whatever its status. Redirects are not followed."""
        target = URL(self._access.revealed(url), encoded=True).with_fragment(None)
        self._check_literal_address(target.raw_host or "")
        headers, proxy = self._headers(url, validators), await self._relay.start() if self._relay else None
        try:
            async with self._session.get(
                target, headers=headers, proxy=proxy, allow_redirects=False
            ) as response:
                body, sent = await _body(response, role)
        except TimeoutError:
            raise TransientError(f"no complete answer within {self._seconds:g} s") from None
        except aiohttp.ClientSSLError as error:
            raise FetchError(f"the TLS connection failed: {redact(error)}") from None
        except aiohttp.ClientResponseError as error:
            fault = redact(" ".join(error.message.split()))
            raise TransientError(f"the answer is not valid HTTP: {fault}") from None
        except (aiohttp.ClientError, OSError) as error:
            raise self._connection_failure(target.raw_host or "", error) from None
        except ValueError as error:
            raise FetchError(f"the URL cannot be requested: {redact(error)}") from None
        kept = {name: _printable(value) for name in _KEPT_HEADERS if (value := response.headers.get(name))}
        page = Page(url, body, datetime.now(UTC), url, response.status, kept, role, sent=sent)
        is_unpacked = body != sent  # a compressed stream marks its own end
        if is_success(page.status) and not (is_unpacked or states_its_end(response.headers)):
            check_markup(page)
        return page

    def _headers(self, url: str, validators: Validators | None) -> dict[str, str]:
        headers = {
            "If-None-Match": validators.etag if validators else None,
            "If-Modified-Since": validators.last_modified if validators else None,
            "Cookie": self._access.cookie_header_for(url),  # aiohttp adds those that the site has set
        }
        return {name: value for name, value in headers.items() if value} | self._access.headers_for(url)

    def _connection_failure(self, host: str, symptom: Exception) -> FetchError:
        cause = self._relay.failures.get(host, symptom) if self._relay else symptom
        if isinstance(cause, RefusedError):
            return RefusedError(str(cause))
        return TransientError(f"the connection failed: {redact(cause) or type(cause).__name__}")

    def _check_literal_address(self, host: str) -> None:
        try:
            ip_address(host)
        except ValueError:
            return  # a name, which the resolver checks
        self._guard.check(host, host)


async def _body(response: aiohttp.ClientResponse, role: Role) -> tuple[bytes, bytes]:
    """A redirect or an error says all in its head, which a bad body must not hide."""
    try:
        return await read_body(response, MAX_LISTING_BYTES if role == Role.LISTING else MAX_PAGE_BYTES)
    except FetchError:
        if is_success(response.status):
            raise
        return b"", b""


def _printable(value: str) -> str:
    """Escapes bytes outside ASCII as a URL does, which is what a raw `Location` needs."""
    raw = value.encode(errors="surrogateescape")
    return re.sub(rb"[^ -~]", lambda byte: b"%%%02X" % byte[0][0], raw).decode()
