"""Reads dates as people write them: in words, in a known language, and in other calendars."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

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
    re.compile(r"(?<!\d)\d{4}(?:[-/.] ?\d\d?[-/.] ?\d|[年년])"): "YMD",
    re.compile(r"\d[月월]"): "MDY",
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
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(?::\d\d)?")


def read_written_date(text: str, language: str | None, now: datetime) -> datetime | None:
    """The moment that the text names. It is in the zone of `now`, unless the text names another."""
    text, now = _in_named_zone(_CLOCK_WITH_H.sub(r"\1:\2", text.replace("：", ": ")), now)
    moments = (_Candidate(part, language, now).moment() for part in dict.fromkeys(_candidates(text)))
    return next(filter(None, moments), None)


def with_common_year(text: str) -> str:
    """The text with a Gregorian year for a Thai, Japanese or Taiwanese one. Months and days are the same."""
    text = _BUDDHIST_YEAR.sub(lambda year: str(int(year[1]) - _BUDDHIST_LEAD), text)
    return _YEAR_OF_ERA.sub(lambda era: str(_YEAR_BEFORE_ERA[era[1]] + int(era[2].replace("元", "1"))), text)


def from_persian(text: str) -> str:
    """A Solar Hijri date and its time, as ISO 8601. Any other text is returned as it is."""
    if not (found := _PERSIAN_DAY.search(text.replace("ي", "ی"))):
        return text
    if found[1]:
        year, month, day = map(int, found.group(1, 2, 3))
    else:
        year, month, day = int(found[6]), _PERSIAN_MONTHS.index(found[5]) + 1, int(found[4])
    if year not in _PERSIAN_YEARS:
        return text
    clock = _TIME_OF_DAY.search(text)
    time = ":".join(f"{int(part):02}" for part in clock[0].split(":")) if clock else "00:00"
    return f"{_persian_day(year, month, day)}T{time}"


def _persian_day(year: int, month: int, day: int) -> date:
    # Eight of 33 years are leap years, and the first six months have 31 days.
    new_year = _PERSIAN_EPOCH + 365 * (year - 1) + (8 * year + 21) // 33
    return date.fromordinal(new_year + 30 * (month - 1) + min(month - 1, 6) + day - 1)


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
