"""Extracts the body, metadata and fields of each fetched article."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.model.states import Count, Stage
from airflow_provider_monitor.pipeline.articles.extraction import with_new_article
from airflow_provider_monitor.pipeline.articles.inspection import is_whole_article
from airflow_provider_monitor.pipeline.health.articles import LINKS_CHECKED
from airflow_provider_monitor.pipeline.leases import LinkOutcome
from airflow_provider_monitor.pipeline.process_pool import ProcessPool
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.pipeline.stored_pages import extract_due
from airflow_provider_monitor.store.archive import PackedPage, PageGoneError

_FELL_BACK = "no content filter matched, so the body was found automatically"
_NOT_WHOLE = "its page is not the whole article, so the next run fetches it again"


def filter_content(run: Run, pool: LinkPool) -> StageReport:
    sample = _sample(run)
    with run.store.read() as tables:
        salt = tables.names.salt(run.section.site)

    def submit(processes: ProcessPool, link: Link) -> Future[LinkOutcome]:
        pages, previous = list(map(run.archive.read_packed, link.pages)), _previous(run, link)
        size = sum(page.size for page in (*pages, *previous))
        return processes.submit(_extract, link, pages, previous, link.id in sample, salt, page_bytes=size)

    return extract_due(run, submit)


def _sample(run: Run) -> set[int]:
    """The links whose filter is checked line by line: all of a short run, else those that health judges."""
    if len(due := run.due(Stage.CONTENT)) <= LINKS_CHECKED:
        return set(due)
    with run.store.read() as tables:
        return {link.id for link in tables.links.recent(run.section.id, LINKS_CHECKED)}


def _previous(run: Run, link: Link) -> list[PackedPage]:
    """The pages of the link's last version, if they are still stored and the new ones are compared with them.

    After an edit of the filters they are not, since the editor wants the new text.
    """
    last = link.fingerprint
    is_new_version = last and link.document_id and last.fetched_at != link.fetched_at
    if last and is_new_version and last.filters == run.section.article_rules:
        with suppress(PageGoneError):
            return list(map(run.archive.read_packed, last.pages))
    return []


def _extract(
    config: SectionConfig,
    link: Link,
    pages: Sequence[PackedPage],
    previous: Sequence[PackedPage],
    checks_filter: bool,
    salt: str,
) -> LinkOutcome:
    parsed = [Html(page.unpacked(), config.encoding) for page in pages]
    if link.needs_inspection and not is_whole_article(config, parsed[0]):
        link = link.replace(pages=(), needs_inspection=None)
        return Count.TO_BE_FETCHED_AGAIN, link.with_events(_NOT_WHOLE, reason=_NOT_WHOLE, stage=Stage.FETCH)
    link = with_new_article(config, link, parsed, previous, checks_filter, salt)
    assert link.article
    article, stage = link.article, Stage.GALLERY if config.filters.gallery else Stage.DEDUP
    link = link.with_events(*article.notes, stage=stage, needs_inspection=None)
    if article.extracted_by == "filter":
        return Count.BY_FILTER, link
    if config.filters.content:
        return Count.FELL_BACK, link.with_events(_FELL_BACK)
    return Count.AUTOMATICALLY, link
