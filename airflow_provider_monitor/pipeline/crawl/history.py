"""What a crawl can look up about earlier runs."""

from collections.abc import Iterable
from datetime import UTC, datetime

from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.poll import CrawlState, ListingPage, SourceState
from airflow_provider_monitor.pipeline.run import Run


class CrawlHistory:
    """An empty history, as a preview has. `StoredCrawlHistory` reads the real one."""

    crawl_state = CrawlState()
    news_at: datetime | None = None

    def now(self) -> datetime:
        return datetime.now(UTC)

    def source(self, name: str) -> SourceState:
        return self.crawl_state.sources.get(name) or SourceState()

    def first_listed(self, keys: Iterable[str]) -> dict[str, datetime]:
        """When a live poll first took each link from a listing, for those that one has taken."""
        return {}

    def last_poll_of(self, url: str) -> ListingPage | None:
        return None

    def page_at(self, warc_ref: str) -> Page | None:
        return None

    def warc_ref_since(self, url: str, since: datetime) -> str | None:
        """Where the archive has the first copy of a listing from that time on."""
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
            links = tables.links.by_key(self._run.section.id, keys).values()
        return {link.key: link.first_seen for link in links if link.days is None and link.headline.is_listed}

    def last_poll_of(self, url: str) -> ListingPage | None:
        with self._run.store.read() as tables:
            return tables.sections.listing(self._run.section.id, url)

    def page_at(self, warc_ref: str) -> Page | None:
        return self._run.archive.find(warc_ref)

    def warc_ref_since(self, url: str, since: datetime) -> str | None:
        with self._run.store.read() as tables:
            entry = tables.pages.first_listing_since(self._run.section.site, url, since)
        return entry.warc_ref if entry else None
