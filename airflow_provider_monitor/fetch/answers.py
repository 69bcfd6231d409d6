"""What a status means, whether it came over plain HTTP or in the browser."""

from contextlib import suppress
from datetime import datetime, timedelta
from http import HTTPStatus

from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.obstacles import block_page_of
from airflow_provider_monitor.fetch.retry_after import LONGEST_WAIT, retry_time
from airflow_provider_monitor.model.errors import BlockedError, ExtractionError, FetchError, TransientError
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.status import status_line

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_WORTH_A_RETRY = frozenset({206, 408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})
_SHUT_OUT = frozenset({401, 403, 451})
_UNSTATED_PAUSE = timedelta(seconds=5)  # after a 429 that names no time


def is_success(status: int) -> bool:
    """We ask for no range, but a cache may hand on the part that it fetched for someone else."""
    return 200 <= status < 300 and status != HTTPStatus.PARTIAL_CONTENT


def is_redirect(page: Page) -> bool:
    return page.status in _REDIRECTS and "location" in page.headers


def status_error(page: Page) -> FetchError:
    """For an answer that is neither a success nor a redirect."""
    status, retry_at, wall = page.status, _retry_at(page), _wall(page)
    message = f"{status_line(status)}: {wall}" if wall else status_line(status)
    if wall or status in _SHUT_OUT:
        return BlockedError(message, status=status, retry_at=retry_at)
    is_brief = status in _WORTH_A_RETRY and (retry_at is None or retry_at <= page.fetched_at + LONGEST_WAIT)
    return (TransientError if is_brief else FetchError)(message, status=status, retry_at=retry_at)


def _retry_at(page: Page) -> datetime | None:
    stated = retry_time(page.headers.get("retry-after"), page.fetched_at)
    if page.status == HTTPStatus.TOO_MANY_REQUESTS:
        return stated or page.fetched_at + _UNSTATED_PAUSE
    return stated if page.status == HTTPStatus.SERVICE_UNAVAILABLE else None


def _wall(page: Page) -> str | None:
    with suppress(ExtractionError):
        found = block_page_of(Html(page)) if page.status in (403, 429, 503) and page.body else None
        return str(found) if found and found.is_block else None
    return None
