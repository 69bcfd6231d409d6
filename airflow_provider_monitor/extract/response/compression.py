"""Decompresses gzip, deflate, Brotli and Zstandard up to a size limit. A stream that is cut off is an error.

Each function stops once it has more than `limit` bytes, so its caller can tell by the length.
"""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import brotli
from isal import isal_zlib

from airflow_provider_monitor.model.errors import ExtractionError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GZIP_MAGIC = b"\x1f\x8b"

_GZIP, _ZLIB, _BARE = 31, 15, -15
_LAYERS = 3  # a `.gz` file may be packed again by its server, and once more by a cache
_MAX_MEMBERS = 100
_DAMAGED = "the compressed file is cut off or damaged"


def decoded(body: bytes, codings: Sequence[str], limit: int) -> bytes:
    """A response's body without its content codings, which are listed in the order that they were applied."""
    # A proxy may name gzip again. Whether it also packed again is seen at the end.
    for coding in reversed(["gzip"] if set(codings) == {"gzip"} else codings):
        if body and len(body) <= limit and coding in _DECODERS:
            # Servers call gzip by other names too. Only a Brotli stream can begin with the same bytes.
            is_gzip = coding != "br" and body.startswith(GZIP_MAGIC)
            body = _DECODERS["gzip" if is_gzip else coding](body, limit)
    return gunzipped(body, limit)


def gunzipped(body: bytes, limit: int) -> bytes:
    """The body without any layers of gzip. The bytes decide, since names and headers are often wrong."""
    for _ in range(_LAYERS):
        if body.startswith(GZIP_MAGIC) and len(body) <= limit:
            body = _from_gzip(body, limit)
    return body


def _from_gzip(body: bytes, limit: int) -> bytes:
    return _members(body, limit, lambda: isal_zlib.decompressobj(_GZIP), GZIP_MAGIC[:1])


def _from_zstandard(body: bytes, limit: int) -> bytes:
    return _members(body, limit, zstd.ZstdDecompressor, b"")


def _from_deflate(body: bytes, limit: int) -> bytes:
    # Some servers send it without its zlib wrapper.
    return _stream(body, limit, isal_zlib.decompressobj(_ZLIB if body[0] & 15 == 8 else _BARE))[0]


def _from_brotli(body: bytes, limit: int) -> bytes:
    decompressor = brotli.Decompressor()
    with suppress(brotli.error):
        plain: bytes = decompressor.process(body, output_buffer_limit=limit + 1)
        if decompressor.is_finished() or len(plain) > limit:
            return plain
    raise ExtractionError(_DAMAGED)


def _members(body: bytes, limit: int, decompressor: Callable[[], Any], start: bytes) -> bytes:
    """The content of several streams in a row. A rest that does not begin with `start` is dropped."""
    plain = b""
    for _ in range(_MAX_MEMBERS):
        member, body = _stream(body, limit - len(plain), decompressor())
        plain += member
        if len(plain) > limit or not (body and body.startswith(start)):  # a cache may append a note
            return plain
    raise ExtractionError(f"the compressed file has more than {_MAX_MEMBERS} parts")


def _stream(body: bytes, limit: int, decompressor: Any) -> tuple[bytes, bytes]:
    """What the first stream holds, and the bytes that follow it."""
    with suppress(isal_zlib.IsalError, zstd.ZstdError):  # type: ignore[arg-type]  # isal's stub is wrong
        plain = decompressor.decompress(body, limit + 1)
        if decompressor.eof or len(plain) > limit:
            return plain, decompressor.unused_data
    raise ExtractionError(_DAMAGED)


_DECODERS = {"gzip": _from_gzip, "deflate": _from_deflate, "br": _from_brotli, "zstd": _from_zstandard}
