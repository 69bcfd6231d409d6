"""A document's fields, prepared for matching. Positions are worked out only if a query needs them."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import accumulate, islice, takewhile
from typing import NamedTuple

from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.query import tokens
from airflow_provider_monitor.query.syntax import Scope, literal_prefix

Span = tuple[int, int]

_CHUNK = re.compile(r"\S+")
_LONGEST_CACHED = 40


class _Chunk(NamedTuple):
    """What stands between two spaces. Most chunks recur, so each is analysed once."""

    keys: tuple[str, ...]
    spans: tuple[Span, ...]
    """Of each key. They overlap where a word can be read in several ways."""
    words: tuple[tuple[int, int, float], ...]


class Field:
    def __init__(self, name: str, text: str, *scopes: Scope) -> None:
        self.name, self.text, self.scopes = name, text, scopes

    @cached_property
    def keys(self) -> set[str]:
        return set().union(*[_chunk(chunk).keys for chunk in set(self.text.split())])

    def spans(self, pattern: str) -> list[Span]:
        """Where a key stands, or any key that fits a pattern with wildcards. In order."""
        prefix = literal_prefix(pattern)
        if prefix == pattern:
            return self._spans[pattern] if pattern in self.keys else []
        later = islice(self._sorted_keys, bisect_left(self._sorted_keys, prefix), None)
        keys = takewhile(lambda key: key.startswith(prefix), later)
        fitting = (key for key in keys if pattern == f"{prefix}*" or fnmatchcase(key, pattern))
        return sorted({span for key in fitting for span in self._spans[key]})

    def words_between(self, end: int, start: int) -> float:
        starts, ends, totals = self._words
        return max(0, totals[bisect_right(ends, start)] - totals[bisect_left(starts, end)])

    @cached_property
    def _chunks(self) -> list[tuple[int, _Chunk]]:
        return [(found.start(), _chunk(found[0])) for found in _CHUNK.finditer(self.text)]

    @cached_property
    def _spans(self) -> dict[str, list[Span]]:
        spans = defaultdict(list)
        for offset, chunk in self._chunks:
            for key, (start, end) in zip(chunk.keys, chunk.spans):  # noqa: B905 (`strict` doubles the time)
                spans[key].append((offset + start, offset + end))
        return spans

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self.keys)

    @cached_property
    def _words(self) -> tuple[list[int], list[int], list[float]]:
        words = [(at + start, at + end, weight) for at, c in self._chunks for start, end, weight in c.words]
        starts, ends, weights = ([word[n] for word in words] for n in range(3))
        return starts, ends, [0, *accumulate(weights)]  # type: ignore[return-value]


class Text:
    """Make one for a document, and use it for all queries."""

    def __init__(self, document: Document) -> None:
        self.fields = [field for field in _fields(document) if field.text]


def _fields(document: Document) -> Iterator[Field]:
    """The fields in reading order. One that repeats another is left out, or its words would count twice."""
    yield Field("title", document.title or "", "title", None)
    if document.headline != document.title:
        yield Field("headline", document.headline or "", None)
    yield Field("subtitle", document.subtitle or "", None)
    captions = {f"slides.{n}.caption": s.caption for n, s in enumerate(document.slides) if s.caption}
    if document.text == "\n".join(captions.values()):
        yield Field("text", document.text, "text", "caption", None)
    else:
        yield Field("text", document.text, "text", None)
        yield from (Field(name, caption, "caption", None) for name, caption in captions.items())
    yield from (Field(f"authors.{n}", author, "author") for n, author in enumerate(document.authors))


def _chunk(text: str) -> _Chunk:
    return _analyse_once(text) if len(text) <= _LONGEST_CACHED else _analyse(text)


def _analyse(text: str) -> _Chunk:
    if text.isascii() and text.isalnum():
        return _Chunk((text.lower(),), ((0, len(text)),), ((0, len(text), 1),))
    found = tokens.tokenise(text)
    readings = [((token.start, token.end), token.key) for token in found]
    compounds = (found[run.start : run.stop] for run in tokens.compounds(text, found))
    readings += [((run[0].start, run[-1].end), "".join(token.key for token in run)) for run in compounds]
    readings += [(span, stem) for span, key in readings for stem in tokens.without_prefixes(key)]
    spans, keys = zip(*sorted(set(readings)), strict=True) if readings else ((), ())
    return _Chunk(keys, spans, tuple(tokens.words(text, found)))


_analyse_once = lru_cache(maxsize=2**15)(_analyse)
