"""A listing to read, and what one of its pages showed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple, Self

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
        """Whether this is one of the section's own URLs, and so can be compared from poll to poll."""
        return self.source == self.url


@dataclass
class ListingResult:
    """Holds no parsed tree, since a walk may read thousands of pages."""

    seed: Seed
    page: Page
    answer: ListingPage
    """What the request showed. Its `place` is empty unless the page came from the archive."""
    headlines: list[Headline]
    lists: list[StoryList]
    matches: Mapping[str, int]
    errors: list[str]
    is_feed: bool
    filter_report: FilterReport = field(default_factory=FilterReport)
    last: ListingPage | None = None
    """What the last poll kept of this page."""
    had_stories: bool = False
    depth: int = 0
    is_hub: bool = False
    """It leads to other pages by a pool, in frames or as a sitemap index, so it need have no headlines."""
    pagination_matches: bool = False
    found_pagination: str | None = None
    """Where the pagination does not match: the page's own way on, as a config would name it."""
    linked_pages: tuple[str, ...] = ()
    """Its next page, and the pages that it adds to pools or names as sitemaps."""

    @classmethod
    def of(
        cls, listing: Listing, answer: ListingPage, seed: Seed, filter_report: FilterReport, **rest: Any
    ) -> Self:
        headline_matches = listing.headline_matches(filter_report.comparison)
        return cls(
            seed,
            listing.html.page,
            answer,
            listing.headlines(headline_matches, grouped=True),
            story_lists(headline_matches),
            listing.matches,
            listing.errors,
            listing.feed is not None,
            filter_report,
            **rest,
        )

    @property
    def url(self) -> str:
        return self.answer.url

    @property
    def comparison(self) -> Comparison:
        return self.filter_report.comparison

    def record(self) -> ListingPage:
        """What to keep of it for the next stages and the next poll."""
        stories = sorted({headline.url for headline in self.headlines})
        content_digest = digest(self.page.url, stories, self.linked_pages, dict(self.matches), self.errors)
        page = self.answer.replace(comparison=self.comparison, content_digest=content_digest)
        if not (self.last and self.last.answered_at):
            return page
        has_same_validators = bool(page.validators) and page.validators == self.last.validators
        is_stuck = has_same_validators and content_digest != self.last.content_digest
        return page.replace(ignores_changes=self.last.ignores_changes or is_stuck)


def changed_before(modified: datetime | None, days: Days, zone: str) -> bool:
    """Nothing is published after its last change. A sitemap's bare date may be a day off in our zone."""
    return modified is not None and day_of(modified, zone) + _ONE_DAY < days.first


def may_belong(headline: Headline, days: Days, zone: str) -> bool:
    """Whether the story may be of these days. Where the listing cannot tell, the article's page will."""
    if headline.date:
        return days.holds(day_of(headline.date, zone))
    if in_url := date_in_url(headline.url, zone):
        return Days(days.first - _ONE_DAY, days.last + _ONE_DAY).holds(day_of(in_url, zone))
    return not changed_before(headline.modified, days, zone)


def headlines_of_days(headlines: Iterable[Headline], days: Days | None, zone: str) -> dict[str, Headline]:
    """The headlines by key. A backfill leaves those of other days out of the ledger, for other runs."""
    return merge_headlines(each for each in headlines if not days or may_belong(each, days, zone))
