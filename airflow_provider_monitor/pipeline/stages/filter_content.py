"""Reads each fetched article's body, metadata and fields."""

from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.model.story import Story
from airflow_provider_monitor.pipeline.claims import Outcome, read_all
from airflow_provider_monitor.pipeline.run import Report, Run


def filter_content(run: Run, pool: LinkPool) -> Report:
    return read_all(run, read_content)


def read_content(run: Run, link: Link) -> Outcome:
    filters = run.section.filters
    story = link.story or _from_archive(run, link)
    if link.shortfall:
        story = story.flagged("partial")
    link = link.noting(*story.notes, story=story, stage=Stage.GALLERY if filters.gallery else Stage.DEDUP)
    if story.extracted_by == "filter":
        return "by filter", link
    if filters.content:
        return "fell back", link.noting("no content filter matched, so the body was found automatically")
    return "automatically", link


def _from_archive(run: Run, link: Link) -> Story:
    """For a replay or an edited config. Otherwise the story was read while its pages were still parsed."""
    from airflow_provider_monitor.extract.article import read_story

    return read_story(run.stored(link.pages), run.section, link.headline)
