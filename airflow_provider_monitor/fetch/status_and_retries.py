"""What a response's status and `Retry-After` mean, over plain HTTP or in the browser."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.response.block_page import block_page_of
from airflow_provider_monitor.model.errors import BlockedError, ExtractionError, FetchError, TransientError
from airflow_provider_monitor.model.page import Page, status_line

LONGEST_WAIT = timedelta(seconds=10)
"""The longest `Retry-After` that a run waits for. After a longer one, the link is left to a later run."""

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_TRANSIENT = frozenset({206, 408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})
_ACCESS_DENIED = frozenset({401, 403, 451})
_DEFAULT_PAUSE = timedelta(seconds=5)  # after a 429 that names no time
_LONGEST_PAUSE = timedelta(days=1)  # a mistyped header must not stop us for ever


def is_success(status: int) -> bool:
    # We ask for no range, but a cache may send the part that it fetched for someone else.
    return 200 <= status < 300 and status != HTTPStatus.PARTIAL_CONTENT


def is_redirect(page: Page) -> bool:
    return page.status in _REDIRECTS and "location" in page.headers


def status_error(page: Page) -> FetchError:
    """The error for a response that is neither a success nor a redirect."""
    status, retry_at, block = page.status, _retry_at(page), _block_description(page)
    message = f"{status_line(status)}: {block}" if block else status_line(status)
    if block or status in _ACCESS_DENIED:
        return BlockedError(message, status=status, retry_at=retry_at)
    is_transient = status in _TRANSIENT and (retry_at is None or retry_at <= page.fetched_at + LONGEST_WAIT)
    return (TransientError if is_transient else FetchError)(message, status=status, retry_at=retry_at)


def retry_time(headers: Mapping[str, str], now: datetime) -> datetime | None:
    """When `Retry-After`, in seconds or as a date, allows the next request. None if it says neither."""
    text = headers.get("retry-after", "").strip()
    if text.replace(".", "", 1).isdecimal():
        seconds = float(text)
    elif stated := _http_date(text):  # it is by the server's clock, which may be wrong
        seconds = (stated - (_http_date(headers.get("date", "")) or now)).total_seconds()
    else:
        return None
    return now + timedelta(seconds=min(max(seconds, 0), _LONGEST_PAUSE.total_seconds()))


def _http_date(text: str) -> datetime | None:
    try:
        stated = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return stated if stated.tzinfo else stated.replace(tzinfo=UTC)


def _retry_at(page: Page) -> datetime | None:
    stated = retry_time(page.headers, page.fetched_at)
    if page.status == HTTPStatus.TOO_MANY_REQUESTS:
        return stated or page.fetched_at + _DEFAULT_PAUSE
    return stated if page.status == HTTPStatus.SERVICE_UNAVAILABLE else None


def _block_description(page: Page) -> str | None:
    with suppress(ExtractionError):
        found = block_page_of(Html(page)) if page.status in (403, 429, 503) and page.body else None
        return str(found) if found and found.is_block else None
    return None
