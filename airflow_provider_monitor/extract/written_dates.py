"""Dates as people write them, read by dateparser in one known language."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

_CLOCK_DRIFT = timedelta(minutes=2)  # a site's clock may be a little ahead of ours
_MAX_LABEL_WORDS = 6

_CLOCK = re.compile(r"\d:\d\d")
_ABBREVIATION = re.compile(r"\(?\b([A-Z]{2,5})\b\)?(?![+-]\d)")
_SEPARATOR = re.compile(r"\s*[|•·;(]\s*")
_NUMERIC_DAY = re.compile(r"\d+[-/.] ?\d+[-/.] ?\d+")
_YEAR_FIRST = re.compile(r"(?<!\d)\d{4}[-/.] ?\d\d?[-/.] ?\d")
_DOTTED = re.compile(r"(?<![\d.])\d\d?\.\d\d?\.\d{4}")

# These name a zone that changes with the seasons, but dateparser takes each for a fixed offset.
_SEASONAL_ZONES = {
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
}
_OLD_LANGUAGE_CODES = {"no": "nb", "iw": "he", "in": "id", "fil": "tl"}


def read_written_date(text: str, language: str | None, now: datetime) -> datetime | None:
    """`now` is in the section's zone. The result has no zone if the text names none."""
    text, zone = _without_zone_name(text, now)
    now = now.astimezone(zone)
    for candidate in _candidates(text):
        if moment := _latest_reading(candidate, language, now):
            return moment
    return None


def _without_zone_name(text: str, now: datetime) -> tuple[str, tzinfo | None]:
    """Many zones share an abbreviation, such as IST or CST. A site means its own."""
    own = {now.replace(month=month, day=1).tzname() for month in (1, 7)} - {"GMT", "UTC"}
    for found in _ABBREVIATION.finditer(text):
        if found[1] in own or found[1] in _SEASONAL_ZONES:
            zone = now.tzinfo if found[1] in own else ZoneInfo(_SEASONAL_ZONES[found[1]])
            return text.replace(found[0], " "), zone
    return text, now.tzinfo


def _candidates(text: str) -> Iterator[str]:
    """The text, then less and less of it: `Published: 3 May | 4 min read` holds a date too."""
    for part in dict.fromkeys([_SEPARATOR.sub(" ", text), *_SEPARATOR.split(text)]):
        words = part.split()
        for start in range(min(len(words), _MAX_LABEL_WORDS + 1)):
            rest = " ".join(words[start:])
            after_label = start == 0 or words[start - 1].endswith(":")
            if _could_be_a_date(rest) or (after_label and _CLOCK.search(rest)):
                yield rest
            if any(map(str.isdigit, words[start])):
                break


def _could_be_a_date(text: str) -> bool:
    return any(map(str.isalpha, text)) or bool(_NUMERIC_DAY.search(text))


def _latest_reading(text: str, language: str | None, now: datetime) -> datetime | None:
    moment = _parse(text, language, now, "current_period")
    if moment and moment > now + _CLOCK_DRIFT:
        return _parse(text, language, now, "past")
    return moment


def _parse(text: str, language: str | None, now: datetime, prefer: str) -> datetime | None:
    from dateparser.date import DateDataParser

    locale = _locale(language)
    settings: Any = {
        "RELATIVE_BASE": now.replace(tzinfo=None),
        "PREFER_DATES_FROM": prefer,
        "PREFER_DAY_OF_MONTH": "first",
        "PARSERS": ["relative-time", "absolute-time"],
    }
    if order := _order(text, locale):
        settings["DATE_ORDER"] = order
    locales = [locale] if locale and locale.split("-")[0] == "en" else [*filter(None, [locale]), "en"]
    moment = (
        DateDataParser(locales=locales, use_given_order=True, settings=settings).get_date_data(text).date_obj
    )
    return moment and (moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo))


def _order(text: str, locale: str | None) -> str | None:
    if _YEAR_FIRST.search(text):
        return "YMD"
    return "DMY" if _DOTTED.search(text) or locale is None else None


@lru_cache(maxsize=256)
def _locale(language: str | None) -> str | None:
    from dateparser.data.languages_info import language_locale_dict

    base, *subtags = re.split("[-_]", (language or "en").strip())
    base = _OLD_LANGUAGE_CODES.get(base.lower(), base.lower())
    if base not in language_locale_dict:
        return None
    regional = (f"{base}-{subtag.upper()}" for subtag in subtags)
    return next((locale for locale in regional if locale in language_locale_dict[base]), base)
