"""Compares an article's text with the length that its page declares."""

import re

from airflow_provider_monitor.extract.metadata.claims import StructuredData

_WORD_COUNT_METAS = (
    "article:word_count",
    "article:wordcount",
    "word_count",
    "word-count",
    "wordcount",
    "og:word_count",
    "parsely-word-count",
    "cxenseparse:wordcount",
)
_COUNT = re.compile(r"[0-9]{1,3}[,. ]?[0-9]{3}|[0-9]{1,3}")
_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<[^<>]*>|\[[^\[\]]*\]", re.DOTALL)
_LEAST_MISSING = 400  # characters; captions, credits and a standfirst may be counted too
# A count from this share of the text's characters to this many times them may be of characters.
_CHARACTER_COUNT = (0.8, 1.2)
_LONGEST_COUNTED = 4000  # characters; beside a longer text, a far higher count is seldom one of words


def falls_short_of_declared_length(claims: StructuredData, text: str) -> bool:
    """Whether the text has under half of the page's word count or of its stated `articleBody`."""
    counts = _word_counts(claims) if len(text) <= _LONGEST_COUNTED else []
    low, high = _CHARACTER_COUNT
    if any(low * len(text) <= count <= high * len(text) for count in counts):
        return False
    # A word has about six characters, or one in scripts without spaces.
    word = 6 if text.count(" ") > len(text) / 12 else 1
    bodies = [len(" ".join(_MARKUP.sub(" ", body).split())) for body in claims.texts("articleBody")]
    declared = max([min(counts, default=0) * word, *bodies])
    return declared > max(2 * len(text), len(text) + _LEAST_MISSING)


def _word_counts(claims: StructuredData) -> list[int]:
    stated = (str(value).strip() for value in (*claims.values("wordCount"), *claims.meta(*_WORD_COUNT_METAS)))
    counts = (int(re.sub(r"\D", "", count)) for count in stated if _COUNT.fullmatch(count))
    return [count for count in counts if count]
