"""Finds which of many queries match a document, and evaluates only those whose keys it has."""

import zlib
from array import array
from collections import defaultdict
from collections.abc import Mapping
from typing import Self

from msgspec import DecodeError, Struct, msgpack

from airflow_provider_monitor import __version__
from airflow_provider_monitor.query.keys import keys_of, requirements
from airflow_provider_monitor.query.matching import Hit, match
from airflow_provider_monitor.query.syntax import Query
from airflow_provider_monitor.query.text import Text

_FORMAT = f"{__version__}/5".encode()  # raise the number when keys or trees change


class _Saved(Struct, array_like=True):
    """Flat, so that loading starts no garbage collection. A query is decoded only when it is needed."""

    names: list[str]
    trees: list[bytes]
    others: list[str]
    """Each query's requirements after its rarest: a line each, with spaces between the keys."""
    by_key: dict[str, bytes]
    """The packed numbers of the queries with this key in their rarest requirement, or under "" with none."""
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
                by_key={key: array("I", numbers).tobytes() for key, numbers in by_key.items()},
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
        candidates = set(array("I", b"".join(filter(None, map(saved.by_key.get, keys)))))
        matches = {}
        for number in sorted(candidates):
            if any(map(keys.isdisjoint, map(str.split, saved.others[number].splitlines()))):
                continue
            if (hits := match(_TREE.decode(saved.trees[number]), text)) is not None:
                matches[saved.names[number]] = hits
        return matches

    def _keys(self, text: Text) -> set[str]:
        """The document's keys, and the wildcards that they satisfy."""
        keys = keys_of(text)
        prefixes = self._saved.prefixes.intersection([key[:n] for n in self._prefix_lengths for key in keys])
        joined = " ".join(keys)
        infixes = (f"*{infix}*" for infix in self._saved.infixes if infix in joined)
        return {"", *keys, *(f"{prefix}*" for prefix in prefixes), *infixes}


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body, zlib.crc32(_FORMAT)).to_bytes(4)
