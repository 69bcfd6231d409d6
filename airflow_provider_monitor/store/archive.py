"""Pages as standard WARC files. A page's place is `file:offset:length`."""

import io
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from http.client import responses

from isal import igzip, isal_zlib

from airflow_provider_monitor.model.errors import StoreError
from airflow_provider_monitor.model.page import Page, Role
from airflow_provider_monitor.store.folder import Folder


class PageGoneError(StoreError):
    """The page was pruned, or its file is lost or damaged. It can be fetched again."""


class Archive:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder

    def write(self, section: str, records: Sequence[bytes]) -> list[str]:
        """Writes packed pages as one file, and gives their places."""
        name = f"{section}/{datetime.now(UTC):%Y-%m-%d/%H%M%S}-{uuid.uuid4().hex[:12]}.warc.gz"
        places, offset = [], 0
        for record in records:
            places.append(f"{name}:{offset}:{len(record)}")
            offset += len(record)
        try:
            if records:
                self.folder.put(name, b"".join(records))
        except OSError as error:
            raise StoreError(f"the page archive at {self.folder.url} cannot be written: {error}") from error
        return places

    def read(self, place: str) -> Page:
        name, offset, length = place.rsplit(":", 2)
        try:
            return _unpack(self.folder.get(name, int(offset), int(offset) + int(length)))
        except (FileNotFoundError, EOFError, StopIteration, igzip.BadGzipFile, isal_zlib.error):
            raise PageGoneError(f"{name} is missing from the page archive at {self.folder.url}") from None
        except OSError as error:
            raise StoreError(f"the page archive at {self.folder.url} cannot be read: {error}") from error


def file_of(place: str) -> str:
    return place.rsplit(":", 2)[0]


def pack(page: Page) -> bytes:
    """One gzipped WARC record: a `response`, or a `resource` for a rendered page."""
    from warcio import StatusAndHeaders, WARCWriter

    headers = [*page.headers.items(), ("content-length", str(len(page.body)))]
    status = f"{page.status} {responses.get(page.status, 'OK')}"
    output = io.BytesIO()
    writer = WARCWriter(output, gzip=False, warc_version="1.1")
    record = writer.create_warc_record(
        page.url,
        "resource" if page.rendered else "response",
        payload=io.BytesIO(page.body),
        length=len(page.body),
        warc_content_type="text/html; charset=utf-8" if page.rendered else "",
        http_headers=None if page.rendered else StatusAndHeaders(status, headers, protocol="HTTP/1.1"),
        warc_headers_dict={
            "WARC-Date": f"{page.fetched_at.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}",
            "Monitor-Requested-URI": page.requested_url or page.url,
            "Monitor-Role": page.role.value,
        },
    )
    writer.write_record(record)
    return igzip.compress(output.getbuffer(), compresslevel=1)


def _unpack(packed: bytes) -> Page:
    from warcio import ArchiveIterator

    record = next(ArchiveIterator(io.BytesIO(igzip.decompress(packed))))
    warc, http = record.rec_headers, record.http_headers
    headers = dict(http.headers) if http else {"content-type": record.content_type}
    headers.pop("content-length", None)
    return Page(
        url=warc["WARC-Target-URI"],
        body=record.raw_stream.read(),
        fetched_at=datetime.fromisoformat(warc["WARC-Date"]),
        requested_url=warc["Monitor-Requested-URI"],
        status=int(http.get_statuscode()) if http else 200,
        headers=headers,
        role=Role(warc["Monitor-Role"]),
        rendered=http is None,
    )
