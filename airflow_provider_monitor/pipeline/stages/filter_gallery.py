"""Reads the slides of every gallery format on each article."""

from collections.abc import Sequence

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.leases import LinkOutcome
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.pipeline.stored_pages import read_all


def filter_gallery(run: Run, pool: LinkPool) -> StageReport:
    return read_all(
        run, read_slides, needs_pages=lambda link: bool(link.article and link.article.may_have_gallery)
    )


def read_slides(config: SectionConfig, link: Link, pages: Sequence[Page]) -> LinkOutcome:
    assert link.article
    article = link.article
    if article.may_have_gallery:
        from airflow_provider_monitor.extract.dom.html import Html
        from airflow_provider_monitor.extract.gallery.gallery import read_gallery

        article = read_gallery(article, [Html(page, config.encoding) for page in pages], config)
    link = link.replace(article=article, stage=Stage.DEDUP)
    if not article.slides:
        return "without a gallery", link
    return "with a gallery", link.with_events(f"has a gallery of {len(article.slides)} slides")
