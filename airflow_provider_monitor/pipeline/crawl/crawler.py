"""Visits a section's listings: its start pages, their pagination, its pools, frames and sitemaps."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import aclosing
from dataclasses import dataclass, field
from datetime import datetime

from airflow_provider_monitor.config.fetching import PoolSource
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.locate import links, select
from airflow_provider_monitor.extract.listing.listing import Listing, merge_headlines
from airflow_provider_monitor.extract.response.pagination import (
    frames_of,
    goes_on_by_script,
    next_listing_page,
)
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import ExtractionError, FetchError, UsageError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import Finding, IssueKind, broken
from airflow_provider_monitor.model.poll import SourceState
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.crawl.comparison import Comparer
from airflow_provider_monitor.pipeline.crawl.downloader import ListingDownloader, ListingResponse
from airflow_provider_monitor.pipeline.crawl.history import CrawlHistory
from airflow_provider_monitor.pipeline.crawl.plan import CrawlPlan
from airflow_provider_monitor.pipeline.crawl.result import ListingResult, Seed
from airflow_provider_monitor.store.store import Store

MAX_PAGES = 5000
_CHAINS_AT_ONCE = 8
_POOL_LINKS_KEPT = 500
_FRAMES = " (frames)"


@dataclass
class PageSequence:
    """One listing and its later pages."""

    start: Seed
    comparer: Comparer
    visits: list[ListingResult] = field(default_factory=list)
    leads: list[Seed] = field(default_factory=list)
    """What its pages add to pools, and the sitemaps that they name."""
    urls: set[str] = field(default_factory=set)
    stories: set[str] = field(default_factory=set)
    next_url: str | None = None
    ending: str = "it has no next page"
    has_failed: bool = False


class ListingCrawler:
    def __init__(
        self, config: SectionConfig, reader: ListingDownloader, plan: CrawlPlan, past: CrawlHistory
    ) -> None:
        self._past = past
        self._config = config
        self.reader = reader
        self._plan = plan
        self._room = asyncio.Semaphore(_CHAINS_AT_ONCE)
        self._started: set[tuple[str, str | None]] = set()
        self._pages_read = 0
        self._pooled: dict[str, list[str]] = {}
        self.chains: list[PageSequence] = []
        self.pools: dict[str, LinkPool] = defaultdict(LinkPool, {name: LinkPool() for name in config.pools})

    @property
    def visits(self) -> list[ListingResult]:
        return [visit for chain in self.chains for visit in chain.visits]

    @property
    def is_cut_short(self) -> bool:
        return self._pages_read >= MAX_PAGES

    @property
    def findings(self) -> list[Finding]:
        too_long = (
            f"The poll stopped at its limit of {MAX_PAGES:,} pages. Narrow the section's pools or split it."
        )
        limits = [broken(IssueKind.GAP, too_long)] if self.is_cut_short else []
        return [*self._plan.findings, *self.reader.findings, *limits]

    def headlines(self) -> dict[str, Headline]:
        return merge_headlines(headline for visit in self.visits for headline in visit.headlines)

    def sitemaps_read(self) -> dict[str, datetime]:
        return self._plan.sitemaps_read(is_complete=not self.is_cut_short)

    def pool_links(self) -> dict[str, tuple[str, ...]]:
        """What each locator of a pool found in this walk, or else when it last matched."""
        before = self._past.memory.pool_links
        found = {key: self._pooled.get(key) or before.get(key, ()) for _, _, key in self._pool_locators()}
        return {key: tuple(dict.fromkeys(urls))[:_POOL_LINKS_KEPT] for key, urls in found.items()}

    async def walk(self) -> None:
        await self._walk_from(self._plan.starts())
        await self._walk_from(list(self._of_stopped_pools()))

    async def _walk_from(self, first: Iterable[Seed]) -> None:
        starts = self._unvisited(first)
        while starts:
            chains = await asyncio.gather(*(self._follow(start) for start in starts))
            self.chains += chains
            starts = self._unvisited(lead for chain in chains for lead in chain.leads)

    def _of_stopped_pools(self) -> Iterator[Seed]:
        """The last pages of each pool's locator that has matched before, and now finds nothing."""
        for name, source, key in self._pool_locators():
            before = self._past.memory.pool_links.get(key)
            if before and key in self._pooled and not (self._pooled[key] or source.optional):
                self._plan.meets_empty_pool(name, source)
                yield from (Seed(url, source=name, pool=name) for url in before if name != ARTICLES)

    def _pool_locators(self) -> Iterator[tuple[str, PoolSource, str]]:
        """Each with its pool's name, and the key under which it is remembered."""
        for name, sources in self._config.pools.items():
            yield from ((name, each, f"{name}: {each}, {each.from_pool}") for each in sources if not each.url)

    def _unvisited(self, starts: Iterable[Seed]) -> list[Seed]:
        """Pools hold each URL once, which is what ends a walk in circles."""
        feeding = {source.from_pool for sources in self._config.pools.values() for source in sources}
        unvisited = []
        for start in starts:
            if start.pool:
                self.pools[start.pool].add(start.url)
            errand = (url_key(start.url), start.pool if start.pool in feeding else None)
            if start.pool != ARTICLES and errand not in self._started:
                self._started.add(errand)
                unvisited.append(start)
        return unvisited

    async def _follow(self, start: Seed) -> PageSequence:
        chain = PageSequence(start, Comparer(self._config, self._memory_for(start)))
        async with (
            self._room,
            aclosing(self.reader.pages(start.url, start.source, self._plan.reuse_since)) as pages,
        ):
            try:
                while not self.is_cut_short and (read := await anext(pages, None)):
                    self._pages_read += 1
                    if ending := await self._take(read, chain):
                        chain.ending = ending
                        break
            except (FetchError, ExtractionError, UsageError) as error:
                chain.ending, chain.has_failed = str(error), True
                self._plan.failed(start, chain.next_url or start.url, len(chain.visits), error)
        # A later page with no story on it may be a notice that passes.
        is_interrupted = chain.has_failed or self.is_cut_short or not all(v.lists for v in chain.visits)
        self._plan.ended(start, chain.visits, chain.ending, is_interrupted=is_interrupted)
        return chain

    def _memory_for(self, start: Seed) -> SourceState:
        """Only the section's own URLs have a usual yield."""
        memory = self._past.source(start.source)
        return memory if start.is_watched else memory.replace(yields=())

    async def _take(self, read: ListingResponse, chain: PageSequence) -> str | None:
        """Notes what the page shows, and says why not to go on, if there is a reason."""
        listing, start = read.listing, chain.start
        if start.is_sitemap and not listing.feed:  # an error page may come with a 200
            raise ExtractionError("it is not a feed or a sitemap, so its stories are missing")
        if listing.feed and listing.feed.unlinked:
            self._plan.meets_unlinked(read.answer.url, listing.feed.unlinked)
        leads = self._leads(listing, start)
        visit = self._visit(read, chain, is_hub=bool(leads))
        chain.visits.append(visit)
        chain.leads += leads
        chain.urls |= {url_key(visit.url), url_key(listing.html.url)}
        fresh = [rest for each in visit.lists if (rest := each.without(chain.stories))]
        chain.stories.update(key for each in fresh for key in each.headlines)
        is_repeat = bool(visit.depth) and not fresh
        is_needed = not is_repeat and self._plan.needs_next_page(visit, fresh)
        read.next_url = chain.next_url = self._next_url(listing, chain, is_needed)
        visit.onward = (chain.next_url or "", *(lead.url for lead in leads))
        if is_repeat:
            return "the page showed no story that the earlier ones had not"
        if chain.next_url and url_key(chain.next_url) in chain.urls:
            return "its next page is one that was already read"
        pagination = self._config.pagination
        can_go_on = bool(chain.next_url or (pagination and pagination.in_browser))
        return await self._plan.reason_to_stop(visit, fresh, can_go_on)

    def _visit(self, read: ListingResponse, chain: PageSequence, is_hub: bool) -> ListingResult:
        last = self._past.last_poll_of(read.answer.url)
        known = last.comparison if last else None
        compared = chain.comparer.compare(read.listing, known, is_hub=is_hub, is_same=read.is_not_modified)
        found = {"last": last, "depth": len(chain.visits), "is_hub": is_hub}
        found["had_stories"] = read.answer.url in self._past.memory.checkpoints
        return ListingResult.of(read.listing, read.answer, chain.start, compared, **found)

    def _next_url(self, listing: Listing, chain: PageSequence, is_needed: bool) -> str | None:
        """By the pagination, or by the page's own way where that fails or a gap needs closing."""
        if listing.feed:
            return listing.feed.next
        html, pagination, visit = listing.html, self._config.pagination, chain.visits[-1]
        url = next_listing_page(html, pagination)
        if pagination and pagination.in_browser:
            visit.pagination_matches = not pagination.more or bool(select(pagination.more, html.root))
        else:
            visit.pagination_matches = bool(url)
        if visit.pagination_matches:
            return url
        if goes_on_by_script(html, pagination):
            visit.pagination_matches = True
            self._plan.meets_script(visit.url)
        elif is_needed or (pagination and not chain.visits[0].pagination_matches):
            from airflow_provider_monitor.extract.selectors.pagination import draft_pagination

            if own := draft_pagination(html, {headline.url for headline in visit.headlines}):
                visit.other_way_on = f"more: {own.more}" if own.more else f"next: {{{own.next}}}"
                return next_listing_page(html, own)
        return url

    def _leads(self, listing: Listing, start: Seed) -> list[Seed]:
        if listing.feed:
            sitemaps = self._plan.sitemaps(start.url, listing.feed.sitemaps)
            return [Seed(url, is_sitemap=True) for url in sitemaps]
        in_frames = start.source and start.source.removesuffix(_FRAMES) + _FRAMES
        frames = [start._replace(url=url, source=in_frames) for url in frames_of(listing.html)]
        return [*frames, *self._pool_leads(listing, start)]

    def _pool_leads(self, listing: Listing, start: Seed) -> Iterator[Seed]:
        for name, source, key in self._pool_locators():
            if source.from_pool == start.pool and start.feeds_pools:
                urls = links(source, listing.html)
                self._pooled.setdefault(key, []).extend(urls)
                yield from (Seed(url, source=name, pool=name) for url in urls)


async def crawl_listings(
    config: SectionConfig, plan: CrawlPlan, past: CrawlHistory, store: Store | None = None
) -> ListingCrawler:
    async with Fetcher(config, store) as fetcher:
        walk = ListingCrawler(config, ListingDownloader(config, fetcher, past), plan, past)
        await walk.walk()
        return walk
