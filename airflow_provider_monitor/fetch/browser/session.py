"""The network side of a Chromium tab: it intercepts requests, and records the last navigation's response.

Playwright's routes would stop every request in Python and turn the cache off. Chromium's own interception
can be limited to documents, media and the hosts that get a connection's headers.
"""

import asyncio
from base64 import b64decode
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Self

from playwright import async_api as playwright

from airflow_provider_monitor.fetch.credentials import Credentials
from airflow_provider_monitor.fetch.http import KEPT_HEADERS, check_markup, states_its_end
from airflow_provider_monitor.fetch.status_and_retries import is_redirect, is_success
from airflow_provider_monitor.model.errors import TransientError
from airflow_provider_monitor.model.page import MAX_PAGE_BYTES, Page

_INTERCEPTED = [{"resourceType": "Media"}, {"resourceType": "Document", "requestStage": "Response"}]
_CHUNK = 1024 * 1024
_SECONDS_TO_CLOSE = 3


class TabSession:
    """A Playwright page with its DevTools session. It is used again for one `Tab` after another."""

    def __init__(
        self, page: playwright.Page, cdp: playwright.CDPSession, frame_id: str, credentials: Credentials
    ) -> None:
        self.page = page
        self.credentials = credentials
        self._cdp = cdp
        self._frame_id = frame_id
        self.response: Page | None = None
        """The last response. It has a body only if there is nothing to render: an error, a feed, a file."""
        self.unreachable_url: str | None = None
        """The URL of a navigation that got no response."""
        self.cut_error: TransientError | None = None
        """Why the last response was not shown, if its markup was cut off."""

    @classmethod
    async def open(cls, context: playwright.BrowserContext, credentials: Credentials) -> Self:
        page = await context.new_page()
        cdp = await context.new_cdp_session(page)
        frame_id = (await cdp.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        session = cls(page, cdp, frame_id, credentials)
        page.on("popup", _close)
        cdp.on("Fetch.requestPaused", session._intercept)
        origins = {origin for login in credentials.logins if login.headers for origin in login.origins}
        patterns = [*_INTERCEPTED, *({"urlPattern": f"{origin}/*"} for origin in origins)]
        await cdp.send("Fetch.enable", {"patterns": patterns})
        return session

    async def clear(self) -> bool:
        """Leaves the page, which would go on running and making requests. False if that fails."""
        try:
            await self.page.goto("about:blank", wait_until="commit", timeout=_SECONDS_TO_CLOSE * 1000)
        except Exception:
            return False
        return True

    async def close(self) -> None:
        await _close(self.page)

    async def _intercept(self, paused: dict[str, Any]) -> None:
        request = {"requestId": paused["requestId"]}
        with suppress(Exception):  # the tab is gone, and its user gets an error of its own
            has_response = "responseStatusCode" in paused or "responseErrorReason" in paused
            if not has_response and paused["resourceType"] != "Media":
                await self._cdp.send("Fetch.continueRequest", request | self._headers(paused["request"]))
            elif has_response and await self._should_show(paused):
                await self._cdp.send("Fetch.continueRequest", request)
            else:
                await self._cdp.send("Fetch.failRequest", request | {"errorReason": "Failed"})

    def _headers(self, request: dict[str, Any]) -> dict[str, Any]:
        """The request's headers with the login's, for one hop. Playwright's would follow a redirect."""
        own = self.credentials.headers_for(request["url"])
        by_name = {name.lower(): (name, value) for name, value in (request["headers"] | own).items()}
        return {"headers": [{"name": name, "value": value} for name, value in by_name.values()]}

    async def _should_show(self, paused: dict[str, Any]) -> bool:
        """Records a response to the main frame, and says whether Chromium should render it."""
        if paused["frameId"] != self._frame_id:
            return True
        url, status = paused["request"]["url"], paused.get("responseStatusCode")
        self.response, self.unreachable_url = None, None if status else url
        self.cut_error = None
        if not status:
            return True
        sent = {header["name"].lower(): header["value"] for header in paused["responseHeaders"]}
        headers = {name: sent[name] for name in KEPT_HEADERS if name in sent}
        response = Page(url, b"", datetime.now(UTC), status=status, headers=headers)
        if is_redirect(response):
            return True
        is_web_page = is_success(status) and "html" in (response.media_type or "html")
        try:
            body = b"" if is_web_page else await self._body(paused["requestId"])
            # HTTP/2 needs no length and cannot be recognised here, so compressed responses are trusted.
            if is_web_page and not (states_its_end(sent) or "content-encoding" in sent):
                check_markup(replace(response, body=await self._markup(paused["requestId"])))
        except playwright.Error:
            return False  # cut off
        except TransientError as error:
            self.cut_error = error
            return False
        self.response = replace(response, body=body, rendered=is_web_page)
        return is_web_page

    async def _markup(self, request_id: str) -> bytes:
        """The page as it was sent, since Chromium closes whatever is left open. It can still be shown."""
        taken = await self._cdp.send("Fetch.getResponseBody", {"requestId": request_id})
        return b64decode(taken["body"]) if taken["base64Encoded"] else str(taken["body"]).encode()

    async def _body(self, request_id: str) -> bytes:
        """The body of a response that is not rendered. Reading stops soon after the size limit."""
        taken = await self._cdp.send("Fetch.takeResponseBodyAsStream", {"requestId": request_id})
        body, chunk = bytearray(), dict[str, Any](eof=False)
        while not chunk["eof"] and len(body) <= MAX_PAGE_BYTES:
            chunk = await self._cdp.send("IO.read", {"handle": taken["stream"], "size": _CHUNK})
            body += b64decode(chunk["data"]) if chunk.get("base64Encoded") else chunk["data"].encode()
        await self._cdp.send("IO.close", {"handle": taken["stream"]})
        return bytes(body)


async def _close(page: playwright.Page) -> None:
    with suppress(Exception):  # it is gone already, or the whole browser is
        await asyncio.wait_for(page.close(), _SECONDS_TO_CLOSE)
