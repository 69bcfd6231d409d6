"""What an index holds of a document, and what a query requires of that. Both indexes choose candidates so."""

import re
from itertools import pairwise
from math import fsum

from airflow_provider_monitor.query import tokens
from airflow_provider_monitor.query.syntax import (
    And,
    AtLeast,
    Near,
    Not,
    Or,
    Phrase,
    Query,
    Reading,
    Step,
    literal_prefix,
)
from airflow_provider_monitor.query.text import Text

Requirement = frozenset[str]
"""Keys of which a document must have one. `abc*` is any key that starts so, and `*abc*` any that holds it."""

LONGEST_KEY = 40
"""An index may cut a key to this length."""

_AUTHOR = "^"  # before an author's keys; no token has it
_MOST_REQUIREMENTS = 8
_LONGEST_PREFIX = 8


def keys_of(text: Text) -> set[str]:
    """The keys of the tokens, and of each pair of unspaced characters, since one alone says little."""
    keys = set[str]()
    for field in text.fields:
        own = field.keys
        if field.has_characters:
            own = own.union(
                map("".join, pairwise(tokens.fold(" ".join(tokens.CHARACTER.findall(field.text))).split()))
            )
        keys.update([_AUTHOR + key for key in own] if "author" in field.scopes else own)
    return keys


def requirements(query: Query) -> list[Requirement]:
    """What every document that matches has, the rarest first. Nothing, if the query only excludes."""
    match query:
        case Phrase():
            found = _of_phrase(query)
        case Near(left, right):
            found = requirements(left) + requirements(right)
        case AtLeast(_, clause):
            found = requirements(clause)
        case And(clauses):
            found = [each for clause in clauses for each in requirements(clause)]
        case Or(clauses):
            # The union of any one requirement of each clause is required.
            needs = [requirements(clause) for clause in clauses]
            ranks = range(max(map(len, needs)) if all(needs) else 0)
            found = [frozenset().union(*(each[n % len(each)] for each in needs)) for n in ranks]
        case Not():
            found = []
    return sorted(dict.fromkeys(found), key=_commonness)[:_MOST_REQUIREMENTS]


def is_decided_by_keys(query: Query) -> bool:
    """Whether every document that meets the requirements matches: the query is a few plain words."""
    clauses = query.clauses if isinstance(query, And) else (query,)
    words = [word for each in clauses for word in (each.clauses if isinstance(each, Or) else (each,))]
    return len(clauses) <= _MOST_REQUIREMENTS and all(map(_is_plain_word, words))


def _is_plain_word(query: Query) -> bool:
    match query:
        case Phrase(steps=[Step(kind="word" | "symbol", readings=[Reading(key, exact=None)])], scope=None):
            return _index_key(key) == key and not key.startswith("*")
    return False


def _of_phrase(phrase: Phrase) -> list[Requirement]:
    covering: list[set[str]] = [set() for _ in phrase.steps]
    for first, step in enumerate(phrase.steps):
        for reading in step.readings:
            for keys in covering[first : first + reading.length]:
                keys.add(reading.key)
    pairs = (pair for pair in pairwise(phrase.steps) if all(step.kind == "character" for step in pair))
    covering += [{first.readings[0].key + second.readings[0].key} for first, second in pairs]
    mark = _AUTHOR if phrase.scope == "author" else ""
    found = [frozenset(_index_key(mark + key) for key in keys) for keys in covering]
    return [requirement for requirement in found if "**" not in requirement]


def _index_key(pattern: str) -> str:
    prefix = literal_prefix(pattern)
    if prefix == pattern and len(pattern) < LONGEST_KEY:
        return pattern
    return f"{prefix[:_LONGEST_PREFIX]}*" if prefix else f"*{max(re.split('[*?]', pattern), key=len)}*"


def _commonness(requirement: Requirement) -> float:
    """A guess at how many documents meet it: long words are rare."""
    return fsum((4 if "*" in key else 1) / len(key.strip("*").encode()) ** 3 for key in requirement)
