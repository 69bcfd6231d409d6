"""Reads an outlet's own feeds and sitemaps, and says how many of their stories the sections reach."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta

from airflow_provider_monitor.capture.discover.candidates import Candidates, Source, address, folders_of
from airflow_provider_monitor.capture.draft.draft import story_feeds
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.listing.auto.url_features import UrlFeatures
from airflow_provider_monitor.extract.listing.cards.anchor import PageLinks
from airflow_provider_monitor.extract.listing.feeds import Feed, read_feed
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.page import Page, Role
from airflow_provider_monitor.model.urls import origin_of

_MAX_FEEDS = 12  # that the front page names; each section's own is read as well
_MAX_SITEMAPS = 8
_MAX_PAGES_OF_A_SITEMAP = 20
_RECENT = timedelta(days=2)  # what a news sitemap is to hold; older stories have left the listings
_FEED_LINK = re.compile(r"(?:[/.](?:rss|atom)|/feed)(?:\.xml)?/?$|/(?:rss|feeds?)/.*\.xml$")
_WORTH_READING = re.compile(r"news|categor|section|rubri", re.IGNORECASE)
_OF_A_DAY = re.compile(r"(?:19|20)\d\d")


@dataclass(frozen=True)
class StorySource:
    """A feed or a news sitemap."""

    url: str
    page: Page
    is_sitemap: bool
    stories: dict[str, str]
    """The URLs of its recent stories, by their address."""
    lasting_url: str | None
    """What to poll for it. None if it is the file of one day, and no index lists only such files."""


@dataclass(frozen=True)
class Coverage:
    stories: int
    """The recent stories of the outlet's feeds and news sitemaps."""
    reached: int
    rest: dict[str, int]
    """How many of the others each folder has, the largest first."""

    def __str__(self) -> str:
        if not self.stories:
            return "Coverage is unknown: the site has no feed or news sitemap."
        text = f"The sections reach {self.reached} of {self.stories} stories in the feeds and news sitemap."
        places = ", ".join(f"{count} under {folder}" for folder, count in list(self.rest.items())[:5])
        return f"{text} The rest: {places}." if places else text


class SiteFeeds:
    def __init__(self, config: SectionConfig, fetcher: Fetcher, candidates: Candidates) -> None:
        self._config, self._fetcher, self._candidates = config, fetcher, candidates
        self._read: dict[str, tuple[Page, Feed] | None] = {}
        self.sources: dict[str, StorySource] = {}
        self.failures: dict[str, str] = {}

    async def read_all(self, front: Html) -> None:
        """Reads what the front page and robots.txt name, and adds the candidates that they suggest."""
        links = (link.url for link in PageLinks(front).links_in(front.root))
        linked = (url for url in links if _FEED_LINK.search(url) and self._candidates.is_own(url))
        for url in list(dict.fromkeys([*story_feeds(front), *linked]))[:_MAX_FEEDS]:
            if await self.feed(url):
                self._candidates.add(url[: _feed_name_start(url)], Source.FEED)
        named = await self._fetcher.robots.sitemaps(front.url)
        waiting: list[tuple[str, str | None]] = [
            (url, None) for url in named or [f"{origin_of(front.url)}/sitemap.xml"]
        ]
        for _ in range(_MAX_SITEMAPS):
            waiting.sort(key=lambda each: not _WORTH_READING.search(UrlFeatures.of(each[0]).path))
            if waiting:
                waiting += await self._sitemap(*waiting.pop(0))
        if not named:  # the address was a guess
            self.failures.pop(f"{origin_of(front.url)}/sitemap.xml", None)

    async def feed(self, url: str) -> StorySource | None:
        if url not in self.sources and (read := await self._get(url)):
            self._add(StorySource(url, read[0], False, self._recent(read[1].headlines), url))
        return self.sources.get(url)

    def coverage(self, reached: set[str]) -> Coverage:
        stories = {key: url for source in self.sources.values() for key, url in source.stories.items()}
        missed = [url for key, url in stories.items() if key not in reached]
        folders = Counter(next(folders_of(url), f"{origin_of(url)}/") for url in missed)
        return Coverage(len(stories), len(stories) - len(missed), dict(folders.most_common()))

    def closing_the_gap(self, reached: set[str]) -> Iterator[StorySource]:
        """The sources with stories that the sections miss, a news sitemap first. Each adds to `reached`."""
        lasting = [source for source in self.sources.values() if source.lasting_url]
        for source in sorted(
            lasting, key=lambda each: (not each.is_sitemap, -len(each.stories.keys() - reached))
        ):
            if source.stories.keys() - reached:
                reached.update(
                    key for each in lasting if each.lasting_url == source.lasting_url for key in each.stories
                )
                yield source

    async def _sitemap(self, url: str, index: str | None) -> list[tuple[str, str | None]]:
        """Reads a sitemap. Returns the files of an index, the newest first, each with the index's URL."""
        if url in self._read or not (read := await self._get(url)):
            return []
        page, sitemap = read
        if news := [entry for entry in sitemap.headlines if entry.date]:  # only `news:` gives that date
            is_of_news = index and "news" in UrlFeatures.of(index).path
            lasting = (
                index if is_of_news else None if _OF_A_DAY.search(url.removeprefix(origin_of(url))) else url
            )
            self._add(StorySource(url, page, True, self._recent(news), lasting))
        else:
            self._add_pages([entry.url for entry in sitemap.headlines[:5000]])
        files = sorted(sitemap.sitemaps, key=lambda each: -each[1].timestamp() if each[1] else 0)
        return [(file, url) for file, _ in files]

    def _add_pages(self, urls: list[str]) -> None:
        self._candidates.add_stories(url for url in urls if UrlFeatures.of(url).is_like_a_story)
        pages = (url for url in urls if not UrlFeatures.of(url).is_like_a_story)
        for url in sorted(pages, key=lambda url: address(url).count("/"))[:_MAX_PAGES_OF_A_SITEMAP]:
            self._candidates.add(url, Source.SITEMAP)

    def _add(self, source: StorySource) -> None:
        self.sources[source.url] = source
        self._candidates.add_stories(source.stories.values())

    def _recent(self, entries: Iterable[Headline]) -> dict[str, str]:
        own = [entry for entry in entries if self._candidates.is_own(entry.url)]
        newest = max((entry.date for entry in own if entry.date), default=None)
        recent = (e.url for e in own if not (newest and e.date) or newest - e.date <= _RECENT)
        return {address(url): url for url in recent}

    async def _get(self, url: str) -> tuple[Page, Feed] | None:
        if url not in self._read:
            self._read[url] = None
            try:
                page = await self._fetcher.get(url, Role.LISTING)
                if feed := read_feed(page, self._config):
                    self._read[url] = page, feed
            except MonitorError as error:
                self.failures[url] = str(error)
        return self._read[url]


def _feed_name_start(url: str) -> int:
    """Where the last segment begins, so that `/sport/feed.xml` and `/sport/rss/` give `/sport/`."""
    return url.rstrip("/").rfind("/") + 1
