"""Polite requests: robots.txt, the host's throttle, redirects and retries."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from airflow_provider_monitor.config.deployment import redact
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.response.block_page import block_page_at, forwarding_address
from airflow_provider_monitor.fetch.address_guard import AddressGuard
from airflow_provider_monitor.fetch.credentials import Credentials
from airflow_provider_monitor.fetch.http import HttpClient
from airflow_provider_monitor.fetch.robots import Robots
from airflow_provider_monitor.fetch.status_and_retries import is_redirect, is_success, status_error
from airflow_provider_monitor.fetch.throttle import HostThrottle
from airflow_provider_monitor.model.cost import count_request
from airflow_provider_monitor.model.errors import (
    ExtractionError,
    FetchError,
    RedirectError,
    RefusedError,
    TransientError,
)
from airflow_provider_monitor.model.page import Page, Role
from airflow_provider_monitor.model.poll import Validators
from airflow_provider_monitor.model.urls import origin_of, resolve
from airflow_provider_monitor.store.store import Store

if TYPE_CHECKING:
    from airflow_provider_monitor.fetch.browser import Browser, Tab

MAX_REDIRECTS = 10
NOT_MODIFIED = 304
_RETRY_SECONDS = (0.3, 1.2)
_MAX_HOST_LENGTH = 260  # a DNS name and a port; a link may have a host too long for PostgreSQL's index
_MAX_STUB_BYTES = 16 * 1024  # a page that only redirects is small
_REDIRECT_IN_MARKUP = re.compile(
    rb"http-equiv\s*=\s*[\"']?refresh|location(?:\.href| ?=|\.replace|\.assign)", re.IGNORECASE
)

Rendering = AbstractAsyncContextManager["Tab"]
_SlotFactory = Callable[[str], AbstractAsyncContextManager[asyncio.Event]]


class Fetcher:
    """Makes the requests of one stage of a section. Chromium starts only if a page is rendered."""

    def __init__(
        self,
        config: SectionConfig,
        store: Store | None = None,
        *,
        low_priority: bool = False,
        max_requests: int | None = None,
        max_redirects: int = MAX_REDIRECTS,
    ) -> None:
        self._config = config
        self._store = store or Store.in_memory()
        self._max_requests = max_requests
        self._max_redirects = max_redirects
        self._guard = AddressGuard(config.named_hosts)
        self._throttle = HostThrottle(self._store, config.fetch, low_priority=low_priority)
        self.robots = Robots(self._store, config.fetch.user_agent, self._get_robots)
        self._resources = AsyncExitStack()
        self._browser: Browser | None = None
        self.requests = 0
        """Requests for pages so far, with redirects and retries but without robots.txt."""

    async def __aenter__(self) -> Self:
        self._credentials = await asyncio.to_thread(Credentials.of, self._config)  # Airflow's look-up blocks
        self._http = HttpClient(self._config.fetch, self._guard, self._credentials)
        self._resources.push_async_callback(self._throttle.close)
        self._resources.push_async_callback(self._http.close)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._resources.aclose()

    async def get(self, url: str, role: Role, validators: Validators | None = None) -> Page:
        """The page or, given validators, an empty one with the status NOT_MODIFIED."""
        return await self._follow(url, role, validators, self.slot, self._max_redirects)

    @asynccontextmanager
    async def render(
        self, url: str, role: Role, ready: Callable[[Page], bool], wait_for: str | None = None
    ) -> AsyncIterator["Tab"]:
        """A browser tab with the page in it; see `Browser.open`."""
        if self._browser is None:
            from airflow_provider_monitor.fetch.browser import Browser

            self._browser = Browser(self._config.fetch, self._guard, self._credentials)
            self._resources.push_async_callback(self._browser.aclose)
        async with AsyncExitStack() as opened:
            async with self.slot(url) as sent:
                tab = await opened.enter_async_context(self._browser.open(url, role, ready, wait_for, sent))
            yield tab

    @asynccontextmanager
    async def slot(self, url: str) -> AsyncIterator[asyncio.Event]:
        """Checks robots.txt, and holds a slot at the URL's host for one request; see `HostThrottle.slot`."""
        if self._max_requests is not None and self.requests >= self._max_requests:
            raise FetchError(f"the limit of {self._max_requests} requests is used up")
        self.requests += 1
        crawl_delay = await self.robots.permit(url)
        async with self._throttle.slot(_host(url), crawl_delay) as sent:
            count_request()
            yield sent

    async def _get_robots(self, url: str) -> Page:
        def slot(url: str) -> AbstractAsyncContextManager[asyncio.Event]:
            return self._throttle.slot(_host(url), goes_first=True)  # other runs may be waiting for the file

        return await self._follow(url, Role.LISTING, None, slot, MAX_REDIRECTS)

    async def _follow(
        self, url: str, role: Role, validators: Validators | None, slot: _SlotFactory, max_redirects: int
    ) -> Page:
        target = url
        for _ in range(max_redirects + 1):
            try:
                page = await self._request(target, role, validators, slot)
            except RefusedError as error:
                # robots.txt often forbids a site's consent or login page. The article may be allowed.
                if block_page := block_page_at(url, target):
                    raise block_page.error() from error
                raise
            if not (location := _redirect_target(page, self._config.encoding)):
                return self._credentials.hide_secrets(replace(page, requested_url=url))
            target = location
        raise RedirectError(f"it redirects more than {max_redirects} times")

    async def _request(self, url: str, role: Role, validators: Validators | None, slot: _SlotFactory) -> Page:
        pauses = iter(_RETRY_SECONDS)
        while True:
            try:
                async with slot(url) as sent:
                    page = await self._http.request(url, role, validators, sent)
                    if not _is_usable(page, validators):
                        raise status_error(self._credentials.hide_secrets(page))
                    return page
            except TransientError:
                if (pause := next(pauses, None)) is None:
                    raise
                await asyncio.sleep(pause)


def _host(url: str) -> str:
    return origin_of(url).partition("://")[2][:_MAX_HOST_LENGTH]


def _is_usable(page: Page, validators: Validators | None) -> bool:
    if page.status == NOT_MODIFIED:
        return validators is not None
    return is_success(page.status) or is_redirect(page)


def _redirect_target(page: Page, encoding: str | None) -> str | None:
    """Where the response redirects to, by its status or by its markup."""
    if is_redirect(page):
        if location := resolve(page.headers["location"], page.url):
            return location
        raise RefusedError(
            f"it redirects to `{redact(page.headers['location'])}`, which is not a web address"
        )
    may_be_a_stub = len(page.body) <= _MAX_STUB_BYTES and not page.url.endswith("/robots.txt")
    if may_be_a_stub and ("refresh" in page.headers or _REDIRECT_IN_MARKUP.search(page.body)):
        with suppress(ExtractionError):
            return forwarding_address(Html(page, encoding))
    return None
