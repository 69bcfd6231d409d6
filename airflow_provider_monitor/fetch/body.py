"""An answer's body: whole, unpacked and within its limit."""

import re

import aiohttp

from airflow_provider_monitor.extract.compression import decoded
from airflow_provider_monitor.model.errors import ExtractionError, FetchError, TransientError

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
