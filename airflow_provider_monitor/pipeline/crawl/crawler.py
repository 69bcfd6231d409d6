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
from airflow_provider_monitor.model.health import Finding, FindingKind, broken
from airflow_provider_monitor.model.poll import SourceState
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.crawl.comparison import FilterChecker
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

    seed: Seed
    checker: FilterChecker
    results: list[ListingResult] = field(default_factory=list)
    leads: list[Seed] = field(default_factory=list)
    """What its pages add to pools, and the sitemaps that they name."""
    urls: set[str] = field(default_factory=set)
    stories: set[str] = field(default_factory=set)
    next_url: str | None = None
    ending: str = "it has no next page"
    has_failed: bool = False


class ListingCrawler:
    def __init__(
        self, config: SectionConfig, reader: ListingDownloader, plan: CrawlPlan, history: CrawlHistory
    ) -> None:
        self._history = history
        self._config = config
        self.reader = reader
        self._plan = plan
        self._room = asyncio.Semaphore(_CHAINS_AT_ONCE)
        self._started: set[tuple[str, str | None]] = set()
        self._pages_read = 0
        self._pooled: dict[str, list[str]] = {}
        self.sequences: list[PageSequence] = []
        self.pools: dict[str, LinkPool] = defaultdict(LinkPool, {name: LinkPool() for name in config.pools})

    @property
    def results(self) -> list[ListingResult]:
        return [result for sequence in self.sequences for result in sequence.results]

    @property
    def is_cut_short(self) -> bool:
        return self._pages_read >= MAX_PAGES

    @property
    def findings(self) -> list[Finding]:
        too_long = (
            f"The poll stopped at its limit of {MAX_PAGES:,} pages. Narrow the section's pools or split it."
        )
        limits = [broken(FindingKind.GAP, too_long)] if self.is_cut_short else []
        return [*self._plan.findings, *self.reader.findings, *limits]

    def headlines(self) -> dict[str, Headline]:
        return merge_headlines(headline for result in self.results for headline in result.headlines)

    def sitemaps_read(self) -> dict[str, datetime]:
        return self._plan.sitemaps_read(is_complete=not self.is_cut_short)

    def pool_links(self) -> dict[str, tuple[str, ...]]:
        """What each locator of a pool found in this walk, or else when it last matched."""
        before = self._history.crawl_state.pool_links
        found = {key: self._pooled.get(key) or before.get(key, ()) for _, _, key in self._pool_locators()}
        return {key: tuple(dict.fromkeys(urls))[:_POOL_LINKS_KEPT] for key, urls in found.items()}

    async def crawler(self) -> None:
        await self._walk_from(self._plan.seeds())
        await self._walk_from(list(self._of_stopped_pools()))

    async def _walk_from(self, first: Iterable[Seed]) -> None:
        seeds = self._unvisited(first)
        while seeds:
            sequences = await asyncio.gather(*(self._follow(seed) for seed in seeds))
            self.sequences += sequences
            seeds = self._unvisited(lead for sequence in sequences for lead in sequence.leads)

    def _of_stopped_pools(self) -> Iterator[Seed]:
        """The last pages of each pool's locator that has matched before, and now finds nothing."""
        for name, source, key in self._pool_locators():
            before = self._history.crawl_state.pool_links.get(key)
            if before and key in self._pooled and not (self._pooled[key] or source.optional):
                self._plan.meets_empty_pool(name, source)
                yield from (Seed(url, source=name, pool=name) for url in before if name != ARTICLES)

    def _pool_locators(self) -> Iterator[tuple[str, PoolSource, str]]:
        """Each with its pool's name, and the key under which it is remembered."""
        for name, sources in self._config.pools.items():
            yield from ((name, each, f"{name}: {each}, {each.from_pool}") for each in sources if not each.url)

    def _unvisited(self, seeds: Iterable[Seed]) -> list[Seed]:
        """Pools hold each URL once, which is what ends a walk in circles."""
        feeding = {source.from_pool for sources in self._config.pools.values() for source in sources}
        unvisited = []
        for seed in seeds:
            if seed.pool:
                self.pools[seed.pool].add(seed.url)
            request = (url_key(seed.url), seed.pool if seed.pool in feeding else None)
            if seed.pool != ARTICLES and request not in self._started:
                self._started.add(request)
                unvisited.append(seed)
        return unvisited

    async def _follow(self, seed: Seed) -> PageSequence:
        sequence = PageSequence(seed, FilterChecker(self._config, self._memory_for(seed)))
        async with (
            self._room,
            aclosing(self.reader.pages(seed.url, seed.source, self._plan.reuse_since)) as pages,
        ):
            try:
                while not self.is_cut_short and (read := await anext(pages, None)):
                    self._pages_read += 1
                    if ending := await self._take(read, sequence):
                        sequence.ending = ending
                        break
            except (FetchError, ExtractionError, UsageError) as error:
                sequence.ending, sequence.has_failed = str(error), True
                self._plan.failed(seed, sequence.next_url or seed.url, len(sequence.results), error)
        # A later page with no story on it may be a notice that passes.
        is_interrupted = (
            sequence.has_failed or self.is_cut_short or not all(v.lists for v in sequence.results)
        )
        self._plan.ended(seed, sequence.results, sequence.ending, is_interrupted=is_interrupted)
        return sequence

    def _memory_for(self, seed: Seed) -> SourceState:
        """Only the section's own URLs have a usual yield."""
        memory = self._history.source(seed.source)
        return memory if seed.is_start_url else memory.replace(yields=())

    async def _take(self, read: ListingResponse, sequence: PageSequence) -> str | None:
        """Notes what the page shows, and says why not to go on, if there is a reason."""
        listing, seed = read.listing, sequence.seed
        if seed.is_sitemap and not listing.feed:  # an error page may come with a 200
            raise ExtractionError("it is not a feed or a sitemap, so its stories are missing")
        if listing.feed and listing.feed.unlinked:
            self._plan.meets_unlinked(read.answer.url, listing.feed.unlinked)
        leads = self._leads(listing, seed)
        result = self._visit(read, sequence, is_hub=bool(leads))
        sequence.results.append(result)
        sequence.leads += leads
        sequence.urls |= {url_key(result.url), url_key(listing.html.url)}
        fresh = [rest for each in result.lists if (rest := each.without(sequence.stories))]
        sequence.stories.update(key for each in fresh for key in each.headlines)
        is_repeat = bool(result.depth) and not fresh
        is_needed = not is_repeat and self._plan.needs_next_page(result, fresh)
        read.next_url = sequence.next_url = self._next_url(listing, sequence, is_needed)
        result.linked_pages = (sequence.next_url or "", *(lead.url for lead in leads))
        if is_repeat:
            return "the page showed no story that the earlier ones had not"
        if sequence.next_url and url_key(sequence.next_url) in sequence.urls:
            return "its next page is one that was already read"
        pagination = self._config.pagination
        can_go_on = bool(sequence.next_url or (pagination and pagination.in_browser))
        return await self._plan.reason_to_stop(result, fresh, can_go_on)

    def _visit(self, read: ListingResponse, sequence: PageSequence, is_hub: bool) -> ListingResult:
        last = self._history.last_poll_of(read.answer.url)
        known = last.comparison if last else None
        filter_report = sequence.checker.check(
            read.listing, known, is_hub=is_hub, is_same=read.is_not_modified
        )
        found = {"last": last, "depth": len(sequence.results), "is_hub": is_hub}
        found["had_stories"] = read.answer.url in self._history.crawl_state.checkpoints
        return ListingResult.of(read.listing, read.answer, sequence.seed, filter_report, **found)

    def _next_url(self, listing: Listing, sequence: PageSequence, is_needed: bool) -> str | None:
        """By the pagination, or by the page's own way where that fails or a gap needs closing."""
        if listing.feed:
            return listing.feed.next
        html, pagination, result = listing.html, self._config.pagination, sequence.results[-1]
        url = next_listing_page(html, pagination)
        if pagination and pagination.in_browser:
            result.pagination_matches = not pagination.more or bool(select(pagination.more, html.root))
        else:
            result.pagination_matches = bool(url)
        if result.pagination_matches:
            return url
        if goes_on_by_script(html, pagination):
            result.pagination_matches = True
            self._plan.meets_script(result.url)
        elif is_needed or (pagination and not sequence.results[0].pagination_matches):
            from airflow_provider_monitor.extract.selectors.pagination import draft_pagination

            if own := draft_pagination(html, {headline.url for headline in result.headlines}):
                result.found_pagination = f"more: {own.more}" if own.more else f"next: {{{own.next}}}"
                return next_listing_page(html, own)
        return url

    def _leads(self, listing: Listing, seed: Seed) -> list[Seed]:
        if listing.feed:
            sitemaps = self._plan.sitemaps(seed.url, listing.feed.sitemaps)
            return [Seed(url, is_sitemap=True) for url in sitemaps]
        in_frames = seed.source and seed.source.removesuffix(_FRAMES) + _FRAMES
        frames = [seed._replace(url=url, source=in_frames) for url in frames_of(listing.html)]
        return [*frames, *self._pool_leads(listing, seed)]

    def _pool_leads(self, listing: Listing, seed: Seed) -> Iterator[Seed]:
        for name, source, key in self._pool_locators():
            if source.from_pool == seed.pool and seed.feeds_pools:
                urls = links(source, listing.html)
                self._pooled.setdefault(key, []).extend(urls)
                yield from (Seed(url, source=name, pool=name) for url in urls)


async def crawl_listings(
    config: SectionConfig, plan: CrawlPlan, history: CrawlHistory, store: Store | None = None
) -> ListingCrawler:
    async with Fetcher(config, store) as fetcher:
        crawler = ListingCrawler(config, ListingDownloader(config, fetcher, history), plan, history)
        await crawler.crawler()
        return crawler
