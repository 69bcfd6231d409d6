"""Cuts a query into operators, brackets and terms, and refuses other vendors' operators."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from airflow_provider_monitor.model.errors import UsageError

_SHOWN = 40
_QUOTES = '"“”„‟«»＂「」『』'
_HEBREW_QUOTE = '(?<=[א-ת])["”](?=[א-ת])'  # inside an abbreviation
_END = rf"(?![^\s()（）{_QUOTES}])"
# Pasted text brings these unseen, and next to an operator they would make it a word.
_MARKS = "[\ufeff\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]"
_EDGE_MARKS = re.compile(rf"(?<!\w){_MARKS}|{_MARKS}(?!\w)")
_LEXEME = re.compile(
    rf"""(?P<open>[(（]) | (?P<close>[)）])
    | (?P<phrase>"(?:{_HEBREW_QUOTE}|[^"“”])*+["“”] | "[^"]*" | [“”„‟＂](?:{_HEBREW_QUOTE}|[^"“”＂])*+["“”＂]
        | «[^»]*» | »[^«]*« | 「[^」]*」 | 『[^』]*』)
    | (?P<unclosed>[{_QUOTES}])
    | (?P<AND>AND{_END}) | (?P<OR>OR{_END}) | (?P<NOT>NOT{_END} | [-–−](?=[^\s)）\-–−]))
    | (?P<near>O?NEAR/[0-9]+{_END})
    | (?P<scope>(?i:title|text|caption|author)[:：])
    | (?P<cs>cs\s*[(（] | CS[(（])
    | (?P<atleast>(?i:atleast)\s*[(（]\s*[0-9]+\s*[,，])
    | (?P<word>(?:{_HEBREW_QUOTE}|[^\s()（）{_QUOTES}])+)""",
    re.VERBOSE,
)

# Each pattern is tried where a word starts. Our spelling may refer to its groups.
_FOREIGN = {
    rf"(?i:NEAR/(\d+)f|onear/?(\d+)|pre/(\d+)|adj/?(\d+)){_END}": r"`a ONEAR/\1\2\3\4 b`",
    rf"(?i:(?:w/|near/?|n/|within/|/n?)(\d+)){_END}": r"`a NEAR/\1 b`, or `a ONEAR/\1 b` for that order",
    rf"(?:O?NEAR|ADJ|SAME|(?i:o?near/[^\s()]*|(?:w|pre)?/(?:[sp]|seg|sent|para))){_END}": "`a NEAR/5 b`",
    r"~(\d+)": r"`a NEAR/\1 b`",
    r"(?i:atleast)/?(\d+)": r"`atleast(\1, word)`",
    r"(?i:atleast)(?=\s*[(（])": "`atleast(3, word)`",
    rf"(?i:raw:|(?:all|no)?caps(?=\s*\())|ALLCAPS{_END}|\+\+|\{{": "`cs(ACME)`",
    rf"(?:&&?|\+){_END}|\+(?=[^\W\d])": "`a AND b`",
    r"[^\s()|]*\|+|XOR\b": "`a OR b`",
    rf"(?:AND_?NOT|BUTNOT){_END}|!(?=[\w({_QUOTES}])": "`a NOT b`",
    rf"([^\W\d]+)!{_END}|([^\W\dA-Z]{{3,}})\$\d*{_END}|(\w+)~[\d.]*{_END}": r"`\1\2\3*` for any ending",
    r"\w*\^[\d.]+": "the word alone, since matches are not ranked",
    r"\[": "round brackets",
    r"(?i:headline|hl|hd|hlead|intitle)[:=]": "`title:`",
    r"(?i:body|content|intext|ingress)[:=]": "`text:`",
    r"(?i:byline|by)[:=]": "`author:`",
    r"[A-Za-z][A-Za-z_.]+[:=](?=[^\s/])": "`title:`, `text:`, `caption:` or `author:`",
    rf"[^\s()（）{_QUOTES}]+[(（]": "`cs(…)`, `atleast(3, …)`, `title:(…)` or a space before the bracket",
}
_FOREIGN_PATTERNS = {re.compile(pattern): ours for pattern, ours in _FOREIGN.items()}
_ANY_FOREIGN = re.compile("|".join(_FOREIGN))


class QueryError(UsageError):
    """A query cannot be read. `position` counts from 0, and `line` and `column` from 1."""

    def __init__(self, message: str, source: str = "", position: int = 0) -> None:
        super().__init__(message)
        self.position = position
        self.line = source.count("\n", 0, position) + 1
        self.column = position - source.rfind("\n", 0, position)
        before = source[position - min(self.column - 1, _SHOWN) : position]
        after = source[position : position + _SHOWN].partition("\n")[0]
        self.excerpt = f"{before}▶{after}"
        """The query around the mistake, with a pointer to it."""


class Lexeme(NamedTuple):
    kind: str
    """The name of a group in `_LEXEME`, or `end`."""
    text: str
    position: int


def lexemes(source: str) -> Iterator[Lexeme]:
    for found in _LEXEME.finditer(_EDGE_MARKS.sub(" ", source)):
        if found.lastgroup == "unclosed":
            raise QueryError("this quotation mark is never closed", source, found.start())
        if found.lastgroup == "word" and _ANY_FOREIGN.match(found.string, found.start()):
            raise QueryError(_our_spelling(found.string, found.start()), source, found.start())
        yield Lexeme(found.lastgroup or "", found[0], found.start())
    yield Lexeme("end", "", len(source.rstrip()))


def _our_spelling(source: str, position: int) -> str:
    return next(
        f"`{found[0]}` is not an operator here; write {found.expand(ours)}, or use quotes to search for it"
        for pattern, ours in _FOREIGN_PATTERNS.items()
        if (found := pattern.match(source, position))
    )
