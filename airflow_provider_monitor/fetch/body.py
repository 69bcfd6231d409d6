"""An answer's body: whole, unpacked and within its limit."""

import aiohttp

from airflow_provider_monitor.extract.compression import GZIP_MAGIC, gunzipped, inflated
from airflow_provider_monitor.model.errors import ExtractionError, FetchError, TransientError

_GARBLED = "the answer was cut off or garbled"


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
    codings = ",".join(response.headers.getall("content-encoding", ())).lower()
    if not body or body.startswith(GZIP_MAGIC):
        return gunzipped(body, limit)
    if unknown := next((name for name in ("br", "zstd", "compress") if name in codings), None):
        raise FetchError(f"the answer is compressed with {unknown}, which we did not ask for")
    if "gzip" in codings:
        raise TransientError(_GARBLED)
    return inflated(body, limit) if "deflate" in codings else body


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise FetchError(f"the page is larger than {limit >> 20} MB")
