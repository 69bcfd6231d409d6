"""The tree of a parsed query. `str` of any node gives it in our spelling."""

from typing import Literal, TypeAlias

from msgspec import Struct

from airflow_provider_monitor.query.tokens import Kind

Scope: TypeAlias = Literal["title", "text", "caption", "author"] | None
"""The field that a phrase is looked for in. None means all but the authors."""


class _Node(Struct, frozen=True, array_like=True, tag=True, gc=False):
    """A struct, because an index decodes these many times faster than it could parse them."""


class Reading(_Node, frozen=True):
    """One token of the text that would satisfy one or more tokens of a phrase."""

    key: str
    """It may have wildcards."""
    length: int = 1
    """How many of the phrase's tokens it stands for: `email` stands for two of `e-mail`."""
    exact: str | None = None
    """How it must be written, if case and accents count."""


class Step(_Node, frozen=True):
    """One token of a phrase."""

    kind: Kind
    is_attached: bool
    """Whether it was typed right after the one before."""
    readings: tuple[Reading, ...]
    is_split_off: bool = False
    """Whether it was typed as part of the word before, as `100` is in `FTSE100`."""


class Phrase(_Node, frozen=True):
    """A word, or words in quotes."""

    typed: str
    steps: tuple[Step, ...]
    openers: tuple[str, ...]
    """A field with none of these keys lacks the phrase. Empty if it starts with a wildcard's word."""
    scope: Scope = None
    is_exact: bool = False

    def __str__(self) -> str:
        return (f"{self.scope}:" if self.scope else "") + (
            f"cs({self.typed})" if self.is_exact else self.typed
        )


class Near(_Node, frozen=True):
    left: "Query"
    right: "Query"
    distance: int
    is_ordered: bool

    def __str__(self) -> str:
        operator = "ONEAR" if self.is_ordered else "NEAR"
        return f"{_bracketed(self.left)} {operator}/{self.distance} {_bracketed(self.right)}"


class AtLeast(_Node, frozen=True):
    count: int
    clause: "Query"

    def __str__(self) -> str:
        return f"atleast({self.count}, {self.clause})"


class Not(_Node, frozen=True):
    clause: "Query"

    def __str__(self) -> str:
        return f"NOT {_bracketed(self.clause)}"


class And(_Node, frozen=True):
    clauses: tuple["Query", ...]

    def __str__(self) -> str:
        return " AND ".join(map(_bracketed, self.clauses))


class Or(_Node, frozen=True):
    clauses: tuple["Query", ...]

    def __str__(self) -> str:
        return " OR ".join(map(_bracketed, self.clauses))


Query: TypeAlias = Phrase | Near | AtLeast | Not | And | Or


def literal_prefix(key: str) -> str:
    """The key up to its first wildcard."""
    return key.partition("*")[0].partition("?")[0]


def _bracketed(query: Query) -> str:
    return f"({query})" if isinstance(query, And | Or | Near) else str(query)
