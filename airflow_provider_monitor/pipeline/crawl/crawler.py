"""Crawls a section's listings: its start pages, their pagination, its pools, frames and sitemaps."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import aclosing
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from airflow_provider_monitor.config.fetching import PoolSource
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
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.crawl.comparison import FilterChecker
from airflow_provider_monitor.pipeline.crawl.downloader import ListingDownloader, ListingResponse
from airflow_provider_monitor.pipeline.crawl.result import ListingResult, Seed
from airflow_provider_monitor.pipeline.crawl.seeds_and_stop_rules import CrawlPlan
from airflow_provider_monitor.store.store import Store

MAX_PAGES = 5000
_SEQUENCES_AT_ONCE = 8
_POOL_LINKS_KEPT = 500
_FRAMES = " (frames)"
_TOO_MANY_PAGES = (
    f"The poll stopped at its limit of {MAX_PAGES:,} pages. Narrow the section's pools or split it."
)


@dataclass
class PageSequence:
    """One listing and its later pages."""

    seed: Seed
    checker: FilterChecker
    results: list[ListingResult] = field(default_factory=list)
    new_seeds: list[Seed] = field(default_factory=list)
    """What its pages add to pools, and the sitemaps that they name."""
    urls: set[str] = field(default_factory=set)
    story_keys: set[str] = field(default_factory=set)
    next_url: str | None = None
    stop_reason: str = "it has no next page"


class ListingCrawler:
    """Reads the pages that a plan asks for, and keeps what each one showed."""

    def __init__(self, plan: CrawlPlan, fetcher: Fetcher) -> None:
        self._plan, self._config, self._history = plan, plan.config, plan.history
        self.downloader = ListingDownloader(plan.config, fetcher, plan.history, plan.fetched)
        self._slots = asyncio.Semaphore(_SEQUENCES_AT_ONCE)
        self._started: set[tuple[str, str | None]] = set()
        self._pages_read = 0
        self._pool_urls: dict[str, list[str]] = {}
        self.sequences: list[PageSequence] = []
        self.pools = defaultdict(LinkPool, {name: LinkPool() for name in plan.config.pools})

    @property
    def results(self) -> list[ListingResult]:
        return [result for sequence in self.sequences for result in sequence.results]

    @property
    def is_cut_short(self) -> bool:
        return self._pages_read >= MAX_PAGES

    @property
    def findings(self) -> list[Finding]:
        limits = [broken(FindingKind.GAP, _TOO_MANY_PAGES)] if self.is_cut_short else []
        return [*self._plan.findings, *self.downloader.findings, *limits]

    def headlines(self) -> dict[str, Headline]:
        return merge_headlines(headline for result in self.results for headline in result.headlines)

    def sitemaps_read(self) -> dict[str, datetime]:
        return self._plan.sitemaps_read(is_complete=not self.is_cut_short)

    def pool_links(self) -> dict[str, tuple[str, ...]]:
        """The URLs that each locator of a pool found in this crawl, or else when it last matched."""
        before = self._history.crawl_state.pool_links
        found = {key: self._pool_urls.get(key) or before.get(key, ()) for _, _, key in self._pool_locators()}
        return {key: tuple(dict.fromkeys(urls))[:_POOL_LINKS_KEPT] for key, urls in found.items()}

    async def crawl(self) -> Self:
        await self._crawl_from(self._plan.seeds())
        await self._crawl_from(list(self._seeds_of_stopped_pools()))
        return self

    async def _crawl_from(self, first: Iterable[Seed]) -> None:
        seeds = self._unvisited(first)
        while seeds:
            sequences = await asyncio.gather(*(self._follow(seed) for seed in seeds))
            self.sequences += sequences
            seeds = self._unvisited(seed for sequence in sequences for seed in sequence.new_seeds)

    def _seeds_of_stopped_pools(self) -> Iterator[Seed]:
        """Reports each pool locator that has stopped matching, and yields the pages that it last found."""
        for name, source, key in self._pool_locators():
            before = self._history.crawl_state.pool_links.get(key)
            if before and key in self._pool_urls and not (self._pool_urls[key] or source.optional):
                self._plan.report_empty_pool(name, source)
                yield from (Seed(url, source=name, pool=name) for url in before if name != ARTICLES)

    def _pool_locators(self) -> Iterator[tuple[str, PoolSource, str]]:
        """Yields each locator as (its pool's name, the locator, its key in the crawl state)."""
        for name, sources in self._config.pools.items():
            yield from ((name, each, f"{name}: {each}, {each.from_pool}") for each in sources if not each.url)

    def _unvisited(self, seeds: Iterable[Seed]) -> list[Seed]:
        """Adds the seeds to their pools, and returns those to crawl. Each is crawled once, so cycles end."""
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
        state = self._history.source(seed.source)
        if not seed.is_start_url:  # only the section's own URLs have a usual yield
            state = state.replace(yields=())
        sequence, has_failed = PageSequence(seed, FilterChecker(self._config, state)), False
        pages = self.downloader.pages(seed.url, seed.source, self._plan.reuse_since)
        async with self._slots, aclosing(pages):
            try:
                while not self.is_cut_short and (response := await anext(pages, None)):
                    self._pages_read += 1
                    if reason := await self._add_page(response, sequence):
                        sequence.stop_reason = reason
                        break
            except (FetchError, ExtractionError, UsageError) as error:
                sequence.stop_reason, has_failed = str(error), True
                self._plan.failed(seed, sequence.next_url or seed.url, len(sequence.results), error)
        # A later page with no story on it may be a temporary notice.
        is_interrupted = has_failed or self.is_cut_short or not all(page.lists for page in sequence.results)
        self._plan.ended(seed, sequence.results, sequence.stop_reason, is_interrupted=is_interrupted)
        return sequence

    async def _add_page(self, response: ListingResponse, sequence: PageSequence) -> str | None:
        """Adds the page to the sequence, and returns the reason to stop there, if there is one."""
        listing, seed = response.listing, sequence.seed
        if seed.is_sitemap and not listing.feed:  # an error page may come with a 200
            raise ExtractionError("it is not a feed or a sitemap, so its stories are missing")
        if listing.feed and listing.feed.unlinked:
            self._plan.report_unlinked(response.record.url, listing.feed.unlinked)
        new_seeds = self._seeds_in(listing, seed)
        result = self._result(response, sequence, is_hub=bool(new_seeds))
        sequence.results.append(result)
        sequence.new_seeds += new_seeds
        sequence.urls |= {url_key(result.url), url_key(listing.html.url)}
        fresh = [rest for each in result.lists if (rest := each.without(sequence.story_keys))]
        sequence.story_keys.update(key for each in fresh for key in each.headlines)
        is_repeat = bool(result.depth) and not fresh
        is_needed = not is_repeat and self._plan.needs_next_page(result, fresh)
        response.next_url = sequence.next_url = self._next_url(listing, sequence, is_needed)
        result.linked_pages = (sequence.next_url or "", *(each.url for each in new_seeds))
        if is_repeat:
            return "the page showed no story that the earlier ones had not"
        if sequence.next_url and url_key(sequence.next_url) in sequence.urls:
            return "its next page is one that was already read"
        pagination = self._config.pagination
        has_next_page = bool(sequence.next_url or (pagination and pagination.in_browser))
        return await self._plan.stop_reason(result, fresh, has_next_page)

    def _result(self, response: ListingResponse, sequence: PageSequence, is_hub: bool) -> ListingResult:
        listing, record = response.listing, response.record
        last, checker = self._history.last_poll_of(record.url), sequence.checker
        known = last.comparison if last else None
        report = checker.check(listing, known, is_hub=is_hub, is_not_modified=response.is_not_modified)
        result = ListingResult.of(listing, record, sequence.seed, report)
        result.last, result.depth, result.is_hub = last, len(sequence.results), is_hub
        result.had_stories = record.url in self._history.crawl_state.checkpoints
        return result

    def _next_url(self, listing: Listing, sequence: PageSequence, is_needed: bool) -> str | None:
        """The next page by the config's pagination. If that fails, by the pagination found on the page."""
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
            self._plan.report_scripted_pagination(result.url)
        elif is_needed or (pagination and not sequence.results[0].pagination_matches):
            from airflow_provider_monitor.extract.selectors.pagination import draft_pagination

            if own := draft_pagination(html, {headline.url for headline in result.headlines}):
                result.found_pagination = str(own)
                return next_listing_page(html, own)
        return url

    def _seeds_in(self, listing: Listing, seed: Seed) -> list[Seed]:
        """The sitemaps, frames and pool links that the page names."""
        if listing.feed:
            sitemaps = self._plan.sitemaps(seed.url, listing.feed.sitemaps)
            return [Seed(url, is_sitemap=True) for url in sitemaps]
        in_frames = seed.source and seed.source.removesuffix(_FRAMES) + _FRAMES
        frames = [seed._replace(url=url, source=in_frames) for url in frames_of(listing.html)]
        return [*frames, *self._pool_seeds(listing, seed)]

    def _pool_seeds(self, listing: Listing, seed: Seed) -> Iterator[Seed]:
        for name, source, key in self._pool_locators():
            if source.from_pool == seed.pool and seed.feeds_pools:
                urls = links(source, listing.html)
                self._pool_urls.setdefault(key, []).extend(urls)
                yield from (Seed(url, source=name, pool=name) for url in urls)


def crawl_listings(plan: CrawlPlan, store: Store | None = None) -> ListingCrawler:
    """Crawls the plan with a fetcher of its own, and returns the finished crawler."""

    async def crawl() -> ListingCrawler:
        async with Fetcher(plan.config, store) as fetcher:
            return await ListingCrawler(plan, fetcher).crawl()

    return asyncio.run(crawl())
