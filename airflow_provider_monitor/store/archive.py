"""Pages as standard WARC files. A page's place is `file:offset:length`."""

import io
import re
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from http.client import responses
from typing import NamedTuple

from isal import isal_zlib

from airflow_provider_monitor.model.errors import StoreError
from airflow_provider_monitor.model.page import Page, Role
from airflow_provider_monitor.store.folder import Folder

_GZIP = 16 + isal_zlib.MAX_WBITS
_FILE_NAME = re.compile(r"[^/]+/[^/]+/\d{4}-\d\d-\d\d/\.?\d{6}-\w+\.warc\.gz(\.part)?")


class PageGoneError(StoreError):
    """The page was pruned, or its file is lost or damaged. It can be fetched again."""


class Packed(NamedTuple):
    """A page as one gzipped WARC record, with what the index needs."""

    record: bytes
    requested_url: str
    role: Role
    rendered: bool
    fetched_at: datetime


class Archive:
    def __init__(self, url: str) -> None:
        self._folder = Folder(url)

    def write(self, section: str, pages: Sequence[Packed]) -> dict[str, Packed]:
        """Writes the pages as one file, and gives them by their places, in order."""
        name = f"{section}/{datetime.now(UTC):%Y-%m-%d/%H%M%S}-{uuid.uuid4().hex[:12]}.warc.gz"
        places, offset = {}, 0
        for page in pages:
            places[f"{name}:{offset}:{len(page.record)}"] = page
            offset += len(page.record)
        try:
            if pages:
                self._folder.put(name, b"".join(page.record for page in pages))
        except OSError as error:
            raise StoreError(f"the page archive at {self._folder.url} cannot be written: {error}") from error
        return places

    def read(self, place: str) -> Page:
        name, offset, length = place.rsplit(":", 2)
        try:
            return _unpack(self._folder.get(name, int(offset), int(offset) + int(length)))
        except (FileNotFoundError, StopIteration, isal_zlib.error):  # type: ignore[misc]
            raise PageGoneError(f"{name} is missing from the page archive at {self._folder.url}") from None
        except OSError as error:
            raise StoreError(f"the page archive at {self._folder.url} cannot be read: {error}") from error

    def files(self, site: str) -> list[str]:
        return [name for name in self._folder.names(site) if _FILE_NAME.fullmatch(name)]

    def remove(self, file: str) -> None:
        self._folder.remove(file)


def written_at(file: str) -> datetime:
    _, _, day, name = file.split("/")
    return datetime.fromisoformat(f"{day}T{name.lstrip('.')[:6]}Z")


def file_of(place: str) -> str:
    return place.rsplit(":", 2)[0]


def pack(page: Page) -> Packed:
    """A `response` record, or a `resource` record for a rendered page."""
    from warcio import StatusAndHeaders, WARCWriter

    headers = [*page.headers.items(), ("content-length", str(len(page.body)))]
    status = f"{page.status} {responses.get(page.status, 'OK')}"
    output = io.BytesIO()
    writer = WARCWriter(output, gzip=False, warc_version="1.1")
    # Digests are optional and would double the cost of a record. Its gzip checksum shows any damage.
    writer.ensure_digest = lambda *_, **__: None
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
    packed = isal_zlib.compress(output.getbuffer(), 1, _GZIP)
    return Packed(packed, page.requested_url or page.url, page.role, page.rendered, page.fetched_at)


def _unpack(packed: bytes) -> Page:
    from warcio import ArchiveIterator

    record = next(ArchiveIterator(io.BytesIO(isal_zlib.decompress(packed, _GZIP))))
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
