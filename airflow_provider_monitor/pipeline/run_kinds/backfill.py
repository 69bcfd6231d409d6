"""A backfill: where it starts, how deep it goes, and how the runs of a series share the work."""

import asyncio
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta

from airflow_provider_monitor.config.fetching import Fetch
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
from airflow_provider_monitor.model.poll import CrawlState
from airflow_provider_monitor.model.states import Count
from airflow_provider_monitor.model.time import Days, day_of
from airflow_provider_monitor.model.urls import resolve, url_key
from airflow_provider_monitor.pipeline.crawl.crawler import ListingCrawler
from airflow_provider_monitor.pipeline.crawl.history import CrawlHistory, StoredCrawlHistory
from airflow_provider_monitor.pipeline.crawl.result import ListingResult, Seed, changed_before
from airflow_provider_monitor.pipeline.crawl.seeds_and_stop_rules import CrawlPlan
from airflow_provider_monitor.pipeline.frontier.requeue import retry_links
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.pipeline.run_kinds.poll import crawl_report, enqueue_pooled, store_poll
from airflow_provider_monitor.store.archive import pack

_ARCHIVE = "backfill"  # the source of the seeds that `backfill.url` gives
_SERIES_SHARES_FOR = timedelta(hours=12)
_ONE_AT_A_TIME = Fetch(delay=0, concurrency=1)


class BackfillPlan(CrawlPlan):
    """Reads the section's archive pages or sitemaps, or else pages back until it has passed the days."""

    def __init__(self, run: Run, history: CrawlHistory, fetcher: Fetcher, days: Days) -> None:
        super().__init__(run.section_to_fetch, history, run.params.variables)
        self._run, self._fetcher, self._days = run, fetcher, days
        self._absent_days = 0
        if run.params.in_series:  # a copy made before the days were over may lack their last stories
            now = run.now()
            began = min(_recently_read(history.crawl_state, now).values(), default=now)
            self.reuse_since = max(now - _SERIES_SHARES_FOR, min(days.end(self.config.timezone), began))

    def seeds(self) -> Iterator[Seed]:
        backfill = self.config.backfill
        for day in self._days.each():
            if backfill.url and (url := resolve(backfill.url.format(date=day))):
                yield Seed(url, source=_ARCHIVE, feeds_pools=False)
        yield from (Seed(url, is_sitemap=True) for url in backfill.sitemap)
        if not (backfill.url or backfill.sitemap):
            yield from super().seeds()

    def sitemaps(self, index: str, listed: Sequence[tuple[str, datetime | None]]) -> list[str]:
        return [url for url, at in listed if not changed_before(at, self._days, self.config.timezone)]

    def needs_next_page(self, result: ListingResult, fresh: list[StoryList]) -> bool:
        return result.seed.is_start_url

    async def stop_reason(self, result: ListingResult, fresh: list[StoryList], has_next: bool) -> str | None:
        seed, pages = result.seed, result.depth + 1
        is_archive = seed.source == _ARCHIVE
        oldest = await self._day_reached(fresh, may_fetch=has_next and not is_archive)
        if oldest and oldest < self._days.first:
            return f"it has reached stories of {oldest}"
        if not has_next and seed.is_start_url and (oldest > self._days.last if oldest else pages == 1):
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

    async def _day_reached(self, lists: list[StoryList], may_fetch: bool) -> date | None:
        """The latest day among the last stories of the main lists. An older one may be a promotion."""
        zone, days = self.config.timezone, []
        largest = sorted(central_lists(lists), key=len, reverse=True)[:2]
        for stories in (each for each in largest if 3 * len(each) > len(largest[0])):
            for headline in [each for each in stories.headlines.values() if not each.excluded][-2:]:
                moment = headline.date or date_in_url(headline.url, zone)
                if not moment and may_fetch:
                    moment = await self._published_at(headline.url)
                if moment:
                    days.append(day_of(moment, zone))
        return max(days, default=None)

    async def _published_at(self, url: str) -> datetime | None:
        """An article's date, from its own page. The page is archived, so that it is requested only once."""
        run, section, key = self._run, self._run.section, url_key(url)
        with run.store.read() as tables:
            entry = tables.pages.newest_articles(section.site, [key]).get(key)
        copy = run.archive.find(entry.warc_ref) if entry else None
        try:
            page = copy or await self._fetcher.get(url, Role.ARTICLE)
            published = read_article([Html(page, section.encoding)], section).published
        except (FetchError, ExtractionError):
            return None
        if published and not copy:
            archived = run.archive.write(section.id, [pack(page)])
            with run.write() as tables:
                tables.pages.add(section.id, archived, live=False)
        return published


def backfill_listings(run: Run, days: Days) -> StageReport:
    days = days._replace(last=min(days.last, day_of(run.now(), run.section.timezone)))
    if days.first > days.last:
        run.observer.info(f"{days.first} has not begun in {run.section.timezone}")
        return StageReport()
    return asyncio.run(_backfill_alone(run, days))


async def _backfill_alone(run: Run, days: Days) -> StageReport:
    """Crawls under the section's lock, so that each backfill finds what the one before it stored."""
    lock = HostThrottle(run.store, _ONE_AT_A_TIME)
    try:
        async with lock.slot(f"backfill of {run.section.id}"):
            history = StoredCrawlHistory(run)
            done = _recently_read(history.crawl_state, run.now())
            is_shared = run.params.in_series and all(day in done for day in days.each())
            _retry_failed(run, days, is_shared)
            if is_shared:
                run.observer.info(f"Another run of this backfill has read the listings of {days}")
                return StageReport()
            return await _crawl(run, history, days)
    finally:
        await lock.close()


def _retry_failed(run: Run, days: Days, is_shared: bool) -> None:
    """Makes the days' failed links due. A run whose days are shared does so only if it is run again."""

    def is_of_the_days(link: Link) -> bool:
        return any(own.first <= days.last and days.first <= own.last for own in link.days or ())

    with run.write() as tables:
        if not is_shared or tables.runs.findings(run.id):  # each stage that has run has an entry there
            reason = f"tried again by a backfill of {days}"
            retry_links(tables, run.section.id, reason, run.origin(), is_of_the_days)


async def _crawl(run: Run, history: CrawlHistory, days: Days) -> StageReport:
    now = run.now()
    async with Fetcher(run.section, run.store, low_priority=True) as fetcher:
        crawler = await ListingCrawler(BackfillPlan(run, history, fetcher, days), fetcher).crawl()
    headlines = crawler.headlines()
    report = crawl_report(run, crawler, headlines)
    poll = store_poll(run, crawler.results, days)
    report.counts[Count.OF_OTHER_DAYS] = len(headlines) - len(poll.headlines)
    with run.write() as tables:
        enqueue_pooled(run, tables, crawler, headlines, days)
        if run.params.in_series and not report.is_broken:
            state = run.crawl_state(tables)
            backfilled = _recently_read(state, now) | dict.fromkeys(days.each(), now)
            tables.sections.save_crawl_state(run.section.id, state.replace(backfilled=backfilled))
    return report


def _recently_read(state: CrawlState, now: datetime) -> dict[date, datetime]:
    """The days whose listings a series of backfills can still share, and when each was read."""
    return {day: at for day, at in state.backfilled.items() if at > now - _SERIES_SHARES_FOR}
