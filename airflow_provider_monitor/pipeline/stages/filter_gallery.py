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
        run, read_slides, needs_pages=lambda link: bool(link.story and link.story.may_have_gallery)
    )


def read_slides(config: SectionConfig, link: Link, pages: Sequence[Page]) -> LinkOutcome:
    assert link.story
    story = link.story
    if story.may_have_gallery:
        from airflow_provider_monitor.extract.dom.html import Html
        from airflow_provider_monitor.extract.gallery.gallery import read_gallery

        story = read_gallery(story, [Html(page, config.encoding) for page in pages], config)
    link = link.replace(story=story, stage=Stage.DEDUP)
    if not story.slides:
        return "without a gallery", link
    return "with a gallery", link.with_events(f"has a gallery of {len(story.slides)} slides")
