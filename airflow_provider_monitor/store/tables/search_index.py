"""The index of words, over the latest revision of each document that still has its text.

It holds each key once, with no positions, and only finds candidates. In SQLite it is the FTS5 table
`search_words`, which has no copy of the keys; in PostgreSQL, a column of `searchable` with a GIN index.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import ColumnElement, String, column, delete, literal, literal_column, select, table

from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.store.schema import documents, searchable
from airflow_provider_monitor.store.tables.base import TableGateway, chunks

if TYPE_CHECKING:  # a quiet poll should not pay for compiling the tokeniser
    from airflow_provider_monitor.query.keys import Requirement

ITS_DOCUMENT = (documents.c.id == searchable.c.document_id) & (documents.c.revision == searchable.c.revision)

# PostgreSQL refuses a vector over 1 MB. Such a document has this key alone, and is always a candidate.
_TOO_LONG, _MOST_BYTES = "^", 500_000

_WORDS = table("search_words", column("rowid"), column("search_words"))
_VECTOR = literal_column("array_to_tsvector(string_to_array(search_keys, ' '))", String)  # as in the index
_WITH_KEYS = table("searchable", *(column(c.name, c.type) for c in searchable.c), column("search_keys"))


class Entry(NamedTuple):
    document: Document
    section: str
    dated: datetime


class SearchIndex(TableGateway):
    def add(self, entries: Iterable[Entry]) -> None:
        """Indexes documents, each in place of its earlier revision."""
        ordered = sorted(entries, key=lambda entry: entry.document.revision)
        latest = {entry.document.id: entry for entry in ordered}
        if not latest:
            return
        self.remove([id_ for id_, entry in latest.items() if entry.document.revision > 1])
        keys = {id_: _keys(entry.document) for id_, entry in latest.items()}
        rows: list[dict[str, object]] = [
            {"document_id": id_, "revision": document.revision, "section": section, "dated": dated}
            for id_, (document, section, dated) in latest.items()
        ]
        if self._is_sqlite:
            added = self.db.execute(
                searchable.insert().returning(searchable.c.number, searchable.c.document_id), rows
            )
            self._write_words([(number, keys[id_]) for number, id_ in added])
        else:
            self.db.execute(
                _WITH_KEYS.insert(),
                [row | {"search_keys": each} for row, each in zip(rows, keys.values(), strict=True)],
            )

    def remove(self, document_ids: Iterable[str]) -> None:
        """Call it while the documents still have their text, since FTS5 must be told their keys."""
        for chunk in chunks(document_ids):
            chosen = searchable.c.document_id.in_(chunk)
            if self._is_sqlite:
                stored = select(searchable.c.number, documents.c.body).join(documents, ITS_DOCUMENT)
                rows = self.db.execute(stored.where(chosen, documents.c.body.is_not(None)))
                self._write_words(
                    [(n, _keys(Document.model_validate_json(body))) for n, body in rows], "delete"
                )
            self.db.execute(delete(searchable).where(chosen))

    def meeting(
        self, requirements: Sequence["Requirement"], number: ColumnElement[int]
    ) -> list[ColumnElement[bool]]:
        """Conditions on a row of `searchable` and its `number`, which hold if it meets the requirements."""
        usable = [each for each in requirements if not any(key.startswith("*") for key in each)]
        return [self._has([each | {_TOO_LONG} for each in usable], number)] if usable else []

    def is_complete(self) -> bool:
        """Whether it has the keys of every document."""
        too_long = select(searchable.c.number).where(self._has([frozenset([_TOO_LONG])], searchable.c.number))
        return self.db.scalar(too_long.limit(1)) is None

    @property
    def _is_sqlite(self) -> bool:
        return self.db.dialect.name == "sqlite"

    def _has(self, requirements: Sequence["Requirement"], number: ColumnElement[int]) -> ColumnElement[bool]:
        both, either, quoted, prefix = (
            (" AND ", " OR ", '"{}"', '"{}"*') if self._is_sqlite else (" & ", " | ", "'{}'", "'{}':*")
        )
        terms = (
            [(prefix if "*" in key else quoted).format(key.rstrip("*")) for key in each]
            for each in requirements
        )
        expression = both.join(f"({either.join(each)})" for each in terms)
        if self._is_sqlite:
            return number.in_(select(_WORDS.c.rowid).where(_WORDS.c.search_words.match(expression)))
        from sqlalchemy.dialects.postgresql import TSQUERY

        return _VECTOR.bool_op("@@")(literal(expression).cast(TSQUERY))

    def _write_words(self, keys: list[tuple[int, str]], command: str | None = None) -> None:
        # FTS5 writes its index out after each statement, and whenever the numbers go backwards.
        for chunk in chunks(sorted(keys), 200):
            values = ", ".join(["(?, ?, ?)"] * len(chunk))
            flat = tuple(value for number, listed in chunk for value in (command, number, listed))
            self.db.exec_driver_sql(
                f"INSERT INTO search_words (search_words, rowid, keys) VALUES {values}", flat
            )


def _keys(document: Document) -> str:
    """The keys, sorted so that they compress. None has a space, a quotation mark or a backslash."""
    from airflow_provider_monitor.query.keys import LONGEST_KEY, keys_of
    from airflow_provider_monitor.query.text import Text

    keys = " ".join([key[:LONGEST_KEY] for key in sorted(keys_of(Text(document)))])
    return keys if len(keys.encode()) <= _MOST_BYTES else _TOO_LONG
