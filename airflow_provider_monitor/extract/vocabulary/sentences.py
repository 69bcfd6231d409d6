"""Counts words and finds the end of a sentence, in any script."""

import re

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""The scripts that put no spaces between words: Thai, Lao, Burmese, Khmer, Japanese and Chinese."""

_UNSPACED = re.compile(f"[{UNSPACED}]")
_STOPS = (".", "?", "!", "。", "？", "！", "।", "؟", "۔")
_CLOSING_MARKS = "\"'”“’‘»«)」』"
_HEADLINE_WORDS = 4


def ends_a_sentence(text: str) -> bool:
    """Whether it ends with a full stop, a question mark or an exclamation mark, even inside quotes."""
    return text.rstrip(_CLOSING_MARKS).endswith(_STOPS)


def is_cut_off(text: str) -> bool:
    """Whether it ends in an ellipsis, as the first words of another story do."""
    return text.endswith(("..", "…", "…]", "...]"))


def word_count(text: str) -> float:
    """Roughly how many words it has. In a script without spaces, two characters count as one."""
    unspaced = 0 if text.isascii() else len(_UNSPACED.findall(text))
    return max(len(text.split()), unspaced / 2)


def is_headline_length(text: str | None) -> bool:
    """Whether it has more words than most menu entries, names and labels. Some headlines do not."""
    return bool(text and word_count(text) >= _HEADLINE_WORDS)
