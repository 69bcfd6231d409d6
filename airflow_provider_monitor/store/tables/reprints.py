"""The index by which an article finds earlier copies of its text."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import JSON, BigInteger, Text, cast, func, literal, select, true

from airflow_provider_monitor.store.schema import reprint_keys, reprint_texts
from airflow_provider_monitor.store.tables.base import TableGateway, by_first_column, take_lock


class IndexedText(NamedTuple):
    number: int
    """Counts up in the order in which the texts were seen."""
    document_id: str
    reprint_of: str | None


class Reprints(TableGateway):
    def lock(self) -> int:
        """Keeps other sites' writers out until the transaction ends, and returns the last text's number."""
        take_lock(self.db, "reprint index")
        return self.db.scalar(select(func.max(reprint_texts.c.number))) or 0

    def owners(self, keys: Iterable[int]) -> dict[int, int]:
        """The number of the text that each stored key belongs to."""
        wanted = self._as_rows(list(keys))
        query = select(reprint_keys).where(reprint_keys.c.key.in_(select(cast(wanted.c.value, BigInteger))))
        return by_first_column(self.db.execute(query))

    def by_number(self, number: int) -> IndexedText | None:
        return self._one(reprint_texts.c.number == number)

    def of_document(self, document_id: str) -> IndexedText | None:
        return self._one(reprint_texts.c.document_id == document_id)

    def add(self, texts: Iterable[IndexedText], owners: Mapping[int, int]) -> None:
        """Stores new texts and keys. A key stays with the first text that had it."""
        if rows := [text._asdict() for text in texts]:
            self.db.execute(reprint_texts.insert(), rows)
        if owners:
            new = self._as_rows(dict(sorted(owners.items())))
            pairs = select(cast(new.c.key, BigInteger), cast(new.c.value, BigInteger)).where(true())
            insert = self._insert(reprint_keys).from_select(["key", "number"], pairs)
            self.db.execute(insert.on_conflict_do_nothing())

    def _one(self, condition: Any) -> IndexedText | None:
        row = self.db.execute(select(reprint_texts).where(condition)).first()
        return IndexedText(*row) if row else None

    def _as_rows(self, values: list[int] | dict[int, int]) -> Any:
        """The values as a table. One parameter of JSON costs a fraction of one parameter for each."""
        text = literal(json.dumps(values), Text)
        if self.db.dialect.name == "sqlite":
            return func.json_each(text).table_valued("key", "value")
        rows = func.json_each_text if isinstance(values, dict) else func.json_array_elements_text
        return rows(cast(text, JSON)).table_valued("key", "value")
