"""Reads a server's request to stay away for a while."""

from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

LONGEST_WAIT = timedelta(days=1)
"""A mistyped header must not silence a site for good."""


def retry_time(header: str | None, now: datetime) -> datetime | None:
    """When `Retry-After`, in seconds or as a date, allows the next request. None if it says neither."""
    text = (header or "").strip()
    try:
        if text.replace(".", "", 1).isdecimal():
            return now + timedelta(seconds=min(float(text), LONGEST_WAIT.total_seconds()))
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return min(max(moment if moment.tzinfo else moment.replace(tzinfo=UTC), now), now + LONGEST_WAIT)
