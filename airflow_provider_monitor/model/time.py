"""Days, spans of time and durations."""

import math
import time
from datetime import date, datetime, timedelta
from typing import NamedTuple

from airflow_provider_monitor.model.errors import UsageError

CLOCKS_DIFFER_BY = timedelta(seconds=5)
"""The largest difference to expect between the clocks of one deployment's machines."""


class Days(NamedTuple):
    """Whole days in a section's zone, both ends included."""

    first: date
    last: date

    @classmethod
    def covering(cls, start: datetime, end: datetime, zone: str) -> "Days":
        """The days that an interval touches. Its end is not part of it."""
        return cls(day_of(start, zone), day_of(max(start, end - timedelta(microseconds=1)), zone))

    @classmethod
    def parse(cls, since: str | None, until: str | None, now: datetime, zone: str) -> "Days | None":
        """The days between two dates that a person typed, or up to today. None without `since`."""
        if until and not since:
            raise UsageError("`until` needs `since`")
        return (
            cls(parse_day(since, zone), parse_day(until, zone) if until else day_of(now, zone))
            if since
            else None
        )

    def holds(self, day: date) -> bool:
        return self.first <= day <= self.last

    def each(self) -> list[date]:
        """All the days, newest first."""
        return [self.last - timedelta(days=back) for back in range((self.last - self.first).days + 1)]

    def end(self, zone: str) -> datetime:
        import pendulum

        return pendulum.datetime(self.last.year, self.last.month, self.last.day, tz=zone).add(days=1)

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"


class Deadline:
    """The end of a time budget that starts now. With no budget there is none."""

    def __init__(self, budget: timedelta | None) -> None:
        self._end = time.monotonic() + (budget.total_seconds() if budget else math.inf)

    @property
    def has_passed(self) -> bool:
        return time.monotonic() > self._end


def day_of(moment: datetime, zone: str) -> date:
    import pendulum

    return moment.astimezone(pendulum.timezone(zone)).date()


def is_recent(moment: datetime | None, now: datetime, span: timedelta) -> bool:
    """Whether it lies within the span before now. A time well ahead comes from a clock that was fast."""
    return moment is not None and now - span < moment <= now + CLOCKS_DIFFER_BY


def parse_day(text: str, zone: str) -> date:
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise UsageError(f"`{text}` is not a day; write it like 2027-01-31") from None
    return day_of(moment, zone) if moment.tzinfo else moment.date()


def format_duration(seconds: float) -> str:
    parts = []
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60)):
        count, seconds = divmod(seconds, size)
        parts += [f"{count:.0f}{unit}"] if count else []
    return "".join(parts) + (f"{seconds:g}s" if seconds or not parts else "")
