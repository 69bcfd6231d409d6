"""An answer's body: whole, unpacked and within its limit."""

import re
from collections.abc import Mapping

import aiohttp

from airflow_provider_monitor.extract.compression import decoded
from airflow_provider_monitor.extract.cut_markup import where_cut
from airflow_provider_monitor.model.errors import ExtractionError, FetchError, TransientError
from airflow_provider_monitor.model.page import Page

_GARBLED = "the answer was cut off or garbled"
_UNREADABLE = ("compress", "dcb", "dcz")  # other unknown names, such as `UTF-8`, stand for no coding


async def read_body(response: aiohttp.ClientResponse, limit: int) -> tuple[bytes, bytes]:
    """The body, and the bytes in which it was sent."""
    try:
        sent = await _received(response, limit)
        body = _unpacked(sent, response, limit)
    except (aiohttp.ClientPayloadError, ExtractionError):
        raise TransientError(_GARBLED) from None
    _check_size(len(body), limit)
    return body, sent


def states_its_end(headers: Mapping[str, str]) -> bool:
    """If not, a connection that is lost looks like the end of the body."""
    return "content-length" in headers or "chunked" in headers.get("transfer-encoding", "").lower()


def check_markup(page: Page) -> None:
    """Raises if a web page was cut off. For an answer whose end only the connection's end has shown."""
    # Some sites answer for robots.txt with any page, which must not keep us from all the others.
    is_web_page = "html" in (page.media_type or "html") and not page.url.endswith("/robots.txt")
    if is_web_page and (place := where_cut(page.body)):
        raise TransientError(f"the answer was cut off: it states no length, and its markup stops {place}")


async def _received(response: aiohttp.ClientResponse, limit: int) -> bytes:
    parts, size = list[bytes](), 0
    async for part in response.content.iter_any():
        parts.append(part)
        size += len(part)
        _check_size(max(size, response.content_length or 0), limit)
    return b"".join(parts)


def _unpacked(body: bytes, response: aiohttp.ClientResponse, limit: int) -> bytes:
    named = ",".join(response.headers.getall("content-encoding", ())).lower()
    codings = [name.removeprefix("x-") for name in re.findall(r"[\w-]+", named)]
    if body and (unknown := next((name for name in codings if name in _UNREADABLE), None)):
        raise FetchError(f"the answer is compressed with {unknown}, which we cannot unpack")
    return decoded(body, codings, limit)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise FetchError(f"the page is larger than {limit >> 20} MB")
