"""Reads a query. NEAR binds tightest, then NOT. AND and OR have no order, so they cannot be mixed."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple, NoReturn, cast

from airflow_provider_monitor.query import tokens
from airflow_provider_monitor.query.lexer import Lexeme, QueryError, lexemes
from airflow_provider_monitor.query.syntax import (
    And,
    AtLeast,
    Near,
    Not,
    Or,
    Phrase,
    Query,
    Reading,
    Scope,
    Step,
    literal_prefix,
)

__all__ = ["MAX_DEPTH", "MAX_LENGTH", "QueryError", "parse"]

MAX_LENGTH = 20_000
MAX_DEPTH = 40
_MAX_DIGITS = 4
_LONGEST_PHRASE = 100
_MOST_CLOSED_UP = 4
_DIGIT_SEAM = re.compile(r"(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])")
_AMPERSAND = {"&": "and", "and": "&"}
_OPERATORS = ("AND", "OR", "NOT")


def parse(source: str, *, strict: bool = True) -> Query:
    """The query's tree.

    Nobody watches an alert's results, so `strict` also refuses what is probably a slip:
    a lower-case operator, a list with commas, a comment, and punctuation on its own.
    """
    if len(source) > MAX_LENGTH:
        message = f"the query has {len(source):,} characters, and the limit is {MAX_LENGTH:,}"
        raise QueryError(message, source, MAX_LENGTH)
    return _Parser(source, strict).query()


class _Context(NamedTuple):
    """What the enclosing clauses say about a clause."""

    depth: int = 0
    scope: Scope = None
    is_exact: bool = False

    def deeper(self) -> "_Context":
        return self._replace(depth=self.depth + 1)


class _Parser:
    def __init__(self, source: str, strict: bool) -> None:
        self.source, self.strict = source, strict
        kept = [each for each in lexemes(source) if strict or not _is_punctuation(each)]
        self.ahead = kept[::-1]

    def query(self) -> Query:
        if self.ahead[-1].kind == "end":
            self._fail("the query has nothing to search for", self.ahead[-1])
        query = self._clauses(_Context())
        if self.ahead[-1].kind == "close":
            self._fail("this bracket was never opened", self.ahead[-1])
        return query

    def _clauses(self, context: _Context) -> Query:
        clauses, operators = [self._negation(context)], []
        while self.ahead[-1].kind not in ("close", "end"):
            operators.append(self._take("AND", "OR") or self.ahead[-1]._replace(kind="AND"))
            clauses.append(self._negation(context))
        if not operators:
            return clauses[0]
        if other := next((each for each in operators if each.kind != operators[0].kind), None):
            readings = (_grouped(clauses, [each.kind for each in operators], first) for first in (And, Or))
            self._fail("AND beside OR needs brackets: write `{}` or `{}`".format(*readings), other)
        return (And if operators[0].kind == "AND" else Or)(tuple(clauses))

    def _negation(self, context: _Context) -> Query:
        self._check_depth(context)
        return Not(self._negation(context.deeper())) if self._take("NOT") else self._proximity(context)

    def _proximity(self, context: _Context) -> Query:
        left = self._operand(context)
        while operator := self._take("near"):
            context = context.deeper()
            right = self._operand(context)
            if not (_has_position(left, Near) and _has_position(right, Near)):
                self._fail(
                    f"each side of {operator.text} must be a word, a phrase or an OR of them", operator
                )
            left = Near(left, right, self._number(operator), operator.text.startswith("O"))
        return left

    def _operand(self, context: _Context) -> Query:
        self._check_depth(context)
        if term := self._take("word", "phrase"):
            return self._phrase(term, context)
        if scope := self._take("scope"):
            if context.scope:
                self._fail(f"`{scope.text}` cannot stand inside `{context.scope}:`", scope)
            return self._operand(context._replace(scope=cast(Scope, scope.text[:-1].casefold())))
        if not (opening := self._take("open", "cs", "atleast")):
            found = self.ahead[-1]
            where = "at the end of the query" if found.kind == "end" else f"before `{found.text}`"
            self._fail(f"a word or phrase is missing {where}", found)
        return self._bracket(opening, context.deeper())

    def _bracket(self, opening: Lexeme, context: _Context) -> Query:
        inside = self._clauses(context._replace(is_exact=True) if opening.kind == "cs" else context)
        if not self._take("close"):
            self._fail("this bracket is never closed", opening)
        if opening.kind != "atleast":
            return inside
        if not (self._number(opening) and _has_position(inside)):
            self._fail("`atleast` takes a number from 1, and a word, a phrase or an OR of them", opening)
        return AtLeast(self._number(opening), inside)

    def _phrase(self, term: Lexeme, context: _Context) -> Phrase:
        is_quoted = term.kind == "phrase"
        if self.strict and term.text.upper() in _OPERATORS:
            advice = f'write {term.text.upper()} for the operator, or "{term.text}" for the word'
            self._fail(f"`{term.text}` is ambiguous: {advice}", term)
        if self.strict and not is_quoted and _is_list(term.text):
            self._fail("a comma is not an operator; write `a OR b`, or use quotes to search for it", term)
        if self.strict and not term.text.strip("#"):
            self._fail(
                'a query cannot hold a comment; move it above the query, or write "#" for the sign', term
            )
        text = term.text[1:-1] if is_quoted else term.text
        try:
            steps = _steps(text, is_quoted, context.is_exact)
        except ValueError as error:
            self._fail(f"`{term.text[:50]}` {error}", term)
        keys = tuple(reading.key for reading in steps[0].readings)
        openers = keys if all(key == literal_prefix(key) for key in keys) else ()
        return Phrase(" ".join(term.text.split()), steps, openers, context.scope, context.is_exact)

    def _number(self, operator: Lexeme) -> int:
        digits = "".join(filter(str.isdigit, operator.text))
        if len(digits) > _MAX_DIGITS:
            self._fail(f"a number may have at most {_MAX_DIGITS} digits", operator)
        return int(digits)

    def _take(self, *kinds: str) -> Lexeme | None:
        return self.ahead.pop() if self.ahead[-1].kind in kinds else None

    def _check_depth(self, context: _Context) -> None:
        if context.depth > MAX_DEPTH:
            self._fail(f"the query is nested more than {MAX_DEPTH} deep", self.ahead[-1])

    def _fail(self, message: str, at: Lexeme) -> NoReturn:
        raise QueryError(message, self.source, at.position) from None


def _steps(text: str, is_quoted: bool, is_exact: bool) -> tuple[Step, ...]:
    found = _without_loose_wildcards(tokens.tokenise(text, wildcards=True), is_quoted)
    if len(found) > _LONGEST_PHRASE:
        raise ValueError(f"has more than {_LONGEST_PHRASE} words or characters")
    readings: list[list[Reading]] = [[] for _ in found]
    for run in (*(range(n, n + 1) for n in range(len(found))), *tokens.compounds(text, found)):
        parts = found[run.start : run.stop]
        key = "".join(part.key for part in parts)
        exact = "".join(tokens.exact(text[part.start : part.end]) for part in parts) if is_exact else None
        if not exact and len(parts) > 1 and all(tokens.is_initials(text, part) for part in parts[:-1]):
            exact = key.upper()  # U.S. finds US, and not us
        if key.upper() == key.lower():
            exact = None  # a script without case, whose words may have prefixes
        readings[run.start].append(Reading(key, len(run), exact))
        if is_quoted and key.endswith("?") and key.strip("?"):  # it may be a real question mark
            readings[run.start].append(Reading(key.rstrip("?"), len(run), exact and exact.rstrip("?")))
    for n, other in _other_spellings(text, found, is_exact):
        if all(other.key != each.key for each in readings[n]):
            readings[n].append(other)
    # A Korean word must start where one of the text's does, unless it is attached to a wildcard.
    ends = [text.rfind("*", 0, found[0].start) + 1 or -1, *(token.end for token in found)]
    steps = [
        Step(token.kind, token.start == end, tuple(each))
        for token, end, each in zip(found, ends, readings, strict=False)
    ]
    return tuple(_split_at_digits(steps, [text[token.start : token.end] for token in found], is_exact))


def _split_at_digits(steps: list[Step], words: list[str], is_exact: bool) -> Iterator[Step]:
    """A step for each part of each word. The readings of the whole word stand for all its parts."""
    parts = list(map(_letters_and_digits, words))
    for n, step in enumerate(steps):
        whole = [Reading(r.key, sum(map(len, parts[n : n + r.length])), r.exact) for r in step.readings]
        first, *later = _readings_apart(parts[n], is_exact)
        yield Step(step.kind, step.is_attached, (*whole, *first))
        yield from (Step(step.kind, True, each, is_split_off=True) for each in later)


def _letters_and_digits(word: str) -> list[str]:
    """The parts of a name that the press also writes apart: FTSE100, A320neo. A long code stays whole."""
    parts = _DIGIT_SEAM.split(word)
    return parts if len(parts) <= _MOST_CLOSED_UP and all(map(tokens.fold, parts)) else [word]


def _readings_apart(parts: list[str], is_exact: bool) -> Iterator[tuple[Reading, ...]]:
    """For each part of a word, the runs that start there and are shorter than the word."""
    for n in range(len(parts)):
        readings = []
        for length in range(1, len(parts) - max(n, 1) + 1):
            written = "".join(parts[n : n + length])
            exact = tokens.exact(written) if is_exact else None
            if not exact and len(written) == 1 and written.isalpha():
                exact = tokens.exact(written).upper()  # `G7` finds G 7, but `3M` does not find 3 m
            readings.append(Reading(tokens.fold(written), length, exact))
        yield tuple(readings)


def _other_spellings(text: str, found: list[tokens.Token], is_exact: bool) -> Iterator[tuple[int, Reading]]:
    """How else the press writes a name, with the number of the token at which that starts."""
    for n, token in enumerate(found[1:-1], 1):
        if token.key in _AMPERSAND and text[token.start - 1].isspace():
            yield n, Reading(_AMPERSAND[token.key])
    for n in range(len(found)):
        for count in range(2, _MOST_CLOSED_UP + 1):
            parts = found[n : n + count]
            seams = [_seam(text, *pair) for pair in pairwise(parts)]
            if len(parts) < count or not all(seams):
                break
            key, written = "".join(p.key for p in parts), [tokens.exact(text[p.start : p.end]) for p in parts]
            if is_exact:
                yield n, Reading(key, count, "".join(written))
            elif seams[-1] == "capital":  # only the capital tells ExxonMobil from Newcastle
                yield n, Reading(key, count, f"*?{written[-1][0]}*")
            else:
                yield n, Reading(key, count)


def _seam(text: str, one: tokens.Token, other: tokens.Token) -> Literal["dot", "number", "capital"] | None:
    """Why two words of a name may be written as one: E.ON, FTSE 100, JP Morgan."""
    gap, numbers = text[one.end : other.start], one.key[-1].isdecimal() + other.key[0].isdecimal()
    if not (one.kind == other.kind == "word" and (one.key + other.key[0]).isalnum()) or numbers == 2:
        return None
    if gap == ".":
        return "dot"
    if not gap.removeprefix(".").isspace():
        return None
    return "number" if numbers else "capital" if text[other.start].isupper() else None


def _without_loose_wildcards(found: list[tokens.Token], is_quoted: bool) -> list[tokens.Token]:
    """Drops a `*` at either end, which adds nothing, and a `?` that ends a quoted sentence."""
    kept = list(found)
    while kept and not kept[0].key.strip("*"):
        del kept[0]
    while kept and not kept[-1].key.strip("*?" if is_quoted else "*"):
        del kept[-1]
    if not any(token.key.strip("*?") for token in kept):
        raise ValueError("has no letter, digit or symbol to search for")
    for before, token in pairwise(kept):
        if token.key == "*" and before.kind == "character" and before.end == token.start:
            raise ValueError("has `*` in a script without spaces; write `?` for one character, or use ONEAR")
    return kept


def _is_punctuation(lexeme: Lexeme) -> bool:
    return lexeme.kind == "word" and "*" not in lexeme.text and not tokens.tokenise(lexeme.text)


def _is_list(word: str) -> bool:
    return bool(re.search(r"[,;，、،](?!\d)", word))


def _has_position(query: Query, *also: type) -> bool:
    if isinstance(query, Or):
        return all(_has_position(clause, *also) for clause in query.clauses)
    return isinstance(query, (Phrase, *also))


def _grouped(clauses: list[Query], operators: list[str], first: type[And | Or]) -> Query:
    """How a vendor reads the clauses for whom `first` binds tighter."""
    groups = [[clauses[0]]]
    for operator, clause in zip(operators, clauses[1:], strict=True):
        if operator != first.__name__.upper():
            groups.append([])
        groups[-1].append(clause)
    grouped = tuple(first(tuple(group)) if len(group) > 1 else group[0] for group in groups)
    return Or(grouped) if first is And else And(grouped)
