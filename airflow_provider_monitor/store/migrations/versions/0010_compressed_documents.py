"""Documents are stored compressed."""

import sqlalchemy as sa
from alembic import op

from airflow_provider_monitor.store.schema import CompressedText

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    _compress_bodies("documents", "id", "revision")
    _compress_bodies("outbox", "id")


def _compress_bodies(name: str, *key_names: str) -> None:
    op.add_column(name, sa.Column("compressed", sa.LargeBinary))
    db, keys = op.get_bind(), list(map(sa.Column[object], key_names))
    table = sa.Table(name, sa.MetaData(), *keys, sa.Column("body"), sa.Column("compressed", CompressedText))
    first = batch = sa.select(*keys, table.c.body).where(table.c.body.is_not(None)).order_by(*keys).limit(500)
    change = table.update().where(*(key == sa.bindparam(f"its_{key.name}") for key in keys)).values(body=None)
    names = [*(f"its_{key}" for key in key_names), "compressed"]
    while rows := db.execute(batch).all():
        db.execute(change, [dict(zip(names, row, strict=True)) for row in rows])
        batch = first.where(sa.tuple_(*keys) > rows[-1][:-1])
    op.drop_column(name, "body")
    op.alter_column(name, "compressed", new_column_name="body")
