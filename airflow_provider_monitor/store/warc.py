"""A page as one gzipped WARC record."""

import io
import struct
import zlib
from datetime import UTC, datetime
from http.client import responses
from typing import Any, NamedTuple

from isal import isal_zlib

from airflow_provider_monitor.extract.compression import GZIP_MAGIC, gunzipped
from airflow_provider_monitor.model.page import MAX_LISTING_BYTES, Page, Role

_GZIP = 16 + zlib.MAX_WBITS
_LANGUAGE = "Monitor-Content-Language"  # a `resource` record has no HTTP headers


class Packed(NamedTuple):
    """The record, with what the index needs."""

    record: bytes
    requested_url: str
    role: Role
    rendered: bool
    fetched_at: datetime


def pack(page: Page) -> Packed:
    """A `response` record, or a `resource` record for a rendered page."""
    if _came_gzipped(page):
        record = zlib.compress(_record(page, page.sent, {"content-encoding": "gzip"}), 0, _GZIP)
    else:
        record = isal_zlib.compress(_record(page, page.body, {}), 1, _GZIP)
    return Packed(record, page.requested_url or page.url, page.role, page.rendered, page.fetched_at)


def unpack(packed: bytes) -> Page:
    from warcio import ArchiveIterator

    record = next(ArchiveIterator(io.BytesIO(isal_zlib.decompress(packed, _GZIP))))
    warc, http, payload = record.rec_headers, record.http_headers, record.raw_stream.read()
    headers = dict(http.headers) if http else _rendered_headers(record)
    headers.pop("content-length", None)
    is_gzipped = headers.pop("content-encoding", None)
    return Page(
        url=warc["WARC-Target-URI"],
        body=gunzipped(payload, MAX_LISTING_BYTES) if is_gzipped else payload,
        fetched_at=datetime.fromisoformat(warc["WARC-Date"]),
        requested_url=warc["Monitor-Requested-URI"],
        status=int(http.get_statuscode()) if http else 200,
        headers=headers,
        role=Role(warc["Monitor-Role"]),
        rendered=http is None,
    )


def _came_gzipped(page: Page) -> bool:
    """A stream ends with the checksum of its content. It differs once a secret is struck out."""
    trailer = struct.pack("<II", isal_zlib.crc32(page.body), len(page.body))
    return not page.rendered and page.sent.startswith(GZIP_MAGIC) and page.sent.endswith(trailer)


def _record(page: Page, payload: bytes, coding: dict[str, str]) -> bytes:
    from warcio import StatusAndHeaders, WARCWriter

    headers = {**page.headers, **coding, "content-length": str(len(payload))}
    http = StatusAndHeaders(
        f"{page.status} {responses.get(page.status, 'OK')}", [*headers.items()], "HTTP/1.1"
    )
    output = io.BytesIO()
    writer = WARCWriter(output, gzip=False, warc_version="1.1")
    # Digests are optional and would double the cost of a record. Its gzip checksum shows any damage.
    writer.ensure_digest = lambda *_, **__: None
    record = writer.create_warc_record(
        page.url,
        "resource" if page.rendered else "response",
        payload=io.BytesIO(payload),
        length=len(payload),
        warc_content_type="text/html; charset=utf-8" if page.rendered else "",
        http_headers=None if page.rendered else http,
        warc_headers_dict=_own_headers(page),
    )
    writer.write_record(record)
    return output.getvalue()


def _own_headers(page: Page) -> dict[str, str]:
    language = page.rendered and page.headers.get("content-language")
    return {
        "WARC-Date": f"{page.fetched_at.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}",
        "Monitor-Requested-URI": page.requested_url or page.url,
        "Monitor-Role": page.role.value,
        **({_LANGUAGE: language} if language else {}),
    }


def _rendered_headers(record: Any) -> dict[str, str]:
    stated = {"content-type": record.content_type, "content-language": record.rec_headers[_LANGUAGE]}
    return {name: value for name, value in stated.items() if value}
