"""Evaluates one query on one document: where it matches, or why it does not."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import chain
from typing import NamedTuple

from airflow_provider_monitor.query import tokens
from airflow_provider_monitor.query.syntax import And, AtLeast, Near, Not, Or, Phrase, Query, Reading, Step
from airflow_provider_monitor.query.text import Field, Span, Text

_Occurrences = dict[Span, set[Span]]
"""Each place where a clause stands in a field, with the words to mark for it."""

_INSIDE_A_NAME = " \u3000\xa0\u200b・･·‧•-=＝゠"  # what may part two characters of an unspaced word


class Hit(NamedTuple):
    field: str
    """A path in the document's JSON, such as `text` or `authors.0`."""
    start: int
    end: int


def match(query: Query, text: Text) -> list[Hit] | None:
    """The hits in reading order, or None if the query does not match. One that only excludes has no hits."""
    hits = _hits(query, text)
    if not hits:
        return hits
    by_field = defaultdict(list)
    for name, start, end in hits:
        by_field[name].append((start, end))
    return [Hit(field.name, *span) for field in text.fields for span in _merged(by_field[field.name])]


def explain(query: Query, text: Text) -> list[str]:
    """A sentence for each clause that keeps the query from matching."""
    if _hits(query, text) is not None:
        return []
    match query:
        case Or(clauses) if all(isinstance(clause, Phrase) for clause in clauses):
            return [f"none of `{query}` is in the document"]
        case And(clauses) | Or(clauses):
            return [reason for clause in clauses for reason in explain(clause, text)]
        case Not(clause):
            return [f"`{query}` excludes it{_first_hit(clause, text)}"]
        case AtLeast(count, clause):
            return [
                f"`{query}` needs {count} mentions, and the document has {len(match(clause, text) or ())}"
            ]
        case Near(left, right):
            return explain(left, text) + explain(right, text) or [f"`{query}` fails: {_too_far(query, text)}"]
        case Phrase():
            anywhere = Phrase(query.typed, query.steps, query.openers) if query.scope else None
            elsewhere = _first_hit(anywhere, text) if anywhere else ""
            return [f"`{query}` is not in the document{elsewhere}"]


def _hits(query: Query, text: Text) -> list[Hit] | None:
    hits = []
    if isinstance(query, Phrase):
        for field in text.fields:
            if _may_have(field, query):
                hits += [Hit(field.name, *span) for span in _phrase(query, field)]
    elif isinstance(query, Near):
        for field in text.fields:
            hits += [Hit(field.name, *span) for span in set().union(*_occurrences(query, field).values())]
    elif isinstance(query, Or):
        matched = [found for clause in query.clauses if (found := _hits(clause, text)) is not None]
        return list(chain(*matched)) if matched else None
    elif isinstance(query, And):
        return _hits_of_all(query.clauses, text)
    elif isinstance(query, Not):
        return [] if _hits(query.clause, text) is None else None
    elif len(mentions := match(query.clause, text) or []) >= query.count:
        hits = mentions
    return hits or None


def _hits_of_all(clauses: Iterable[Query], text: Text) -> list[Hit] | None:
    hits = []
    for clause in clauses:
        if (found := _hits(clause, text)) is None:
            return None
        hits += found
    return hits


def _may_have(field: Field, phrase: Phrase) -> bool:
    return phrase.scope in field.scopes and not (phrase.openers and field.keys.isdisjoint(phrase.openers))


def _occurrences(query: Query, field: Field) -> _Occurrences:
    if isinstance(query, Phrase):
        return {span: {span} for span in _phrase(query, field)} if _may_have(field, query) else {}
    found: _Occurrences = defaultdict(set)
    if isinstance(query, Or):
        for clause in query.clauses:
            for span, marks in _occurrences(clause, field).items():
                found[span] |= marks
    elif isinstance(query, Near):
        for first, second, marks, distance in _neighbours(query, field):
            if distance <= query.distance:
                # An outer NEAR may be near either word, but must be outside an ordered pair.
                for span in [(first[0], second[1])] if query.is_ordered else [first, second]:
                    found[span] |= marks
    return found


def _neighbours(query: Near, field: Field) -> Iterator[tuple[Span, Span, set[Span], float]]:
    """Each occurrence of one side with the closest of the other, their marks, and the words between."""
    if not (left := _occurrences(query.left, field)) or not (right := _occurrences(query.right, field)):
        return
    for earlier, later in [(left, right)] if query.is_ordered else [(left, right), (right, left)]:
        by_end, by_start = sorted(earlier, key=_end), sorted(later)
        pairs = {(a, by_start[n]) for a in by_end if (n := bisect_left(by_start, (a[1],))) < len(by_start)}
        pairs |= {(by_end[n - 1], b) for b in by_start if (n := bisect_right(by_end, b[0], key=_end))}
        for a, b in pairs:
            yield a, b, earlier[a] | later[b], field.words_between(a[1], b[0])


def _phrase(phrase: Phrase, field: Field) -> set[Span]:
    """Follows the phrase token by token. `reached[n]` has the spans that satisfy its first n tokens."""
    steps = phrase.steps
    reached: dict[int, set[Span]] = {}
    for n, step in enumerate(steps):
        if n and n not in reached:
            continue
        for reading in step.readings:
            if spans := _spans(reading, field):
                spans = (
                    _extended(reached[n], spans, step, field.text) if n else _first(spans, step, field.text)
                )
            if spans:
                reached.setdefault(n + reading.length, set()).update(spans)
    return reached.get(len(steps), set())


def _spans(reading: Reading, field: Field) -> list[Span]:
    spans = field.spans(reading.key)
    if not (spans and reading.exact):
        return spans
    return [span for span in spans if fnmatchcase(_as_written(field.text[slice(*span)]), reading.exact)]


def _as_written(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word
    return "".join(tokens.exact(word[token.start : token.end]) for token in tokens.tokenise(word))


def _first(spans: list[Span], step: Step, text: str) -> list[Span]:
    """A Korean word may have an ending attached, but is not the end of another word."""
    if step.kind != "character" or step.is_attached or not tokens.HANGUL.match(step.readings[0].key):
        return spans
    return [(start, end) for start, end in spans if not (start and tokens.HANGUL.match(text, start - 1))]


def _extended(reached: set[Span], spans: list[Span], step: Step, text: str) -> list[Span]:
    extended = []
    for start, end in reached:
        limit = tokens.GAP.match(text, end).end()  # type: ignore[union-attr]
        following = spans[bisect_left(spans, (end,)) : bisect_left(spans, (limit + 1,))]
        extended += [(start, span[1]) for span in following if _may_follow(step, text, end, span)]
    return extended


def _may_follow(step: Step, text: str, end: int, span: Span) -> bool:
    """`5€` finds `5 €`, but `C#` does not find `C #health`, and `中国` does not find `中，国`."""
    if not (step.is_attached and (gap := text[end : span[0]])):
        return True
    if step.is_split_off:  # `CO2` does not find `Acme Co. 2 days ago`
        return gap.isspace()
    if step.kind == "symbol":
        return gap.isspace() and not text[span[1] : span[1] + 1].isalnum()
    return step.kind == "word" or not gap.strip(_INSIDE_A_NAME) or not tokens.CHARACTER.match(text, end - 1)


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _end(span: Span) -> int:
    return span[1]


def _first_hit(query: Query, text: Text) -> str:
    for name, start, end in match(query, text) or ():
        field = next(field for field in text.fields if field.name == name)
        return f": `{name}` has “{field.text[start:end]}”"
    return ""


def _too_far(query: Near, text: Text) -> str:
    distances = [distance for field in text.fields for *_, distance in _neighbours(query, field)]
    if distances:
        return f"the closest two have {min(distances):g} words between them"
    return f"no field has both sides{' in that order' if query.is_ordered else ''}"
