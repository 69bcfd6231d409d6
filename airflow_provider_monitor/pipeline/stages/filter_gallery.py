"""Extracts the slides of each article on which a gallery filter matches."""

from collections.abc import Sequence
from concurrent.futures import Future

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.model.states import Count, Stage
from airflow_provider_monitor.pipeline.articles.extraction import with_gallery
from airflow_provider_monitor.pipeline.leases import LinkOutcome
from airflow_provider_monitor.pipeline.process_pool import ProcessPool
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.pipeline.stored_pages import extract_due


def filter_gallery(run: Run, pool: LinkPool) -> StageReport:
    def submit(processes: ProcessPool, link: Link) -> Future[LinkOutcome] | LinkOutcome:
        if link.article and link.article.may_have_gallery:
            return processes.submit(_extract, link, run.archived_pages(link.pages))
        return _extract(run.section, link, ())

    return extract_due(run, submit)


def _extract(config: SectionConfig, link: Link, pages: Sequence[Page]) -> LinkOutcome:
    assert link.article
    article = with_gallery(config, link.article, [Html(page, config.encoding) for page in pages])
    link = link.replace(article=article, stage=Stage.DEDUP)
    if not article.slides:
        return Count.WITHOUT_A_GALLERY, link
    return Count.WITH_A_GALLERY, link.with_events(f"has a gallery of {len(article.slides)} slides")
