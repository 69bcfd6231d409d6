"""Finds which of many queries match a document, and evaluates only those whose keys it has."""

import re
import zlib
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import Self

from msgspec import DecodeError, Struct, msgpack

from airflow_provider_monitor import __version__
from airflow_provider_monitor.query.matching import Hit, match
from airflow_provider_monitor.query.syntax import And, AtLeast, Near, Not, Or, Phrase, Query, literal_prefix
from airflow_provider_monitor.query.text import Text

Requirement = frozenset[str]
"""Keys of which a document must have one. `abc*` is any key that starts so, and `*abc*` any that holds it."""

_FORMAT = f"{__version__}/1".encode()  # raise the number when keys or trees change
_MOST_REQUIREMENTS = 8
_LONGEST_PREFIX = 8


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
            # Any choice of one from each clause is required. Each is used once, and the rarest fills up.
            needs = [requirements(clause) for clause in clauses]
            ranks = range(max(map(len, needs)) if all(needs) else 0)
            found = [frozenset().union(*(each[n % len(each)] for each in needs)) for n in ranks]
        case Not():
            found = []
    return sorted(dict.fromkeys(found), key=_commonness)[:_MOST_REQUIREMENTS]


def _of_phrase(phrase: Phrase) -> list[Requirement]:
    covering: list[set[str]] = [set() for _ in phrase.steps]
    for first, step in enumerate(phrase.steps):
        for reading in step.readings:
            for keys in covering[first : first + reading.length]:
                keys.add(_index_key(reading.key))
    covering += [
        {a.readings[0].key + b.readings[0].key}
        for a, b in pairwise(phrase.steps)
        if a.kind == b.kind == "character"
    ]
    return [frozenset(keys) for keys in covering if "**" not in keys]


def _index_key(pattern: str) -> str:
    prefix = literal_prefix(pattern)
    if prefix == pattern:
        return pattern
    return f"{prefix[:_LONGEST_PREFIX]}*" if prefix else f"*{max(re.split('[*?]', pattern), key=len)}*"


def _commonness(requirement: Requirement) -> float:
    """A guess at how many documents meet it: long words are rare."""
    return sum((4 if "*" in key else 1) / len(key.strip("*").encode()) ** 3 for key in sorted(requirement))


class _Saved(Struct, array_like=True):
    """Only flat lists, so that loading makes few objects. A query is decoded when it is first needed."""

    names: list[str]
    trees: list[bytes]
    others: list[str]
    """Each query's requirements after its rarest: a line each, with spaces between the keys."""
    by_key: dict[str, tuple[int, ...]]
    """The queries that have this key in their rarest requirement. Those with none are under the empty key."""
    prefixes: set[str]
    infixes: list[str]


_TREE = msgpack.Decoder(Query)


class QueryIndex:
    def __init__(self, saved: _Saved) -> None:
        self._saved = saved
        self._prefix_lengths = {len(prefix) for prefix in saved.prefixes}

    @classmethod
    def build(cls, queries: Mapping[str, Query]) -> Self:
        by_key, others, all_keys = defaultdict(list), [], set[str]()
        for number, query in enumerate(queries.values()):
            rarest, *rest = requirements(query) or [frozenset([""])]
            for key in rarest:
                by_key[key].append(number)
            others.append("\n".join(map(" ".join, rest)))
            all_keys.update(rarest, *rest)
        wild = [key[:-1] for key in all_keys if key.endswith("*")]
        return cls(
            _Saved(
                names=list(queries),
                trees=[msgpack.encode(query) for query in queries.values()],
                others=others,
                by_key={key: tuple(numbers) for key, numbers in by_key.items()},
                prefixes={key for key in wild if not key.startswith("*")},
                infixes=[key[1:] for key in wild if key.startswith("*")],
            )
        )

    @classmethod
    def loads(cls, data: bytes) -> Self | None:
        """None if the data is damaged or from another release, so the index must be built again."""
        checksum, body = data[:4], memoryview(data)[4:]
        try:
            return cls(msgpack.decode(body, type=_Saved)) if checksum == _checksum(body) else None
        except DecodeError:
            return None

    def dumps(self) -> bytes:
        body = msgpack.encode(self._saved)
        return _checksum(body) + body

    def __len__(self) -> int:
        return len(self._saved.names)

    def matches(self, text: Text) -> dict[str, list[Hit]]:
        """The hits of each query that matches, by its name."""
        saved, keys = self._saved, self._keys(text)
        candidates = set[int]().union(*[saved.by_key[key] for key in keys if key in saved.by_key])
        matches = {}
        for number in sorted(candidates):
            if any(map(keys.isdisjoint, map(str.split, saved.others[number].splitlines()))):
                continue
            if (hits := match(_TREE.decode(saved.trees[number]), text)) is not None:
                matches[saved.names[number]] = hits
        return matches

    def _keys(self, text: Text) -> set[str]:
        """The document's keys, and the wildcards that they satisfy."""
        prefixes = self._saved.prefixes.intersection(
            [key[:n] for n in self._prefix_lengths for key in text.keys]
        )
        joined = " ".join(text.keys)
        infixes = (f"*{infix}*" for infix in self._saved.infixes if infix in joined)
        return {"", *text.keys, *(f"{prefix}*" for prefix in prefixes), *infixes}


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body, zlib.crc32(_FORMAT)).to_bytes(4)
