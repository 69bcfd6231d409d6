"""Sections' tags, former names and daily costs, the salts of renamed sites, and forgotten addresses."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("sections", sa.Column("tags", sa.JSON, nullable=False, server_default="[]"))
    op.create_table(
        "former_names",
        sa.Column("section", sa.Text, primary_key=True),
        sa.Column("former", sa.Text, primary_key=True),
    )
    op.create_table(
        "salts", sa.Column("name", sa.Text, primary_key=True), sa.Column("salt", sa.Text, nullable=False)
    )
    op.create_table("forgotten", sa.Column("key", sa.Text, primary_key=True))
    op.create_table(
        "costs",
        sa.Column("section", sa.Text, primary_key=True),
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("first_at", sa.DateTime, nullable=False),
        sa.Column("requests", sa.Integer, nullable=False),
        sa.Column("cpu_seconds", sa.Float, nullable=False),
    )
