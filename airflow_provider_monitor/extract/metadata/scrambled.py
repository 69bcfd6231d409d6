"""Recognises a text whose later part was made unreadable, by shifting or shuffling its letters."""

import re

_OPENING = 400  # characters
_END = 1500
_FEWEST_RUNS = 120  # fewer say too little, as in another alphabet
_LEAST_SHARED = 0.08


def is_scrambled(text: str) -> bool:
    """Whether it ends in filler, or has next to none of its opening's runs of letters. For Latin letters."""
    rest = text[_OPENING:].lower()
    if "lorem ipsum dolor sit amet, consectetur" in rest:
        return True
    opening, end = _runs(text[:_OPENING].lower()), _runs(rest[-_END:])
    if min(len(opening), len(end)) < _FEWEST_RUNS:
        return False
    known = set(opening)
    return sum(run in known for run in end) < _LEAST_SHARED * len(end)


def _runs(text: str) -> list[str]:
    return re.findall(r"(?=([a-z]{3}))", text)
