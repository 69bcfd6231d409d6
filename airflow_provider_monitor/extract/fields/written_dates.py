"""Reads dates as people write them. Only "yesterday", "5 min ago" and odd forms need dateparser."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from airflow_provider_monitor.extract.fields.printed_dates import PrintedDate, printed_date

_DAY = timedelta(days=1)
_CLOCK_DRIFT = timedelta(minutes=2)  # a site's clock may be a little ahead of ours
_MAX_LABEL_WORDS = 6

_CLOCK = re.compile(r"\d:\d\d")
_CLOCK_WITH_H = re.compile(r"\b([012]?\d) ?h ?([0-5]\d)(?:min)?\b(?! ?min)")
_ABBREVIATION = re.compile(r"\(?\b([A-Z]{2,5})\b\)?(?![+-]\d)")
_SEPARATOR = re.compile(r"\s*[|•·;()（）]\s*")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_END_OF_DATE = re.compile(r"\d|^[ap]\.?m\b", re.IGNORECASE)
_NUMERIC_DAY = re.compile(r"\d+[-/.] ?\d+[-/. ]+\d+|\d\d?\.\d\d?\.|\b\d\d/\d\d\b")
# These spellings have one order, whatever the language.
_FIXED_ORDERS = {
    re.compile(r"(?<!\d)\d{4}[年년]"): "YMD",
    re.compile(r"(?<![\d.])\d\d?\.\d\d?\.(?:\d{4}|\s|$)"): "DMY",
}

# These name a zone that changes with the seasons, but dateparser takes each for a fixed offset.
_SEASONAL_ZONES = {
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
}
_OTHER_LANGUAGE_CODES = {"no": "nb", "iw": "he", "in": "id", "fil": "tl"}


def read_written_date(text: str, language: str | None, now: datetime) -> datetime | None:
    """The moment that the text names. It is in the zone of `now`, unless the text names another."""
    if printed := read_printed_date(text, language, now):
        return printed.moment
    text, now = _in_named_zone(_CLOCK_WITH_H.sub(r"\1:\2", text.replace("：", ": ")), now)
    moments = (_Candidate(part, language, now).moment() for part in dict.fromkeys(_candidates(text)))
    return next(filter(None, moments), None)


def read_printed_date(text: str, language: str | None, now: datetime) -> PrintedDate | None:
    """Like `read_written_date`, but only for a text that names a day and a month."""
    text, now = _in_named_zone(text, now)
    return printed_date(text, language, now)


def _in_named_zone(text: str, now: datetime) -> tuple[str, datetime]:
    """The text without its zone's abbreviation, and `now` in that zone.

    Many zones share an abbreviation, such as IST or CST, so the section's own zone goes first.
    """
    own = {now.replace(month=month, day=1).tzname() for month in (1, 7)} - {"GMT", "UTC"}
    for found in _ABBREVIATION.finditer(text):
        if found[1] in own:
            return text.replace(found[0], " "), now
        if zone := _SEASONAL_ZONES.get(found[1]):
            return text.replace(found[0], " "), now.astimezone(ZoneInfo(zone))
    return text, now


def _candidates(text: str) -> Iterator[str]:
    """The text, then less and less of it: `Published: 3 May | 4 min read` holds a date too."""
    for part in (_SEPARATOR.sub(" ", text), *_SEPARATOR.split(text)):
        tails = list(_without_label(part.split()))
        yield from map(" ".join, tails)
        yield from (head for words in tails for head in _without_ending(words))


def _without_label(words: list[str]) -> Iterator[list[str]]:
    """The words, then the words without the first, and so on up to the first number."""
    for start, word in enumerate(words[: _MAX_LABEL_WORDS + 1]):
        rest = " ".join(words[start:])
        # A bare clock after unknown words is no date: they may have said "yesterday".
        is_clock = _CLOCK.search(rest) and (start == 0 or words[start - 1].endswith(":"))
        if is_clock or _names_a_day(rest):
            yield words[start:]
        if any(map(str.isdigit, word)):
            return


def _without_ending(words: list[str]) -> Iterator[str]:
    """The starts of the text that end with a date. Only a date with its year is certain enough."""
    for end in range(len(words) - 1, 0, -1):
        head = " ".join(words[:end])
        if _END_OF_DATE.search(words[end - 1]) and _YEAR.search(head) and _names_a_day(head):
            yield head


def _names_a_day(text: str) -> bool:
    # dateparser would take any lone number for a day or a year.
    return any(map(str.isalpha, text)) or bool(_NUMERIC_DAY.search(text))


@dataclass
class _Candidate:
    """A piece of text that may be a date."""

    text: str
    language: str | None
    now: datetime

    def moment(self) -> datetime | None:
        # A failed parse is slower than one that works, so the likelier form goes first.
        if _YEAR.search(self.text):
            return self._absolute() or self._relative()
        return self._relative() or self._absolute()

    def _relative(self) -> datetime | None:
        moment = self._parse("relative-time", self.now, "past")
        if moment and not _CLOCK.search(self.text) and timedelta() < (ago := self.now - moment) < _DAY:
            return (self.now.astimezone(UTC) - ago).astimezone(self.now.tzinfo)  # the clocks may have changed
        return moment

    def _absolute(self) -> datetime | None:
        """The date as written. A partial one means its latest occurrence: today, yesterday or earlier."""
        if not (any(map(str.isdigit, self.text)) or (self.text.isalpha() and len(self.text) > 5)):
            return None  # with no digits, only the full name of a weekday is more than a chance word
        first = self._parse("absolute-time", self.now, "current_period")
        if first is None or self._is_past(first):
            return first
        yesterdays = self._parse("absolute-time", self.now - _DAY, "current_period")
        if yesterdays and self._is_past(yesterdays):
            return yesterdays
        return self._parse("absolute-time", self.now, "past")

    def _is_past(self, moment: datetime) -> bool:
        return moment <= self.now + _CLOCK_DRIFT

    def _parse(self, parser: str, base: datetime, prefer: str) -> datetime | None:
        from dateparser.date import DateDataParser

        settings: Any = {
            "PARSERS": [parser],
            "RELATIVE_BASE": base.replace(tzinfo=None),
            "PREFER_DATES_FROM": prefer,
            "PREFER_DAY_OF_MONTH": "first",
        } | self._order()
        locales = _locales(self.language) or ["en"]
        reader = DateDataParser(locales=locales, use_given_order=True, settings=settings)
        moment = reader.get_date_data(self.text).date_obj
        return moment and (moment if moment.tzinfo else moment.replace(tzinfo=self.now.tzinfo))

    def _order(self) -> dict[str, str]:
        """The setting for the order of day and month, or none if the locale decides. The default is DMY."""
        fixed = next((order for shape, order in _FIXED_ORDERS.items() if shape.search(self.text)), None)
        return {"DATE_ORDER": fixed or "DMY"} if fixed or not _locales(self.language) else {}


@lru_cache(maxsize=256)
def _locales(language: str | None) -> list[str]:
    """The language in its region and its other scripts, then English, which templates often print."""
    from dateparser.data.languages_info import language_locale_dict as known

    base, *subtags = re.split("[-_]", (language or "en").strip())
    base = _OTHER_LANGUAGE_CODES.get(base.lower(), base.lower())
    if base not in known:
        return []
    regions = (f"{base}-{subtag.upper()}" for subtag in subtags)
    own = next((locale for locale in regions if locale in known[base]), base)
    scripts = [name for name in known if name.startswith(f"{base}-")]
    return [own] if base == "en" else [own, *scripts, "en"]
