"""What the classes that hold each table's SQL have in common."""

import zlib
from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import Column, Connection, Select, Table, func, select

BUSY_SECONDS = 120
_LOCK_SPACE = 0x6D6F6E << 32  # Airflow's own locks have small numbers, and it may share our database
_Item = TypeVar("_Item")
_MAX_PARAMETERS = 500


class TableGateway:
    """The SQL of one table, on one connection."""

    def __init__(self, connection: Connection) -> None:
        self.db = connection

    def _where_in(self, query: Select[Any], column: Column[Any], values: Iterable[Any]) -> Iterator[Any]:
        """The query's rows in which the column has one of the values, however many there are."""
        for chunk in chunks(values):
            yield from self.db.execute(query.where(column.in_(chunk)))

    def _insert(self, table: Table) -> Any:
        """An INSERT that has `on_conflict_do_...`, which both databases spell alike."""
        return import_module(f"sqlalchemy.dialects.{self.db.dialect.name}").insert(table)

    def _upsert(self, table: Table, **values: Any) -> None:
        keys = [column.name for column in table.primary_key]
        insert = self._insert(table).values(values)
        self.db.execute(insert.on_conflict_do_update(index_elements=keys, set_=values))


def take_lock(db: Connection, name: str) -> None:
    """Holds the lock until the transaction ends. In SQLite, a writer already has the whole store."""
    if db.dialect.name == "postgresql":
        # The timeout frees the lock if the machine that holds it dies.
        timeout = func.set_config("idle_in_transaction_session_timeout", f"{BUSY_SECONDS}s", True)
        db.execute(select(timeout, func.pg_advisory_xact_lock(_LOCK_SPACE | zlib.crc32(name.encode()))))


def by_first_column(rows: Iterable[Any]) -> dict[Any, Any]:
    """Rows of two columns as a mapping."""
    return dict(iter(rows))  # a result has `keys`, so `dict` would take it for a mapping


def chunks(items: Iterable[_Item], size: int = _MAX_PARAMETERS) -> Iterator[list[_Item]]:
    """The items in lists of `size`, by default as many as one statement may take."""
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def storable(text: str) -> str:
    """The text, shortened and without bytes that a database refuses. Reasons quote what servers send."""
    return text[:2000].replace("\x00", "").encode(errors="replace").decode()
