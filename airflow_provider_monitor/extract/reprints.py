"""Tells whether two articles are copies of one text, and makes the keys by which copies find each other.

A key is a hash of the first letters of a clause. Keys only find candidates, and `is_reprint` decides.
"""

import re
import string
from binascii import crc32, crc_hqx
from collections.abc import Container, Sequence

from airflow_provider_monitor.extract.similarity import count_stems, share_found, words_of
from airflow_provider_monitor.extract.vocabulary.sentences import word_count
from airflow_provider_monitor.model.article import is_short
from airflow_provider_monitor.model.document import Document

_STORED_KEYS = 8
_SOUGHT_KEYS = 24
_OPENING = 28  # characters, not counting spaces
_SHORTEST_CLAUSE = 24  # bytes

# Editors change quotes, dashes and spaces. A table over bytes drops them many times faster than a regex.
_STOPS = b".,;:!?"
_TO_CLAUSES = bytes.maketrans(
    _STOPS + string.ascii_uppercase.encode(), b"\n" * len(_STOPS) + string.ascii_lowercase.encode()
)
_IGNORED = f"{string.punctuation} \t".encode().translate(None, _STOPS)
_OTHER_MARKS = dict.fromkeys("‘’“”„«»「」–—\xa0", "") | dict.fromkeys("。，、；：！？…।،؟۔", "\n")

_QUOTATION = re.compile(r"""["“„«»「][^"“”«»」\n]*["“”«»」]?|(?<!\w)['‘].*?['’](?!\w)""")
_FIGURE = re.compile(r"\d+")
_RUN = 5  # words that are compared at a time
_FEWEST_RUNS = 25
_LONGEST_NOTICE = 300  # words
_SMALLEST_PART = 0.2  # of the longer text; less is a teaser
_SHARED_ACROSS_SITES = 0.5
_SHARED_ON_ONE_SITE = 0.9  # a site repeats its own background paragraphs
_LEAD = 30  # words; more would reach past a short opening, into an ending that two reports share
_SHARED_LEAD = 0.25

_Run = tuple[str, ...]


def is_traceable(document: Document) -> bool:
    """Whether it is a whole article, with enough text to be told from others."""
    is_whole = not document.flags and not document.text.endswith(("…", "...", "…]", "...]"))
    return document.kind == "article" and is_whole and not is_short(document.text)


def keys_of(text: str) -> list[int]:
    """A key of 47 bits for each longer clause, in order. Stored keys depend on how these are made."""
    for mark, replacement in _OTHER_MARKS.items():
        if mark in text:
            text = text.replace(mark, replacement)
    clauses = text.encode(errors="replace").translate(_TO_CLAUSES, _IGNORED).decode().split("\n")
    openings = [clause[:_OPENING].encode() for clause in clauses]
    return [crc32(each) << 15 ^ crc_hqx(each, 0) for each in openings if len(each) >= _SHORTEST_CLAUSE]


def keys_to_seek(keys: Sequence[int]) -> list[int]:
    """The smallest keys. Those stored for a copy are small too, so they are likely among them."""
    return sorted(set(keys))[:_SOUGHT_KEYS]


def keys_to_store(keys: Sequence[int], taken: Container[int]) -> set[int]:
    """The smallest free key of each eighth of the text, so that a copy of any third of it has some."""
    size = len(keys)
    parts = (keys[n * size // _STORED_KEYS : (n + 1) * size // _STORED_KEYS] for n in range(_STORED_KEYS))
    return {min(free) for part in parts if (free := [key for key in part if key not in taken])}


def is_reprint(one: Document, other: Document) -> bool:
    """Whether one is a copy of the other, though it may be cut, retitled or lightly edited."""
    shorter, longer = sorted((one.text, other.text), key=len)
    if len(shorter) < _SMALLEST_PART * len(longer):
        return False
    # Rival reports quote the same statements, so only the writer's own words count.
    own = [run for passage in _QUOTATION.split(shorter) for run in _runs(words_of(passage))]
    few, many = words_of(shorter), words_of(longer)
    needed = _SHARED_ON_ONE_SITE if one.site == other.site else _SHARED_ACROSS_SITES
    if len(own) < _FEWEST_RUNS or _share(own, many) < needed:
        return False
    # One form may be filled in for two days' weather, or for two firms' results.
    if _have_other_figures(few, many) or (_lacks_figures(one, of=other) and _lacks_figures(other, of=one)):
        return False
    headlines = [each.headline or each.title for each in (one, other)]
    return share_found(*headlines) >= 0.5 or (_start_alike(few, many) and not _is_notice(longer, headlines))


def _runs(words: list[str]) -> list[_Run]:
    return list(zip(*(words[start:] for start in range(_RUN)), strict=False))


def _share(runs: Sequence[_Run], words: list[str]) -> float:
    """The share of the runs that the words have."""
    return sum(map(set(_runs(words)).__contains__, runs)) / len(runs)


def _have_other_figures(few: list[str], many: list[str]) -> bool:
    """Whether most numbers of the shorter text are not in the longer. A dateline may add two."""
    figures = set(filter(str.isdecimal, few))
    return len(figures.difference(many)) > max(2, len(figures) / 2)


def _lacks_figures(document: Document, of: Document) -> bool:
    """Whether the other's title has numbers, and the document has none of them."""
    figures = set(_FIGURE.findall(of.title or ""))
    return bool(figures) and figures.isdisjoint(_FIGURE.findall(f"{document.title}\n{document.text}"))


def _start_alike(one: list[str], other: list[str]) -> bool:
    """Whether either has some of the other's lead. Two press releases may share only a long ending."""
    return max(_share(_runs(one[:_LEAD]), other), _share(_runs(other[:_LEAD]), one)) >= _SHARED_LEAD


def _is_notice(text: str, headlines: list[str | None]) -> bool:
    """Whether the text is short and about none of its headlines, as a note on cookies is."""
    if word_count(text) > _LONGEST_NOTICE or not any(map(count_stems, headlines)):
        return False
    return all(share_found(headline, text) < 0.4 for headline in headlines)
