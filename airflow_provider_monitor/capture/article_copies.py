"""A section's articles as they are today and as they were, and which are newer than a redesign."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from airflow_provider_monitor.capture.stored_pages import SamplePages, key_of
from airflow_provider_monitor.config.filters import TitleFilter
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.article import read_article
from airflow_provider_monitor.extract.content import filtered_lines
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.locate import locate
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.urls import url_key

_RECENT = 5
_ROUNDING = timedelta(minutes=1)  # pages seldom state the seconds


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

    def document_of(self, html: Html) -> Document | None:
        return self._delivered.get(url_key(html.url))

    def _are_missed(self, newest_first: list[Html]) -> bool:
        """One odd page is no redesign, unless the listing has changed too."""
        missed = [html in self.missed for html in newest_first[:_RECENT]]
        if self.has_new_listing:
            new = [html in self.missed for html in self.since_redesign]
            return any(missed[:1]) or any(4 * sum(pages) > len(pages) for pages in (missed, new))
        return missed[:2] == [True, True] or sum(missed) > max(1, len(missed) / 2)

    def _known_since(self, copies: list[Html], listed: dict[str, datetime]) -> datetime:
        """The earliest time at which the story is known to have been there."""
        html = copies[-1]
        published = read_article([html], self._section).published
        signs = (html.page.fetched_at, listed.get(key_of(html.page)), published and published + _ROUNDING)
        return min(filter(None, signs))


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
    """When a start page last had another layout, as the title filters tell. They may be mended already."""
    changed = set(titles) ^ set(section.filters.title)

    def layout(html: Html) -> list[bool]:
        if changed:
            return [bool(locate(rule, html)) for rule in changed]
        return [any(locate(rule, html) for rule in titles)]

    starts = ([html for html in listings if key_of(html.page) == key] for key in map(url_key, section.url))
    old = (html for copies in starts for html in copies[1:] if layout(html) != layout(copies[0]))
    return max((html.page.fetched_at for html in old), default=None)
