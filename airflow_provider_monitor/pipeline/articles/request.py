"""Downloads one link's article, or takes a stored copy, and records the result or the failure on the link."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from http import HTTPStatus
from itertools import islice
from typing import NamedTuple

from airflow_provider_monitor.fetch.fetcher import NOT_MODIFIED, Fetcher
from airflow_provider_monitor.model.errors import (
    BlockedError,
    ExtractionError,
    FetchError,
    HostPausedError,
    ProcessorError,
    RefusedError,
    RobotsError,
    StoreError,
    UsageError,
)
from airflow_provider_monitor.model.link import Cause, HoldReason, Link
from airflow_provider_monitor.model.page import Page, Role
from airflow_provider_monitor.model.states import Count, Stage, State
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.articles.downloader import ArticleDownloader, ArticlePages
from airflow_provider_monitor.pipeline.articles.extraction import give_same_article
from airflow_provider_monitor.pipeline.leases import LinkOutcome, error_outcome, hold_outcome
from airflow_provider_monitor.pipeline.process_pool import WorkerStartError
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.archive import WarcRecord, pack
from airflow_provider_monitor.store.tables.pages import ArchivedPage

_FRESH_ENOUGH = timedelta(minutes=1)
_COPY_TRUSTED_FOR = timedelta(hours=6)
_MISSING_FOR_GOOD_AFTER = timedelta(hours=20)


class ArticleRequest(NamedTuple):
    link: Link
    copy: ArchivedPage | None
    """A stored page that spares the request."""


class Download(NamedTuple):
    counted_as: Count
    link: Link
    new_pages: Sequence[WarcRecord] = ()

    def outcome(self, warc_refs: Iterator[str]) -> LinkOutcome:
        """The link with its new pages, for each of which it takes one of the `warc_refs`."""
        pages = (*self.link.pages, *islice(warc_refs, len(self.new_pages)))
        return self.counted_as, self.link.replace(pages=pages)


def requests_for(links: Sequence[Link], run: Run) -> list[ArticleRequest]:
    with run.store.read() as tables:
        copies = tables.pages.newest_articles(run.section.site, [link.key for link in links])
        # Another link may have been redirected to this one's address.
        leading_here = tables.links.aliased(link.key for link in links if link.key not in copies)
        others = {other.id: other for other in tables.links.by_id(ids[0] for ids in leading_here.values())}
    for key, (newest, *_) in leading_here.items():
        other = others[newest]
        if other.fingerprint and other.fingerprint.pages and other.section.startswith(f"{run.section.site}/"):
            copies[key] = ArchivedPage(other.fingerprint.pages[0], key, other.fingerprint.fetched_at)
    return [ArticleRequest(link, _if_usable(copies.get(link.key), link)) for link in links]


async def download(request: ArticleRequest, downloader: ArticleDownloader, run: Run) -> Download:
    link, entry = _upgraded(request.link), request.copy
    stored = await asyncio.to_thread(run.archive.find, entry.warc_ref) if entry else None
    if stored and link.key not in (url_key(stored.url), url_key(stored.requested_url)):
        stored = None  # the other link only calls this address its canonical one
    try:
        first = await _copy_or_current(stored, link, downloader, run) if stored else None
        first = first or await _revalidated(link, downloader.fetcher)
        if first and first.status == NOT_MODIFIED and link.fingerprint:
            fingerprint = link.fingerprint.replace(idle=link.fingerprint.idle + 1, missing_since=None)
            link = link.replace(fingerprint=fingerprint).unchanged("not modified", run.now())
            return Download(Count.NOT_MODIFIED, link)
        # `filter_content` checks an unparsed page by the section's own strategy.
        may_skip_parsing = link.fetched_at is None and not run.params.strategy
        article = await downloader.read(link.url, first, may_skip_parsing=may_skip_parsing)
    except RefusedError as error:
        return Download(*_refused(link, error, run))
    except (FetchError, UsageError) as error:
        return Download(*_failure(link, error, run))
    except (StoreError, WorkerStartError):
        raise
    except Exception as error:
        return Download(*error_outcome(link, error, run))
    if article.partial_reason and link.document_id and link.partial_reason in (None, article.partial_reason):
        return Download(Count.FAILED, link.failed(article.partial_reason, run.now()))
    kept = (entry.warc_ref,) if entry and article.pages[0].page is stored else ()
    packed = [pack(html.page) for html in article.pages[len(kept) :]]
    return Download(Count.SHARED if kept else Count.FETCHED, _downloaded(link, article, kept, run), packed)


def _upgraded(link: Link) -> Link:
    """The link with its pages noted in its fingerprint too, which 0.1.0 did not do."""
    last = link.fingerprint
    if last and not last.pages and last.fetched_at == link.fetched_at:
        return link.replace(fingerprint=last.replace(pages=link.pages))
    return link


async def _copy_or_current(stored: Page, link: Link, downloader: ArticleDownloader, run: Run) -> Page:
    """The stored copy, or the page as it is now if the copy is old and no longer says the same."""
    if link.days or stored.rendered or run.now() - stored.fetched_at < _COPY_TRUSTED_FOR:
        return stored
    current = await downloader.fetcher.get(link.url, Role.ARTICLE)
    with suppress(ExtractionError, ProcessorError):  # `filter_content` reports it if the new page fails too
        if await downloader.processes.call(give_same_article, link, stored, current):
            return stored
    return current


async def _revalidated(link: Link, fetcher: Fetcher) -> Page | None:
    """The response to a conditional request, for an article that was whole and is only being revisited."""
    last = link.fingerprint
    if last and last.validators and link.document_id and not (last.flags or link.failures):
        return await fetcher.get(link.url, Role.ARTICLE, last.validators)
    return None


def _if_usable(copy: ArchivedPage | None, link: Link) -> ArchivedPage | None:
    """The copy, if it spares a request. After a first fetch, it must date from when the link fell due."""
    if copy and link.failures and link.tried_at and copy.fetched_at <= link.tried_at:
        return None  # the last try failed with it; a page that was stored unparsed may be a block page
    if copy is None or link.fetched_at is None or link.due_at is None:
        return copy
    return copy if copy.fetched_at > max(link.fetched_at, link.due_at - _FRESH_ENOUGH) else None


def _downloaded(link: Link, article: ArticlePages, kept: tuple[str, ...], run: Run) -> Link:
    first, now = article.pages[0].page, run.now()
    event = "took a copy that was already stored" if kept else "rendered" if first.rendered else "fetched"
    if len(article.pages) > 1:
        event += f", {len(article.pages)} pages in all"
    if first.url != link.url:
        event += f", redirected to {first.url}"
    link = link.replace(partial_reason=article.partial_reason)
    if article.partial_reason:  # otherwise its failures stand, until the page has proved to be the article
        link, event = link.with_failure(now), f"{event}, but {article.partial_reason}"
    reason = event if link.state == State.WAITING else link.reason
    link = link.replace(pages=kept, fetched_at=first.fetched_at, needs_inspection=article.needs_inspection)
    return link.with_events(event, reason=reason, stage=Stage.CONTENT, due_at=now)


def _refused(link: Link, error: RefusedError, run: Run) -> LinkOutcome:
    """Excludes the link. Polls free it if robots.txt forbade its own URL, and no longer does."""
    if not isinstance(error, RobotsError):
        return hold_outcome(link, HoldReason.REFUSAL, str(error), run)
    if url_key(error.url or link.url) == link.key:
        return hold_outcome(link, HoldReason.REFUSAL, str(error), run, Cause.ROBOTS)
    reason = "robots.txt does not allow the address that it redirects to"
    return hold_outcome(link, HoldReason.REFUSAL, reason, run, Cause.BLOCKED)


def _failure(link: Link, error: FetchError | UsageError, run: Run) -> LinkOutcome:
    if isinstance(error, HostPausedError):  # it was not tried, so it has not failed
        reason = str(error) if link.state == State.WAITING else link.reason
        return Count.POSTPONED, link.with_events(str(error), reason=reason, due_at=error.retry_at)
    if isinstance(error, FetchError) and link.document_id and error.status in (404, 410):
        return _missing(link, error, run.now())
    retry_at = error.retry_at if isinstance(error, FetchError) else None
    cause = Cause.BLOCKED if isinstance(error, BlockedError) else None
    link = link.failed(str(error), run.now(), retry_at, cause)
    return Count.QUARANTINED if link.hold else Count.FAILED, link


def _missing(link: Link, error: FetchError, now: datetime) -> LinkOutcome:
    """Marks a delivered page as gone after a 410, or after a 404 that lasts, since a site may be at fault."""
    assert link.fingerprint
    since = link.fingerprint.missing_since or now
    fingerprint = link.fingerprint.replace(missing_since=since)
    if error.status != HTTPStatus.GONE and now - since < _MISSING_FOR_GOOD_AFTER:
        return Count.FAILED, link.replace(fingerprint=fingerprint).page_rejected(str(error), now)
    link = link.replace(fingerprint=fingerprint.replace(is_gone=True, validators=None))
    return Count.GONE, link.unchanged(f"is gone: {error}", now).replace(stage=Stage.DEDUP)
