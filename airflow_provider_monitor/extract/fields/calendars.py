"""Rewrites dates of other calendars as Gregorian ones, and the digits of any script as 0 to 9."""

import re
import unicodedata
from datetime import date

from airflow_provider_monitor.extract.vocabulary.dates import HEBREW_MONTHS, LUNAR_MONTHS, SOLAR_MONTHS

_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_HAN_DIGITS = str.maketrans("〇○零一二三四五六七八九", "000123456789")
_HAN_NUMBER = "[〇○零一二三四五六七八九十]{1,4}"
# Only with its month and day: "三日前" is an age, and "十月" alone may be a word.
_HAN_DAY = re.compile(rf"(?:{_HAN_NUMBER}年 ?)?{_HAN_NUMBER}月 ?{_HAN_NUMBER}[日号號]")
_BUDDHIST_YEAR = re.compile(r"(?:พ\.ศ\. ?)?(?<!\d)(?<!:\d\d[.,])(25[3-9]\d)(?!\d)")
_BUDDHIST_LEAD = 543
_YEAR_BEFORE_ERA = {"令和": 2018, "平成": 1988, "民國": 1911, "民国": 1911}
_YEAR_OF_ERA = re.compile(rf"(?:中華)?({'|'.join(_YEAR_BEFORE_ERA)}) ?(\d{{1,3}}|元) ?(?=年)")

# Arabic and Persian keyboards type the same letters differently.
_ARABIC_SPELLING = str.maketrans("يكأإآ\u200c", "یکااا ")
_HIJRI_YEAR = r"1[34]\d\d"
_HIJRI_IN_NUMBERS = re.compile(
    rf"(?<![\d:.])(?:({_HIJRI_YEAR})[-/.](\d\d?)[-/.](\d\d?)|(\d\d?)[-/.](\d\d?)[-/.]({_HIJRI_YEAR}))(?!\d)"
)
_HIJRI_IN_WORDS = re.compile(
    rf"(?<!\d)(\d\d?)[ /-]*(?:من )?([^\W\d]+(?: [^\W\d]+)??)(?: ماه)?"
    rf"(?:[ ،,/-]+({_HIJRI_YEAR})(?!\d)|(?= ?[-،,|]| ساعت| \d\d?:|$))"
)
_SOLAR_LEAD = 621  # years by which the Gregorian count is ahead, from March on
_SOLAR_EPOCH = 226_895  # the ordinal of its first day

_HEBREW_MARKS = "\"'׳״”’"
_HEBREW_DAY = re.compile(
    rf"(?<![^\s,(|])(\d\d?|[טיכל][{_HEBREW_MARKS}]{{0,2}}[א-ט]|[א-ל][{_HEBREW_MARKS}]?) "
    rf"ב?({'|'.join(HEBREW_MONTHS)}),? "
    rf"(?:ה[{_HEBREW_MARKS}]?)?(ת[א-ת{_HEBREW_MARKS}]{{2,5}})"
)
_HEBREW_NUMERALS = dict(
    zip("אבגדהוזחטיכלמנסעפצקרשת", [*range(1, 10), *range(10, 100, 10), *range(100, 500, 100)], strict=True)
) | {"ף": 80, "ץ": 90}
_HEBREW_MILLENNIA = 5000  # which dates leave out
_GREGORIAN_YEAR = re.compile(r"(?<![\d:])(?:19|20)\d\d(?!\d)")


def with_common_year(text: str) -> str:
    """The text with plain digits, and a Gregorian year for a Thai, Japanese or Taiwanese one."""
    if not text.isascii():
        text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)
        text = _HAN_DAY.sub(lambda day: re.sub(_HAN_NUMBER, _in_digits, day[0]), text)
        text = _YEAR_OF_ERA.sub(lambda e: str(_YEAR_BEFORE_ERA[e[1]] + int(e[2].replace("元", "1"))), text)
    return _BUDDHIST_YEAR.sub(lambda year: str(int(year[1]) - _BUDDHIST_LEAD), text)


def _in_digits(number: re.Match[str]) -> str:
    """A Chinese number, which is spelled digit by digit or with the sign for ten."""
    tens, ten, units = number[0].translate(_HAN_DIGITS).partition("十")
    return f"{tens or 1}{units or 0}" if ten else tens


def with_common_day(text: str, today: date) -> str:
    """The text with a Hijri or Hebrew date as `2027-01-02`. Raises ValueError if there is no such day.

    If the text has a Gregorian date too, the other is dropped: countries start lunar months differently.
    """
    found = _hijri_in_numbers(text, today)
    if not (found or text.isascii()):
        found = _hijri_in_words(text, today) or _hebrew(text)
    if not found:
        return text
    match, day = found
    return text[: match.start()] + ("" if _GREGORIAN_YEAR.search(text) else str(day)) + text[match.end() :]


def _hijri_in_numbers(text: str, today: date) -> tuple[re.Match[str], date] | None:
    if not (found := _HIJRI_IN_NUMBERS.search(text)):
        return None
    year, month, day = map(int, found.group(1, 2, 3) if found[1] else found.group(6, 5, 4))
    # The lunar count is over 40 years ahead, so no year of recent news is in doubt.
    is_solar = year <= today.year - _SOLAR_LEAD + 1
    return found, (_solar_day if is_solar else _lunar_day)(year, month, day)


def _hijri_in_words(text: str, today: date) -> tuple[re.Match[str], date] | None:
    for found in _HIJRI_IN_WORDS.finditer(text.translate(_ARABIC_SPELLING)):
        day, name, year = int(found[1]), found[2], found[3]
        if year and (month := _month(name, LUNAR_MONTHS)):
            return found, _lunar_day(int(year), month, day)
        if month := _month(name, SOLAR_MONTHS):
            if year:
                return found, _solar_day(int(year), month, day)
            latest = today.year - _SOLAR_LEAD
            is_ahead = (_solar_day(latest, month, 1) - today).days + day > 2
            return found, _solar_day(latest - is_ahead, month, day)
    return None


def _month(name: str, months: tuple[str, ...]) -> int | None:
    return next((number for number, month in enumerate(months, 1) if re.fullmatch(month, name)), None)


def _solar_day(year: int, month: int, day: int) -> date:
    if not (1 <= month <= 12 and 1 <= day <= 31):
        raise ValueError("no such day")
    # Eight of 33 years are leap years, and the first six months have 31 days.
    new_year = _SOLAR_EPOCH + 365 * (year - 1) + (8 * year + 21) // 33
    return date.fromordinal(new_year + 30 * (month - 1) + min(month - 1, 6) + day - 1)


def _lunar_day(year: int, month: int, day: int) -> date:
    """The day by the calendar of Umm al-Qura, in which a month that had 30 days elsewhere may have 29."""
    from hijridate import Hijri

    if not 1 <= day <= 30:
        raise ValueError("no such day")
    return date.fromordinal(Hijri(year, month, 1).to_gregorian().toordinal() + day - 1)


def _hebrew(text: str) -> tuple[re.Match[str], date] | None:
    if not (found := _HEBREW_DAY.search(text)):
        return None
    from pyluach.dates import HebrewDate

    day, year = (
        int(n) if n.isdigit() else sum(_HEBREW_NUMERALS.get(c, 0) for c in n) for n in found.group(1, 3)
    )
    month = _month(found[2], HEBREW_MONTHS) or 0
    return found, HebrewDate(_HEBREW_MILLENNIA + year, month, day).to_pydate()
