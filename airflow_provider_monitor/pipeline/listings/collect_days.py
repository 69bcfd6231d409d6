"""A backfill: walks the listings of past days, sharing the work with the other runs of its series."""

import asyncio
from datetime import datetime, timedelta
from functools import partial

from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.extract.article import read_article
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.fetch.pacing import HostThrottle
from airflow_provider_monitor.model.days import Days, day_of
from airflow_provider_monitor.model.errors import ExtractionError, FetchError
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.edits import retry_links
from airflow_provider_monitor.pipeline.listings.backfill import BackfillPlan
from airflow_provider_monitor.pipeline.listings.collect import enqueue_pooled, report_of, store_poll
from airflow_provider_monitor.pipeline.listings.past import StoredCrawlHistory
from airflow_provider_monitor.pipeline.listings.reader import ListingDownloader
from airflow_provider_monitor.pipeline.listings.walk import ListingCrawler
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.store.warc import pack

SERIES_SHARES_FOR = timedelta(hours=12)
_ONE_AT_A_TIME = Fetch(delay=0, concurrency=1, timeout=600)


def backfill_listings(run: Run, days: Days) -> StageReport:
    days = days._replace(last=min(days.last, day_of(run.now(), run.section.timezone)))
    if days.first > days.last:
        run.observer.tell(f"{days.first} has not begun in {run.section.timezone}")
        return StageReport()
    return asyncio.run(_in_turn(run, days))


async def _in_turn(run: Run, days: Days) -> StageReport:
    """A section's backfills read listings one at a time, so that each finds what the last one stored."""
    queue = HostThrottle(run.store, _ONE_AT_A_TIME)
    try:
        async with queue.turn(f"backfill of {run.section.id}"):
            past = StoredCrawlHistory(run)
            since = run.now() - SERIES_SHARES_FOR
            is_done = all(past.memory.backfilled.get(day, since) > since for day in days.each())
            is_shared = run.order.in_series and is_done
            _retry_failed(run, days, is_shared)
            if is_shared:
                run.observer.tell(f"Another run of this backfill has read the listings of {days}")
                return StageReport()
            return await _walk(run, past, days)
    finally:
        await queue.close()


def _retry_failed(run: Run, days: Days, is_shared: bool) -> None:
    """The many runs of a series that share a day leave its links alone, unless they are run again."""

    def is_of_the_days(link: Link) -> bool:
        return any(own.first <= days.last and days.first <= own.last for own in link.days or ())

    with run.write() as tables:
        if not is_shared or tables.runs.findings(run.id):  # each stage that has run has an entry there
            reason = f"tried again by a backfill of {days}"
            retry_links(tables, run.section.id, reason, run.stamp(), is_of_the_days)


async def _walk(run: Run, past: StoredCrawlHistory, days: Days) -> StageReport:
    section, now = run.section, run.now()
    async with Fetcher(section, run.store, low_priority=True) as fetcher:
        plan = BackfillPlan(section, past, run.order.variables, days, partial(_published, run, fetcher))
        if run.order.in_series:  # a copy made before the days were over may lack their last stories
            began = min(
                (at for at in past.memory.backfilled.values() if at > now - SERIES_SHARES_FOR), default=now
            )
            plan.reuse_since = max(now - SERIES_SHARES_FOR, min(days.end(section.timezone), began))
        walk = ListingCrawler(section, ListingDownloader(run.fetching, fetcher, past), plan, past)
        await walk.walk()
    headlines = walk.headlines()
    report = report_of(run, walk, headlines)
    store_poll(run, walk.visits, days)
    with run.write() as tables:
        enqueue_pooled(run, tables, walk, headlines, days)
        if run.order.in_series and not report.is_broken:
            memory = run.memory(tables)
            recent = {day: at for day, at in memory.backfilled.items() if at > now - SERIES_SHARES_FOR}
            tables.sections.remember(
                section.id, memory.replace(backfilled=recent | dict.fromkeys(days.each(), now))
            )
    return report


async def _published(run: Run, fetcher: Fetcher, url: str) -> datetime | None:
    """The page is archived, so fetch_articles does not request it again."""
    section, key = run.section, url_key(url)
    with run.store.read() as tables:
        entry = tables.pages.newest_articles(section.site, [key]).get(key)
    copy = run.archive.find(entry.place) if entry else None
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
