"""Measures how alike two texts are, in any script."""

import re
from functools import lru_cache

from airflow_provider_monitor.extract.vocabulary import phrases
from airflow_provider_monitor.extract.vocabulary.sentences import UNSPACED, ends_a_sentence

_WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]+|[\u0300-\u036f\u0900-\u0dff]+)+")
_SYLLABLE_PAIR = re.compile(rf"(?=([{UNSPACED}\uac00-\ud7a3]{{2}}))")  # Korean words are too short for stems
_SHINGLE = 4  # words
_STEM = 4  # letters; shorter words are mostly articles and prepositions
_LONGEST_LABEL = 100  # characters


@lru_cache(maxsize=256)  # a batch asks for the fingerprints first, and then for the documents
def without_counters(text: str) -> str:
    """The text without what changes by itself: ages, counters and "Read also" lines."""
    lines = (_stable_part(line) if len(line) <= _LONGEST_LABEL else line for line in text.split("\n"))
    return "\n".join(filter(None, lines))


def words_of(text: str) -> list[str]:
    """Its words, in lower case. In a script without spaces, each character is a word."""
    return _WORD.findall(text.casefold())


def overlap(one: str, other: str) -> float:
    """The share of the shorter text that the longer one has too, compared four words at a time."""
    ours, theirs = _shingles(one), _shingles(other)
    return len(ours & theirs) / min(len(ours), len(theirs)) if ours and theirs else 0


def count_stems(headline: str | None) -> int:
    """How many different words it has, not counting the shortest."""
    return len(_stems(headline or ""))


def share_found(headline: str | None, text: str | None) -> float:
    """The share of a headline's longer words that the text has, with any ending."""
    stems = _stems(headline or "")
    return len(stems & _stems(text or "")) / len(stems) if stems else 0


def _stable_part(line: str) -> str:
    if phrases.is_cross_reference(line):
        return ""
    if (ends_a_sentence(line) or line.endswith(("”", '"'))) and not phrases.UPDATE_LABEL.match(line):
        return line  # in a sentence or a quotation, an age is a fact
    rest = phrases.AGE_OR_COUNTER.sub("", line)
    return line if rest == line else " ".join(words_of(rest))


def _shingles(text: str) -> set[tuple[str, ...]]:
    words = words_of(text)
    return {tuple(words[at : at + _SHINGLE]) for at in range(max(bool(words), len(words) - _SHINGLE + 1))}


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in words_of(text) if len(word) >= _STEM} | set(_SYLLABLE_PAIR.findall(text))
