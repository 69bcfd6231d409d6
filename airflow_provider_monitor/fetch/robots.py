"""What a site's robots.txt allows, as RFC 9309 reads it."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta

from protego import Protego

from airflow_provider_monitor.model.errors import FetchError, HostPausedError, RedirectError, RefusedError
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.urls import origin_of, resolve
from airflow_provider_monitor.store.store import Store

FRESH_FOR = timedelta(hours=1)
LONGEST_CRAWL_DELAY = 60
_MAX_BYTES = 512 * 1024
_ASK_AGAIN_AFTER = timedelta(seconds=30)


class Robots:
    def __init__(self, store: Store, user_agent: str, download: Callable[[str], Awaitable[Page]]) -> None:
        self._store = store
        self._agent = user_agent
        self._download = download
        self._known: dict[str, tuple[Protego | FetchError, datetime]] = {}
        self._loading: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def permit(self, url: str) -> float:
        """Raises unless the URL may be requested. Gives the delay that the site asks for."""
        rules = await self._rules(origin_of(url))
        if not rules.can_fetch(url, self._agent):
            raise RefusedError("robots.txt does not allow it")
        return min(rules.crawl_delay(self._agent) or 0, LONGEST_CRAWL_DELAY)

    async def sitemaps(self, url: str) -> list[str]:
        named = (await self._rules(origin_of(url))).sitemaps
        return [sitemap for sitemap in (resolve(reference, url) for reference in named) if sitemap]

    async def _rules(self, origin: str) -> Protego:
        async with self._loading[origin]:
            if origin not in self._known or self._known[origin][1] <= datetime.now(UTC):
                self._known[origin] = await self._load(origin)
        rules = self._known[origin][0]
        if isinstance(rules, HostPausedError):
            raise rules
        if isinstance(rules, FetchError):  # the rules are unknown, so we wait and do not exclude
            raise FetchError(f"{origin}/robots.txt cannot be read: {rules}", retry_at=rules.retry_at)
        return rules

    async def _load(self, origin: str) -> tuple[Protego | FetchError, datetime]:
        now = datetime.now(UTC)
        with self._store.read() as tables:
            stored = tables.hosts.robots(origin)
        if stored and now < stored[1] + FRESH_FOR:
            return Protego.parse(stored[0]), stored[1] + FRESH_FOR
        try:
            text = await self._text(origin)
        except RefusedError:
            raise
        except FetchError as error:
            return Protego.parse(stored[0]) if stored else error, now + _ASK_AGAIN_AFTER
        with self._store.write(origin) as tables:
            tables.hosts.keep_robots(origin, text, now)
        return Protego.parse(text), now + FRESH_FOR

    async def _text(self, origin: str) -> str:
        try:
            page = await self._download(f"{origin}/robots.txt")
        except FetchError as error:
            is_absent = error.status is not None and 400 <= error.status < 500 and error.status != 429
            if is_absent or isinstance(error, RedirectError):
                return ""
            raise
        return page.body[:_MAX_BYTES].decode("utf-8-sig", errors="replace")
