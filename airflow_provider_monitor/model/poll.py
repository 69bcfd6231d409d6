"""What one reading of a section's listings leaves for the stages after it, and for the next poll."""

from datetime import date, datetime, timedelta

from airflow_provider_monitor.model.days import Days
from airflow_provider_monitor.model.record import Record


class Validators(Record):
    """What lets a server answer "not modified"."""

    etag: str | None = None
    last_modified: str | None = None


class ListingPage(Record):
    """A listing page in the archive."""

    url: str
    place: str
    validators: Validators = Validators()
    falls_back: bool = False
    """Whether headlines are also found automatically, because a title filter failed here."""
    gist: str = ""
    """A digest of all that the walk took from it."""


class Poll(Record):
    pages: tuple[ListingPage, ...]
    days: Days | None = None
    is_past: bool = False
    """Whether the pages are old, so that they say nothing of links that the ledger has."""


class SourceMemory(Record):
    """What past polls showed of one start URL or pool."""

    steady: dict[str, bool] = {}  # noqa: RUF012 (pydantic copies defaults)
    """For each title filter, whether it has matched on every poll."""
    yields: tuple[int, ...] = ()
    """How many headlines the filters gave on the latest healthy polls."""
    needs_browser: bool = False
    browser_tried_at: datetime | None = None
    """When rendering last made no filter match."""


class Memory(Record):
    """What a section has learnt about its site."""

    sources: dict[str, SourceMemory] = {}  # noqa: RUF012 (pydantic copies defaults)
    unread: tuple[str, ...] = ()
    """Deep listing pages that the last poll needed and could not get."""
    render_articles_until: datetime | None = None
    backfilled: dict[date, datetime] = {}  # noqa: RUF012
    """When recent backfills read each day."""
    news_polls: int = 0
    longest_silence: timedelta = timedelta()
