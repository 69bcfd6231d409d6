"""Reads each fetched article's body, metadata and fields."""

from collections.abc import Sequence

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.model.article import Article
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.leases import LinkOutcome
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.pipeline.stored_pages import read_all


def filter_content(run: Run, pool: LinkPool) -> StageReport:
    return read_all(run, extract_content, needs_pages=lambda link: not link.article)


def extract_content(config: SectionConfig, link: Link, pages: Sequence[Page]) -> LinkOutcome:
    filters = config.filters
    article = link.article or _read_anew(config, link, pages)
    if link.partial_reason:
        article = article.flagged("partial")
    link = link.with_events(
        *article.notes, article=article, stage=Stage.GALLERY if filters.gallery else Stage.DEDUP
    )
    if article.extracted_by == "filter":
        return "by filter", link
    if filters.content:
        return "fell back", link.with_events("no content filter matched, so the body was found automatically")
    return "automatically", link


def _read_anew(config: SectionConfig, link: Link, pages: Sequence[Page]) -> Article:
    """For a replay or an edited config. Otherwise the story was read while its pages were still parsed."""
    from airflow_provider_monitor.extract.article.article import read_article
    from airflow_provider_monitor.extract.dom.html import Html

    return read_article([Html(page, config.encoding) for page in pages], config, link.headline)
