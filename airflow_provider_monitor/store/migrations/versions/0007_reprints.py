"""The index of reprints, filled with the last week's articles, whose copies may be yet to come."""

from datetime import UTC, datetime, timedelta

import sqlalchemy as sa
from alembic import op

from airflow_provider_monitor.extract.reprints import is_traceable, keys_of, keys_to_store
from airflow_provider_monitor.model.document import Document

revision = "0007"
down_revision = "0006"

_WEEK = timedelta(days=7)
_MOST_ARTICLES = 100_000  # other workers wait for the migration


def upgrade() -> None:
    integer = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    texts = op.create_table(
        "reprint_texts",
        sa.Column("number", integer, primary_key=True, autoincrement=False),
        sa.Column("document_id", sa.Text, nullable=False),
        sa.Column("reprint_of", sa.Text),
    )
    op.create_index("reprint_texts_by_document", "reprint_texts", ["document_id"], unique=True)
    is_set = sa.text("reprint_of IS NOT NULL")
    op.create_index(
        "reprints_by_original", "reprint_texts", ["reprint_of"], sqlite_where=is_set, postgresql_where=is_set
    )
    keys = op.create_table(
        "reprint_keys",
        sa.Column("key", integer, primary_key=True, autoincrement=False),
        sa.Column("number", sa.BigInteger, nullable=False),
    )
    _index_recent_articles(texts, keys)


def _index_recent_articles(texts: sa.Table, keys: sa.Table) -> None:
    db = op.get_bind()
    stored = sa.table("documents", sa.column("body"), sa.column("created_at", sa.DateTime))
    since = datetime.now(UTC).replace(tzinfo=None) - _WEEK
    newest = sa.select(stored.c.created_at).order_by(stored.c.created_at.desc())
    since = db.scalar(newest.where(stored.c.created_at > since).offset(_MOST_ARTICLES).limit(1)) or since
    recent = sa.select(stored.c.body).where(stored.c.created_at > since, stored.c.body.is_not(None))
    numbers: dict[str, int] = {}
    owners: dict[int, int] = {}
    for body in db.scalars(recent.order_by(stored.c.created_at).execution_options(yield_per=200)):
        if is_traceable(document := Document.model_validate_json(body)):
            number = numbers.setdefault(document.id, len(numbers) + 1)
            owners |= dict.fromkeys(keys_to_store(keys_of(document.text), taken=owners), number)
    op.bulk_insert(texts, [{"number": number, "document_id": id_} for id_, number in numbers.items()])
    op.bulk_insert(keys, [{"key": key, "number": owners[key]} for key in sorted(owners)])
