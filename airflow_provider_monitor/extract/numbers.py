"""Reads one number from text, whichever marks the site groups its digits with."""

import re
import unicodedata
from functools import lru_cache

from airflow_provider_monitor.extract.text import clean

_MARKS = str.maketrans({"٫": ".", "٬": "'", "’": "'", "，": ",", "．": ".", "−": "-", "–": "-"})
_NUMBER = re.compile(r"(?:(?<![\w.,])[.,])?\d+(?:[.,]\d+|[ ']\d{3}(?!\d))*")
# Thousands, or the lakhs and crores of South Asia.
_GROUPED = re.compile(r"[1-9]\d{0,2}([., '])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}")
_DECIMAL = re.compile(r"(?P<whole>.*)(?P<mark>[.,])(?P<fraction>\d+)")
# The minus of `-5`, `-$5` or `-R$ 5`, but not the hyphen of `A-5` or the dash of `Fare - 5`.
_MINUS = re.compile(r"(?<!\w)-(?:[A-Z]{0,2}[^\w\s-] ?)?$")


def parse_number(text: str, language: str | None) -> int | float:
    """Raises ValueError, with the end of a sentence about the text, unless it holds just one clear number."""
    text = _with_plain_digits(clean(text))
    found = list(_NUMBER.finditer(text))
    if len(found) != 1:
        raise ValueError("holds several numbers" if found else "is not a number")
    value = _value(found[0][0], language)
    return -value if _MINUS.search(text[: found[0].start()]) else value


def _with_plain_digits(text: str) -> str:
    return re.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0])), text.translate(_MARKS))


def _value(digits: str, language: str | None) -> int | float:
    whole, fraction = _as_whole(digits), _as_fraction(digits)
    if whole is not None and fraction is not None:  # only the language tells what `1,234` is
        mark = _decimal_mark(language)
        if mark is None:
            raise ValueError("may be thousands or a fraction; set the section's `language`")
        return fraction if mark in digits else whole
    if (value := fraction if whole is None else whole) is None:
        raise ValueError("is not a number")
    return value


def _as_whole(digits: str) -> int | None:
    is_whole = digits.isdigit() or _GROUPED.fullmatch(digits)
    return int(re.sub(r"\D", "", digits)) if is_whole and len(digits) < 100 else None


def _as_fraction(digits: str) -> float | None:
    parts = _DECIMAL.fullmatch(digits)
    if not parts or parts["mark"] in parts["whole"] or (whole := _as_whole(parts["whole"] or "0")) is None:
        return None
    return float(f"{whole}.{parts['fraction']}")


@lru_cache(maxsize=256)
def _decimal_mark(language: str | None) -> str | None:
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    tag = (language or "").strip().replace("-", "_")
    for name in (tag, tag.partition("_")[0]):
        try:
            return get_decimal_symbol(Locale.parse(name))
        except (ValueError, UnknownLocaleError):
            continue
    return None
