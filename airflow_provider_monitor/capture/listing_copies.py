"""A section's listings as they are today and as they were, and what title filters find on them."""

from collections.abc import Iterable, Sequence
from functools import cache

from airflow_provider_monitor.capture.stored_pages import key_of
from airflow_provider_monitor.config.filters import TitleFilter
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.feed_markup import feed_markup
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.titles import Sighting, apply_title_filter
from airflow_provider_monitor.model.urls import url_key

_MOST_PAGES = 5


class ListingCopies:
    def __init__(self, section: Section, listings: Sequence[Html]) -> None:
        pages = [html for html in listings if feed_markup(html.page, section.encoding) is None]
        self.today = _current(pages, section)
        self.earlier = [html for html in pages if html not in self.today]
        self._found = cache(lambda rule, html: apply_title_filter(rule, html, section))

    def earlier_copies(self, html: Html) -> list[Html]:
        return [other for other in self.earlier if key_of(other.page) == key_of(html.page)]

    def last_working(self, rules: Sequence[TitleFilter], pages: Sequence[Html]) -> Html | None:
        return next((html for html in pages if self.urls(rules, [html])), None)

    def sightings(self, rules: Iterable[TitleFilter], pages: Sequence[Html]) -> list[Sighting]:
        return [sighting for rule in rules for html in pages for sighting in self._found(rule, html)]

    def urls(self, rules: Iterable[TitleFilter], pages: Sequence[Html]) -> set[str]:
        return {sighting.headline.url for sighting in self.sightings(rules, pages)}


def _current(pages: Sequence[Html], section: Section) -> list[Html]:
    """The newest copy of each start page, and of the pools' pages that were read after them."""
    newest = {key_of(html.page): html for html in reversed(pages)}
    starts = [newest[key] for key in map(url_key, section.url) if key in newest]
    since = min((html.page.fetched_at for html in starts), default=None)
    pooled = [
        h
        for h in newest.values()
        if section.pools and h not in starts and since and h.page.fetched_at >= since
    ]
    return starts + pooled[:_MOST_PAGES]
