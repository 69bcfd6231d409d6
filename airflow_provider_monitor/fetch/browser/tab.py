"""One page in the browser: loading it, reading it and pressing its buttons."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from importlib.resources import files
from time import monotonic
from typing import Any

from parsel import css2xpath
from playwright.async_api import Error

from airflow_provider_monitor.config.deployment import redact
from airflow_provider_monitor.fetch.browser.session import TabSession
from airflow_provider_monitor.fetch.http import check_size
from airflow_provider_monitor.fetch.status_and_retries import is_success, status_error
from airflow_provider_monitor.model.errors import FetchError, RefusedError
from airflow_provider_monitor.model.page import BOX_ATTRIBUTE, MAX_PAGE_BYTES, Page, Role
from airflow_provider_monitor.model.urls import host_of, resolve

_WAITING_SHARE = 0.85  # of the time limit; the rest is for the last snapshot
_NAVIGATED = object()
_NO_PAGE = "it moved on to an address that gave no page"
_SCRIPTS = ("activity.js", "snapshot.js", "actions.js", "main.js")


class Tab:
    page: Page
    """The latest snapshot. A feed or another file that is no web page is given as it came."""

    def __init__(self, session: TabSession, seconds: float, failures: Mapping[str, Exception]) -> None:
        self._session = session
        self._seconds = seconds
        self._failures = failures

    async def click(self, selector: str) -> Page | None:
        """The page after a click has changed it. None if there is no usable button or nothing changed."""
        async with self._deadline(f"the click on `{selector}` had no result", monotonic()):
            return await self._act("click", _selector(selector))

    async def scroll(self) -> Page | None:
        """The page after scrolling has brought new links, or None if it brought none."""
        async with self._deadline("scrolling had no result", monotonic()):
            return await self._act("scroll")

    async def load(
        self, url: str, role: Role, ready: Callable[[Page], bool], wait_for: str | None, sent: asyncio.Event
    ) -> None:
        self.page = Page(url, b"", datetime.now(UTC), requested_url=url, role=role)
        start = monotonic()
        async with self._deadline("the page did not load", start):
            await self._navigate(url)
        sent.set()
        timeout_message = f"`{wait_for}` did not appear" if wait_for else "the page did not respond"
        async with self._deadline(timeout_message, start):
            await self._read_until(ready, wait_for, start + self._seconds * _WAITING_SHARE)

    async def _navigate(self, url: str) -> None:
        self._session.response = self._session.unreachable_url = self._session.cut_error = None
        try:
            await self._session.page.goto(
                self._session.credentials.restore_secrets(url), wait_until="domcontentloaded"
            )
        except Error:
            if self._file() is None:
                raise

    async def _read_until(self, ready: Callable[[Page], bool], wait_for: str | None, end: float) -> None:
        while (file := self._file()) is None:
            options = {"selector": _selector(wait_for), "time": (end - monotonic()) * 1000}
            if (snapshot := await self._call("nextSnapshot", options)) is not _NAVIGATED:
                self._keep_snapshot(snapshot["markup"])
                if snapshot["isLast"] or await asyncio.to_thread(ready, self.page):
                    return
        self._keep(file)

    async def _act(self, action: str, argument: object = None) -> Page | None:
        if not self.page.rendered or not await self._call(action, argument):
            return None
        while (file := self._file()) is None:
            if (markup := await self._call("outcome")) is not _NAVIGATED:
                return None if markup is None else self._keep_snapshot(markup)
        return self._keep(file)

    async def _call(self, function: str, argument: object = None) -> Any:
        """The result of a function in `main.js`, or `_NAVIGATED` if the tab left the page meanwhile."""
        try:
            if resolve(self._session.page.url):
                return await self._session.page.evaluate(
                    f"argument => __monitor.{function}(argument)", argument
                )
        except Error as error:
            if "navigation" not in error.message:
                raise
        else:
            if self._file() is None:
                raise self._load_error(_NO_PAGE)
        return _NAVIGATED

    def _file(self) -> Page | None:
        """The last response, if it has nothing to render."""
        response = self._session.response
        return response if response and not response.rendered else None

    def _keep_snapshot(self, markup: str) -> Page:
        response, url = self._session.response or self.page, resolve(self._session.page.url)
        if url is None:
            raise self._load_error(_NO_PAGE)
        headers = {**response.headers, "content-type": "text/html; charset=utf-8"}
        body = markup.encode(errors="replace")
        return self._keep(replace(response, url=url, body=body, headers=headers, rendered=True))

    def _keep(self, page: Page) -> Page:
        now = datetime.now(UTC)
        page = replace(page, requested_url=self.page.requested_url, role=self.page.role, fetched_at=now)
        page = self._session.credentials.hide_secrets(page)
        if not is_success(page.status):
            raise status_error(page)
        check_size(len(page.body), MAX_PAGE_BYTES)
        self.page = page
        return page

    @asynccontextmanager
    async def _deadline(self, timeout_message: str, start: float) -> AsyncIterator[None]:
        """Applies the time limit, and turns Playwright's errors into ours."""
        try:
            async with asyncio.timeout(start + self._seconds - monotonic()):
                yield
        except TimeoutError:
            raise FetchError(f"{timeout_message} within {self._seconds:g} s") from None
        except Exception as error:
            if not isinstance(error, Error) and type(error) is not Exception:  # a bare one: the driver died
                raise
            without_method_and_log = re.sub(r"(?s)^\w+\.\w+: |\n.*", "", str(error))
            raise self._load_error(without_method_and_log) from None

    def _load_error(self, message: str) -> FetchError:
        if self._session.cut_error:
            return self._session.cut_error
        url = resolve(self._session.unreachable_url or "")
        cause = self._failures.get(host_of(url)) if url else None
        if isinstance(cause, RefusedError):
            return RefusedError(str(cause))
        return FetchError(f"the browser could not load the page: {redact(cause or message)}")


def init_script(consent: str | None) -> str:
    """The script that runs before a page's own. Its files share one scope, which the page cannot see."""
    settings = {"boxAttribute": BOX_ATTRIBUTE, "maxBytes": MAX_PAGE_BYTES, "consent": _selector(consent)}
    parts = "\n".join(files(__package__).joinpath("scripts", part).read_text("utf-8") for part in _SCRIPTS)
    return f"((settings) => {{\n{parts}\n}})({json.dumps(settings)});"


def _selector(css: str | None) -> dict[str, str] | None:
    """A CSS selector in the form that the script takes."""
    return {"css": css, "xpath": css2xpath(css)} if css else None
