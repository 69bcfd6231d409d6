"""A section's listings and articles as they are today and as they were before a redesign."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import cache

from airflow_provider_monitor.capture.samples import SamplePages, request_key
from airflow_provider_monitor.config.filters import TitleFilter
from airflow_provider_monitor.config.section import Section, SectionConfig
from airflow_provider_monitor.extract.article.article import read_article
from airflow_provider_monitor.extract.article.content_filter import filtered_lines
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import locate
from airflow_provider_monitor.extract.listing.cards.card import HeadlineMatch
from airflow_provider_monitor.extract.listing.feeds import read_feed
from airflow_provider_monitor.extract.listing.listing import Listing
from airflow_provider_monitor.extract.listing.title_filter import apply_title_filter
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.poll import Comparison, SourceState
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.crawl.comparison import FilterChecker

_MAX_LATER_PAGES = 5
_RECENT_ARTICLES = 5
_ROUNDING = timedelta(minutes=1)  # pages seldom state the seconds


class ListingCopies:
    def __init__(self, section: Section, samples: SamplePages) -> None:
        self._section, self._crawl_state = section, samples.crawl_state
        pages = [html for html in samples.listings if read_feed(html.page, section) is None]
        starts, self.later_pages = _current(pages, section)
        self.today = starts + (self.later_pages if section.pools else [])
        self.earlier = [html for html in pages if html not in self.today]
        self._found = cache(lambda rule, html: apply_title_filter(rule, html, section))
        self.menu_links = {url for html in starts for url in self.compare(html, section).menu_links}

    def compare(self, html: Html, config: SectionConfig) -> Comparison:
        """What a poll would make of the page under this config."""
        return FilterChecker(config, self.memory_of(html)).check(Listing(html.page, config)).comparison

    def missed_nothing(self, html: Html) -> bool:
        """Whether the filters missed nothing on an earlier copy, so that the rest was left out on purpose."""
        comparison = self.compare(html, self._section)
        return not (comparison.missed or comparison.menu_links)

    def memory_of(self, html: Html) -> SourceState:
        starts = {url_key(url): url for url in self._section.url}
        if start := starts.get(request_key(html)):
            return self._crawl_state.sources.get(start) or SourceState()
        return self._crawl_state.of_any_page()

    def earlier_copies(self, html: Html) -> list[Html]:
        return [other for other in self.earlier if request_key(other) == request_key(html)]

    def last_working(self, rules: Sequence[TitleFilter], pages: Iterable[Html]) -> Html | None:
        """The first of the pages on which the filters match a story."""
        return next((html for html in pages if self.urls(rules, [html])), None)

    def headline_matches(self, rules: Iterable[TitleFilter], pages: Sequence[Html]) -> list[HeadlineMatch]:
        """What the filters match outside menus."""
        found = (match for rule in rules for html in pages for match in self._found(rule, html))
        return [match for match in found if match.headline.url not in self.menu_links]

    def urls(self, rules: Iterable[TitleFilter], pages: Sequence[Html]) -> set[str]:
        return {match.headline.url for match in self.headline_matches(rules, pages)}


class ArticleCopies:
    def __init__(self, section: Section, pages: SamplePages, titles: Sequence[TitleFilter]) -> None:
        """`titles` are the title filters as they are proposed."""
        self._section, self._delivered = section, pages.delivered
        self._copies: dict[str, list[Html]] = defaultdict(list)
        for html in pages.articles:
            self._copies[url_key(html.url)].append(html)
        listed = _first_listed(pages.listings)
        known_since = {copies[0]: self._known_since(copies, listed) for copies in self._copies.values()}
        self.today = sorted(known_since, key=known_since.__getitem__, reverse=True)
        """The newest copy of each article, the newest story first."""
        self.all = [copy for html in self.today for copy in self._copies[url_key(html.url)]]
        last_old = _last_old_listing(section, pages.listings, titles)
        self.has_new_listing = bool(last_old) or set(titles) != set(section.filters.title)
        self.since_redesign = [html for html in self.today if last_old and known_since[html] > last_old]
        """Stories that came after the listing's old layout. Older ones may keep theirs, and prove nothing."""
        content = section.filters.content
        self.missed = [html for html in self.today if content and not filtered_lines(html, content)]
        """Those on which no content filter gives text."""
        # Pages without dates are best ordered as they were read.
        self.has_new_layout = self._are_missed(self.today) or self._are_missed(list(known_since))

    def earlier_copies(self, html: Html) -> list[Html]:
        """Newest first."""
        return self._copies[url_key(html.url)][1:]

    def first_read_at(self, html: Html) -> datetime:
        return self._copies[url_key(html.url)][-1].page.fetched_at

    def document_of(self, html: Html) -> Document | None:
        return self._delivered.get(url_key(html.url))

    def _are_missed(self, newest_first: list[Html]) -> bool:
        """Whether enough are missed to show a redesign. One is enough only if the listing changed too."""
        missed = [html in self.missed for html in newest_first[:_RECENT_ARTICLES]]
        if self.has_new_listing:
            new = [html in self.missed for html in self.since_redesign]
            return any(missed[:1]) or any(4 * sum(pages) > len(pages) for pages in (missed, new))
        return missed[:2] == [True, True] or sum(missed) > max(1, len(missed) / 2)

    def _known_since(self, copies: list[Html], listed: dict[str, datetime]) -> datetime:
        """The earliest time at which the story is known to have been there."""
        html = copies[-1]
        published = read_article([html], self._section).published
        signs = (html.page.fetched_at, listed.get(request_key(html)), published and published + _ROUNDING)
        return min(filter(None, signs))


def _current(pages: Sequence[Html], section: Section) -> tuple[list[Html], list[Html]]:
    """The newest copy of each start page, and of some of the pages that were read after them."""
    newest = {request_key(html): html for html in reversed(pages)}
    starts = [newest[key] for key in map(url_key, section.url) if key in newest]
    others = (html for html in newest.values() if html not in starts)
    later = [html for html in others if any(html.page.fetched_at >= each.page.fetched_at for each in starts)]
    return starts, later[:_MAX_LATER_PAGES]


def _first_listed(listings: Sequence[Html]) -> dict[str, datetime]:
    return {
        url_key(url): html.page.fetched_at
        for html in listings  # newest first, so the oldest wins
        for link in html.root.iter("a")
        if (url := html.resolve(link.get("href")))
    }


def _last_old_listing(
    section: Section, listings: Sequence[Html], titles: Sequence[TitleFilter]
) -> datetime | None:
    """When a start page last had another layout, as the title filters tell. They may be repaired already."""
    changed = set(titles) ^ set(section.filters.title)

    def layout(html: Html) -> list[bool]:
        if changed:
            return [bool(locate(rule, html)) for rule in changed]
        return [any(locate(rule, html) for rule in titles)]

    starts = ([html for html in listings if request_key(html) == key] for key in map(url_key, section.url))
    old = (html for copies in starts for html in copies[1:] if layout(html) != layout(copies[0]))
    return max((html.page.fetched_at for html in old), default=None)
