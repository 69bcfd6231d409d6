"""Visits a section's listings: its start pages, their pagination, its pools and its sitemaps."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from contextlib import aclosing
from dataclasses import dataclass, field

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.listing import Listing, merge
from airflow_provider_monitor.extract.locate import links
from airflow_provider_monitor.extract.paging import goes_on_by_script
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import ExtractionError, FetchError, UsageError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import Finding, Trouble, broken
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.listings.past import Past
from airflow_provider_monitor.pipeline.listings.plan import Plan
from airflow_provider_monitor.pipeline.listings.reader import ListingReader, Read
from airflow_provider_monitor.pipeline.listings.visit import Start, Visit
from airflow_provider_monitor.pipeline.listings.watch import overlooked, should_fall_back
from airflow_provider_monitor.store.store import Store

MAX_PAGES = 5000
_CHAINS_AT_ONCE = 8


@dataclass
class Chain:
    """One listing and its later pages."""

    start: Start
    visits: list[Visit] = field(default_factory=list)
    leads: list[Start] = field(default_factory=list)
    """What its pages add to pools, and the sitemaps that they name."""
    urls: set[str] = field(default_factory=set)
    stories: set[str] = field(default_factory=set)
    next_url: str | None = None
    ending: str = "it has no next page"


class Walk:
    def __init__(self, config: SectionConfig, reader: ListingReader, plan: Plan) -> None:
        self._config = config
        self.reader = reader
        self._plan = plan
        self._room = asyncio.Semaphore(_CHAINS_AT_ONCE)
        self._started: set[tuple[str, str | None]] = set()
        self._pages_read = 0
        self.chains: list[Chain] = []
        self.pools: dict[str, LinkPool] = defaultdict(LinkPool, {name: LinkPool() for name in config.pools})

    @property
    def visits(self) -> list[Visit]:
        return [visit for chain in self.chains for visit in chain.visits]

    @property
    def findings(self) -> list[Finding]:
        too_long = (
            f"The poll stopped at its limit of {MAX_PAGES:,} pages. Narrow the section's pools or split it."
        )
        limits = [broken(Trouble.GAP, too_long)] if self._pages_read >= MAX_PAGES else []
        return [*self._plan.findings, *self.reader.findings, *limits]

    def headlines(self) -> dict[str, Headline]:
        return merge(headline for visit in self.visits for headline in visit.headlines)

    async def walk(self) -> None:
        starts = self._unvisited(self._plan.starts())
        while starts:
            chains = await asyncio.gather(*(self._follow(Chain(start)) for start in starts))
            self.chains += chains
            starts = self._unvisited(lead for chain in chains for lead in chain.leads)

    def _unvisited(self, starts: Iterable[Start]) -> list[Start]:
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

    async def _follow(self, chain: Chain) -> Chain:
        start = chain.start
        async with (
            self._room,
            aclosing(self.reader.pages(start.url, start.source, self._plan.reuse_since)) as pages,
        ):
            try:
                while self._pages_read < MAX_PAGES and (read := await anext(pages, None)):
                    self._pages_read += 1
                    if ending := await self._take(read, chain):
                        chain.ending = ending
                        break
            except (FetchError, ExtractionError, UsageError) as error:
                chain.ending = str(error)
                self._plan.failed(start, chain.next_url or start.url, len(chain.visits), error)
        return chain

    async def _take(self, read: Read, chain: Chain) -> str | None:
        """Notes what the page shows, and says why not to go on, if there is a reason."""
        listing, start = read.listing, chain.start
        if start.is_sitemap and not listing.feed:  # an error page may come with a 200
            raise ExtractionError("it is not a sitemap, so its stories are missing")
        leads = self._leads(listing, start)
        visit = self._visit(read, chain, is_hub=bool(leads))
        chain.visits.append(visit)
        chain.leads += leads
        chain.urls |= {url_key(read.url), url_key(listing.html.url)}
        chain.next_url = self.reader.next_url(listing)
        if not (chain.next_url or listing.feed) and goes_on_by_script(listing.html, self._config.pagination):
            self._plan.meets_script(read.url)
        visit.onward = (chain.next_url or "", *(lead.url for lead in leads))
        fresh = {url_key(headline.url) for headline in visit.headlines} - chain.stories
        chain.stories |= fresh
        if visit.depth and not fresh:
            return "the page showed no story that the earlier ones had not"
        if chain.next_url and url_key(chain.next_url) in chain.urls:
            return "its next page is one that was already read"
        pagination = self._config.pagination
        can_go_on = bool(chain.next_url or (pagination and pagination.in_browser))
        moving = [headline for headline in listing.main_list if url_key(headline.url) in fresh]
        return await self._plan.reason_to_stop(start, visit.depth + 1, moving, can_go_on)

    def _visit(self, read: Read, chain: Chain, is_hub: bool) -> Visit:
        listing, memory = read.listing, self.reader.memory_of(chain.start.source)
        is_first = not chain.visits
        missed = overlooked(listing, memory) if is_first and chain.start.is_watched else 0
        if is_first:
            falls_back = bool(missed) or should_fall_back(self._config, listing.matches, memory, is_hub)
        else:
            falls_back = chain.visits[0].falls_back
        found = {"place": read.place, "validators": read.validators, "is_hub": is_hub, "overlooked": missed}
        return Visit.of(listing, read.url, chain.start, falls_back, depth=len(chain.visits), **found)

    def _leads(self, listing: Listing, start: Start) -> list[Start]:
        if listing.feed:
            return [Start(url, is_sitemap=True) for url in self._plan.sitemaps(listing.feed.sitemaps)]
        return [
            Start(url, source=name, pool=name)
            for name, sources in self._config.pools.items()
            for source in sources
            if not source.url and source.from_pool == start.pool and start.feeds_pools
            for url in links(source, listing.html)
        ]


async def walk_listings(config: SectionConfig, plan: Plan, past: Past, store: Store | None = None) -> Walk:
    async with Fetcher(config, store) as fetcher:
        walk = Walk(config, ListingReader(config, fetcher, past), plan)
        await walk.walk()
        return walk
