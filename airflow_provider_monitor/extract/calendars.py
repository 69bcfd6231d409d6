"""Rewrites the dates of other calendars that news sites print as Gregorian ones."""

import re
from datetime import date

_BUDDHIST_YEAR = re.compile(r"(?:พ\.ศ\. ?)?(?<!\d)(?<!:\d\d[.,])(25[3-9]\d)(?!\d)")
_BUDDHIST_LEAD = 543
_YEAR_BEFORE_ERA = {"令和": 2018, "平成": 1988, "民國": 1911, "民国": 1911}
_YEAR_OF_ERA = re.compile(rf"(?:中華)?({'|'.join(_YEAR_BEFORE_ERA)}) ?(\d{{1,3}}|元) ?(?=年)")

_PERSIAN_MONTHS = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند".split()  # noqa: SIM905
_PERSIAN_DAY = re.compile(
    rf"(?<!\d)(?:(\d{{4}})[-/](\d\d?)[-/](\d\d?)"
    rf"|(\d\d?) ({'|'.join(_PERSIAN_MONTHS)})(?: ماه)?،? (\d{{4}}))(?!\d)"
)
_PERSIAN_YEARS = range(1300, 1500)
_PERSIAN_EPOCH = 226_895  # the ordinal of its first day
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?")


def with_common_year(text: str) -> str:
    """Thailand, Japan and Taiwan have the Gregorian months and days, and count only the years otherwise."""
    text = _BUDDHIST_YEAR.sub(lambda year: str(int(year[1]) - _BUDDHIST_LEAD), text)
    return _YEAR_OF_ERA.sub(lambda era: str(_YEAR_BEFORE_ERA[era[1]] + int(era[2].replace("元", "1"))), text)


def from_persian(text: str) -> str:
    """A day of the Solar Hijri calendar and its time, as ISO 8601. Any other text is given as it is."""
    if not (found := _PERSIAN_DAY.search(text.replace("ي", "ی"))):
        return text
    if found[1]:
        year, month, day = map(int, found.group(1, 2, 3))
    else:
        year, month, day = int(found[6]), _PERSIAN_MONTHS.index(found[5]) + 1, int(found[4])
    if year not in _PERSIAN_YEARS:
        return text
    clock = _CLOCK.search(text)
    time = ":".join(f"{int(part):02}" for part in clock[0].split(":")) if clock else "00:00"
    return f"{_persian_day(year, month, day)}T{time}"


def _persian_day(year: int, month: int, day: int) -> date:
    """Eight of 33 years are leap years, and the first six months have 31 days."""
    new_year = _PERSIAN_EPOCH + 365 * (year - 1) + (8 * year + 21) // 33
    return date.fromordinal(new_year + 30 * (month - 1) + min(month - 1, 6) + day - 1)
