"""A host's whole queue is one row, and a download of robots.txt has a lease."""

import json
from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    queues = op.create_table(
        "host_queues",
        sa.Column("host", sa.Text, primary_key=True),
        sa.Column("queue", sa.Text, nullable=False),
        sa.Column("idle_at", sa.Double, nullable=False),
    )
    hosts = sa.table("hosts", sa.column("name"), sa.column("paused_until", sa.DateTime))
    now = datetime.now(UTC)
    paused = sa.select(hosts).where(hosts.c.paused_until > now.replace(tzinfo=None))
    for name, paused_until in op.get_bind().execute(paused).all():
        until = paused_until.replace(tzinfo=UTC).timestamp()
        queue = json.dumps([0, until, now.timestamp(), 0, []])
        op.execute(queues.insert().values(host=name, queue=queue, idle_at=until))
    op.drop_table("hosts")
    op.drop_table("turns")

    with op.batch_alter_table("robots") as robots:
        robots.alter_column("fetched_at", nullable=True)
        robots.add_column(sa.Column("owner", sa.Text))
        robots.add_column(sa.Column("leased_until", sa.DateTime))
        robots.add_column(sa.Column("failure", sa.Text))
        robots.add_column(sa.Column("failed_at", sa.DateTime))
