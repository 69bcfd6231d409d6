"""Gets the pages of one listing, over HTTP or in the browser."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from datetime import datetime, timedelta

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.listing.listing import Listing
from airflow_provider_monitor.extract.listing.story_lists import story_lists
from airflow_provider_monitor.extract.response.block_page import block_page_of
from airflow_provider_monitor.extract.response.needs_browser import has_scripts, is_app_shell
from airflow_provider_monitor.fetch.fetcher import NOT_MODIFIED, Fetcher, Rendering
from airflow_provider_monitor.model.errors import BlockedError, MonitorError, RefusedError
from airflow_provider_monitor.model.health import Finding, FindingKind, broken, warning
from airflow_provider_monitor.model.page import BlockKind, Page, Role
from airflow_provider_monitor.model.poll import ListingPage, SourceState, Validators
from airflow_provider_monitor.model.time import is_recent
from airflow_provider_monitor.pipeline.crawl.comparison import FEWEST_IN_A_LIST, counted, lost_stories
from airflow_provider_monitor.pipeline.crawl.history import CrawlHistory

_TRY_BROWSER_AGAIN_AFTER = timedelta(hours=1)
_TRUST_NOT_MODIFIED_FOR = timedelta(hours=1)


@dataclass
class ListingResponse:
    answer: ListingPage
    """Its `place` is empty unless the page came from the archive."""
    listing: Listing
    next_url: str | None = None
    """The caller sets the page to read after this one."""
    is_not_modified: bool = False


class ListingDownloader:
    def __init__(self, config: SectionConfig, fetcher: Fetcher, history: CrawlHistory) -> None:
        self._config = config
        self._fetcher = fetcher
        self._history = history
        self._strategy = config.fetch.strategy
        self.learnt: dict[str, SourceState] = {}
        """What was found out about each source's need for a browser."""
        self.findings: list[Finding] = []

    async def pages(
        self, url: str, source: str, reuse_since: datetime | None
    ) -> AsyncGenerator[ListingResponse]:
        """The listing's pages, for as long as the caller wants another."""
        pagination = self._config.pagination
        following: str | None = url
        if pagination and pagination.in_browser and self._strategy != "http" and source:
            states = 0
            async with aclosing(self._grow(url, pagination.more)) as snapshots:
                async for read in snapshots:
                    yield read
                    states += 1
                    following = read.next_url if states == 1 else None  # it may have links now, and not grow
        while following:
            copy = self._history.copy_since(following, reuse_since) if reuse_since else None
            read = (
                self._read(following, copy.page, copy.warc_ref)
                if copy
                else await self._fetch(following, source)
            )
            yield read
            following = read.next_url
            # Stories move on to later pages, so a copy older than the page before it would miss some.
            reuse_since = reuse_since and max(reuse_since, read.listing.html.page.fetched_at)

    def memory_of(self, source: str) -> SourceState:
        return self.learnt.get(source) or self._history.source(source)

    async def _fetch(self, url: str, source: str) -> ListingResponse:
        if self._strategy != "http" and self.memory_of(source).needs_browser:
            return self._unless_walled(await self._render(url, source))
        try:
            plain = await self._get(url)
        except BlockedError:
            if self._strategy != "browser":  # to switch clients because of a block would be to evade it
                raise
            return self._unless_walled(await self._render(url, source))
        if self._strategy == "http" or plain.listing.feed or plain.listing.html.page.rendered:
            return self._unless_walled(plain)
        return self._unless_walled(await self._rendered_if_better(plain, source))

    async def _get(self, url: str) -> ListingResponse:
        last, now = self._history.last_poll_of(url), self._history.now()
        page = await self._fetcher.get(url, Role.LISTING, _to_send(last, now) if last else None)
        if page.status == NOT_MODIFIED:
            # A redirect may now lead to another page, of which our validators say nothing.
            if last and (copy := self._history.page_at(last.warc_ref)) and copy.page.url == page.url:
                return ListingResponse(
                    last.replace(falls_back=False), Listing(copy.page, self._config), is_not_modified=True
                )
            page = await self._fetcher.get(url, Role.LISTING)
        answer = ListingPage(url=url, warc_ref="", validators=Validators.of(page), answered_at=now)
        return ListingResponse(answer, Listing(page, self._config))

    async def _rendered_if_better(self, plain: ListingResponse, source: str) -> ListingResponse:
        is_required = self._strategy == "browser"
        needs_boxes = any(not group.children for group in self._config.groups)
        if not (is_required or needs_boxes or self._may_need_scripts(plain.listing, source)):
            return plain
        try:
            rendered = await self._render(plain.answer.url, source)
        except MonitorError as error:
            if is_required or isinstance(error, RefusedError):
                raise
            report = broken if needs_boxes else warning
            self.findings.append(
                report(FindingKind.BROWSER, f"{plain.answer.url} was read without the browser: {error}.")
            )
            return plain
        if is_required or _shows_more(rendered.listing, plain.listing, self._is_short(plain.listing, source)):
            self.learnt[source] = self.memory_of(source).replace(needs_browser=True)
            return rendered
        self.learnt[source] = self.memory_of(source).replace(browser_tried_at=self._history.now())
        # The stories are in the plain page, so its validators stand for the rendered one too.
        return ListingResponse(plain.answer.replace(warc_ref=""), rendered.listing) if needs_boxes else plain

    def _may_need_scripts(self, listing: Listing, source: str) -> bool:
        tried_at = self._history.source(source).browser_tried_at
        if is_recent(tried_at, self._history.now(), _TRY_BROWSER_AGAIN_AFTER):
            return is_app_shell(listing.html)  # its scripts may just have been slow that time
        if not any(listing.matches.values()) and (wall := block_page_of(listing.html)):
            return bool(self._config.fetch.consent) and wall.kind is BlockKind.CONSENT
        if not listing.matches:
            return is_app_shell(listing.html)
        lacks_stories = self._awaited(source) - _matched(listing) or self._is_short(listing, source)
        return bool(lacks_stories) and has_scripts(listing.html)

    def _is_short(self, listing: Listing, source: str) -> bool:
        """Whether the first page has lost a list, which scripts may now be filling in."""
        is_first = (listing.html.page.requested_url or listing.html.url) == source
        return is_first and bool(
            lost_stories(counted(story_lists(listing.taken)), self._history.source(source))
        )

    def _awaited(self, source: str) -> set[str]:
        """The filters that ought to match: those that always have, and those not yet tried."""
        always_matched = self._history.source(source).always_matched
        rules = {str(rule) for rule in self._config.filters.title if not rule.optional}
        return {rule for rule in rules if always_matched.get(rule, True)} or rules

    def _is_ready(self, page: Page, source: str) -> bool:
        listing = Listing(page, self._config)
        return self._awaited(source) <= _matched(listing) if listing.matches else bool(listing.automatic)

    async def _render(self, url: str, source: str) -> ListingResponse:
        async with self._open(url, source) as tab:
            return self._read(url, tab.page)

    async def _grow(self, url: str, button: str | None) -> AsyncGenerator[ListingResponse]:
        """Every state is a page of its own, since an endless list may drop its top as it grows."""
        async with self._open(url, url) as tab:
            page: Page | None = tab.page
            while page:
                yield self._unless_walled(self._read(url, page))
                async with self._fetcher.slot(url):
                    page = await (tab.click(button) if button else tab.scroll())

    def _open(self, url: str, source: str) -> Rendering:
        wait_for = self._config.fetch.wait_for
        return self._fetcher.render(url, Role.LISTING, lambda page: self._is_ready(page, source), wait_for)

    def _read(self, url: str, page: Page, warc_ref: str = "") -> ListingResponse:
        return ListingResponse(ListingPage(url=url, warc_ref=warc_ref), Listing(page, self._config))

    def _unless_walled(self, read: ListingResponse) -> ListingResponse:
        listing = read.listing
        if listing.feed or any(listing.matches.values()) or not (wall := block_page_of(listing.html)):
            return read
        raise wall.error()


def _to_send(last: ListingPage, now: datetime) -> Validators | None:
    """None now and then, since some servers answer "not modified" for ever."""
    is_trusted = is_recent(last.answered_at, now, _TRUST_NOT_MODIFIED_FOR) and not last.ignores_changes
    return last.validators if is_trusted and last.validators else None


def _matched(listing: Listing) -> set[str]:
    return {rule for rule, count in listing.matches.items() if count}


def _shows_more(rendered: Listing, plain: Listing, is_short: bool) -> bool:
    if not plain.matches:
        return len(rendered.automatic) > len(plain.automatic)
    has_more_matches = sum(rendered.matches.values()) > sum(plain.matches.values())
    return has_more_matches or (
        is_short and len(rendered.automatic) >= len(plain.automatic) + FEWEST_IN_A_LIST
    )
