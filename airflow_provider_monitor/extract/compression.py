"""Unpacks gzip and deflate under a cap, and never takes a part of a stream for the whole.

Each function gives up once it has more than `limit` bytes, so its caller can tell by the length.
"""

from contextlib import suppress

from isal import isal_zlib

from airflow_provider_monitor.model.errors import ExtractionError

GZIP_MAGIC = b"\x1f\x8b"

_GZIP, _ZLIB, _BARE = 31, 15, -15
_LAYERS = 3  # a `.gz` file may be packed again by its server, and once more by a cache
_MAX_MEMBERS = 100


def gunzipped(body: bytes, limit: int) -> bytes:
    """Goes by the bytes, since names and headers are often wrong. Anything but gzip is given as it is."""
    for _ in range(_LAYERS):
        if body.startswith(GZIP_MAGIC) and len(body) <= limit:
            body = _members(body, limit)
    return body


def inflated(body: bytes, limit: int) -> bytes:
    """HTTP's `deflate`, which some servers send without its zlib wrapper."""
    return _stream(body, _ZLIB if body[0] & 15 == 8 else _BARE, limit)[0]


def _members(body: bytes, limit: int) -> bytes:
    """A file may be several streams in a row. Anything else after it, such as a cache's note, is dropped."""
    plain = b""
    for _ in range(_MAX_MEMBERS):
        member, body = _stream(body, _GZIP, limit - len(plain))
        plain += member
        if len(plain) > limit or not body.startswith(GZIP_MAGIC):
            return plain
    raise ExtractionError(f"the compressed file has more than {_MAX_MEMBERS} parts")


def _stream(body: bytes, form: int, limit: int) -> tuple[bytes, bytes]:
    """What the first stream holds, and the bytes that follow it."""
    inflater = isal_zlib.decompressobj(form)
    with suppress(isal_zlib.IsalError):  # type: ignore[arg-type]  # its stub calls the class an instance
        plain = inflater.decompress(body, limit + 1)
        if inflater.eof or len(plain) > limit:
            return plain, inflater.unused_data
    raise ExtractionError("the compressed file is cut off or damaged")
