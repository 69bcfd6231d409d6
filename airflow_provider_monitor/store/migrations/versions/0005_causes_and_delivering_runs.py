"""A code for why a link failed, whether its page is still to be checked, and the run of each delivery."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

# How earlier releases worded these causes.
_FORBIDDEN = "robots.txt does not allow it"
_BLOCKED = ("consent wall", "bot challenge", "HTTP 401", "HTTP 403", "HTTP 451", "robots.txt does not")


def upgrade() -> None:
    op.add_column("links", sa.Column("cause", sa.Text))
    op.add_column("links", sa.Column("needs_inspection", sa.Boolean))
    op.add_column("outbox", sa.Column("run", sa.BigInteger))
    op.create_index("outbox_by_run", "outbox", ["run"])

    links = sa.table("links", sa.column("state"), sa.column("reason", sa.Text), sa.column("cause"))
    is_blocked = sa.or_(*map(links.c.reason.contains, _BLOCKED))
    cause = sa.case((links.c.reason == _FORBIDDEN, "robots"), else_="blocked")
    op.execute(
        links.update().where(links.c.state.not_in(["delivered", "duplicate"]), is_blocked).values(cause=cause)
    )
