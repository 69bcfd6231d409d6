"""What a site's robots.txt allows, as RFC 9309 reads it."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta

from protego import Protego

from airflow_provider_monitor.model.errors import (
    FetchError,
    HostPausedError,
    RedirectError,
    RefusedError,
    RobotsError,
)
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.time import is_recent
from airflow_provider_monitor.model.urls import origin_of, resolve
from airflow_provider_monitor.store.store import Store

FRESH_FOR = timedelta(hours=1)
LONGEST_CRAWL_DELAY = 60
_MAX_BYTES = 512 * 1024
_RETRY_AFTER = timedelta(seconds=30)
_NAMED_AGENT = re.compile(r"user[- ]?agent[ \t:]+([^#\r\n]+)")
_CONTACT = re.compile(r"[^\s(;]*(?:://|@|www\.)[^\s);]*")


class _Rules:
    """A parsed robots.txt, and the name of its group for our user agent."""

    def __init__(self, text: str, user_agent: str) -> None:
        self.file = Protego.parse(text)
        self.agent = _our_name_in(text, user_agent)


class Robots:
    """The robots.txt of each origin, cached in this process and in the store."""

    def __init__(self, store: Store, user_agent: str, download: Callable[[str], Awaitable[Page]]) -> None:
        self._store = store
        self._agent = user_agent
        self._download = download
        self._cached: dict[str, tuple[_Rules | FetchError, datetime]] = {}
        self._loading: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def permit(self, url: str) -> float:
        """Raises unless the URL may be requested. Returns the site's `Crawl-delay` in seconds."""
        rules = await self._rules(origin_of(url))
        if not rules.file.can_fetch(url, rules.agent):
            raise RobotsError("robots.txt does not allow it", url=url)
        return min(rules.file.crawl_delay(rules.agent) or 0, LONGEST_CRAWL_DELAY)

    async def sitemaps(self, url: str) -> list[str]:
        named = (await self._rules(origin_of(url))).file.sitemaps
        return [sitemap for reference in named if (sitemap := resolve(reference, url))]

    async def _rules(self, origin: str) -> _Rules:
        async with self._loading[origin]:
            if origin not in self._cached or self._cached[origin][1] <= datetime.now(UTC):
                self._cached[origin] = await self._load(origin)
        rules = self._cached[origin][0]
        if isinstance(rules, HostPausedError):
            raise rules
        if isinstance(rules, FetchError):  # the rules are unknown, so we wait and do not exclude
            raise FetchError(f"{origin}/robots.txt cannot be read: {rules}", retry_at=rules.retry_at)
        return rules

    async def _load(self, origin: str) -> tuple[_Rules | FetchError, datetime]:
        """The rules or why they are unknown, and when to load them again."""
        now = datetime.now(UTC)
        with self._store.read() as tables:
            stored = tables.hosts.robots(origin)
        if stored and is_recent(stored[1], now, FRESH_FOR):
            return _Rules(stored[0], self._agent), stored[1] + FRESH_FOR
        try:
            text = await self._text(origin)
        except RefusedError:  # it may only redirect to a private address; the guard checks each page too
            return _Rules(stored[0] if stored else "", self._agent), now + _RETRY_AFTER
        except FetchError as error:
            return _Rules(stored[0], self._agent) if stored else error, now + _RETRY_AFTER
        with self._store.write(origin) as tables:
            tables.hosts.save_robots(origin, text, now)
        return _Rules(text, self._agent), now + FRESH_FOR

    async def _text(self, origin: str) -> str:
        try:
            page = await self._download(f"{origin}/robots.txt")
        except FetchError as error:
            is_absent = error.status is not None and 400 <= error.status < 500 and error.status != 429
            if is_absent or isinstance(error, RedirectError):
                return ""
            raise
        return _whole_lines(page.body).decode("utf-8-sig", errors="replace")


def _whole_lines(body: bytes) -> bytes:
    """The body, cut to the size limit at a line end. Half a rule forbids more, at worst `Disallow: /`."""
    return body if len(body) <= _MAX_BYTES else b"\n".join(body[: _MAX_BYTES + 1].splitlines()[:-1])


def _our_name_in(text: str, user_agent: str) -> str:
    """The longest agent name in the file that is a whole word of our user agent, else `*`."""
    # Protego alone would take the group for `ai` as ours, or one for `bot` if our contact URL ends so.
    products = _CONTACT.sub("", user_agent.lower())
    names = {name.replace("*", "").strip() for name in _NAMED_AGENT.findall(text.lower())}
    present = (name for name in names if name and name in products)
    ours = (name for name in present if re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", products))
    return max(sorted(ours), key=len, default="*")
