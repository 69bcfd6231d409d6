"""Compares the values that a field gave with those that a new place gives."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from airflow_provider_monitor.extract.locate import Match

_LONGEST_LABEL = 2  # words: "Written by"
_LENGTH_FACTOR = 3


def are_alike(value: object, other: object) -> bool:
    """Whether they are the same but for markup, case, a short label, or the seconds of `published`."""
    if value is None or other is None or isinstance(value, int | float):
        return value == other
    shorter, longer = sorted((re.findall(r"\w+", text_of(each).lower()) for each in (value, other)), key=len)
    is_inside = f" {' '.join(shorter)} " in f" {' '.join(longer)} "
    return bool(shorter) and is_inside and len(longer) <= len(shorter) + _LONGEST_LABEL


def kind_of(values: Sequence[object]) -> Callable[[object], bool]:
    """A test for values of the same kind: a text must be about as long, and have digits as these do."""
    texts = [text for value in values for text in texts_of(value)]
    lengths, digits = set(map(len, texts)), set(map(has_digits, texts))

    def fits(value: object) -> bool:
        if not (texts and isinstance(value, str | list)):
            return value is not None
        shortest, longest = min(lengths) / _LENGTH_FACTOR, max(lengths) * _LENGTH_FACTOR
        return all(
            shortest <= len(text) <= longest and has_digits(text) in digits for text in texts_of(value)
        )

    return fits


def text_of(value: object) -> str:
    return ", ".join(texts_of(value))


def texts_of(value: object) -> list[str]:
    """The value as plain text, one for each item of a list."""
    if isinstance(value, list):
        return list(map(text_of, value))
    if isinstance(value, datetime):
        return [value.astimezone(UTC).isoformat(timespec="minutes")]
    return [Match(source=str(value)).line() or str(value)]


def has_digits(text: str) -> bool:
    return any(map(str.isdigit, text))
