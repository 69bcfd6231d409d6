"""One HTTP request, within limits on size and time."""

import re
import socket
from contextlib import suppress
from datetime import UTC, datetime
from http.client import responses
from ipaddress import ip_address

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from isal import isal_zlib
from yarl import URL

from airflow_provider_monitor.config.deployment import conceal
from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.fetch.access import ANONYMOUS, Access
from airflow_provider_monitor.fetch.guard import AddressGuard
from airflow_provider_monitor.model.errors import FetchError, RefusedError, TransientError
from airflow_provider_monitor.model.page import MAX_LISTING_BYTES, MAX_PAGE_BYTES, Page, Role
from airflow_provider_monitor.model.poll import Validators

_MAX_HEADER_BYTES = 64 * 1024  # security policies of big sites outgrow aiohttp's 8 KB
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


class Http:
    def __init__(self, fetch: Fetch, guard: AddressGuard, access: Access = ANONYMOUS) -> None:
        self._guard = guard
        self._access = access
        self._relay = access.relay(guard)
        self._seconds = fetch.timeout
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=_GuardedResolver(guard), limit=0),
            cookie_jar=aiohttp.CookieJar(unsafe=True),
            headers={"User-Agent": fetch.user_agent, "Accept": _ACCEPT, "Accept-Encoding": "gzip"},
            auto_decompress=False,  # aiohttp takes a gzip stream that is cut off for a whole one
            timeout=aiohttp.ClientTimeout(total=fetch.timeout),
            max_field_size=_MAX_HEADER_BYTES,
            read_bufsize=256 * 1024,
        )

    async def close(self) -> None:
        await self._session.close()
        if self._relay:
            await self._relay.close()

    async def request(self, url: str, role: Role, validators: Validators | None = None) -> Page:
        """The answer, whatever its status. Redirects are not followed."""
        target = URL(url, encoded=True).with_fragment(None)
        self._check_literal_address(target.host or "")
        headers, proxy = self._headers(url, validators), await self._relay.start() if self._relay else None
        try:
            async with self._session.get(
                target, headers=headers, proxy=proxy, allow_redirects=False
            ) as response:
                body = await _read(response, MAX_LISTING_BYTES if role == Role.LISTING else MAX_PAGE_BYTES)
        except TimeoutError:
            raise TransientError(f"no complete answer within {self._seconds:g} s") from None
        except aiohttp.ClientSSLError as error:
            raise FetchError(f"the TLS connection failed: {error}") from None
        except aiohttp.ClientPayloadError:
            raise TransientError("the answer was cut off or garbled") from None
        except (aiohttp.ClientError, OSError) as error:
            raise self._connection_failure(target.host or "", error) from None
        except ValueError as error:
            raise FetchError(f"the URL cannot be requested: {conceal(error)}") from None
        kept = {name: _printable(value) for name in _KEPT_HEADERS if (value := response.headers.get(name))}
        return Page(url, body, datetime.now(UTC), url, response.status, kept, role)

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
        return TransientError(f"the connection failed: {conceal(cause) or type(cause).__name__}")

    def _check_literal_address(self, host: str) -> None:
        try:
            ip_address(host)
        except ValueError:
            return  # a name, which the resolver checks
        self._guard.check(host, host)


def status_line(status: int) -> str:
    return f"HTTP {status} {responses.get(status, '')}".strip()


async def _read(response: aiohttp.ClientResponse, limit: int) -> bytes:
    parts, size = list[bytes](), 0
    while max(size, response.content_length or 0) <= limit:
        if not (part := await response.content.readany()):
            body = _inflated(b"".join(parts), response.headers.get("content-encoding", ""), limit + 1)
            if len(body) > limit:
                break
            return body
        parts.append(part)
        size += len(part)
    raise FetchError(f"the page is larger than {limit >> 20} MB")


def _inflated(body: bytes, coding: str, limit: int) -> bytes:
    coding = coding.lower().removeprefix("x-")
    if body and coding in ("br", "zstd", "compress"):
        raise FetchError(f"the answer is compressed with {coding}, which we did not ask for")
    if not body or coding not in ("gzip", "deflate"):
        return body
    wbits = 31 if coding == "gzip" else 15 if body[0] & 15 == 8 else -15  # deflate may be bare
    inflater = isal_zlib.decompressobj(wbits)
    with suppress(isal_zlib.IsalError):  # type: ignore[arg-type]  # its stub calls the class an instance
        plain = inflater.decompress(body, limit)
        if inflater.eof or len(plain) == limit:
            return plain
    raise TransientError("the answer was cut off or garbled")


def _printable(value: str) -> str:
    """Escapes bytes outside ASCII as a URL does, which is what a raw `Location` needs."""
    raw = value.encode(errors="surrogateescape")
    return re.sub(rb"[^ -~]", lambda byte: b"%%%02X" % byte[0][0], raw).decode()
