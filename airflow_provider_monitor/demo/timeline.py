"""When stories come out. A story's number holds its series and its place there, and so its time."""

from datetime import UTC, date, datetime, time, timedelta
from enum import IntEnum
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("Europe/Madrid")
SECTIONS = ("local", "business", "sport", "culture")

WIRE_PACE = timedelta(minutes=5)
WIRE_HEAD_START = timedelta(hours=1)
ARCHIVE_DAYS = 30
FIRST_DAY = date(2020, 1, 1)

_FIRST_MOMENT = datetime.combine(FIRST_DAY, time(), UTC)
# The first and the last are close to midnight, where a reader in the wrong zone gets the day wrong.
_DAILY_TIMES = (time(0, 20), time(8, 10), time(12, 35), time(18, 5), time(23, 40))


class Series(IntEnum):
    DAILY = 0
    """A few stories on every day. They fill the archive."""
    WIRE = 1
    """A story every few minutes while the demo runs."""
    EXTRA = 2
    """Published on request."""


def number_of(series: Series, index: int) -> int:
    return index * len(Series) + series


def place_of(number: int) -> tuple[Series, int]:
    index, series = divmod(number, len(Series))
    return Series(series), index


def time_of(section: str, number: int) -> datetime:
    """When a daily or a wire story comes out, in UTC. Sections take turns, a minute apart."""
    series, index = place_of(number)
    turn = timedelta(minutes=SECTIONS.index(section))
    if series is Series.WIRE:
        return _FIRST_MOMENT + index * WIRE_PACE + turn
    days, slot = divmod(index, len(_DAILY_TIMES))
    return datetime.combine(FIRST_DAY + timedelta(days), _DAILY_TIMES[slot], ZONE).astimezone(UTC) + turn


def scheduled(section: str, opened: datetime, until: datetime) -> list[int]:
    """The numbers of the stories that a paper started at `opened` has out by `until`."""
    first_day, last_day = ((moment.astimezone(ZONE).date() - FIRST_DAY).days for moment in (opened, until))
    daily = range((first_day - ARCHIVE_DAYS) * len(_DAILY_TIMES), (last_day + 1) * len(_DAILY_TIMES))
    wire = range(_wire_index(opened - WIRE_HEAD_START), _wire_index(until) + 1)
    numbers = [number_of(Series.DAILY, i) for i in daily] + [number_of(Series.WIRE, i) for i in wire]
    return [number for number in numbers if time_of(section, number) <= until]


def _wire_index(moment: datetime) -> int:
    return (moment - _FIRST_MOMENT) // WIRE_PACE
