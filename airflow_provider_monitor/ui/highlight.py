"""Marks the words of a search, and the changes between two revisions."""

import re
from collections.abc import Sequence
from difflib import unified_diff

from markupsafe import Markup

_BEFORE, _LENGTH = 80, 260


def excerpt(text: str, terms: Sequence[str]) -> Markup:
    """A line or two around the first term."""
    hit = _pattern(terms).search(text)
    start = 0
    if hit and hit.end() > _LENGTH - _BEFORE:
        start = text.find(" ", max(0, hit.start() - _BEFORE), hit.start()) + 1 or hit.start()
    shown = text[start : start + _LENGTH]
    if len(text) > start + _LENGTH:
        shown = f"{shown.rpartition(' ')[0] or shown} …"
    return marked(f"… {shown}" if start else shown, terms)


def marked(text: str, terms: Sequence[str]) -> Markup:
    return tagged(text, _pattern(terms), "mark")


def tagged(text: str, pattern: re.Pattern[str], tag: str) -> Markup:
    """The text, escaped, with the pattern's one group in the tag wherever it matches."""
    wrapped, parts = Markup("<{0}>{1}</{0}>"), pattern.split(text)
    return Markup().join(wrapped.format(tag, part) if n % 2 else part for n, part in enumerate(parts))


def _pattern(terms: Sequence[str]) -> re.Pattern[str]:
    any_term = "|".join(map(re.escape, terms)) or "(?!)"
    return re.compile(f"(?<![a-z0-9])({any_term})(?![a-z0-9])", re.IGNORECASE)


def unified_patch(before: str, after: str, name: str) -> list[str]:
    return list(unified_diff(before.splitlines(), after.splitlines(), name, name, lineterm=""))


def changed_lines(before: str, after: str) -> list[str]:
    """The removed and added lines, each after its `-` or `+`."""
    return [f"{line[0]} {line[1:]}" for line in unified_patch(before, after, "")[2:] if line[0] in "-+"]
