"""One page in the browser: loading it, reading it and working its buttons."""

from __future__ import annotations

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from time import monotonic
from typing import TYPE_CHECKING, Any

from airflow_provider_monitor.config.deployment import redact
from airflow_provider_monitor.fetch.browser import window as in_page
from airflow_provider_monitor.fetch.status import is_success, status_error
from airflow_provider_monitor.model.errors import FetchError, RefusedError
from airflow_provider_monitor.model.page import MAX_PAGE_BYTES, Page, Role
from airflow_provider_monitor.model.urls import host_of, resolve

if TYPE_CHECKING:
    from airflow_provider_monitor.fetch.browser.window import Window

_WAITING_SHARE = 0.85  # of the time limit; the rest is for the last snapshot
_MOVED = object()


class Tab:
    page: Page
    """The latest snapshot. A feed or another file that is no web page is given as it came."""

    def __init__(self, window: Window, seconds: float, failures: Mapping[str, Exception]) -> None:
        self._window = window
        self._seconds = seconds
        self._failures = failures

    async def click(self, selector: str) -> Page | None:
        """The page after a click has changed it. None if there is no usable button or nothing changed."""
        async with self._deadline(f"the click on `{selector}` had no result", monotonic()):
            return await self._act("click", in_page.selector(selector))

    async def scroll(self) -> Page | None:
        """The page after scrolling has brought new links, or None if it brought none."""
        async with self._deadline("scrolling had no result", monotonic()):
            return await self._act("scroll")

    async def load(self, url: str, role: Role, ready: Callable[[Page], bool], wait_for: str | None) -> None:
        self.page = Page(url, b"", datetime.now(UTC), requested_url=url, role=role)
        start = monotonic()
        async with self._deadline("the page did not load", start):
            await self._navigate(url)
        complaint = f"`{wait_for}` did not appear" if wait_for else "the page did not respond"
        async with self._deadline(complaint, start):
            await self._read_until(ready, wait_for, start + self._seconds * _WAITING_SHARE)

    async def _navigate(self, url: str) -> None:
        from playwright.async_api import Error

        self._window.answer = self._window.unreachable = self._window.cut = None
        try:
            await self._window.tab.goto(
                self._window.credentials.restore_secrets(url), wait_until="domcontentloaded"
            )
        except Error:
            if self._file() is None:
                raise

    async def _read_until(self, ready: Callable[[Page], bool], wait_for: str | None, end: float) -> None:
        while (file := self._file()) is None:
            wish = {"selector": in_page.selector(wait_for), "time": (end - monotonic()) * 1000}
            if (reading := await self._call("nextReading", wish)) is not _MOVED:
                self._keep_snapshot(reading["markup"])
                if reading["isLast"] or await asyncio.to_thread(ready, self.page):
                    return
        self._keep(file)

    async def _act(self, action: str, argument: object = None) -> Page | None:
        if not self.page.rendered or not await self._call(action, argument):
            return None
        while (file := self._file()) is None:
            if (markup := await self._call("outcome")) is not _MOVED:
                return None if markup is None else self._keep_snapshot(markup)
        return self._keep(file)

    async def _call(self, function: str, argument: object = None) -> Any:
        """What a function of the in-page script gives, or `_MOVED` if the page went elsewhere meanwhile."""
        from playwright.async_api import Error

        tab = self._window.tab
        try:
            if resolve(tab.url):
                return await tab.evaluate(f"argument => __monitor.{function}(argument)", argument)
        except Error as error:
            if "navigation" not in error.message:
                raise
        else:
            if self._file() is None:
                raise self._load_error("it moved on to an address that gave no page")
        return _MOVED

    def _file(self) -> Page | None:
        answer = self._window.answer
        return answer if answer and not answer.rendered else None

    def _keep_snapshot(self, markup: str) -> Page:
        answer, url = self._window.answer or self.page, resolve(self._window.tab.url)
        if url is None:
            raise self._load_error("it moved on to an address that gave no page")
        headers = {**answer.headers, "content-type": "text/html; charset=utf-8"}
        body = markup.encode(errors="replace")
        return self._keep(replace(answer, url=url, body=body, headers=headers, rendered=True))

    def _keep(self, page: Page) -> Page:
        now = datetime.now(UTC)
        page = replace(page, requested_url=self.page.requested_url, role=self.page.role, fetched_at=now)
        page = self._window.credentials.hide_secrets(page)
        if not is_success(page.status):
            raise status_error(page)
        if len(page.body) > MAX_PAGE_BYTES:
            raise FetchError(f"the page is larger than {MAX_PAGE_BYTES >> 20} MB")
        self.page = page
        return page

    @asynccontextmanager
    async def _deadline(self, complaint: str, start: float) -> AsyncIterator[None]:
        from playwright.async_api import Error

        try:
            async with asyncio.timeout(start + self._seconds - monotonic()):
                yield
        except TimeoutError:
            raise FetchError(f"{complaint} within {self._seconds:g} s") from None
        except Exception as error:
            if not isinstance(error, Error) and type(error) is not Exception:  # a bare one: the driver died
                raise
            without_method_and_log = re.sub(r"(?s)^\w+\.\w+: |\n.*", "", str(error))
            raise self._load_error(without_method_and_log) from None

    def _load_error(self, symptom: str) -> FetchError:
        if self._window.cut:
            return self._window.cut
        url = resolve(self._window.unreachable or "")
        cause = self._failures.get(host_of(url)) if url else None
        if isinstance(cause, RefusedError):
            return RefusedError(str(cause))
        return FetchError(f"the browser could not load the page: {redact(cause or symptom)}")
