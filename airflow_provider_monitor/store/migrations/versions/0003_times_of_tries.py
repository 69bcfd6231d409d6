"""When each link was last tried, and when each host's times were written."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("links", sa.Column("tried_at", sa.DateTime))
    op.add_column("hosts", sa.Column("written_at", sa.DateTime))
