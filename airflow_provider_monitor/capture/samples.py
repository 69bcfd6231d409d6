"""The stored or saved pages on which a section's filters are tried."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from airflow_provider_monitor.config.filters import Locator
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import locate
from airflow_provider_monitor.extract.response.block_page import block_page_of
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.model.poll import CrawlState
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.run_kinds.preview import saved_page
from airflow_provider_monitor.store.archive import Archive, PageGoneError
from airflow_provider_monitor.store.store import Store
from airflow_provider_monitor.store.tables.pages import ArchivedPage

_NEWEST_LISTINGS = 12
_OLDER_LISTINGS = 12
_NEWEST_ARTICLES = 40
_OLDER_ARTICLES = 10
_PAGES_SEARCHED = 5000


@dataclass(frozen=True)
class SamplePages:
    """A section's listings and articles, newest first."""

    listings: list[Html] = field(default_factory=list)
    articles: list[Html] = field(default_factory=list)
    delivered: dict[str, Document] = field(default_factory=dict)
    """The latest documents, by the key of their URL."""
    crawl_state: CrawlState = field(default_factory=CrawlState)


def stored_samples(section: Section, store: Store, archive: Archive) -> SamplePages:
    """The newest pages, and some from further back, since a section may have been broken for days."""
    with store.read() as tables:
        listed = tables.pages.latest(section.id, Role.LISTING, _PAGES_SEARCHED)
        read = tables.pages.latest(section.id, Role.ARTICLE, _PAGES_SEARCHED)
        state = tables.sections.state(section.id)
        starts = set(map(url_key, section.url))
        older_starts = [entry for entry in listed[_NEWEST_LISTINGS:] if entry.key in starts]
        listed = listed[:_NEWEST_LISTINGS] + _at_doubling_steps(older_starts, _OLDER_LISTINGS)
        read = read[:_NEWEST_ARTICLES] + _at_doubling_steps(read[_NEWEST_ARTICLES:], _OLDER_ARTICLES)
        links = [
            *tables.links.by_key(section.id, {entry.key for entry in read}).values(),
            *tables.links.recent(section.id, _NEWEST_ARTICLES),  # their pages may have been pruned
        ]
        ids = dict.fromkeys(link.document_id for link in links if link.document_id)
        documents = [tables.documents.latest(id_) for id_ in ids]
    return SamplePages(
        listings=list(_opened(listed, archive, section)),
        articles=[html for html in _opened(read, archive, section) if not block_page_of(html)],
        delivered={url_key(document.url): document for document in documents if document},
        crawl_state=state.crawl_state if state else CrawlState(),
    )


def saved_samples(section: Section, files: Sequence[Path]) -> SamplePages:
    """The files as pages. Each counts as a listing or an article if a filter of that kind matches it."""
    pages = [Html(saved_page(file, section.url[0], Role.LISTING), section.encoding) for file in files]
    filters = section.filters

    def read_by(*rules: Locator) -> list[Html]:
        return [html for html in pages if any(locate(rule, html) for rule in rules)]

    galleries = (rule for rule in filters.gallery if not rule.auto)
    return SamplePages(read_by(*filters.title), read_by(*filters.content, *galleries))


def request_key(html: Html) -> str:
    """The key of the URL that was asked for, before any redirect."""
    return url_key(html.page.requested_url or html.url)


def _at_doubling_steps(entries: Sequence[ArchivedPage], limit: int) -> list[ArchivedPage]:
    """The 1st, 2nd, 4th, 8th and so on."""
    return list(islice((entries[2**step - 1] for step in range(len(entries).bit_length())), limit))


def _opened(entries: Sequence[ArchivedPage], archive: Archive, section: Section) -> Iterator[Html]:
    for entry in entries:
        with suppress(PageGoneError, ExtractionError):
            html = Html(archive.read(entry.warc_ref), section.encoding)
            if len(html.root):
                yield html
