"""Gets the pages of one listing, over HTTP or in the browser."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from datetime import datetime, timedelta

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.listing.listing import Listing, merge_headlines
from airflow_provider_monitor.extract.listing.story_lists import story_lists
from airflow_provider_monitor.extract.response.block_page import block_page_of
from airflow_provider_monitor.extract.response.needs_browser import has_scripts, is_app_shell
from airflow_provider_monitor.fetch.fetcher import NOT_MODIFIED, Fetcher, Rendering
from airflow_provider_monitor.model.errors import BlockedError, MonitorError, RefusedError
from airflow_provider_monitor.model.health import Finding, FindingKind, broken, warning
from airflow_provider_monitor.model.page import BlockKind, Page, Role
from airflow_provider_monitor.model.poll import ListingPage, SourceState, Validators
from airflow_provider_monitor.model.time import is_recent
from airflow_provider_monitor.pipeline.crawl.comparison import (
    FEWEST_IN_A_LIST,
    count_stories,
    lost_stories,
    required_filters,
)
from airflow_provider_monitor.pipeline.crawl.history import CrawlHistory

_TRY_BROWSER_AGAIN_AFTER = timedelta(hours=1)
_FIRST_RENDER_AFTER, _RENDER_EVERY = timedelta(hours=1), timedelta(days=1)
_TRUST_NOT_MODIFIED_FOR = timedelta(hours=1)


@dataclass
class ListingResponse:
    record: ListingPage
    """Its `warc_ref` is empty unless the page came from the archive."""
    listing: Listing
    next_url: str | None = None
    """The caller sets the page to read after this one."""
    is_not_modified: bool = False


class ListingDownloader:
    def __init__(
        self, config: SectionConfig, fetcher: Fetcher, history: CrawlHistory, fetched: Mapping[str, Page] = {}
    ) -> None:
        self._config, self._fetcher, self._history, self._fetched = config, fetcher, history, dict(fetched)
        self._strategy = config.fetch.strategy
        self.source_states: dict[str, SourceState] = {}
        """The new state of each source for which the browser was tried."""
        self.findings: list[Finding] = []

    async def pages(
        self, url: str, source: str, reuse_since: datetime | None
    ) -> AsyncGenerator[ListingResponse]:
        """Yields the listing's pages, for as long as the caller sets `next_url`."""
        pagination = self._config.pagination
        next_url: str | None = url
        if pagination and pagination.in_browser and self._strategy != "http" and source:
            is_first = True
            async with aclosing(self._expand(url, pagination.more)) as snapshots:
                async for response in snapshots:
                    yield response
                    # A page that does not grow may have changed to links for its later pages.
                    next_url, is_first = response.next_url if is_first else None, False
        while next_url:
            stored = self._stored(next_url, reuse_since)
            response = stored or _unless_blocked(await self._fetch(next_url, source))
            yield response
            next_url = response.next_url
            # Stories move on to later pages, so a copy older than the page before it would miss some.
            reuse_since = reuse_since and max(reuse_since, response.listing.html.page.fetched_at)

    def _state_of(self, source: str) -> SourceState:
        return self.source_states.get(source) or self._history.source(source)

    def _stored(self, url: str, since: datetime | None) -> ListingResponse | None:
        warc_ref = self._history.warc_ref_since(url, since) if since else None
        page = self._history.page_at(warc_ref) if warc_ref else None
        return self._response(url, page, warc_ref) if warc_ref and page else None

    async def _fetch(self, url: str, source: str) -> ListingResponse:
        if self._strategy != "http" and self._state_of(source).needs_browser:
            return await self._render(url, source)
        try:
            plain = await self._get(url)
        except BlockedError:
            if self._strategy != "browser":  # to switch clients because of a block would be to evade it
                raise
            return await self._render(url, source)
        if self._strategy == "http" or plain.listing.feed or plain.listing.html.page.rendered:
            return plain
        return await self._rendered_if_better(plain, source)

    async def _get(self, url: str) -> ListingResponse:
        last, now = self._history.last_poll_of(url), self._history.now()
        validators = _validators_to_send(last, now) if last else None
        page = self._fetched.pop(url, None) or await self._fetcher.get(url, Role.LISTING, validators)
        if page.status == NOT_MODIFIED:
            # A redirect may now lead to another page, of which our validators say nothing.
            if last and (copy := self._history.page_at(last.warc_ref)) and copy.url == page.url:
                listing = Listing(copy, self._config)
                return ListingResponse(last.replace(falls_back=False), listing, is_not_modified=True)
            page = await self._fetcher.get(url, Role.LISTING)
        record = ListingPage(url=url, warc_ref="", validators=Validators.of(page), answered_at=now)
        return ListingResponse(record, Listing(page, self._config))

    async def _rendered_if_better(self, plain: ListingResponse, source: str) -> ListingResponse:
        url, is_required = plain.record.url, self._strategy == "browser"
        needs_boxes = any(not group.children for group in self._config.groups)
        if not (is_required or needs_boxes or self._may_need_scripts(plain.listing, source)):
            return await self._compared_if_due(plain, source)
        try:
            rendered = await self._render(url, source)
        except MonitorError as error:
            if is_required or isinstance(error, RefusedError):
                raise
            report = broken if needs_boxes else warning
            self.findings.append(report(FindingKind.BROWSER, f"{url} was read without the browser: {error}."))
            return plain
        if is_required or self._shows_more(rendered.listing, plain.listing, source):
            self.source_states[source] = self._state_of(source).replace(needs_browser=True)
            return rendered
        self.source_states[source] = self._state_of(source).replace(browser_tried_at=self._history.now())
        # The stories are in the plain page, so its validators stand for the rendered one too.
        return ListingResponse(plain.record.replace(warc_ref=""), rendered.listing) if needs_boxes else plain

    async def _compared_if_due(self, plain: ListingResponse, source: str) -> ListingResponse:
        """Renders a page that looks whole now and then, since its scripts may add a list of stories."""
        state, now, is_start_page = self._state_of(source), self._history.now(), plain.record.url == source
        if not is_start_page or now < (state.render_due_at or now) or not has_scripts(plain.listing.html):
            return plain
        if state.render_due_at and (rendered := await self._rendered_with_more(plain, source)):
            self.source_states[source] = state.replace(needs_browser=True)  # still due, for after an edit
            return rendered
        wait = _RENDER_EVERY if state.render_due_at else _FIRST_RENDER_AFTER
        self.source_states[source] = state.replace(render_due_at=now + wait)
        return plain

    async def _rendered_with_more(self, plain: ListingResponse, url: str) -> ListingResponse | None:
        try:
            rendered = await self._render(url, url)
        except MonitorError as error:
            message = f"{url} could not be rendered, to see whether its scripts add stories: {error}."
            self.findings.append(warning(FindingKind.BROWSER, message))
            return None
        ours, theirs = (merge_headlines(each.listing.headlines()).keys() for each in (plain, rendered))
        return rendered if len(theirs - ours) >= FEWEST_IN_A_LIST else None

    def _may_need_scripts(self, listing: Listing, source: str) -> bool:
        tried_at = self._history.source(source).browser_tried_at
        if is_recent(tried_at, self._history.now(), _TRY_BROWSER_AGAIN_AFTER):
            return is_app_shell(listing.html)  # its scripts may just have been slow that time
        if not _matched(listing) and (block_page := block_page_of(listing.html)):
            return bool(self._config.fetch.consent) and block_page.kind is BlockKind.CONSENT
        if not listing.matches:
            return is_app_shell(listing.html)
        lacks_stories = self._expected(source) - _matched(listing) or self._lost_a_list(listing, source)
        return bool(lacks_stories) and has_scripts(listing.html)

    def _shows_more(self, rendered: Listing, plain: Listing, source: str) -> bool:
        if not plain.matches:
            return len(rendered.automatic) > len(plain.automatic)
        if sum(rendered.matches.values()) > sum(plain.matches.values()):
            return True
        if not self._lost_a_list(plain, source):
            return False
        return len(rendered.automatic) >= len(plain.automatic) + FEWEST_IN_A_LIST

    def _lost_a_list(self, listing: Listing, source: str) -> bool:
        """Whether this is a first page that has lost a list, which scripts may now be filling in."""
        if (listing.html.page.requested_url or listing.html.url) != source:
            return False
        return bool(lost_stories(count_stories(story_lists(listing.taken)), self._history.source(source)))

    def _expected(self, source: str) -> set[str]:
        """The filters that ought to match: those that always have, and those not yet tried."""
        always_matched = self._history.source(source).always_matched
        rules = set(required_filters(self._config))
        return {rule for rule in rules if always_matched.get(rule, True)} or rules

    def _is_ready(self, page: Page, source: str) -> bool:
        listing = Listing(page, self._config)
        return self._expected(source) <= _matched(listing) if listing.matches else bool(listing.automatic)

    async def _render(self, url: str, source: str) -> ListingResponse:
        async with self._open(url, source) as tab:
            return self._response(url, tab.page)

    async def _expand(self, url: str, button: str | None) -> AsyncGenerator[ListingResponse]:
        """Yields the page after each click or scroll, since an endless list may drop its top as it grows."""
        async with self._open(url, url) as tab:
            page: Page | None = tab.page
            while page:
                yield _unless_blocked(self._response(url, page))
                async with self._fetcher.slot(url):
                    page = await (tab.click(button) if button else tab.scroll())

    def _open(self, url: str, source: str) -> Rendering:
        wait_for = self._config.fetch.wait_for
        return self._fetcher.render(url, Role.LISTING, lambda page: self._is_ready(page, source), wait_for)

    def _response(self, url: str, page: Page, warc_ref: str = "") -> ListingResponse:
        return ListingResponse(ListingPage(url=url, warc_ref=warc_ref), Listing(page, self._config))


def _unless_blocked(response: ListingResponse) -> ListingResponse:
    """Returns the response, or raises if it is a block page or an error page."""
    listing = response.listing
    if listing.feed or _matched(listing) or not (block_page := block_page_of(listing.html)):
        return response
    raise block_page.error()


def _validators_to_send(last: ListingPage, now: datetime) -> Validators | None:
    """The last poll's validators, but None once an hour: some servers answer "not modified" for ever."""
    is_trusted = is_recent(last.answered_at, now, _TRUST_NOT_MODIFIED_FOR) and not last.ignores_changes
    return last.validators if is_trusted and last.validators else None


def _matched(listing: Listing) -> set[str]:
    return {rule for rule, count in listing.matches.items() if count}
