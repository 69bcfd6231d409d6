"""Fetches every article that is due, newest first, and archives its pages."""

import asyncio
import time
from collections import deque
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import timedelta

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import (
    FetchError,
    HostPausedError,
    RefusedError,
    StoreError,
    UsageError,
)
from airflow_provider_monitor.model.link import Hold, Link
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.pipeline.articles.reader import Article, ArticleReader
from airflow_provider_monitor.pipeline.by_hand import admit_pool
from airflow_provider_monitor.pipeline.claims import Claims, Outcome, held, unreadable
from airflow_provider_monitor.pipeline.readers import Readers
from airflow_provider_monitor.pipeline.run import Report, Run
from airflow_provider_monitor.store.archive import PageGoneError
from airflow_provider_monitor.store.pages import Entry
from airflow_provider_monitor.store.warc import Packed, pack

_SAVE_EVERY_LINKS = 100
_SAVE_EVERY_SECONDS = 5
_DELAY_THAT_IDLES_A_CORE = 0.05  # seconds
_FRESH_ENOUGH = timedelta(minutes=1)
_RENDER_ARTICLES_FOR = timedelta(days=1)


@dataclass
class _Result:
    word: str
    link: Link
    new_pages: list[Packed] = field(default_factory=list)


def fetch_articles(run: Run, pool: LinkPool) -> Report:
    if run.order.replay:
        return Report(pools={ARTICLES: pool})
    admit_pool(run, pool)
    with Claims(run, batch=8 * run.section.fetch.concurrency) as claims:
        if len(claims):
            _fetch_all(run, claims)
        return claims.report()


def _fetch_all(run: Run, claims: Claims) -> None:
    config = _config_for(run)
    is_paced = config.fetch.delay >= _DELAY_THAT_IDLES_A_CORE
    with Readers(config, pages=1 if is_paced else len(claims)) as readers:
        readers.start()
        with ThreadPoolExecutor(1, "clerk") as clerk:  # each further thread would keep memory of its own
            needs_browser = asyncio.run(_Crew(run, claims, clerk).work(config, readers))
    if needs_browser and config.fetch.strategy == "auto":
        with run.write() as tables:
            memory = run.memory(tables).but(render_articles_until=run.now() + _RENDER_ARTICLES_FOR)
            tables.sections.remember(run.section.id, memory)


def _config_for(run: Run) -> SectionConfig:
    """Where articles have lately needed the browser, plain requests are a waste."""
    with run.store.read() as tables:
        until = run.memory(tables).render_articles_until
    goes_to_browser = run.fetching.fetch.strategy == "auto" and until and run.now() < until
    return run.fetching.with_strategy("browser") if goes_to_browser else run.fetching


class _Crew:
    """Workers that share one queue of claimed links, and save what they get in batches."""

    def __init__(self, run: Run, claims: Claims, clerk: Executor) -> None:
        self._run = run
        self._clerk = clerk
        self._claims = claims
        self._deadline = run.budget and run.now() + run.budget
        self._queue: deque[tuple[Link, Entry | None]] = deque()
        self._results: list[_Result] = []
        self._save_by = time.monotonic() + _SAVE_EVERY_SECONDS
        self._refilling = asyncio.Lock()

    async def work(self, config: SectionConfig, readers: Readers) -> bool:
        """Whether the articles turned out to need the browser."""
        run = self._run
        async with Fetcher(run.section, run.store, patient=run.order.backfill is not None) as fetcher:
            reader = ArticleReader(config, fetcher, readers)
            # A few more workers than lanes, so that the lanes stay busy while pages are examined.
            workers = [
                asyncio.create_task(self._worker(reader)) for _ in range(run.section.fetch.concurrency + 2)
            ]
            try:
                await asyncio.gather(*workers)
            finally:
                for worker in workers:
                    worker.cancel()
                await asyncio.wait(workers)
        await self._flush()
        return reader.needs_browser

    async def _worker(self, reader: ArticleReader) -> None:
        while errand := await self._next():
            result = await self._fetch(reader, *errand)
            self._results.append(result)
            if len(self._results) >= _SAVE_EVERY_LINKS or time.monotonic() > self._save_by:
                await self._flush()

    async def _flush(self) -> None:
        results, self._results = self._results, []
        self._save_by = time.monotonic() + _SAVE_EVERY_SECONDS
        await asyncio.wrap_future(self._clerk.submit(self._save, results))

    async def _next(self) -> tuple[Link, Entry | None] | None:
        if self._deadline and self._run.now() > self._deadline:
            return None
        async with self._refilling:
            if not self._queue:
                self._queue += await asyncio.wrap_future(self._clerk.submit(self._claim))
            return self._queue.popleft() if self._queue else None

    def _claim(self) -> list[tuple[Link, Entry | None]]:
        links = self._claims.take()
        with self._run.store.read() as tables:
            copies = tables.pages.newest_articles(self._run.section.site, [link.key for link in links])
        return [
            (link, copy if (copy := copies.get(link.key)) and _serves(copy, link) else None) for link in links
        ]

    async def _fetch(self, reader: ArticleReader, link: Link, entry: Entry | None) -> _Result:
        run = self._run
        copy = await asyncio.to_thread(self._stored, entry) if entry else None
        try:
            article = await reader.read(link.url, copy, link.headline)
        except (FetchError, UsageError) as error:
            return _Result(*_failure(link, error, run))
        except (StoreError, BrokenExecutor):
            raise
        except Exception as error:
            return _Result(*unreadable(link, error, run))
        if article.shortfall and link.document_id and link.shortfall in (None, article.shortfall):
            return _Result("failed", link.failed(article.shortfall, run.now()))
        kept = (entry.place,) if entry and article.pages[0].page is copy else ()
        packed = [pack(html.page) for html in article.pages[len(kept) :]]
        return _Result("shared" if kept else "fetched", _fetched(link, article, kept, run), packed)

    def _stored(self, entry: Entry) -> Page | None:
        try:
            return self._run.archive.read(entry.place)
        except PageGoneError:
            return None

    def _save(self, results: list[_Result]) -> None:
        """Pages first: the ledger never points at a page that is not there."""
        run = self._run
        archived = run.archive.write(
            run.section.id, [page for result in results for page in result.new_pages]
        )
        places = iter(archived)
        outcomes = [
            (
                result.word,
                result.link.but(pages=(*result.link.pages, *(next(places) for _ in result.new_pages))),
            )
            for result in results
        ]
        with run.write() as tables:
            tables.pages.add(run.section.id, archived, live=run.order.backfill is None)
            self._claims.hand_back(outcomes, tables)


def _serves(copy: Entry, link: Link) -> bool:
    """A first reading takes any copy. A later one takes only a copy made about when it fell due."""
    if link.fetched_at is None or link.due_at is None:
        return True
    return copy.fetched_at > max(link.fetched_at, link.due_at - _FRESH_ENOUGH)


def _fetched(link: Link, article: Article, kept: tuple[str, ...], run: Run) -> Link:
    first, now = article.pages[0].page, run.now()
    event = "took a copy that was already stored" if kept else "rendered" if first.rendered else "fetched"
    if len(article.pages) > 1:
        event += f", with {len(article.pages) - 1} more pages"
    if first.url != link.url:
        event += f", redirected to {first.url}"
    if article.shortfall:
        link, event = link.failing(now).but(shortfall=article.shortfall), f"{event}, but {article.shortfall}"
    else:
        link = link.but(failures=0, failing_since=None, shortfall=None)
    reason = event if link.state == State.WAITING else link.reason
    link = link.but(pages=kept, fetched_at=first.fetched_at, story=article.story)
    return link.noting(event, reason=reason, stage=Stage.CONTENT, due_at=now)


def _failure(link: Link, error: FetchError | UsageError, run: Run) -> Outcome:
    if isinstance(error, RefusedError):
        return held(link, Hold.REFUSAL, str(error), run)
    if isinstance(error, HostPausedError):  # it was not tried, so it has not failed
        reason = str(error) if link.state == State.WAITING else link.reason
        return "postponed", link.noting(str(error), reason=reason, due_at=error.retry_at)
    if isinstance(error, FetchError) and link.document_id and error.status in (404, 410):
        return held(link, Hold.FAILURE, str(error), run)
    link = link.failed(str(error), run.now(), error.retry_at if isinstance(error, FetchError) else None)
    return "quarantined" if link.hold else "failed", link
