"""Polite requests: robots.txt, a turn at the host, redirects and retries."""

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
from airflow_provider_monitor.fetch.http import Http
from airflow_provider_monitor.fetch.robots import Robots
from airflow_provider_monitor.fetch.status import is_redirect, is_success, status_error
from airflow_provider_monitor.fetch.throttle import HostThrottle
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
_LONGEST_HOST = 260  # a name in DNS and a port; PostgreSQL cannot index whatever a link calls a host
_LARGEST_STUB = 16 * 1024  # bytes; a page that only forwards its reader is small
_FORWARD = re.compile(
    rb"http-equiv\s*=\s*[\"']?refresh|location(?:\.href| ?=|\.replace|\.assign)", re.IGNORECASE
)


class Fetcher:
    """Lives for one stage. Chromium starts only if a page is rendered."""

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
        self._http = Http(self._config.fetch, self._guard, self._credentials)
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
        if self._browser is None:
            from airflow_provider_monitor.fetch.browser import Browser

            self._browser = Browser(self._config.fetch, self._guard, self._credentials)
            await self._resources.enter_async_context(self._browser)
        async with AsyncExitStack() as opened:
            async with self.slot(url):
                tab = await opened.enter_async_context(self._browser.open(url, role, ready, wait_for))
            yield tab

    @asynccontextmanager
    async def slot(self, url: str) -> AsyncIterator[None]:
        """Waits until the URL may be requested."""
        if self._max_requests is not None and self.requests >= self._max_requests:
            raise FetchError(f"the limit of {self._max_requests} requests is used up")
        self.requests += 1
        crawl_delay = await self.robots.permit(url)
        async with self._throttle.slot(_host(url), crawl_delay):
            yield

    async def _get_robots(self, url: str) -> Page:
        return await self._follow(
            url, Role.LISTING, None, lambda url: self._throttle.slot(_host(url)), MAX_REDIRECTS
        )

    async def _follow(
        self, url: str, role: Role, validators: Validators | None, slot: "_Turn", hops: int
    ) -> Page:
        target = url
        for _ in range(hops + 1):
            try:
                page = await self._request(target, role, validators, slot)
            except RefusedError as error:
                # Sites keep robots off their walls. That is no word on the story, which may yet be had.
                if wall := block_page_at(url, target):
                    raise wall.error() from error
                raise
            if not (location := _onward(page, self._config.encoding)):
                return self._credentials.hide_secrets(replace(page, requested_url=url))
            target = location
        raise RedirectError(f"it redirects more than {hops} times")

    async def _request(self, url: str, role: Role, validators: Validators | None, slot: "_Turn") -> Page:
        pauses = iter(_RETRY_SECONDS)
        while True:
            try:
                async with slot(url):
                    page = await self._http.request(url, role, validators)
                    if not _is_answer(page, validators):
                        raise status_error(self._credentials.hide_secrets(page))
                    return page
            except TransientError:
                if (pause := next(pauses, None)) is None:
                    raise
                await asyncio.sleep(pause)


Rendering = AbstractAsyncContextManager["Tab"]
_Turn = Callable[[str], AbstractAsyncContextManager[None]]


def _host(url: str) -> str:
    return origin_of(url).partition("://")[2][:_LONGEST_HOST]


def _is_answer(page: Page, validators: Validators | None) -> bool:
    if page.status == NOT_MODIFIED:
        return validators is not None
    return is_success(page.status) or is_redirect(page)


def _onward(page: Page, encoding: str | None) -> str | None:
    """Where the answer redirects to, by its status or by its markup."""
    if is_redirect(page):
        if location := resolve(page.headers["location"], page.url):
            return location
        raise RefusedError(
            f"it redirects to `{redact(page.headers['location'])}`, which is not a web address"
        )
    may_be_a_stub = len(page.body) <= _LARGEST_STUB and not page.url.endswith("/robots.txt")
    if may_be_a_stub and ("refresh" in page.headers or _FORWARD.search(page.body)):
        with suppress(ExtractionError):
            return forwarding_address(Html(page, encoding))
    return None
