"""The stored records of a poll: what it leaves for the later stages, and for the next poll."""
# ruff: noqa: RUF012 (pydantic copies defaults)

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Annotated, Self

from pydantic import Field

from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import Finding
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.record import Record
from airflow_provider_monitor.model.time import Days


class Validators(Record):
    """The headers that let a server answer "not modified"."""

    etag: str | None = None
    last_modified: str | None = None

    @classmethod
    def of(cls, page: Page) -> Self:
        """The page's validators. Last-Modified counts whole seconds, so it must be a second old."""
        modified, is_past = page.headers.get("last-modified", ""), False
        with suppress(ValueError, OverflowError):
            stated = parsedate_to_datetime(modified)
            is_past = stated.replace(tzinfo=stated.tzinfo or UTC) < page.fetched_at.replace(microsecond=0)
        is_usable = is_past and modified != page.headers.get("date")
        return cls(etag=page.headers.get("etag"), last_modified=modified if is_usable else None)

    def __bool__(self) -> bool:
        return bool(self.etag or self.last_modified)


class StoryBox(Record):
    """A place on a listing that holds stories which no title filter takes."""

    selector: str
    is_list: bool = False
    """Whether the selector ends at a list of cards, and not at a link."""
    is_ignored: bool = False
    """Whether it is an entry of the config's `ignore`."""
    headings: tuple[str, ...] = ()
    has_own_heading: bool = False
    """Whether no story that the filters take stands under its headings."""
    is_known_by_heading: bool = False
    """Whether only its headings tell it from boxes that the filters take."""
    folders: tuple[str, ...] = ()
    """How its stories' URLs begin, if only that tells them from stories that the filters take."""
    stories: int = 0
    example: str = ""

    @property
    def own_headings(self) -> list[str]:
        return list(filter(None, self.headings)) if self.has_own_heading else []


class MissedBox(Record):
    """A box that the config neither takes nor leaves out on purpose."""

    box: StoryBox
    selector: str
    """What to write in the config."""
    urls: tuple[str, ...]


class Comparison(Record):
    """What the title filters took on one page, compared with what the page shows."""

    digest: str = ""
    """A digest of the page's links and what the filters took. While it is the same, so is the rest."""
    taken: int = 0
    lists: dict[str, int] = {}
    """How many stories the filters took from each of the page's large lists."""
    missed: tuple[MissedBox, ...] = ()
    left_out: int = 0
    menu_links: tuple[str, ...] = ()
    """What the filters matched in menus. It does not count as taken."""
    other_words: int = 0
    """The number of words outside the cards that were taken or missed."""

    @property
    def missed_urls(self) -> list[str]:
        return list(dict.fromkeys(url for missed in self.missed for url in missed.urls))


class ListingPage(Record):
    """A listing page in the archive."""

    url: str
    warc_ref: Annotated[str, Field(alias="place")]
    validators: Validators = Validators()
    answered_at: datetime | None = None
    """When the server last sent the whole page."""
    ignores_changes: bool = False
    """Whether the server has kept its validators while the page changed. Then they are not sent."""
    comparison: Comparison = Comparison()
    falls_back: bool = False
    """Whether to take every story that is found automatically. Only polls stored by 0.1.0 say so."""
    content_digest: Annotated[str, Field(alias="gist")] = ""
    """A digest of all that the crawl took from it."""


class Poll(Record):
    pages: tuple[ListingPage, ...]
    headlines: dict[str, Headline] = {}
    """The headlines by key, with their ranks and groups."""
    config_digest: str | None = None
    """The digest of the config that gave the headlines. Under any other, the pages are filtered again."""
    days: Days | None = None
    is_past: bool = False
    """Whether the pages are old, so that they say nothing of links that the ledger has."""
    findings: tuple[Finding, ...] | None = None
    """What the check that stored the poll found wrong. None if a run stored it."""


class SourceState(Record):
    """What past polls showed of one start URL or pool."""

    always_matched: Annotated[dict[str, bool], Field(alias="steady")] = {}
    """For each title filter, whether it has matched on every poll."""
    yields: tuple[int, ...] = ()
    """How many stories the filters took on the latest polls that were not broken."""
    usual: Comparison | None = None
    """The latest first page on which no list was short."""
    is_learning: bool = True
    """Whether no poll has seen a story since the config was written or edited."""
    left_out: tuple[StoryBox, ...] = ()
    """The boxes that the config leaves out on purpose."""
    reported: tuple[StoryBox, ...] = ()
    """The boxes that a finding has named as missed. No edit makes them left out."""
    wanted_menus: tuple[str, ...] = ()
    """The lists that look like menus, and that the filters have taken from the start."""
    has_stories: bool = False
    """Whether the filters have ever taken a list that does not look like a menu."""
    has_next_page: bool = False
    """Whether the pagination has ever matched on the first page."""
    needs_browser: bool = False
    browser_tried_at: datetime | None = None
    """When the browser was last tried, and showed no more stories."""
    render_due_at: datetime | None = None
    """When to render a page that looks whole, in case its scripts add stories."""


class Checkpoint(Record):
    """A listing's first page at the last poll that left no gap behind it."""

    at: datetime
    lists: dict[str, str] = {}
    """The stories of each list in order, as short digests with spaces between them."""
    held_since: datetime | None = None
    """When a poll first failed to get back to it."""


class FeedAudit(Record):
    """The latest comparison of the section's `feed` with its ledger."""

    first_at: datetime | None
    """When the feed was first read."""
    last_at: datetime
    findings: tuple[Finding, ...] = ()


class CrawlState(Record):
    """What a section has learnt about its site."""

    sources: dict[str, SourceState] = {}
    checkpoints: dict[str, Checkpoint] = {}
    """The checkpoint of each listing that the section reads, by its URL."""
    unread: tuple[str, ...] = ()
    """Deep pages that a poll by 0.1.0 could not get. The next poll reads them."""
    pool_links: dict[str, tuple[str, ...]] = {}
    """What each locator of a pool found when it last matched."""
    sitemaps_read: dict[str, datetime] = {}
    """For each sitemap index, the time up to which its files have all been read."""
    feed_audits: dict[str, FeedAudit] = {}
    render_articles_until: datetime | None = None
    backfilled: dict[date, datetime] = {}
    """When recent backfills read each day."""
    news_polls: int = 0
    longest_silence: timedelta = timedelta()

    def of_any_page(self) -> SourceState:
        """A state for a page whose source is not known: it has the left-out boxes of all sources."""
        boxes = (box for source in self.sources.values() for box in source.left_out)
        return SourceState(is_learning=not self.sources, left_out=tuple(boxes))
