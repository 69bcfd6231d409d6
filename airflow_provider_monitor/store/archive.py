"""The page archive: files of gzipped WARC records. A page's `warc_ref` is `file:offset:length`."""

import io
import re
import struct
import uuid
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from http import HTTPStatus
from posixpath import dirname
from typing import Any, NamedTuple

from isal import isal_zlib

from airflow_provider_monitor.extract.response.compression import GZIP_MAGIC, gunzipped
from airflow_provider_monitor.model.errors import StoreError
from airflow_provider_monitor.model.page import MAX_LISTING_BYTES, Page, Role
from airflow_provider_monitor.model.urls import as_uri
from airflow_provider_monitor.store import warc
from airflow_provider_monitor.store.filesystem import Folder, by_folder
from airflow_provider_monitor.store.merged_files import MergedFiles

_GZIP = 16 + zlib.MAX_WBITS
_HAS_COMMENT = b"\x10"  # the flags of a gzip header
_LANGUAGE_HEADER = "Monitor-Content-Language"  # a `resource` record has no HTTP headers
_URL_HEADER = "Monitor-URL"  # where the target URI had to be escaped
_FILE_NAME = re.compile(
    r"[^/]+/[^/]+/(?P<day>\d{4}-\d\d-\d\d)/(\.?(?P<time>\d{6})|\.merged-\w+)-\w+\.warc\.gz(\.part)?"
)


class WarcRecord(NamedTuple):
    """One page as a gzipped record, and its redirect as another, with what the archive's index needs."""

    record: bytes
    requested_url: str
    role: Role
    rendered: bool
    fetched_at: datetime


class PackedPage(NamedTuple):
    """A stored page whose body may still be gzipped, and so is cheap to hand to another process."""

    page: Page
    is_gzipped: bool

    @property
    def size(self) -> int:
        """The body's bytes once it is unpacked. A gzip stream ends with that number."""
        body = self.page.body
        return int.from_bytes(body[-4:], "little") if self.is_gzipped else len(body)

    def unpacked(self) -> Page:
        page = self.page
        return replace(page, body=gunzipped(page.body, MAX_LISTING_BYTES)) if self.is_gzipped else page


class PageGoneError(StoreError):
    """The page was pruned, or its file is lost or damaged. It can be fetched again."""


class Archive:
    def __init__(self, url: str) -> None:
        self._folder = Folder(url)
        self._files = MergedFiles(self._folder)

    def write(self, section: str, pages: Sequence[WarcRecord]) -> dict[str, WarcRecord]:
        """Writes the pages as one file, and returns them by their `warc_ref`, in order."""
        now = datetime.now(UTC)
        name = f"{section}/{now:%Y-%m-%d/%H%M%S}-{uuid.uuid4().hex[:12]}.warc.gz"
        info = _gzipped(warc.warcinfo(now))
        warc_refs, offset = {}, len(info)
        for page in pages:
            warc_refs[f"{name}:{offset}:{len(page.record)}"] = page
            offset += len(page.record)
        try:
            if pages:
                self._folder.put(name, b"".join([info, *(page.record for page in pages)]))
        except OSError as error:
            raise StoreError(f"the page archive at {self._folder.url} cannot be written: {error}") from error
        return warc_refs

    def read(self, warc_ref: str) -> Page:
        return self.read_packed(warc_ref).unpacked()

    def read_packed(self, warc_ref: str) -> PackedPage:
        name, offset, length = warc_ref.rsplit(":", 2)
        try:
            return page_in(self._files.get(name, int(offset), int(offset) + int(length)))
        except (FileNotFoundError, StopIteration, isal_zlib.error):  # type: ignore[misc]
            raise PageGoneError(f"{name} is missing from the page archive at {self._folder.url}") from None
        except OSError as error:
            raise StoreError(f"the page archive at {self._folder.url} cannot be read: {error}") from error

    def find(self, warc_ref: str) -> Page | None:
        """The page, or None if it is gone."""
        with suppress(PageGoneError):
            return self.read(warc_ref)
        return None

    def files(self, site: str, before: datetime) -> set[str]:
        """The site's files that were written before then, under their own names even if they are merged."""
        with self._upkeep():
            listed = [name for name in self._folder.names(site) if _day_of(name) <= f"{before:%F}"]
            return {name for name in self._files.names(listed) if _is_older(name, before)}

    def merge(self, site: str, before: datetime) -> int:
        """Merges the files of each section and day that ended before then, and returns how many."""
        with self._upkeep():
            listed = (name for name in self._folder.names(site) if _day_of(name) < f"{before:%F}")
            whole = (name for name in listed if _is_older(name, before) and not name.endswith(".part"))
            return sum(self._files.merge(day, names) for day, names in by_folder(whole).items())

    def remove(self, files: Collection[str]) -> None:
        with self._upkeep():
            for day, names in by_folder(files).items():
                self._files.remove(day, set(names))

    def erase(self, warc_refs: Iterable[str]) -> None:
        """Replaces each page by an empty record of its size, so that all others keep their `warc_ref`."""
        by_day = defaultdict(list)
        for name, offset, length in (warc_ref.rsplit(":", 2) for warc_ref in warc_refs):
            by_day[dirname(name)].append((name, int(offset), _empty_record(int(length))))
        with self._upkeep():
            for day, patches in by_day.items():
                self._files.overwrite(day, patches)

    @contextmanager
    def _upkeep(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"the page archive at {self._folder.url} cannot be tidied: {error}") from error


def pack(page: Page) -> WarcRecord:
    """A `response` record, or a `resource` record for a rendered page."""
    if _came_gzipped(page):
        record = zlib.compress(_record(page, page.sent, {"content-encoding": "gzip"}), 0, _GZIP)
    else:
        record = _gzipped(_record(page, page.body, {}))
    if page.requested_url not in ("", page.url):
        record += _gzipped(_redirect_record(page))  # second, so that the `warc_ref` still starts at the page
    return WarcRecord(record, page.requested_url or page.url, page.role, page.rendered, page.fetched_at)


def page_in(packed: bytes) -> PackedPage:
    from warcio import ArchiveIterator

    record = next(ArchiveIterator(io.BytesIO(isal_zlib.decompress(packed, _GZIP))))
    if record.rec_type == "metadata":
        raise FileNotFoundError("the page was erased")
    own, http, payload = record.rec_headers, record.http_headers, record.raw_stream.read()
    headers = dict(http.headers) if http else _rendered_headers(record)
    headers.pop("content-length", None)
    is_gzipped = bool(headers.pop("content-encoding", None))
    page = Page(
        url=own[_URL_HEADER] or own["WARC-Target-URI"],
        body=payload,
        fetched_at=datetime.fromisoformat(own["WARC-Date"]),
        requested_url=own["Monitor-Requested-URI"],
        status=int(http.get_statuscode()) if http else 200,
        headers=headers,
        role=Role(own["Monitor-Role"]),
        rendered=http is None,
    )
    return PackedPage(page, is_gzipped)


def _day_of(file: str) -> str:
    return file.split("/")[-2]


def _is_older(file: str, moment: datetime) -> bool:
    """Whether it is a file of pages, or one left unfinished, and was written before then."""
    if not (named := _FILE_NAME.fullmatch(file)):
        return False
    return datetime.fromisoformat(f"{named['day']}T{named['time'] or '235959'}Z") < moment


def file_of(warc_ref: str) -> str:
    return warc_ref.rsplit(":", 2)[0]


def _empty_record(size: int) -> bytes:
    """A gzipped WARC record with no content. The gzip header's comment fills it up to `size` bytes."""
    member = zlib.compress(warc.record("metadata", datetime.now(UTC), {}), 9, _GZIP)
    comment = b" " * (size - len(member) - 1) + b"\0"
    return member[:3] + _HAS_COMMENT + member[4:10] + comment + member[10:]


def _came_gzipped(page: Page) -> bool:
    """Whether `sent` is the body, gzipped. Its checksum no longer fits once a secret was replaced."""
    trailer = struct.pack("<II", isal_zlib.crc32(page.body), len(page.body))
    return not page.rendered and page.sent.startswith(GZIP_MAGIC) and page.sent.endswith(trailer)


def _gzipped(record: bytes) -> bytes:
    return isal_zlib.compress(record, 1, _GZIP)


def _record(page: Page, payload: bytes, coding: dict[str, str]) -> bytes:
    uri = as_uri(page.url)
    headers = {
        "WARC-Target-URI": uri,
        "Monitor-Requested-URI": page.requested_url or page.url,
        "Monitor-Role": page.role.value,
        **({_URL_HEADER: page.url} if uri != page.url else {}),
    }
    if not page.rendered:
        return warc.response(page.fetched_at, headers, page.status, {**page.headers, **coding}, payload)
    if language := page.headers.get("content-language"):
        headers[_LANGUAGE_HEADER] = language
    return warc.record(
        "resource", page.fetched_at, headers | {"Content-Type": "text/html; charset=utf-8"}, payload
    )


def _redirect_record(page: Page) -> bytes:
    """Leads a replay tool from the requested address to the page, by one step in place of the site's own."""
    headers = {"WARC-Target-URI": as_uri(page.requested_url), "Monitor-Synthetic": "redirect"}
    return warc.response(page.fetched_at, headers, HTTPStatus.FOUND, {"location": as_uri(page.url)}, b"")


def _rendered_headers(record: Any) -> dict[str, str]:
    stated = {"content-type": record.content_type, "content-language": record.rec_headers[_LANGUAGE_HEADER]}
    return {name: value for name, value in stated.items() if value}
