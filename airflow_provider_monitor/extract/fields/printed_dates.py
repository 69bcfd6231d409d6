"""Finds a day and its time among other words, as in `Posted on 3 May 2026 at 4:05 pm by Harbour Desk`.

This is nearly every date that a page prints, and takes a small part of the time that dateparser would.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from airflow_provider_monitor.extract.vocabulary import dates as words

if TYPE_CHECKING:
    from babel import Locale

_YEAR = r"(?P<year>(?:1[89]|2\d)\d\d)(?![\d:])"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.?[º°]|-?го)?(?![\d:])"
# The Levant has names of two words, and may print a second name too.
_NAME = r"(?P<name>[^\s\d.,،/|:()–-]{2,}(?: (?:الأول|الاول|الثاني))?)(?:/[^\W\d]+| \([^\W\d]+\))?"
_OF = r"(?:(?:de|del|of|di) )?"
_SHORT_YEAR = r"['’]?(?P<short_year>\d\d)(?=$|[,|]| \W| \d\d?:| at )"
_YEAR_AFTER = rf"(?:\.?[ ,،/-]*{_OF}{_YEAR}|\.?,?[ /-]{_SHORT_YEAR})?"
_SHAPES = [
    re.compile(rf"(?<!\d)(?<!\d[:.]){shape}", re.IGNORECASE)
    for shape in (
        rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?{_DAY}",
        rf"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?{_YEAR}",
        r"(?<![-/])(?P<first>\d\d?)(?P<mark>[-/])(?P<second>\d\d?)(?= ?(?:[(（]\w[)）])? ?\d\d?:\d\d)",
        rf"(?P<month>\d\d?) ?[月월] ?{_DAY} ?[日일号號]",
        rf"{_DAY},? tháng (?P<month>\d\d?)(?:,? (?:năm )?{_YEAR})?",
        rf"{_DAY}\.?[ /-]?{_OF}{_NAME}{_YEAR_AFTER}",
        rf"{_YEAR}[.,]? (?:m\. )?{_NAME}\.? {_DAY}",
        rf"(?<!\w){_NAME}\.? ?{_DAY}{_YEAR_AFTER}",
    )
]
_STRAY_YEAR = re.compile(r"(?<![\d:+-])(?:19|20)\d\d(?!\d)")
_PERIOD = rf"(?:{words.BEFORE_NOON}|{words.AFTER_NOON})"
_AFTER_NOON = re.compile(words.AFTER_NOON, re.IGNORECASE)
_CLOCK = re.compile(
    rf"(?:(?P<before>[上下中]午|午[前後]|오[전후]|凌晨|[早晚]上) ?)?(?<!\d)(?<!\d[.,:/])(?P<hour>[012]?\d)"
    rf"(?:(?: ?[:：h時时点點시] ?|\.)(?P<minute>[0-5]?\d(?=[分분])|[0-5]\d)"
    rf"(?:[:.](?P<second>[0-5]\d)(?:\.\d{{3,}})?)?"
    rf"(?![./]?\d| min)|(?= ?[ap]\.?m\b|[時时点點시](?![間间간])| Uhr))"
    rf"(?: ?(?P<after>{_PERIOD}))?",
    re.IGNORECASE,
)
_ZONE = re.compile(
    r"(?:[ ,(]|Uhr|hrs?)*(?:(?:(?:GMT|UTC) ?|(?=[+-]\d\d:?\d\d))"
    r"(?P<sign>[+-])(?P<hours>[01]?\d):?(?P<minutes>\d\d)?(?!\d)"
    r"|(?P<name>[A-Z]{3,5}|Z|МСК|мск|بتوقيت [غج]رين\w+)\b)"
)
_OTHER_ZONE_NAMES = {"МСК": "MSK", "MEZ": "CET", "MESZ": "CEST"}
_BETWEEN_DAY_AND_CLOCK = re.compile(r"\D{0,20}")
_ACCENT = re.compile("[\u0300-\u036f\u064b-\u0655.׳']")
_MONTH_FIRST = frozenset({"hu", "ja", "ko", "zh"})  # of the languages that put the year before both
_LEEWAY = timedelta(days=1)  # the site's zone may be ahead of the section's
_LEAP_YEARS_APART = 8  # at most


class PrintedDate(NamedTuple):
    moment: datetime
    has_year: bool
    has_clock: bool


def printed_date(text: str, language: str | None, now: datetime) -> PrintedDate | None:
    """The first day that the text names. Without a year, it is the latest such day."""
    days = sorted(_days(text, language, now), key=lambda each: each[0].start())
    if not days:
        return None
    # In `Page 2 May 3, 2026`, the reading with the year is the right one.
    overlapping = (each for each in days if each[0].start() < days[0][0].end() and _has_year(each[0]))
    found, day = next(overlapping, days[0])
    if not _has_year(found) and _STRAY_YEAR.search(text):
        return None  # as in `Jan 3 10:00 CET 2027`, which dateparser reads
    clock = _clock_beside(found)
    moment = datetime.combine(day, time(), _zone_after(clock) or now.tzinfo) + _time_of_day(clock)
    return PrintedDate(moment, _has_year(found), bool(clock))


def _has_year(found: re.Match[str]) -> bool:
    return any(digits for part, digits in found.groupdict().items() if part.endswith("year"))


def _days(text: str, language: str | None, now: datetime) -> Iterator[tuple[re.Match[str], date]]:
    for shape in _SHAPES:
        for found in shape.finditer(text):
            if day := _day(found, language, now):
                yield found, day
                break


def _day(found: re.Match[str], language: str | None, now: datetime) -> date | None:
    parts = found.groupdict()
    year = int(parts.get("year") or 0)
    if short := parts.get("short_year"):
        year = now.year + 1 - (now.year + 1 - int(short)) % 100
    if "first" in parts:
        day, month = int(parts["first"]), int(parts["second"])
        if month > 12 or (day <= 12 and parts["mark"] != "." and _puts_month_first(language)):
            day, month = month, day
    elif "name" in parts:
        day, month = int(parts["day"]), _month(parts["name"], language, is_sure=bool(year))
    else:
        day, month = int(parts["day"]), int(parts["month"])
    latest = (now + _LEEWAY).date()
    for each in [year] if year else range(latest.year, latest.year - _LEAP_YEARS_APART, -1):
        with suppress(ValueError):
            if date(each, month, day) <= latest or year:
                return date(each, month, day)
    return None


def _clock_beside(day: re.Match[str]) -> re.Match[str] | None:
    text = day.string
    after = _CLOCK.search(text, day.end())
    if after and _BETWEEN_DAY_AND_CLOCK.fullmatch(text, day.end(), after.start()):
        return after
    before = list(_CLOCK.finditer(text, 0, day.start()))[-1:]
    return next((c for c in before if _BETWEEN_DAY_AND_CLOCK.fullmatch(text, c.end(), day.start())), None)


def _time_of_day(clock: re.Match[str] | None) -> timedelta:
    if clock is None:
        return timedelta()
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if (period := clock["before"] or clock["after"]) and hour <= 12:
        hour = hour % 12 + (12 if _AFTER_NOON.fullmatch(period) else 0)
    return timedelta(hours=hour, minutes=minute, seconds=second)


def _zone_after(clock: re.Match[str] | None) -> tzinfo | None:
    if not (zone := clock and _ZONE.match(clock.string, clock.end())):
        return None
    if zone["sign"]:
        offset = timedelta(hours=int(zone["hours"]), minutes=int(zone["minutes"] or 0))
        return timezone(offset if zone["sign"] == "+" else -offset)
    name = _OTHER_ZONE_NAMES.get(zone["name"].upper(), zone["name"])
    return timezone(timedelta()) if name in ("GMT", "UTC", "Z") or not name.isascii() else _abbreviated(name)


@lru_cache(maxsize=256)
def _abbreviated(name: str) -> tzinfo | None:
    from dateparser.timezone_parser import pop_tz_offset_from_string

    zone = pop_tz_offset_from_string(f"00:00 {name}")[1]
    return timezone(zone.utcoffset(None) or timedelta()) if isinstance(zone, tzinfo) else None


def _month(name: str, language: str | None, *, is_sure: bool) -> int:
    """The month's number, or 0. Only between a day and a year is a word looked up in other languages."""
    key = _key(name)
    keys = (key, key.removeprefix("ב").removeprefix("ל"))  # Hebrew joins "in" and "of" to the month
    tables = (_months(language), _months("en"))
    own = next((table[key] for table in tables for key in keys if key in table), 0)
    if own or not (is_sure or not name.isascii()):
        return own
    return next((_months_of_any_language()[key] for key in keys if key in _months_of_any_language()), 0)


@lru_cache(maxsize=256)
def _months(language: str | None) -> dict[str, int]:
    """Each form of a month's name, and each beginning of three letters or more that only one month has."""
    locale = locale_of(language)
    forms = (
        []
        if locale is None
        else [locale.months[use][width] for use in locale.months for width in ("wide", "abbreviated")]
    )
    names = {_key(name): number for form in forms for number, name in form.items()}
    return _unambiguous((name[:end], number) for name, number in names.items() for end in (3, 4)) | names


@lru_cache(maxsize=1)
def _months_of_any_language() -> dict[str, int]:
    return _unambiguous(entry for language in words.MONTH_LOCALES for entry in _months(language).items())


def _unambiguous(entries: Iterator[tuple[str, int]]) -> dict[str, int]:
    numbers = defaultdict(set)
    for name, number in entries:
        numbers[name].add(number)
    return {name: own.pop() for name, own in numbers.items() if len(own) == 1}


def _key(name: str) -> str:
    return (
        _ACCENT.sub("", unicodedata.normalize("NFD", name.casefold().replace("ı", "i")))
        .removeprefix("de ")
        .removeprefix("d’")
    )


@lru_cache(maxsize=256)
def _puts_month_first(language: str | None) -> bool:
    locale = locale_of(language or "en")
    return bool(
        locale and (locale.language in _MONTH_FIRST or locale.date_formats["short"].pattern[0] == "M")
    )


def locale_of(language: str | None) -> "Locale | None":
    """Babel's data for the language in its region, or else for the language alone."""
    from babel import Locale, UnknownLocaleError

    tag = (language or "").strip().replace("-", "_")
    for name in (tag, tag.partition("_")[0]):
        with suppress(ValueError, UnknownLocaleError):
            return Locale.parse(name)
    return None
