"""Renders pages in Chromium. Playwright is imported when the first page is opened."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Self

from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.fetch.address_guard import AddressGuard
from airflow_provider_monitor.fetch.browser.tab import Tab
from airflow_provider_monitor.fetch.credentials import ANONYMOUS, Credentials
from airflow_provider_monitor.fetch.proxy import GuardProxy
from airflow_provider_monitor.model.errors import MonitorError, RefusedError
from airflow_provider_monitor.model.page import Page, Role
from airflow_provider_monitor.model.urls import resolve

if TYPE_CHECKING:
    from airflow_provider_monitor.fetch.browser.engine import Engine

__all__ = ["MAX_TABS", "Browser", "Tab"]

MAX_TABS = 6


class Browser:
    """Chromium starts on first use, and again if it has crashed. Robots.txt and pacing are the caller's."""

    def __init__(self, fetch: Fetch, guard: AddressGuard, credentials: Credentials = ANONYMOUS) -> None:
        self._fetch = fetch
        self._credentials = credentials
        self._proxy = credentials.relay(guard) or GuardProxy(guard)
        self._free_tabs = asyncio.Semaphore(MAX_TABS)
        self._launch: asyncio.Task[Engine] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        launch, self._launch = self._launch, None
        try:
            await asyncio.shield(_stop(launch))
        finally:
            await self._proxy.close()

    @asynccontextmanager
    async def open(
        self, url: str, role: Role, ready: Callable[[Page], bool], wait_for: str | None = None
    ) -> AsyncIterator[Tab]:
        """A tab with the page in it, once `wait_for` has appeared, or else `ready` accepts a snapshot.

        A page that `ready` never accepts is given as it is when it has stopped changing.
        """
        if resolve(url) is None:
            raise RefusedError(f"`{url}` is not a web address")
        async with self._free_tabs:
            engine = await self._engine()
            async with engine.window() as window:
                tab = Tab(window, self._fetch.timeout, self._proxy.failures)
                await tab.load(url, role, ready, wait_for)
                yield tab

    async def _engine(self) -> Engine:
        if self._launch is None or _has_ended(self._launch):
            self._launch = asyncio.create_task(self._start(self._launch))
        # Other tabs wait for the same launch, and one that is cut short would leave processes behind.
        return await asyncio.shield(self._launch)

    async def _start(self, previous: asyncio.Task[Engine] | None) -> Engine:
        from airflow_provider_monitor.fetch.browser.engine import Engine

        await _stop(previous)
        return await Engine.start(self._fetch, await self._proxy.start(), self._credentials)


def _has_ended(launch: asyncio.Task[Engine]) -> bool:
    return launch.done() and (launch.exception() is not None or not launch.result().is_running)


async def _stop(launch: asyncio.Task[Engine] | None) -> None:
    if launch is not None:
        with suppress(MonitorError):  # a failed launch has cleaned up after itself
            await (await launch).stop()
