"""A backfill: where it starts, how deep it goes, and how the runs of a series share the work."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import partial

from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.article.article import read_article
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.fields.dates import date_in_url
from airflow_provider_monitor.extract.listing.story_lists import StoryList, central_lists
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.fetch.throttle import HostThrottle
from airflow_provider_monitor.model.errors import ExtractionError, FetchError, MonitorError
from airflow_provider_monitor.model.health import FindingKind, broken, warning
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.model.time import Days, day_of
from airflow_provider_monitor.model.urls import resolve, url_key
from airflow_provider_monitor.pipeline.commands.poll import enqueue_pooled, report_of, store_poll
from airflow_provider_monitor.pipeline.crawl.crawler import ListingCrawler
from airflow_provider_monitor.pipeline.crawl.downloader import ListingDownloader
from airflow_provider_monitor.pipeline.crawl.history import CrawlHistory, StoredCrawlHistory
from airflow_provider_monitor.pipeline.crawl.plan import CrawlPlan
from airflow_provider_monitor.pipeline.crawl.result import ListingResult, Seed, changed_before
from airflow_provider_monitor.pipeline.frontier.requeue import retry_links
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.store.archive import pack

_ARCHIVE = "backfill"

SERIES_SHARES_FOR = timedelta(hours=12)
_ONE_AT_A_TIME = Fetch(delay=0, concurrency=1, timeout=600)


class BackfillPlan(CrawlPlan):
    def __init__(
        self,
        config: SectionConfig,
        history: CrawlHistory,
        variables: Mapping[str, Sequence[str]],
        days: Days,
        published: Callable[[str], Awaitable[datetime | None]],
    ) -> None:
        """`published` reads an article's date from its own page."""
        super().__init__(config, history, variables)
        self._days = days
        self._published = published
        self._absent_days = 0

    def seeds(self) -> Iterator[Seed]:
        backfill = self._config.backfill
        for day in self._days.each():
            if backfill.url and (url := resolve(backfill.url.format(date=day))):
                yield Seed(url, source=_ARCHIVE, feeds_pools=False)
        yield from (Seed(url, is_sitemap=True) for url in backfill.sitemap)
        if not (backfill.url or backfill.sitemap):
            yield from super().seeds()

    def sitemaps(self, index: str, listed: Sequence[tuple[str, datetime | None]]) -> list[str]:
        return [
            url for url, modified in listed if not changed_before(modified, self._days, self._config.timezone)
        ]

    def needs_next_page(self, result: ListingResult, fresh: list[StoryList]) -> bool:
        return result.seed.is_start_url

    async def reason_to_stop(
        self, result: ListingResult, fresh: list[StoryList], can_go_on: bool
    ) -> str | None:
        seed, pages = result.seed, result.depth + 1
        is_archive = seed.source == _ARCHIVE
        oldest = await self._last_day(fresh, may_ask=can_go_on and not is_archive)
        if oldest and oldest < self._days.first:
            return f"it has reached stories of {oldest}"
        if not can_go_on and seed.is_start_url and (oldest > self._days.last if oldest else pages == 1):
            report = broken if oldest else warning
            reach = f"goes back only to {oldest}" if oldest else "has no next page"
            message = f"{seed.url} {reach}. Give the section a `backfill.url` or `backfill.sitemap`."
            self.findings.append(report(FindingKind.GAP, message))
        return None

    def failed(self, seed: Seed, url: str, pages: int, error: MonitorError) -> None:
        if seed.source != _ARCHIVE or pages or not (isinstance(error, FetchError) and error.status == 404):
            super().failed(seed, url, pages, error)
            return
        self._absent_days += 1
        report = broken if self._absent_days == len(self._days.each()) else warning
        message = f"{url} does not exist. If the site published on that day, check `backfill.url`."
        self.findings.append(report(FindingKind.UNREACHABLE, message))

    async def _last_day(self, lists: list[StoryList], may_ask: bool) -> date | None:
        """The day that the foot of the page has reached: the latest, as some stories are promotions."""
        zone = self._config.timezone
        largest = sorted(central_lists(lists), key=len, reverse=True)[:2]
        kept = (
            [h for h in each.headlines.values() if not h.excluded]
            for each in largest
            if 3 * len(each) > len(largest[0])
        )
        foot = [headline for headlines in kept for headline in headlines[-2:]]
        moments = [
            headline.date
            or date_in_url(headline.url, zone)
            or (await self._published(headline.url) if may_ask else None)
            for headline in foot
        ]
        return max((day_of(moment, zone) for moment in moments if moment), default=None)


def backfill_listings(run: Run, days: Days) -> StageReport:
    days = days._replace(last=min(days.last, day_of(run.now(), run.section.timezone)))
    if days.first > days.last:
        run.observer.info(f"{days.first} has not begun in {run.section.timezone}")
        return StageReport()
    return asyncio.run(_in_turn(run, days))


async def _in_turn(run: Run, days: Days) -> StageReport:
    """A section's backfills read listings one at a time, so that each finds what the last one stored."""
    queue = HostThrottle(run.store, _ONE_AT_A_TIME)
    try:
        async with queue.slot(f"backfill of {run.section.id}"):
            history = StoredCrawlHistory(run)
            since = run.now() - SERIES_SHARES_FOR
            is_done = all(history.crawl_state.backfilled.get(day, since) > since for day in days.each())
            is_shared = run.params.in_series and is_done
            _retry_failed(run, days, is_shared)
            if is_shared:
                run.observer.info(f"Another run of this backfill has read the listings of {days}")
                return StageReport()
            return await _walk(run, history, days)
    finally:
        await queue.close()


def _retry_failed(run: Run, days: Days, is_shared: bool) -> None:
    """The many runs of a series that share a day leave its links alone, unless they are run again."""

    def is_of_the_days(link: Link) -> bool:
        return any(own.first <= days.last and days.first <= own.last for own in link.days or ())

    with run.write() as tables:
        if not is_shared or tables.runs.findings(run.id):  # each stage that has run has an entry there
            reason = f"tried again by a backfill of {days}"
            retry_links(tables, run.section.id, reason, run.origin(), is_of_the_days)


async def _walk(run: Run, history: StoredCrawlHistory, days: Days) -> StageReport:
    section, now = run.section, run.now()
    async with Fetcher(section, run.store, low_priority=True) as fetcher:
        plan = BackfillPlan(section, history, run.params.variables, days, partial(_published, run, fetcher))
        if run.params.in_series:  # a copy made before the days were over may lack their last stories
            began = min(
                (at for at in history.crawl_state.backfilled.values() if at > now - SERIES_SHARES_FOR),
                default=now,
            )
            plan.reuse_since = max(now - SERIES_SHARES_FOR, min(days.end(section.timezone), began))
        crawler = ListingCrawler(
            section, ListingDownloader(run.section_to_fetch, fetcher, history), plan, history
        )
        await crawler.crawler()
    headlines = crawler.headlines()
    report = report_of(run, crawler, headlines)
    store_poll(run, crawler.results, days)
    with run.write() as tables:
        enqueue_pooled(run, tables, crawler, headlines, days)
        if run.params.in_series and not report.is_broken:
            memory = run.crawl_state(tables)
            recent = {day: at for day, at in memory.backfilled.items() if at > now - SERIES_SHARES_FOR}
            tables.sections.save_crawl_state(
                section.id, memory.replace(backfilled=recent | dict.fromkeys(days.each(), now))
            )
    return report


async def _published(run: Run, fetcher: Fetcher, url: str) -> datetime | None:
    """The page is archived, so fetch_articles does not request it again."""
    section, key = run.section, url_key(url)
    with run.store.read() as tables:
        entry = tables.pages.newest_articles(section.site, [key]).get(key)
    copy = run.archive.find(entry.warc_ref) if entry else None
    try:
        page = copy or await fetcher.get(url, Role.ARTICLE)
        published = read_article([Html(page, section.encoding)], section).published
    except (FetchError, ExtractionError):
        return None
    if published and not copy:
        archived = run.archive.write(section.id, [pack(page)])
        with run.write() as tables:
            tables.pages.add(section.id, archived, live=False)
    return published
