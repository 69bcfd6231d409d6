"""Marks parts of a message, and the changes between two revisions."""

import re
from difflib import unified_diff

from markupsafe import Markup


def tagged(text: str, pattern: re.Pattern[str], tag: str) -> Markup:
    """The text, escaped, with the pattern's one group in the tag wherever it matches."""
    wrapped, parts = Markup("<{0}>{1}</{0}>"), pattern.split(text)
    return Markup().join(wrapped.format(tag, part) if n % 2 else part for n, part in enumerate(parts))


def unified_patch(before: str, after: str, name: str) -> list[str]:
    return list(unified_diff(before.splitlines(), after.splitlines(), name, name, lineterm=""))


def changed_lines(before: str, after: str) -> list[str]:
    """The removed and added lines, each after its `-` or `+`."""
    return [f"{line[0]} {line[1:]}" for line in unified_patch(before, after, "")[2:] if line[0] in "-+"]
