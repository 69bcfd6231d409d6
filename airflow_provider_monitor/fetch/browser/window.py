"""A Chromium tab, and what the server answered to its last navigation.

Playwright's routes would stop every request in Python and turn the cache off. Chromium's own interception
can be held to documents, media and the hosts that get a connection's headers.
"""

from __future__ import annotations

import asyncio
import json
from base64 import b64decode
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any

from parsel import css2xpath
from playwright import async_api as playwright

from airflow_provider_monitor.fetch.credentials import Credentials
from airflow_provider_monitor.fetch.http import check_markup, states_its_end
from airflow_provider_monitor.fetch.status import is_redirect, is_success
from airflow_provider_monitor.model.errors import TransientError
from airflow_provider_monitor.model.page import BOX_ATTRIBUTE, MAX_PAGE_BYTES, Page

_INTERCEPTED = [{"resourceType": "Media"}, {"resourceType": "Document", "requestStage": "Response"}]
# No validators: a shell's ETag stays the same while its stories change.
_KEPT_HEADERS = (
    "content-type",
    "content-language",
    "location",
    "retry-after",
    "cf-mitigated",
    "x-amzn-waf-action",
)
_CHUNK = 1024 * 1024
_SECONDS_TO_LET_GO = 3

_PARTS = ("activity.js", "snapshot.js", "actions.js", "main.js")


class Window:
    def __init__(
        self, tab: playwright.Page, session: playwright.CDPSession, frame_id: str, credentials: Credentials
    ) -> None:
        self.tab = tab
        self.credentials = credentials
        self._session = session
        self._frame_id = frame_id
        self.answer: Page | None = None
        """It has a body only if there is nothing to render: an error, a feed, a file."""
        self.unreachable: str | None = None
        """The URL of a navigation that got no answer."""
        self.cut: TransientError | None = None
        """Why the last answer was not shown, if its markup was cut off."""

    @classmethod
    async def open(cls, context: playwright.BrowserContext, credentials: Credentials) -> Window:
        tab = await context.new_page()
        session = await context.new_cdp_session(tab)
        frame_id = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        window = cls(tab, session, frame_id, credentials)
        tab.on("popup", _close)
        session.on("Fetch.requestPaused", window._intercept)
        origins = {origin for login in credentials.logins if login.headers for origin in login.origins}
        patterns = [*_INTERCEPTED, *({"urlPattern": f"{origin}/*"} for origin in origins)]
        await session.send("Fetch.enable", {"patterns": patterns})
        return window

    async def clear(self) -> bool:
        """Ends the page, which would go on running and making requests. False if it does not let go."""
        try:
            await self.tab.goto("about:blank", wait_until="commit", timeout=_SECONDS_TO_LET_GO * 1000)
        except Exception:
            return False
        return True

    async def close(self) -> None:
        await _close(self.tab)

    async def _intercept(self, paused: dict[str, Any]) -> None:
        request = {"requestId": paused["requestId"]}
        with suppress(Exception):  # the tab is gone, and whoever uses it is told so
            is_answered = "responseStatusCode" in paused or "responseErrorReason" in paused
            if not is_answered and paused["resourceType"] != "Media":
                await self._session.send("Fetch.continueRequest", request | self._headers(paused["request"]))
            elif is_answered and await self._is_to_be_shown(paused):
                await self._session.send("Fetch.continueRequest", request)
            else:
                await self._session.send("Fetch.failRequest", request | {"errorReason": "Failed"})

    def _headers(self, request: dict[str, Any]) -> dict[str, Any]:
        """Chromium keeps these to one hop, where Playwright's extra headers would follow a redirect."""
        own = self.credentials.headers_for(request["url"])
        by_name = {name.lower(): (name, value) for name, value in (request["headers"] | own).items()}
        return {"headers": [{"name": name, "value": value} for name, value in by_name.values()]}

    async def _is_to_be_shown(self, paused: dict[str, Any]) -> bool:
        if paused["frameId"] != self._frame_id:
            return True
        url, status = paused["request"]["url"], paused.get("responseStatusCode")
        self.answer, self.unreachable = None, None if status else url
        self.cut = None
        if not status:
            return True
        sent = {header["name"].lower(): header["value"] for header in paused["responseHeaders"]}
        headers = {name: sent[name] for name in _KEPT_HEADERS if name in sent}
        answer = Page(url, b"", datetime.now(UTC), status=status, headers=headers)
        if is_redirect(answer):
            return True
        is_web_page = is_success(status) and "html" in (answer.media_type or "html")
        try:
            body = b"" if is_web_page else await self._body(paused["requestId"])
            # HTTP/2 needs no length and cannot be told here, so compressed answers are taken on trust.
            if is_web_page and not (states_its_end(sent) or "content-encoding" in sent):
                check_markup(replace(answer, body=await self._markup(paused["requestId"])))
        except playwright.Error:
            return False  # cut off
        except TransientError as error:
            self.cut = error
            return False
        self.answer = replace(answer, body=body, rendered=is_web_page)
        return is_web_page

    async def _markup(self, request_id: str) -> bytes:
        """The page as it was sent, since Chromium closes whatever is left open. It can still be shown."""
        taken = await self._session.send("Fetch.getResponseBody", {"requestId": request_id})
        return b64decode(taken["body"]) if taken["base64Encoded"] else str(taken["body"]).encode()

    async def _body(self, request_id: str) -> bytes:
        """Reads no further than it takes to know that a file is too large."""
        taken = await self._session.send("Fetch.takeResponseBodyAsStream", {"requestId": request_id})
        body, chunk = bytearray(), dict[str, Any](eof=False)
        while not chunk["eof"] and len(body) <= MAX_PAGE_BYTES:
            chunk = await self._session.send("IO.read", {"handle": taken["stream"], "size": _CHUNK})
            body += b64decode(chunk["data"]) if chunk.get("base64Encoded") else chunk["data"].encode()
        await self._session.send("IO.close", {"handle": taken["stream"]})
        return bytes(body)


async def _close(tab: playwright.Page) -> None:
    with suppress(Exception):  # it is gone already, or the whole browser is
        await asyncio.wait_for(tab.close(), _SECONDS_TO_LET_GO)


def script(consent: str | None) -> str:
    """The parts share one scope, which the page cannot see into."""
    settings = {"boxAttribute": BOX_ATTRIBUTE, "maxBytes": MAX_PAGE_BYTES, "consent": selector(consent)}
    parts = "\n".join(files(__package__).joinpath("scripts", part).read_text("utf-8") for part in _PARTS)
    return f"((settings) => {{\n{parts}\n}})({json.dumps(settings)});"


def selector(css: str | None) -> dict[str, str] | None:
    """A CSS selector in the form that the script takes."""
    return {"css": css, "xpath": css2xpath(css)} if css else None
