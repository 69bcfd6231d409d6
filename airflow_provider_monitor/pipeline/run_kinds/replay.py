"""Runs today's filters over stored pages, with no request."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.errors import ExtractionError, ProcessorError
from airflow_provider_monitor.model.link import HoldReason, Link
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.model.poll import ListingPage, Poll
from airflow_provider_monitor.model.states import Count, Stage
from airflow_provider_monitor.model.time import day_of
from airflow_provider_monitor.pipeline.articles.deduplicator import Deduplicator
from airflow_provider_monitor.pipeline.articles.extraction import extract_article
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.store.archive import PageGoneError
from airflow_provider_monitor.store.tables.base import chunks


@dataclass(frozen=True)
class Difference:
    """What a replay would do for one link."""

    link: Link
    outcome: str
    documents: list[tuple[Document | None, Document]]
    """Each document that would go out, after the revision that it follows."""


def reopen_stored(run: Run) -> StageReport:
    """Makes the stored articles and listings due. New links on the listings wait for a live run."""
    counts = Counter[str]()
    for wanted in _fetched_links(run):
        links = [link for link in wanted if link.pages]
        for link in (link for link in wanted if not link.pages):
            run.observer.info(f"Not read again, since its page was pruned: {link.url}")
            counts[Count.PRUNED_ARTICLES] += 1
        with run.write() as tables:
            current = tables.links.by_id(link.id for link in links)
            reopened = [link.requeued(Stage.CONTENT, "replayed", run.now()) for link in current]
            tables.links.save(reopened, run.origin())
        counts[Count.STORED_ARTICLES] += len(links)
    with run.write() as tables:
        for entry in reversed(tables.pages.latest(run.section.id, Role.LISTING)):
            if not run.params.days or run.params.days.holds(day_of(entry.fetched_at, run.section.timezone)):
                page = ListingPage(url=entry.key, warc_ref=entry.warc_ref)
                tables.sections.add_poll(run.section.id, Poll(pages=(page,), is_past=True))
                counts[Count.STORED_LISTINGS] += 1
    return StageReport(counts)


def differences(run: Run) -> Iterator[Difference]:
    """Yields what a replay would do for each link, and stores nothing."""
    for link in (link for links in _fetched_links(run) for link in links if link.pages):
        try:
            pages = [Html(page, run.section.encoding) for page in run.archived_pages(link.pages)]
            article = extract_article(run.section, pages, link.headline)
            read = link.with_article(article)
        except (ExtractionError, PageGoneError, ProcessorError) as error:
            yield Difference(link.with_events(str(error)), "unreadable", [])
            continue
        with run.store.read() as tables:
            deduplicator = Deduplicator(run, [read], tables)
            outcome, decided = deduplicator.decide(read)
            changes = [(tables.documents.latest(new.id), new) for _, new in deduplicator.revisions]
        yield Difference(decided, outcome, changes)


def _fetched_links(run: Run) -> Iterator[list[Link]]:
    with run.store.read() as tables:
        ids = tables.links.fetched(run.section.id)
    for chunk in chunks(ids):
        with run.store.read() as tables:
            links = tables.links.by_id(chunk)
        yield [link for link in links if _is_wanted(link, run)]


def _is_wanted(link: Link, run: Run) -> bool:
    """Whether to replay the link. A replay does not bring back one that a user's task excluded."""
    days = run.params.days
    return link.hold != HoldReason.TASK and (not days or days.holds(link.day_in(run.section.timezone)))
