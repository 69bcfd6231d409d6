"""The checks of watched sections."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    times = ("checked_at", "due_at", "late_at", "run_at", "waiting_since")
    op.create_table(
        "watches",
        sa.Column("section", sa.Text, primary_key=True),
        sa.Column("is_paused", sa.Boolean, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("findings", sa.JSON, nullable=False),
        *(sa.Column(name, sa.DateTime) for name in times),
    )
