"""Reads a server's request to stay away for a while."""

from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

LONGEST_WAIT = timedelta(seconds=10)
"""A longer Retry-After is not sat out: the link waits for a later run."""
_LONGEST_PAUSE = timedelta(days=1)  # a mistyped header must not silence a site for good


def retry_time(header: str | None, now: datetime) -> datetime | None:
    """When `Retry-After`, in seconds or as a date, allows the next request. None if it says neither."""
    text = (header or "").strip()
    try:
        if text.replace(".", "", 1).isdecimal():
            return now + timedelta(seconds=min(float(text), _LONGEST_PAUSE.total_seconds()))
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return min(max(moment if moment.tzinfo else moment.replace(tzinfo=UTC), now), now + _LONGEST_PAUSE)
