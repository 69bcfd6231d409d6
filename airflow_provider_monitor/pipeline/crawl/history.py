"""What a walk over the listings may ask about earlier runs."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.poll import CrawlState, ListingPage, SourceState
from airflow_provider_monitor.pipeline.run import Run


class StoredCopy(NamedTuple):
    warc_ref: str
    page: Page


class CrawlHistory:
    """This one knows nothing, as a preview does."""

    crawl_state = CrawlState()
    news_at: datetime | None = None

    def now(self) -> datetime:
        return datetime.now(UTC)

    def source(self, name: str) -> SourceState:
        return self.crawl_state.sources.get(name) or SourceState()

    def first_listed(self, keys: Iterable[str]) -> dict[str, datetime]:
        """When a live poll first took each of them from a listing, if one has."""
        return {}

    def last_poll_of(self, url: str) -> ListingPage | None:
        return None

    def page_at(self, warc_ref: str) -> StoredCopy | None:
        return None

    def copy_since(self, url: str, since: datetime) -> StoredCopy | None:
        return None


class StoredCrawlHistory(CrawlHistory):
    def __init__(self, run: Run) -> None:
        self._run = run
        with run.store.read() as tables:
            if state := tables.sections.state(run.section.id):
                self.crawl_state, self.news_at = state.crawl_state, state.news_at

    def now(self) -> datetime:
        return self._run.now()

    def first_listed(self, keys: Iterable[str]) -> dict[str, datetime]:
        with self._run.store.read() as tables:
            links = tables.links.by_key(self._run.section.id, keys)
        return {
            key: link.first_seen
            for key, link in links.items()
            if link.days is None and link.headline.is_listed
        }

    def last_poll_of(self, url: str) -> ListingPage | None:
        with self._run.store.read() as tables:
            return tables.sections.listing(self._run.section.id, url)

    def page_at(self, warc_ref: str) -> StoredCopy | None:
        page = self._run.archive.find(warc_ref)
        return StoredCopy(warc_ref, page) if page else None

    def copy_since(self, url: str, since: datetime) -> StoredCopy | None:
        with self._run.store.read() as tables:
            entry = tables.pages.first_listing_since(self._run.section.site, url, since)
        return self.page_at(entry.warc_ref) if entry else None
