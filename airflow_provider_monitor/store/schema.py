"""The tables. A change here needs a migration, and a test compares the two.

Where a column has a `key`, that is its name in Python. The stored name is from an earlier release.
Renaming and erasing go by the columns called `site`, `section`, `link`, `document_id` and `body`.
"""

from datetime import UTC, datetime
from typing import Any

from isal import isal_zlib
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Double,
    Float,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    text,
)

REVISION = "0012"
SEARCH_PREFIX = "search_"  # of the indexes that only a migration defines; see tables/search_index.py
VERSION_TABLE = "monitor_version"  # Airflow has `alembic_version`, and may share our database

_ROW_ID = BigInteger().with_variant(Integer, "sqlite")


class UtcDateTime(TypeDecorator[datetime]):
    """An aware time, kept as UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class CompressedText(TypeDecorator[str]):
    """Text, kept as a zlib stream. SQL cannot look into it."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> bytes | None:
        return None if value is None else isal_zlib.compress(value.encode())

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        return None if value is None else isal_zlib.decompress(value).decode()


def _id() -> Column[int]:
    return Column("id", _ROW_ID, primary_key=True)


def _required(name: str, kind: Any = Text, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _where(condition: str) -> dict[str, Any]:
    """A partial index. Only migrations say so for PostgreSQL, or every command would load its dialect."""
    return {"sqlite_where": text(condition)}


def section_column(table: Table) -> Column[str] | None:
    """The column with the id of the section that a row belongs to, if it belongs to one."""
    return table.c.id if table is sections else table.c.get("section")


def document_columns(table: Table) -> list[Column[str]]:
    """The columns that hold a whole document, as JSON."""
    return [column for column in table.c if column.name in ("body", "clipping")]


metadata = MetaData()

sections = Table(
    "sections",
    metadata,
    Column("id", Text, primary_key=True),
    _required("site"),
    Column("name", Text),
    _required("path"),
    _required("source"),
    _required("site_source"),
    _required("config"),  # the digest of the config that was last applied to its links
    Column("interval_seconds", Float),
    _required("timezone", server_default="UTC"),
    _required("tags", JSON, server_default="[]"),
    _required("memory", key="crawl_state"),
    _required("level", Integer, default=0),
    _required("findings", JSON, default=[]),
    _required("headlines", JSON, default=[]),
    Column("polled_at", UtcDateTime),
    Column("news_at", UtcDateTime),
    Index("sections_by_site", "site"),
)

# The ids that a section had before it was renamed. Its older files are still in their folders.
former_names = Table(
    "former_names",
    metadata,
    Column("section", Text, primary_key=True),
    Column("former", Text, primary_key=True),
)

# What goes into a site's ids in place of its name, if it was renamed.
salts = Table("salts", metadata, Column("name", Text, primary_key=True), _required("salt"))

# The keys of URLs that no section may collect.
forgotten = Table("forgotten", metadata, Column("key", Text, primary_key=True))

costs = Table(
    "costs",
    metadata,
    Column("section", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    _required("first_at", UtcDateTime),
    _required("requests", Integer),
    _required("cpu_seconds", Float),
)

# The checks of a watched section's listings.
watches = Table(
    "watches",
    metadata,
    Column("section", Text, primary_key=True),
    _required("is_paused", Boolean, default=False),  # as Airflow last said of its DAG
    _required("state", default="{}"),  # what the checks have learnt
    _required("findings", JSON, default=[]),  # of the last check
    Column("checked_at", UtcDateTime),
    Column("due_at", UtcDateTime),
    Column("late_at", UtcDateTime),  # when three checks will have been missed
    Column("run_at", UtcDateTime),  # when a run was last asked for, or began
    Column("waiting_since", UtcDateTime),  # for a run that was asked for
)

# The configs that edits have replaced. An empty digest means any config older than this table.
former_configs = Table(
    "former_configs",
    metadata,
    Column("section", Text, primary_key=True),
    Column("config", Text, primary_key=True),
    _required("replaced_at", UtcDateTime),
    Column("replaced_by", BigInteger),  # a run
)

# The machine that first wrote a marker file in a folder which all machines must share.
marked_folders = Table(
    "marked_folders", metadata, Column("name", Text, primary_key=True), _required("machine")
)

runs = Table(
    "runs",
    metadata,
    _id(),
    _required("section"),
    _required("name"),
    _required("kind"),
    _required("started_at", UtcDateTime),
    Column("finished_at", UtcDateTime),
    _required("counts", JSON, default={}),  # by stage
    _required("findings", JSON, default={}),  # by stage
    UniqueConstraint("section", "name", name="runs_by_name"),
    Index("runs_by_time", "section", "started_at"),
)

# Listing pages that were fetched, and whose links are not yet all in the ledger.
polls = Table(
    "polls",
    metadata,
    _id(),
    _required("section"),
    _required("stage"),
    _required("poll"),
    Index("polls_by_section", "section"),
    sqlite_autoincrement=True,
)

# The latest stored copy of each listing page, for conditional requests.
listings = Table(
    "listings",
    metadata,
    Column("section", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    _required("page"),
)

# The index of the page archive.
pages = Table(
    "pages",
    metadata,
    Column("place", Text, key="warc_ref", primary_key=True),
    _required("site"),
    _required("section"),
    _required("key"),
    _required("role"),
    _required("rendered", Boolean),
    _required("live", Boolean),  # false if a backfill fetched it
    _required("fetched_at", UtcDateTime),
    Index("pages_by_key", "key"),
    Index("pages_by_section", "section", "role", "fetched_at"),
)

# The ledger. One row is one placement: a link in a section.
links = Table(
    "links",
    metadata,
    _id(),
    _required("section"),
    _required("key"),
    _required("headline"),
    _required("first_seen", UtcDateTime),
    _required("titles"),
    Column("days", Text),
    _required("state"),
    _required("reason"),
    Column("cause", Text),
    Column("hold", Text),
    Column("stage", Text),
    Column("due_at", UtcDateTime),
    _required("failures", Integer),
    Column("failing_since", UtcDateTime),
    Column("tried_at", UtcDateTime),
    _required("pages"),
    Column("fetched_at", UtcDateTime),
    Column("shortfall", Text, key="partial_reason"),
    Column("needs_inspection", Boolean),
    Column("story", Text, key="article"),
    Column("reading", Text, key="fingerprint"),
    Column("document_id", Text),
    Column("owner", Text),
    Column("claimed_until", UtcDateTime, key="leased_until"),
    UniqueConstraint("key", "section", name="links_by_key"),
    Index("links_by_time", "section", "first_seen"),
    Index("links_by_state", "section", "state"),
    Index("links_by_document", "document_id"),
    Index("links_due", "section", "due_at", **_where("due_at IS NOT NULL")),
)

# Other addresses of a link: where it redirects to, and its canonical URL.
aliases = Table(
    "aliases",
    metadata,
    Column("key", Text, primary_key=True),
    Column("link", BigInteger, primary_key=True, autoincrement=False),
)

events = Table(
    "events",
    metadata,
    _id(),
    _required("link", BigInteger),
    Column("run", BigInteger),
    _required("at", UtcDateTime),
    _required("stage"),
    _required("state"),
    _required("text"),
    Index("events_by_link", "link"),
    Index("events_by_run", "run"),
)

# One row for each revision. Pruning empties `body` and keeps the rest, which is what stops repeats.
documents = Table(
    "documents",
    metadata,
    Column("id", Text, primary_key=True),
    Column("revision", Integer, primary_key=True, autoincrement=False),
    _required("article_id"),
    _required("site"),
    _required("section"),
    _required("identity"),  # a digest of the whole article, gallery included
    _required("content"),  # a digest of this document alone
    _required("addresses", JSON),  # keys that redirects and the canonical link join to it
    _required("complete", Boolean),
    Column("published", UtcDateTime),
    _required("fetched_at", UtcDateTime),
    _required("created_at", UtcDateTime),
    Column("body", CompressedText),
    Index("documents_by_identity", "identity"),
    Index("documents_by_time", "section", "created_at"),
)

# The articles whose copies can be found. Their numbers keep `reprint_keys` small.
reprint_texts = Table(
    "reprint_texts",
    metadata,
    Column("number", _ROW_ID, primary_key=True, autoincrement=False),
    _required("document_id"),
    Column("reprint_of", Text),
    Index("reprint_texts_by_document", "document_id", unique=True),
    Index("reprints_by_original", "reprint_of", **_where("reprint_of IS NOT NULL")),
)

# Hashes of a few clauses of each text.
reprint_keys = Table(
    "reprint_keys",
    metadata,
    Column("key", _ROW_ID, primary_key=True, autoincrement=False),
    _required("number", BigInteger),
)

# The latest revision of each document that has its text. The numbers keep the index of words small.
searchable = Table(
    "searchable",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    _required("document_id"),
    _required("revision", Integer),
    _required("section"),
    _required("dated", UtcDateTime),
    Index("searchable_by_document", "document_id", unique=True),
    Index("searchable_by_date", "dated"),
    Index("searchable_by_section", "section"),
    sqlite_autoincrement=True,
)

outbox = Table(
    "outbox",
    metadata,
    _id(),
    _required("document_id"),
    _required("revision", Integer),
    _required("sink"),
    _required("article_id"),
    _required("site"),
    _required("section"),
    Column("body", CompressedText),  # only while it is not the document's own, and not yet delivered
    Column("batch", Text),
    Column("owner", Text),
    Column("claimed_until", UtcDateTime, key="leased_until"),
    Column("delivered_at", UtcDateTime),
    Column("run", BigInteger),  # that delivered it
    Column("alert", Text),  # whose match it is. Its `section` is then empty.
    Index("outbox_by_run", "run"),
    Index(
        "outbox_of_alerts", "alert", "sink", "site", **_where("delivered_at IS NULL AND alert IS NOT NULL")
    ),
    UniqueConstraint("document_id", "revision", "sink", name="outbox_once"),
    Index("outbox_pending", "site", "sink", "id", **_where("delivered_at IS NULL")),
)

# See `StoredAlert`.
alerts = Table(
    "alerts",
    metadata,
    Column("name", Text, primary_key=True),
    _required("path"),
    _required("added_at", UtcDateTime),
    _required("source"),
    _required("digest"),
    Column("config", JSON),
    _required("sinks", JSON),
    _required("issues", JSON),
    Column("removed_at", UtcDateTime),
    Column("missed_from", Integer),
    _required("caught_up_to", BigInteger),
    Column("digested_to", BigInteger),  # the last match that a digest has held
    Index("alerts_behind", "missed_from"),
)

alert_versions = Table(
    "alert_versions",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    _required("digest"),
    _required("folder"),
    _required("adopted_at", UtcDateTime),
    _required("stamps", JSON),
    Column("compiled", LargeBinary),  # the index of the queries, for the latest version only
)

alert_failures = Table(
    "alert_failures",
    metadata,
    Column("alert", Text, primary_key=True),
    Column("sink", Text, primary_key=True),
    _required("message"),
    _required("failing_since", UtcDateTime),
    _required("tried_at", UtcDateTime),
)

alert_queue = Table(
    "alert_queue",
    metadata,
    _id(),
    _required("section"),
    _required("document_id"),
    _required("revision", Integer),
    Column("body", CompressedText),  # only if it is not the document's own
    _required("is_relisted", Boolean),
    _required("queued_at", UtcDateTime),
    Column("matched_with", Integer),  # a version of the alerts
    Index("alert_queue_by_version", "matched_with", "section"),
    sqlite_autoincrement=True,
)

matches = Table(
    "matches",
    metadata,
    _id(),
    _required("alert"),
    _required("document_id"),
    _required("revision", Integer),
    _required("section"),
    _required("at", UtcDateTime),  # when it was found or, by a backfill, when its document was
    _required("is_removed", Boolean),
    Column("clipping", Text),  # pruned with the document's text
    UniqueConstraint("document_id", "revision", "alert", name="matches_once"),
    Index("matches_by_time", "alert", "at"),
)

# Each host's queue of requests, over all processes. One statement changes it, with no lock.
host_queues = Table(
    "host_queues",
    metadata,
    Column("host", Text, primary_key=True),
    _required("queue"),
    _required("idle_at", Double),  # a Unix time
)

robots = Table(
    "robots",
    metadata,
    Column("origin", Text, primary_key=True),
    _required("rules"),
    Column("fetched_at", UtcDateTime),
    Column("owner", Text),  # who is downloading it
    Column("leased_until", UtcDateTime),
    Column("failure", Text),
    Column("failed_at", UtcDateTime),
)
