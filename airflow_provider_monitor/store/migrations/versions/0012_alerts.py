"""Alerts, the queue of documents that wait for them, and their matches."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "alerts",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("added_at", sa.DateTime, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("config", sa.JSON),
        sa.Column("sinks", sa.JSON, nullable=False),
        sa.Column("issues", sa.JSON, nullable=False),
        sa.Column("removed_at", sa.DateTime),
        sa.Column("missed_from", sa.Integer),
        sa.Column("caught_up_to", sa.BigInteger, nullable=False),
        sa.Column("digested_to", sa.BigInteger),
    )
    op.create_index("alerts_behind", "alerts", ["missed_from"])
    op.create_table(
        "alert_versions",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("folder", sa.Text, nullable=False),
        sa.Column("adopted_at", sa.DateTime, nullable=False),
        sa.Column("stamps", sa.JSON, nullable=False),
        sa.Column("compiled", sa.LargeBinary),
    )
    op.create_table(
        "alert_failures",
        sa.Column("alert", sa.Text, primary_key=True),
        sa.Column("sink", sa.Text, primary_key=True),
        sa.Column("message", sa.Text, nullable=False),
        sa.Column("failing_since", sa.DateTime, nullable=False),
        sa.Column("tried_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "alert_queue",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("section", sa.Text, nullable=False),
        sa.Column("document_id", sa.Text, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("body", sa.LargeBinary),
        sa.Column("is_relisted", sa.Boolean, nullable=False),
        sa.Column("queued_at", sa.DateTime, nullable=False),
        sa.Column("matched_with", sa.Integer),
        sqlite_autoincrement=True,
    )
    op.create_index("alert_queue_by_version", "alert_queue", ["matched_with", "section"])
    op.create_table(
        "matches",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("alert", sa.Text, nullable=False),
        sa.Column("document_id", sa.Text, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("section", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("is_removed", sa.Boolean, nullable=False),
        sa.Column("clipping", sa.Text),
        sa.UniqueConstraint("document_id", "revision", "alert", name="matches_once"),
    )
    op.create_index("matches_by_time", "matches", ["alert", "at"])
    op.add_column("outbox", sa.Column("alert", sa.Text))
    pending = sa.text("delivered_at IS NULL AND alert IS NOT NULL")
    columns = ["alert", "sink", "site"]
    op.create_index("outbox_of_alerts", "outbox", columns, sqlite_where=pending, postgresql_where=pending)
