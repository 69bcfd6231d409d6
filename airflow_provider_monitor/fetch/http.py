"""One HTTP request, within limits on size and time."""

import asyncio
import re
import socket
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from http.cookies import Morsel
from ipaddress import ip_address
from types import SimpleNamespace
from urllib.parse import quote, unquote

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from airflow_provider_monitor.config.deployment import redact
from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.extract.response.compression import decoded
from airflow_provider_monitor.extract.response.cut_markup import where_cut
from airflow_provider_monitor.fetch.address_guard import AddressGuard
from airflow_provider_monitor.fetch.credentials import Credentials
from airflow_provider_monitor.fetch.status_and_retries import is_success
from airflow_provider_monitor.model.errors import ExtractionError, FetchError, RefusedError, TransientError
from airflow_provider_monitor.model.page import MAX_LISTING_BYTES, MAX_PAGE_BYTES, Page, Role
from airflow_provider_monitor.model.poll import Validators

KEPT_HEADERS = (
    "cf-mitigated",
    "x-amzn-waf-action",
    "content-type",
    "content-language",
    "date",
    "location",
    "retry-after",
)
"""The response headers that every page keeps. Cookies and the like stay out of the archive."""
# A rendered page has no validators: an app's ETag stays the same while its stories change.
_KEPT_OVER_HTTP = (*KEPT_HEADERS, "etag", "last-modified", "refresh")
# The security policies, cookies and preloads of big sites outgrow aiohttp's 8 KB and 128 lines.
_MAX_HEADER_BYTES = 64 * 1024
_MAX_HEADERS = 500
_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_COOKIE_VALUE = re.compile("(?<==)[^;]*")
_UNSUPPORTED_CODINGS = ("compress", "dcb", "dcz")  # other unknown names, such as `UTF-8`, mean no coding


class HttpClient:
    """One aiohttp session, behind the address guard and the section's proxy."""

    def __init__(self, fetch: Fetch, guard: AddressGuard, credentials: Credentials) -> None:
        self._guard = guard
        self._credentials = credentials
        self._relay = credentials.relay(guard)
        self._seconds = fetch.timeout
        tracing = aiohttp.TraceConfig()
        tracing.on_request_headers_sent.append(_set_sent)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=_GuardedResolver(guard), limit=0),
            cookie_jar=_VerbatimJar(unsafe=True),
            headers={"User-Agent": fetch.user_agent, "Accept": _ACCEPT, "Accept-Encoding": "gzip"},
            auto_decompress=False,  # aiohttp takes a gzip stream that is cut off for a whole one
            timeout=aiohttp.ClientTimeout(total=fetch.timeout),
            max_field_size=_MAX_HEADER_BYTES,
            max_headers=_MAX_HEADERS,
            read_bufsize=256 * 1024,
            trace_configs=[tracing],
        )

    async def close(self) -> None:
        await self._session.close()
        if self._relay:
            await self._relay.close()

    async def request(
        self, url: str, role: Role, validators: Validators | None, has_left: asyncio.Event
    ) -> Page:
        """The response, whatever its status. Redirects are not followed. The event is set as it is sent."""
        target = URL(self._credentials.restore_secrets(url), encoded=True).with_fragment(None)
        self._check_literal_address(target.raw_host or "")
        headers, proxy = self._headers(url, validators), await self._relay.start() if self._relay else None
        try:
            async with self._session.get(
                target, headers=headers, proxy=proxy, allow_redirects=False, trace_request_ctx=has_left
            ) as response:
                body, sent = await _read_body(response, role)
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
        kept = {name: _escaped(value) for name in _KEPT_OVER_HTTP if (value := response.headers.get(name))}
        page = Page(url, body, datetime.now(UTC), url, response.status, kept, role, sent=sent)
        was_compressed = body != sent  # a compressed stream marks its own end
        if is_success(page.status) and not (was_compressed or states_its_end(response.headers)):
            check_markup(page)
        return page

    def _headers(self, url: str, validators: Validators | None) -> dict[str, str]:
        headers = {
            "If-None-Match": validators.etag if validators else None,
            "If-Modified-Since": validators.last_modified if validators else None,
            "Cookie": self._credentials.cookie_header_for(url),  # aiohttp adds those that the site has set
        }
        return {name: value for name, value in headers.items() if value} | self._credentials.headers_for(url)

    def _connection_failure(self, host: str, error: Exception) -> FetchError:
        cause = self._relay.failures.get(host, error) if self._relay else error
        if isinstance(cause, RefusedError):
            return RefusedError(str(cause))
        return TransientError(f"the connection failed: {redact(cause) or type(cause).__name__}")

    def _check_literal_address(self, host: str) -> None:
        try:
            ip_address(host)
        except ValueError:
            return  # a name, which the resolver checks
        self._guard.check(host, host)


def states_its_end(headers: Mapping[str, str]) -> bool:
    """Whether the headers say where the body ends. If not, a lost connection looks like its end."""
    return "content-length" in headers or "chunked" in headers.get("transfer-encoding", "").lower()


def check_markup(page: Page) -> None:
    """Raises if a web page's markup was cut off. It is for a response that does not state its end."""
    # Some sites serve any web page as robots.txt. A fault in it must not keep us from the whole site.
    is_web_page = "html" in (page.media_type or "html") and not page.url.endswith("/robots.txt")
    if is_web_page and (place := where_cut(page.body)):
        raise TransientError(f"the answer was cut off: it states no length, and its markup stops {place}")


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise FetchError(f"the page is larger than {limit >> 20} MB")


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
    """Sends a cookie back as it came, as browsers do. aiohttp would change or drop one with quotes."""

    def update_cookies_from_headers(self, headers: Sequence[str], response_url: URL) -> None:
        def escape(value: re.Match[str]) -> str:
            return quote(value[0].strip(), errors="replace")

        escaped = [_COOKIE_VALUE.sub(escape, header, count=1) for header in headers]
        super().update_cookies_from_headers(escaped, response_url)

    def _build_morsel(self, cookie: Morsel[str]) -> Morsel[str]:
        original = Morsel[str]()
        original.set(cookie.key, unquote(cookie.value), unquote(cookie.value))
        return original


async def _set_sent(_session: aiohttp.ClientSession, trace: SimpleNamespace, _headers: object) -> None:
    trace.trace_request_ctx.set()


async def _read_body(response: aiohttp.ClientResponse, role: Role) -> tuple[bytes, bytes]:
    """The body, and the bytes in which it was sent."""
    limit = MAX_LISTING_BYTES if role == Role.LISTING else MAX_PAGE_BYTES
    try:
        sent = await _received(response, limit)
        body = _decompressed(sent, response, limit)
        check_size(len(body), limit)
    except (aiohttp.ClientPayloadError, ExtractionError, FetchError) as error:
        if not is_success(response.status):
            return b"", b""  # a bad body must not hide a redirect or an error status
        if isinstance(error, FetchError):
            raise
        raise TransientError("the answer was cut off or garbled") from None
    return body, sent


async def _received(response: aiohttp.ClientResponse, limit: int) -> bytes:
    parts, size = list[bytes](), 0
    async for part in response.content.iter_any():
        parts.append(part)
        size += len(part)
        check_size(max(size, response.content_length or 0), limit)
    return b"".join(parts)


def _decompressed(body: bytes, response: aiohttp.ClientResponse, limit: int) -> bytes:
    named = ",".join(response.headers.getall("content-encoding", ())).lower()
    codings = [name.removeprefix("x-") for name in re.findall(r"[\w-]+", named)]
    if body and (unknown := next((name for name in codings if name in _UNSUPPORTED_CODINGS), None)):
        raise FetchError(f"the answer is compressed with {unknown}, which we cannot unpack")
    return decoded(body, codings, limit)


def _escaped(value: str) -> str:
    """Escapes bytes outside ASCII as a URL does, which is what a raw `Location` needs."""
    raw = value.encode(errors="surrogateescape")
    return re.sub(rb"[^ -~]", lambda byte: b"%%%02X" % byte[0][0], raw).decode()
