"""Finds the archived listings that show a forgotten story, and keeps its text out of later polls."""

from collections.abc import Collection, Iterable
from urllib.parse import unquote, urlsplit

from airflow_provider_monitor.model.poll import Poll
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.crawl.result import ListingResult
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.archive import Archive
from airflow_provider_monitor.store.store import Tables


def linking_to(urls: Iterable[str], warc_refs: Iterable[str], archive: Archive) -> set[str]:
    """Those of the archived pages that link to one of the URLs."""
    ends = set(map(_end_of, urls))
    bodies = ((ref, unquote(page.body)) for ref in warc_refs if (page := archive.find(ref)))
    return {ref for ref, body in bodies if any(end in body for end in ends)}


def blank_stories(results: Iterable[ListingResult], keys: Collection[str]) -> None:
    """Takes the headlines and teasers of these stories out of what the pages showed."""
    for result in results:
        result.headlines = [
            each.replace(title=None, subtitle=None) if url_key(each.url) in keys else each
            for each in result.headlines
        ]
        missed = tuple(
            each.replace(box=each.box.replace(example=each.urls[0]))
            if url_key(each.urls[0]) in keys
            else each
            for each in result.comparison.missed
        )
        result.filter_report.comparison = result.comparison.replace(missed=missed)


def erase_listings(run: Run, tables: Tables, poll: Poll, forgotten: Collection[str]) -> None:
    """Erases the pages of a finished poll that still show one of the URLs."""
    if warc_refs := linking_to(forgotten, (page.warc_ref for page in poll.pages), run.archive):
        run.archive.erase(warc_refs)
        tables.pages.remove(warc_refs)
        tables.sections.forget_listings(run.section.id)  # or a 304 would be answered from an erased page


def _end_of(url: str) -> str:
    """What any link to the URL has in it, however relative or escaped: its last step or first parameter."""
    parts = urlsplit(unquote(url))
    return max(parts.path.rstrip("/").rpartition("/")[2], parts.query.partition("&")[0], key=len)
