"""A listing to read, and what one of its pages showed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from airflow_provider_monitor.extract.listing import Listing
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.poll import Validators
from airflow_provider_monitor.model.record import digest


class Start(NamedTuple):
    url: str
    source: str = ""
    """The start URL or pool under which the page's history is kept. Empty for one with no history."""
    pool: str | None = None
    feeds_pools: bool = True
    resumes_gap: bool = False
    is_sitemap: bool = False

    @property
    def is_watched(self) -> bool:
        """Whether this is one of the section's own URLs, and so can be compared from poll to poll."""
        return self.source == self.url


@dataclass
class Visit:
    """Holds no parsed tree, since a walk may read thousands of pages."""

    url: str
    start: Start
    page: Page
    headlines: list[Headline]
    matches: Mapping[str, int]
    errors: list[str]
    is_feed: bool
    falls_back: bool
    depth: int = 0
    place: str | None = None
    """Where the page is, if it came from the archive."""
    validators: Validators | None = None
    is_hub: bool = False
    """It leads to other pages by a pool or as a sitemap index, so it need have no headlines."""
    overlooked: int = 0
    """When the filters give far less than usual: the stories that the page still seems to have."""
    onward: tuple[str, ...] = ()
    """Its next page, and the pages that it adds to pools or names as sitemaps."""

    @property
    def gist(self) -> str:
        """The same for two pages if either can stand for the other."""
        stories = sorted({headline.url for headline in self.headlines})
        return digest(self.page.url, stories, self.onward, dict(self.matches), self.errors, self.falls_back)

    @classmethod
    def of(cls, listing: Listing, url: str, start: Start, falls_back: bool = False, **rest: Any) -> Self:
        headlines = listing.headlines(falls_back=falls_back, grouped=True)
        is_feed = listing.feed is not None
        return cls(
            url,
            start,
            listing.html.page,
            headlines,
            listing.matches,
            listing.errors,
            is_feed,
            falls_back,
            **rest,
        )
