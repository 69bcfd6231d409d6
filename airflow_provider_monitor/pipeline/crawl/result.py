"""A listing to crawl, and what one of its pages showed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple, Self

from airflow_provider_monitor.extract.fields.dates import date_in_url
from airflow_provider_monitor.extract.listing.listing import Listing, merge_headlines
from airflow_provider_monitor.extract.listing.story_lists import StoryList, story_lists
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.poll import Comparison, ListingPage
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.model.time import Days, day_of
from airflow_provider_monitor.pipeline.crawl.comparison import FilterReport

_ONE_DAY = timedelta(days=1)


class Seed(NamedTuple):
    url: str
    source: str = ""
    """The start URL or pool under which the page's history is kept. Empty for one with no history."""
    pool: str | None = None
    feeds_pools: bool = True
    is_sitemap: bool = False

    @property
    def is_start_url(self) -> bool:
        """Whether this is one of the section's own URLs, which can be compared from poll to poll."""
        return self.source == self.url


@dataclass
class ListingResult:
    """What one listing page showed. It holds no parsed tree, since a crawl may read thousands of pages."""

    seed: Seed
    page: Page
    record: ListingPage
    """The request's URL and validators. Its `warc_ref` is empty unless the page came from the archive."""
    headlines: list[Headline]
    lists: list[StoryList]
    matches: Mapping[str, int]
    errors: list[str]
    is_feed: bool
    filter_report: FilterReport
    last: ListingPage | None = None
    """What the last poll kept of this page."""
    had_stories: bool = False
    depth: int = 0
    is_hub: bool = False
    """It leads to other pages by a pool, in frames or as a sitemap index, so it need have no headlines."""
    pagination_matches: bool = False
    found_pagination: str | None = None
    """Where the pagination does not match: the one that the page has, as a config would write it."""
    linked_pages: tuple[str, ...] = ()
    """Its next page, and the pages that it adds to pools or names as sitemaps."""

    @classmethod
    def of(cls, listing: Listing, record: ListingPage, seed: Seed, report: FilterReport) -> Self:
        stories = listing.headline_matches(report.comparison)
        headlines, lists = listing.headlines(stories, grouped=True), story_lists(stories)
        page, is_feed = listing.html.page, listing.feed is not None
        return cls(seed, page, record, headlines, lists, listing.matches, listing.errors, is_feed, report)

    @property
    def url(self) -> str:
        return self.record.url

    @property
    def comparison(self) -> Comparison:
        return self.filter_report.comparison

    def to_store(self) -> ListingPage:
        """The page's record, completed for the next stages and the next poll."""
        stories = sorted({headline.url for headline in self.headlines})
        content_digest = digest(self.page.url, stories, self.linked_pages, dict(self.matches), self.errors)
        page = self.record.replace(comparison=self.comparison, content_digest=content_digest)
        if not (self.last and self.last.answered_at):
            return page
        has_same_validators = bool(page.validators) and page.validators == self.last.validators
        is_stale = has_same_validators and content_digest != self.last.content_digest
        return page.replace(ignores_changes=self.last.ignores_changes or is_stale)


def changed_before(modified: datetime | None, days: Days, zone: str) -> bool:
    """Whether the last change was before these days. A sitemap's bare date may be a day off in our zone."""
    return modified is not None and day_of(modified, zone) + _ONE_DAY < days.first


def may_belong(headline: Headline, days: Days, zone: str) -> bool:
    """Whether the story may be of these days. If the listing gives no date, the article's page decides."""
    if headline.date:
        return days.holds(day_of(headline.date, zone))
    if in_url := date_in_url(headline.url, zone):
        return Days(days.first - _ONE_DAY, days.last + _ONE_DAY).holds(day_of(in_url, zone))
    return not changed_before(headline.modified, days, zone)


def headlines_of_days(headlines: Iterable[Headline], days: Days | None, zone: str) -> dict[str, Headline]:
    """The headlines by key. With `days`, those of other days are dropped, and left to other runs."""
    return merge_headlines(each for each in headlines if not days or may_belong(each, days, zone))
