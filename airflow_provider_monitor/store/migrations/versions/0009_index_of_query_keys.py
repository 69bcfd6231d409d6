"""An index of the query language's keys in place of each database's own words, and sections' time zones."""

from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa
from alembic import op

from airflow_provider_monitor.config.loader import parse_section
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.store.schema import UtcDateTime
from airflow_provider_monitor.store.tables.search_index import Entry, SearchIndex

revision = "0009"
down_revision = "0008"

# Keys are cut only at spaces.
_SQLITE = [
    "DROP TRIGGER search_added",
    "DROP TRIGGER search_changed",
    "DROP TRIGGER search_removed",
    "DROP TABLE search_words",
    """CREATE VIRTUAL TABLE search_words USING fts5(keys, content='', columnsize=0, detail=none,
        tokenize="ascii tokenchars '!#$%&()*+,-./:;<=>?@[]^_`{|}~'")""",
]
_POSTGRESQL = [
    "ALTER TABLE documents DROP COLUMN search_vector",
    "ALTER TABLE searchable ADD COLUMN search_keys text",
    """CREATE INDEX search_words ON searchable
        USING gin (array_to_tsvector(string_to_array(search_keys, ' ')))""",
]


def upgrade() -> None:
    db = op.get_bind()
    op.create_table(
        "searchable",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("document_id", sa.Text, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("section", sa.Text, nullable=False),
        sa.Column("dated", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("searchable_by_document", "searchable", ["document_id"], unique=True)
    op.create_index("searchable_by_date", "searchable", ["dated"])
    op.create_index("searchable_by_section", "searchable", ["section"])
    for statement in ["DROP INDEX search_dates", *(_SQLITE if db.dialect.name == "sqlite" else _POSTGRESQL)]:
        db.exec_driver_sql(statement)
    _index_documents(db)
    op.add_column("sections", sa.Column("timezone", sa.Text, nullable=False, server_default="UTC"))
    _note_zones(db)


def _index_documents(db: sa.Connection) -> None:
    times = (sa.column(name, UtcDateTime) for name in ("published", "fetched_at"))
    documents = sa.table("documents", *map(sa.column, ("id", "revision", "section", "body")), *times)
    later = documents.alias()
    is_latest = ~sa.exists().where(later.c.id == documents.c.id, later.c.revision > documents.c.revision)
    batch = sa.select(documents).where(documents.c.body.is_not(None), is_latest).order_by(documents.c.id)
    last = ""
    while rows := db.execute(batch.where(documents.c.id > last).limit(500)).all():
        SearchIndex(db).add(
            Entry(Document.model_validate_json(body), section, min(published or fetched_at, fetched_at))
            for _, _, section, body, published, fetched_at in rows
        )
        last = rows[-1].id


def _note_zones(db: sa.Connection) -> None:
    sections = sa.table("sections", *map(sa.column, ("id", "path", "source", "site_source", "timezone")))
    for row in db.execute(sa.select(sections)).all():
        with suppress(UsageError):  # it never loaded, so it has no documents
            zone = parse_section(row.source, Path(row.path), row.site_source).timezone
            db.execute(sections.update().where(sections.c.id == row.id).values(timezone=zone))
