"""The configs that edits replaced, the machine that marked the home folder, and sections by site."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "former_configs",
        sa.Column("section", sa.Text, primary_key=True),
        sa.Column("config", sa.Text, primary_key=True),
        sa.Column("replaced_at", sa.DateTime, nullable=False),
        sa.Column("replaced_by", sa.BigInteger),
    )
    op.execute(
        "INSERT INTO former_configs (section, config, replaced_at, replaced_by)"
        " SELECT section, '', max(started_at), max(id) FROM runs GROUP BY section"
    )
    op.create_table(
        "marked_folders",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("machine", sa.Text, nullable=False),
    )
    op.create_index("sections_by_site", "sections", ["site"])
