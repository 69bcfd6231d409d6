"""Reads the slides of every gallery format on each article."""

from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.claims import Outcome, read_all
from airflow_provider_monitor.pipeline.run import Report, Run


def filter_gallery(run: Run, pool: LinkPool) -> Report:
    return read_all(run, read_slides)


def read_slides(run: Run, link: Link) -> Outcome:
    assert link.story
    story = link.story
    if story.may_have_gallery:
        from airflow_provider_monitor.extract.gallery import read_gallery

        story = read_gallery(story, run.stored(link.pages), run.section)
    link = link.but(story=story, stage=Stage.DEDUP)
    if not story.slides:
        return "without a gallery", link
    return "with a gallery", link.noting(f"has a gallery of {len(story.slides)} slides")
