"""Guesses at what was meant. A hint is the tail of an error message, or empty."""

import re
from collections.abc import Collection, Iterable


def suggestion(word: str, choices: Iterable[str]) -> str:
    import difflib

    by_lower_case = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f"; did you mean `{by_lower_case[close[0]]}`?" if close else ""


def spacing_hint(value: str) -> str:
    """Without its space, YAML reads a key or a dash as the start of a value."""
    if glued := re.match(r"[a-z_]+:(?!//)(?=\S)|-(?=\S)", value):
        return f"; put a space after `{glued[0]}`"
    return ""


def unknown_key(key: str, known: Collection[str]) -> str:
    return f"unknown key `{key}`" + (suggestion(key, known) or (f"; use {', '.join(known)}" if known else ""))
