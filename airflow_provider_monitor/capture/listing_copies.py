"""A section's listings as they are today and as they were, and what title filters find on them."""

from collections.abc import Iterable, Sequence
from functools import cache

from airflow_provider_monitor.capture.stored_pages import key_of
from airflow_provider_monitor.config.filters import TitleFilter
from airflow_provider_monitor.config.section import Section, SectionConfig
from airflow_provider_monitor.extract.feeds import read_feed
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.listing import Listing
from airflow_provider_monitor.extract.titles import HeadlineMatch, apply_title_filter
from airflow_provider_monitor.model.poll import CrawlState, SourceState
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.listings.comparison import Compared, Comparer

_MOST_PAGES = 5


class ListingCopies:
    def __init__(self, section: Section, listings: Sequence[Html], memory: CrawlState) -> None:
        self._section, self._memory = section, memory
        pages = [html for html in listings if read_feed(html.page, section) is None]
        starts, self.later_pages = _current(pages, section)
        self.today = starts + (self.later_pages if section.pools else [])
        self.earlier = [html for html in pages if html not in self.today]
        self._found = cache(lambda rule, html: apply_title_filter(rule, html, section))
        self.menu_links = {
            url for html in starts for url in self.compare(html, section).comparison.menu_links
        }

    def compare(self, html: Html, config: SectionConfig) -> Compared:
        """What a poll would make of the page under this config."""
        return Comparer(config, self.memory_of(html)).compare(Listing(html.page, config))

    def is_sound(self, html: Html) -> bool:
        """Whether the filters missed nothing on an earlier copy, so that what they left out was meant."""
        comparison = self.compare(html, self._section).comparison
        return not (comparison.missed or comparison.menu_links)

    def memory_of(self, html: Html) -> SourceState:
        starts = {url_key(url): url for url in self._section.url}
        if start := starts.get(key_of(html.page)):
            return self._memory.sources.get(start) or SourceState()
        return self._memory.of_any_page()

    def earlier_copies(self, html: Html) -> list[Html]:
        return [other for other in self.earlier if key_of(other.page) == key_of(html.page)]

    def last_working(self, rules: Sequence[TitleFilter], pages: Iterable[Html]) -> Html | None:
        return next((html for html in pages if self.urls(rules, [html])), None)

    def headline_matches(self, rules: Iterable[TitleFilter], pages: Sequence[Html]) -> list[HeadlineMatch]:
        """What the filters match outside menus."""
        found = (
            headline_match for rule in rules for html in pages for headline_match in self._found(rule, html)
        )
        return [
            headline_match for headline_match in found if headline_match.headline.url not in self.menu_links
        ]

    def urls(self, rules: Iterable[TitleFilter], pages: Sequence[Html]) -> set[str]:
        return {headline_match.headline.url for headline_match in self.headline_matches(rules, pages)}


def _current(pages: Sequence[Html], section: Section) -> tuple[list[Html], list[Html]]:
    """The newest copy of each start page, and of some of the pages that were read after them."""
    newest = {key_of(html.page): html for html in reversed(pages)}
    starts = [newest[key] for key in map(url_key, section.url) if key in newest]
    since = min((html.page.fetched_at for html in starts), default=None)
    later = [
        html for html in newest.values() if html not in starts and since and html.page.fetched_at >= since
    ]
    return starts, later[:_MOST_PAGES]
