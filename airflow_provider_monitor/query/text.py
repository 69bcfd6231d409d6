"""A document's fields, prepared for matching. Positions are worked out only if a query needs them."""

import fnmatch
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, repeat
from typing import NamedTuple

from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.query import tokens
from airflow_provider_monitor.query.syntax import Scope, literal_prefix

Span = tuple[int, int]

_PUNCTUATION = ".,;:!?()[]\"'‘’“”„«»…–—"
_LONGEST_CACHED = 40


class _Analysis(NamedTuple):
    readings: tuple[tuple[str, int, int], ...]
    """Each key with its start and end. They overlap where a word can be read in several ways."""
    words: tuple[tuple[int, int, float], ...]
    weight: float


class Field:
    """Its text is cut into chunks at the spaces. Most are a plain word, and need no analysis."""

    def __init__(self, name: str, text: str, scopes: tuple[Scope, ...]) -> None:
        self.name, self.text, self.scopes = name, text, scopes
        alphabet = "" if text.isascii() else "".join(set(text))
        self.has_characters = bool(tokens.CHARACTER.search(alphabet))
        if self.has_characters:
            self._chunks, self._gap = tokens.UNSPACED_CHUNK.findall(text), 0
        else:
            self._chunks, self._gap = text.replace("\n", " ").split(" "), 1

        is_usual = set(tokens.UNUSUAL_LETTER.findall(alphabet)).isdisjoint
        bare = {chunk: chunk.strip(_PUNCTUATION) for chunk in set(self._chunks)}
        plain = {chunk: word for chunk, word in bare.items() if word.isalpha() and is_usual(word)}
        self._plain = dict(zip(plain, tokens.fold(" ".join(plain.values())).split(" "), strict=False))
        self._others = {chunk: _analysis(chunk) for chunk in bare.keys() - plain.keys()}
        self.keys = {key for each in self._others.values() for key, _, _ in each.readings}
        self.keys.update(self._plain.values())
        self._spans: dict[str, list[Span]] = {}

    def spans(self, pattern: str) -> list[Span]:
        """Where a key stands, or any key that fits a pattern with wildcards. In order."""
        if pattern not in self._spans:
            self._spans[pattern] = sorted(
                {span for key in self._fitting(pattern) for span in self._find(key)}
            )
        return self._spans[pattern]

    def words_between(self, end: int, start: int) -> float:
        """How many whole words stand between two offsets."""
        first, last = bisect_left(self._starts, end) - 1, bisect_right(self._starts, start) - 1
        words = self._words_before[last] - self._words_before[first + 1] if last > first else 0
        for n in {first, last}:
            if analysis := self._others.get(self._chunks[n]):
                at = self._starts[n]
                words += sum(weight for a, b, weight in analysis.words if end <= at + a and at + b <= start)
        return words

    def _fitting(self, pattern: str) -> Iterable[str]:
        prefix = literal_prefix(pattern)
        if prefix == pattern:
            return self.keys & {pattern}
        first, last = (
            bisect_left(self._sorted_keys, each) for each in (prefix, prefix + chr(sys.maxunicode))
        )
        keys = self._sorted_keys[first:last]
        return keys if pattern == f"{prefix}*" else fnmatch.filter(keys, pattern)

    def _find(self, key: str) -> Iterator[Span]:
        for n in self._plain_numbers.get(key, ()):
            chunk, at = self._chunks[n], self._starts[n]
            yield at + len(chunk) - len(chunk.lstrip(_PUNCTUATION)), at + len(chunk.rstrip(_PUNCTUATION))
        yield from self._other_spans.get(key, ())

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate([len(chunk) + self._gap for chunk in self._chunks[:-1]])]

    @cached_property
    def _plain_numbers(self) -> dict[str | None, list[int]]:
        """Which chunks are each plain word. The other chunks are under None."""
        numbers = defaultdict(list)
        for n, key in enumerate(map(self._plain.get, self._chunks)):
            numbers[key].append(n)
        return numbers

    @cached_property
    def _other_spans(self) -> dict[str, list[Span]]:
        spans = defaultdict(list)
        for n in self._plain_numbers[None]:
            at = self._starts[n]
            for key, start, end in self._others[self._chunks[n]].readings:
                spans[key].append((at + start, at + end))
        return spans

    @cached_property
    def _words_before(self) -> list[float]:
        weights = {chunk: analysis.weight for chunk, analysis in self._others.items()}
        return [0, *accumulate(map(weights.get, self._chunks, repeat(1)))]

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self.keys)


class Text:
    """Make one for a document, and use it for all queries."""

    def __init__(self, document: Document) -> None:
        self.fields = [Field(name, text, scopes) for name, text, scopes in _fields(document) if text]


def _fields(document: Document) -> Iterator[tuple[str, str | None, tuple[Scope, ...]]]:
    """The fields in reading order. One that repeats another is left out, or its words would count twice."""
    yield "title", document.title, ("title", None)
    if document.headline != document.title:
        yield "headline", document.headline, (None,)
    yield "subtitle", document.subtitle, (None,)
    captions = {f"slides.{n}.caption": s.caption for n, s in enumerate(document.slides) if s.caption}
    if document.text == "\n".join(captions.values()):
        yield "text", document.text, ("text", "caption", None)
    else:
        yield "text", document.text, ("text", None)
        yield from ((name, caption, ("caption", None)) for name, caption in captions.items())
    yield from ((f"authors.{n}", author, ("author",)) for n, author in enumerate(document.authors))


def _analysis(chunk: str) -> _Analysis:
    return _analyse_once(chunk) if len(chunk) <= _LONGEST_CACHED else _analyse(chunk)


def _analyse(chunk: str) -> _Analysis:
    found = tokens.tokenise(chunk)
    readings = [(key, start, end) for start, end, _, key in found]
    compounds = (found[run.start : run.stop] for run in tokens.compounds(chunk, found))
    readings += [("".join(token.key for token in run), run[0].start, run[-1].end) for run in compounds]
    readings += [(stem, start, end) for key, start, end in readings for stem in tokens.without_prefixes(key)]
    words = tokens.words(chunk, found)
    return _Analysis(tuple(readings), tuple(words), sum(weight for _, _, weight in words))


_analyse_once = lru_cache(maxsize=2**15)(_analyse)
