"""The span of a backfill."""

from datetime import date, datetime, timedelta
from typing import NamedTuple


class Days(NamedTuple):
    """Whole days in a section's zone, both ends included."""

    first: date
    last: date

    @classmethod
    def covering(cls, start: datetime, end: datetime, zone: str) -> "Days":
        """The days that an interval touches. Its end is not part of it."""
        return cls(day_of(start, zone), day_of(max(start, end - timedelta(microseconds=1)), zone))

    def holds(self, day: date) -> bool:
        return self.first <= day <= self.last

    def each(self) -> list[date]:
        """Newest first."""
        return [self.last - timedelta(days=back) for back in range((self.last - self.first).days + 1)]

    def end(self, zone: str) -> datetime:
        import pendulum

        return pendulum.datetime(self.last.year, self.last.month, self.last.day, tz=zone).add(days=1)

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"


def day_of(moment: datetime, zone: str) -> date:
    import pendulum

    return moment.astimezone(pendulum.timezone(zone)).date()
