"""What the classes that hold each table's SQL have in common."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import Connection, Table

_Item = TypeVar("_Item")
_MAX_PARAMETERS = 500


class TableGateway:
    """The SQL of one table, on one connection."""

    def __init__(self, connection: Connection) -> None:
        self.db = connection

    def _insert(self, table: Table) -> Any:
        """An INSERT that has `on_conflict_do_...`, which both databases spell alike."""
        return import_module(f"sqlalchemy.dialects.{self.db.dialect.name}").insert(table)

    def _upsert(self, table: Table, **values: Any) -> None:
        keys = [column.name for column in table.primary_key]
        self.db.execute(
            self._insert(table).values(values).on_conflict_do_update(index_elements=keys, set_=values)
        )


def chunks(items: Iterable[_Item], size: int = _MAX_PARAMETERS) -> Iterator[list[_Item]]:
    """The items in lists of `size`, by default as many as one statement may take."""
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk
