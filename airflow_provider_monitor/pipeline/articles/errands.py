"""One try at a link's article, and what becomes of the link."""

import asyncio
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from airflow_provider_monitor.model.errors import (
    FetchError,
    HostPausedError,
    RefusedError,
    StoreError,
    UsageError,
)
from airflow_provider_monitor.model.link import Hold, Link
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.pipeline.articles.reader import Article, ArticleReader
from airflow_provider_monitor.pipeline.claims import Outcome, held, unreadable
from airflow_provider_monitor.pipeline.reader_process import ReaderLostError
from airflow_provider_monitor.pipeline.refusals import refusal_reason
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.pages import Entry
from airflow_provider_monitor.store.warc import Packed, pack

_FRESH_ENOUGH = timedelta(minutes=1)


class Errand(NamedTuple):
    link: Link
    copy: Entry | None
    """A stored page that spares the request."""


class Result(NamedTuple):
    word: str
    link: Link
    new_pages: Sequence[Packed] = ()

    def stored_at(self, places: Iterator[str]) -> Outcome:
        """Takes one place for each of its new pages."""
        return self.word, self.link.but(pages=(*self.link.pages, *islice(places, len(self.new_pages))))


def errands_for(links: Sequence[Link], run: Run) -> list[Errand]:
    with run.store.read() as tables:
        copies = tables.pages.newest_articles(run.section.site, [link.key for link in links])
    return [Errand(link, _if_it_serves(copies.get(link.key), link)) for link in links]


async def attempt(errand: Errand, reader: ArticleReader, run: Run) -> Result:
    link, entry = errand
    copy = await asyncio.to_thread(run.archive.find, entry.place) if entry else None
    try:
        article = await reader.read(link.url, copy, link.headline)
    except RefusedError as error:
        return Result(*held(link, Hold.REFUSAL, await refusal_reason(link, error, run), run))
    except (FetchError, UsageError) as error:
        return Result(*_failure(link, error, run))
    except (StoreError, ReaderLostError):
        raise
    except Exception as error:
        return Result(*unreadable(link, error, run))
    if article.shortfall and link.document_id and link.shortfall in (None, article.shortfall):
        return Result("failed", link.failed(article.shortfall, run.now()))
    kept = (entry.place,) if entry and article.pages[0].page is copy else ()
    packed = [pack(html.page) for html in article.pages[len(kept) :]]
    return Result("shared" if kept else "fetched", _fetched(link, article, kept, run), packed)


def _if_it_serves(copy: Entry | None, link: Link) -> Entry | None:
    """A first reading takes any copy. A later one takes only a copy made about when it fell due."""
    if copy is None or link.fetched_at is None or link.due_at is None:
        return copy
    return copy if copy.fetched_at > max(link.fetched_at, link.due_at - _FRESH_ENOUGH) else None


def _fetched(link: Link, article: Article, kept: tuple[str, ...], run: Run) -> Link:
    first, now = article.pages[0].page, run.now()
    event = "took a copy that was already stored" if kept else "rendered" if first.rendered else "fetched"
    if len(article.pages) > 1:
        event += f", {len(article.pages)} pages in all"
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
    if isinstance(error, HostPausedError):  # it was not tried, so it has not failed
        reason = str(error) if link.state == State.WAITING else link.reason
        return "postponed", link.noting(str(error), reason=reason, due_at=error.retry_at)
    if isinstance(error, FetchError) and link.document_id and error.status in (404, 410):
        return held(link, Hold.FAILURE, str(error), run)
    link = link.failed(str(error), run.now(), error.retry_at if isinstance(error, FetchError) else None)
    return "quarantined" if link.hold else "failed", link
