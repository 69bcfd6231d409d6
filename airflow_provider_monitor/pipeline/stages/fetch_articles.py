"""Fetches every article that is due, newest first, and archives its pages."""

import asyncio
import time
from collections import deque
from concurrent.futures import Executor, ThreadPoolExecutor
from datetime import timedelta

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.pipeline.articles.downloader import ArticleDownloader
from airflow_provider_monitor.pipeline.articles.logins import probe_teasers, reopen_teasers
from airflow_provider_monitor.pipeline.articles.request import (
    ArticleRequest,
    Download,
    download,
    requests_for,
)
from airflow_provider_monitor.pipeline.frontier.pools import enqueue_pool
from airflow_provider_monitor.pipeline.leases import LinkLeases
from airflow_provider_monitor.pipeline.process_pool import ProcessPool
from airflow_provider_monitor.pipeline.run import Run, StageReport

_SAVE_EVERY_LINKS = 100
_SAVE_EVERY_SECONDS = 5
_DELAY_THAT_IDLES_A_CORE = 0.05  # seconds
_RENDER_ARTICLES_FOR = timedelta(days=1)


def fetch_articles(run: Run, pool: LinkPool) -> StageReport:
    if run.params.replay:
        return StageReport(pools={ARTICLES: pool})
    enqueue_pool(run, pool)
    probes = probe_teasers(run)
    report = _fetch_due(run)
    if probes and reopen_teasers(run, probes):
        more = _fetch_due(run)
        report.counts += more.counts
        report.pools[ARTICLES].extend(more.pools[ARTICLES])
    return report


def _fetch_due(run: Run) -> StageReport:
    with LinkLeases(run, batch=8 * run.section.fetch.concurrency) as leases:
        if not leases:
            return leases.report()
        config = _config_for(run)
        is_throttled = config.fetch.delay >= _DELAY_THAT_IDLES_A_CORE
        with ProcessPool(config, pages=1 if is_throttled else len(leases)) as processes:
            processes.start()
            with ThreadPoolExecutor(1, "store") as executor:  # each further thread would keep memory
                needs_browser = asyncio.run(_DownloadWorkers(run, leases, executor).work(config, processes))
    if needs_browser and config.fetch.strategy == "auto":
        with run.write() as tables:
            state = run.crawl_state(tables).replace(render_articles_until=run.now() + _RENDER_ARTICLES_FOR)
            tables.sections.save_crawl_state(run.section.id, state)
    return leases.report()


def _config_for(run: Run) -> SectionConfig:
    """The section, set to use the browser at once if its articles have lately needed it."""
    with run.store.read() as tables:
        until = run.crawl_state(tables).render_articles_until
    config = run.section_to_fetch
    goes_to_browser = config.fetch.strategy == "auto" and until and run.now() < until
    return config.with_strategy("browser") if goes_to_browser else config


class _DownloadWorkers:
    """Workers that share one queue of leased links, and save what they get in batches."""

    def __init__(self, run: Run, leases: LinkLeases, db_executor: Executor) -> None:
        self._run = run
        self._db_executor = db_executor
        self._leases = leases
        self._deadline = run.budget and run.now() + run.budget
        self._queue = deque[ArticleRequest]()
        self._results: list[Download] = []
        self._save_by = time.monotonic() + _SAVE_EVERY_SECONDS
        self._refilling = asyncio.Lock()

    async def work(self, config: SectionConfig, processes: ProcessPool) -> bool:
        """Downloads all that is due, and returns whether the articles turned out to need the browser."""
        run = self._run
        async with Fetcher(run.section, run.store, low_priority=run.params.backfill is not None) as fetcher:
            downloader = ArticleDownloader(config, fetcher, processes)
            # Two more workers than connections, to keep those busy while pages are inspected.
            size = run.section.fetch.concurrency + 2
            workers = [asyncio.create_task(self._worker(downloader)) for _ in range(size)]
            try:
                await asyncio.gather(*workers)
            finally:
                for worker in workers:
                    worker.cancel()
                await asyncio.wait(workers)
        await self._flush()
        return downloader.needs_browser

    async def _worker(self, downloader: ArticleDownloader) -> None:
        while request := await self._next():
            result = await download(request, downloader, self._run)
            self._results.append(result)  # not in one step: a flush meanwhile replaces the list
            if len(self._results) >= _SAVE_EVERY_LINKS or time.monotonic() > self._save_by:
                await self._flush()

    async def _flush(self) -> None:
        results, self._results = self._results, []
        self._save_by = time.monotonic() + _SAVE_EVERY_SECONDS
        await asyncio.wrap_future(self._db_executor.submit(self._save, results))

    async def _next(self) -> ArticleRequest | None:
        if self._deadline and self._run.now() > self._deadline:
            return None
        async with self._refilling:
            if not self._queue:
                leasing = self._db_executor.submit(lambda: requests_for(self._leases.take(), self._run))
                self._queue += await asyncio.wrap_future(leasing)
            return self._queue.popleft() if self._queue else None

    def _save(self, results: list[Download]) -> None:
        """Archives the pages and then saves the links, so that no link points at a missing page."""
        run = self._run
        pages = [page for result in results for page in result.new_pages]
        archived = run.archive.write(run.section.id, pages)
        warc_refs = iter(archived)
        outcomes = [result.outcome(warc_refs) for result in results]
        with run.write() as tables:
            tables.pages.add(run.section.id, archived, live=run.params.backfill is None)
            self._leases.release(outcomes, tables)
