"""Reads dates and times from text and from URLs.

Machine formats are tried first, since they need no language and no heavy import.
"""

import re
from calendar import monthrange
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from email.utils import parsedate_to_datetime
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from airflow_provider_monitor.extract.dom.text import clean
from airflow_provider_monitor.extract.fields.calendars import with_common_day, with_common_year
from airflow_provider_monitor.extract.fields.printed_dates import PrintedDate
from airflow_provider_monitor.extract.fields.written_dates import read_printed_date, read_written_date
from airflow_provider_monitor.extract.vocabulary.dates import PUBLISHED, UPDATED

_LONGEST_DATE = 160  # characters, with a label and a second date; anything longer is prose
_YEARS = range(1000, 3000)  # `0001-01-01` and `9999-12-31` are how programs spell "no date"

_TIMESTAMP = re.compile(r"(?P<seconds>\d{9,10}(?:\.\d+)?)|(?P<milliseconds>\d{12,13})")
_COMPACT_ISO = re.compile(r"(?:19|20)\d{6}(?:T\d{4,6}(?:Z|[+-]\d{2,4})?)?")
# ISO 8601 as templates really print it: with slashes, a space for the T, or a space before the offset.
_ISO = re.compile(
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)"
    r"(?:(?:T|,? )(?P<clock>\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?))?"
    r" ?(?P<utc>Z|UTC|GMT)?(?P<offset>[+-]\d\d(?::?\d\d)?)?Z?(?:\[[\w/+-]+\])?",
    re.IGNORECASE | re.ASCII,
)
_END_OF_DAY = re.compile(r"24:00(?::00(?:[.,]0+)?)?")
_PERIOD = re.compile(r"(?P<year>\d{4})(?:[-/.]?(?P<month>\d\d?))?(?:Z|[+-]\d\d:\d\d)?", re.ASCII)
_TIME_OF_DAY = re.compile(r"\d:\d\d|\dT\d|\d{9}")
# Other zone names are left to the written forms, because `CST` or `IST` depends on the section.
_RFC_2822 = re.compile(
    r"(?:\w{3}, ?)?\d\d? [A-Za-z]{3} \d{2,4} \d\d?:\d\d(?::\d\d)? (?:[+-]\d{4}|GMT|UTC?|Z)(?: \(\w+\))?"
)
# After slashes the day is a whole segment: `/2027/01/12-cranes-sold` names only a month.
_DAY_IN_URL = re.compile(
    r"/(\d{4})/(\d\d?)/(\d\d?)(?=/|$)|(?<![a-z0-9])(\d{4})[-_.]?(\d\d)[-_.]?(\d\d)(?![a-z0-9])",
    re.IGNORECASE | re.ASCII,
)
_UPDATE = re.compile(rf"{UPDATED}\D*(?:\d.*?(?={PUBLISHED}|[|)）])|.*)", re.IGNORECASE)
# Japanese may put each label after its date.
_LABEL_AT_END = re.compile(r"(?:更新|公開|配信|掲載)\W*$")
_UPDATE_BEFORE_LABEL = re.compile(
    r"(?:\d{4}[年/.])?\d\d?[月/.]\d\d?(?:(?!\d{4}|\d[月/]|公開|配信|掲載).)*更新"
)
_URL_YEARS = range(1990, 2100)  # other digits are an id


def parse_date(text: str, *, zone: str, language: str | None, now: datetime) -> datetime | None:
    """The moment that the text names, with its offset. What it leaves out comes from `zone` and `now`."""

    def any_date(text: str, local: tzinfo) -> datetime | None:
        text = with_common_day(text, now.date())
        return _machine_date(text, local) or read_written_date(text, language, now.astimezone(local))

    return _read(text, zone, any_date)


def day_in(text: str, *, zone: str, language: str | None, now: datetime) -> PrintedDate | None:
    """Like `parse_date`, but only if the text names a day and a month. "Yesterday" moves with the clock."""
    with suppress(ValueError, OverflowError):
        text = with_common_day(with_common_year(clean(text)), now.date())
        return read_printed_date(text, language, now.astimezone(ZoneInfo(zone)))
    return None


def without_update(text: str) -> str:
    """The text without the date of a change and its label, as in `Updated 5 May | Published 3 May`."""
    return (_UPDATE_BEFORE_LABEL if _LABEL_AT_END.search(text) else _UPDATE).sub(" ", text)


def latest_date(text: str, *, zone: str, language: str | None, now: datetime) -> datetime | None:
    """The last moment that the text can mean: a year, month or day with no time gives its end."""
    if _TIME_OF_DAY.search(text) and not _PERIOD.fullmatch(clean(text)):
        return parse_date(text, zone=zone, language=language, now=now)
    day = _read(text, zone, _last_day)  # not in words: `May 2027` would give its first day
    return day and day.replace(hour=23, minute=59, second=59, microsecond=999_999)


def machine_date(text: str, zone: str) -> datetime | None:
    """Like `parse_date`, but only for machine formats. It spares each poll the import of dateparser."""
    return _read(text, zone, _machine_date)


def date_in_url(url: str, zone: str) -> datetime | None:
    """The start of the day that a URL's path spells out, year first, as in `/2027/01/02/`."""
    path = re.sub(r"^\w+://[^/]*|[?#].*", "", url)
    for found in _DAY_IN_URL.finditer(unquote(path)):
        year, month, day = map(int, filter(None, found.groups()))
        if year in _URL_YEARS:
            with suppress(ValueError):
                return datetime(year, month, day, tzinfo=ZoneInfo(zone))
    return None


def _read(text: str, zone: str, reader: Callable[[str, ZoneInfo], datetime | None]) -> datetime | None:
    text, local = with_common_year(clean(text)), ZoneInfo(zone)
    if not text or len(text) > _LONGEST_DATE:
        return None
    try:
        moment = reader(text, local)
    except (ValueError, OverflowError):  # well formed, but no such day or hour
        return None
    if moment is None or moment.year not in _YEARS:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=local)


def _last_day(text: str, local: tzinfo) -> datetime | None:
    """The last day of a year or a month, or else the date itself."""
    if period := _PERIOD.fullmatch(text):
        year, month = int(period["year"]), int(period["month"] or 12)
        return datetime(year, month, monthrange(year, month)[1], tzinfo=local)
    return _machine_date(text, local)


def _machine_date(text: str, local: tzinfo) -> datetime | None:
    if stamp := _TIMESTAMP.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1 if stamp["seconds"] else 1000), local)
    if _COMPACT_ISO.fullmatch(text):
        return datetime.fromisoformat(text)
    if iso := _ISO.fullmatch(text):
        return _iso_date(iso)
    if _RFC_2822.fullmatch(text):
        with suppress(ValueError):  # feeds also print this form with the month in their own language
            moment = parsedate_to_datetime(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)  # `-0000` is UTC too
    return None


def _iso_date(iso: re.Match[str]) -> datetime:
    ends_day = bool(_END_OF_DAY.fullmatch(iso["clock"] or ""))
    hour, _, rest = (iso["clock"] if iso["clock"] and not ends_day else "00:00").partition(":")
    offset = iso["offset"] or ("Z" if iso["utc"] else "")
    strict = f"{iso['year']}-{iso['month']:0>2}-{iso['day']:0>2}T{hour:0>2}:{rest}{offset}"
    return datetime.fromisoformat(strict) + timedelta(days=ends_day)
