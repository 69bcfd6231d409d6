"""A page that somebody saved to a file."""

import re
from datetime import UTC, datetime
from pathlib import Path

from airflow_provider_monitor.extract.feed_markup import feed_markup
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.page import MAX_LISTING_BYTES, Page, Role

_AS_HTML = "save the page as HTML only"
_NO_PAGES = {
    re.compile(rb"\x1f\x8b"): "is gzipped; unpack it first",
    re.compile(rb"PK\x03\x04"): "is a zip archive; unpack it first",
    re.compile(rb"%PDF-"): f"is a PDF; {_AS_HTML}",
    re.compile(rb"bplist"): f"is a web archive; {_AS_HTML}",
    re.compile(rb"(?i)[\w-]+:[^\0]{,4000}?\ncontent-type: *multipart/related"): f"is MHTML; {_AS_HTML}",
}
_LOCAL_PICTURE = re.compile(rb'(?i)<img [^<>]{,2000}?src="(?:\./)?[^"/]+_files/')


def saved_page(file: Path, url: str, role: Role, saved_at: datetime | None = None) -> Page:
    """The file as a page fetched at `saved_at`, or else now."""
    page = Page(url, _read(file), saved_at or datetime.now(UTC), url, role=role)
    problem = next((problem for start, problem in _NO_PAGES.items() if start.match(page.body)), None)
    if problem and not (role is Role.LISTING and feed_markup(page, None)):  # sites serve sitemaps gzipped
        raise UsageError(f"{file} {problem}")
    return page


def has_local_pictures(page: Page) -> bool:
    """Saving a "complete" page puts its pictures in a folder beside it, and points the markup there."""
    return bool(_LOCAL_PICTURE.search(page.body))


def _read(file: Path) -> bytes:
    try:
        with file.open("rb") as opened:
            body = opened.read(MAX_LISTING_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}") from None
    if len(body) > MAX_LISTING_BYTES:
        raise UsageError(f"{file} is larger than {MAX_LISTING_BYTES >> 20} MB, the limit for a page")
    if not body.strip():
        raise UsageError(f"{file} is empty")
    return body
