"""Each site's robots.txt. One process downloads it, and all that share the store use that copy."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from protego import Protego

from airflow_provider_monitor.fetch.host_queue import LEASE_SECONDS, RENEWAL_SECONDS
from airflow_provider_monitor.fetch.robots_rules import parse_robots
from airflow_provider_monitor.model.errors import (
    FetchError,
    HostPausedError,
    RedirectError,
    RefusedError,
    RobotsError,
    StoreError,
)
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.time import is_recent
from airflow_provider_monitor.model.urls import origin_of, resolve
from airflow_provider_monitor.store.store import Store
from airflow_provider_monitor.store.tables.base import storable
from airflow_provider_monitor.store.tables.hosts import StoredRobots
from airflow_provider_monitor.store.tables.leases import is_lease_over, new_lease_owner

FRESH_FOR = timedelta(hours=1)
LONGEST_CRAWL_DELAY = 60
_MAX_BYTES = 512 * 1024
_RETRY_AFTER = timedelta(seconds=30)
_WAIT_SECONDS = (0.1, 2)  # the first and the longest pause while another process downloads the file


class _Cached(NamedTuple):
    rules: Protego | FetchError
    """The rules, or why they are unknown."""
    since: datetime
    lasts: timedelta


# By store, and then by user agent and origin. A process that lives long makes many `Robots`.
_FRESH_RULES = WeakKeyDictionary[Store, dict[tuple[str, str], _Cached]]()


class Robots:
    """The robots.txt of each origin. Without `download`, only stored copies are used, however old."""

    def __init__(
        self, store: Store, user_agent: str, download: Callable[[str], Awaitable[Page]] | None = None
    ) -> None:
        self._store = store
        self._agent = user_agent
        self._download = download
        self._fresh = _FRESH_RULES.setdefault(store, {})
        self._provisional: dict[tuple[str, str], _Cached] = {}
        self._loading: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def permit(self, url: str) -> float:
        """Raises unless the URL may be requested. Returns the site's `Crawl-delay` in seconds."""
        rules = await self._rules(origin_of(url))
        if not rules.can_fetch(url, "*"):
            raise RobotsError("robots.txt does not allow it", url=url)
        return min(rules.crawl_delay("*") or 0, LONGEST_CRAWL_DELAY)

    async def sitemaps(self, url: str) -> list[str]:
        named = (await self._rules(origin_of(url))).sitemaps
        return [sitemap for reference in named if (sitemap := resolve(reference, url))]

    async def _rules(self, origin: str) -> Protego:
        key = self._agent, origin
        async with self._loading[origin]:
            cached = self._provisional.get(key) or self._fresh.get(key)
            if not (cached and is_recent(cached.since, datetime.now(UTC), cached.lasts)):
                self._provisional.pop(key, None)
                cached = await self._load(origin)
                (self._fresh if cached.lasts == FRESH_FOR else self._provisional)[key] = cached
        rules = cached.rules
        if isinstance(rules, HostPausedError):
            raise rules
        if isinstance(rules, FetchError):  # the rules are unknown, so we wait and do not exclude
            raise FetchError(f"{origin}/robots.txt cannot be read: {rules}", retry_at=rules.retry_at)
        return rules

    async def _load(self, origin: str) -> _Cached:
        """Uses the stored copy, or downloads the file, or waits for the process that is doing so."""
        began, owner, (pause, longest_pause) = datetime.now(UTC), new_lease_owner(), _WAIT_SECONDS
        stored = await asyncio.to_thread(self._read, origin)
        while True:
            if stored.fetched_at and is_recent(stored.fetched_at, datetime.now(UTC), FRESH_FOR):
                return _Cached(parse_robots(stored.rules, self._agent), stored.fetched_at, FRESH_FOR)
            if self._download is None:
                return self._fall_back(stored, FetchError("it is not stored"))
            if stored.failure and stored.failed_at and began <= stored.failed_at <= datetime.now(UTC):
                return self._fall_back(stored, FetchError(stored.failure))
            if stored.owner == owner:
                try:
                    stored = await self._download_for_all(origin, owner, self._download)
                except FetchError as error:
                    return self._fall_back(stored, error)
            elif is_lease_over(stored.owner, stored.leased_until, datetime.now(UTC)):
                stored = await asyncio.to_thread(self._lease, origin, owner, stored)
            else:
                await asyncio.sleep(pause)
                pause = min(2 * pause, longest_pause)
                stored = await asyncio.to_thread(self._read, origin)

    def _fall_back(self, stored: StoredRobots, error: FetchError) -> _Cached:
        """The old copy for a short while or, if there is none, the error."""
        # A refused one may only redirect to a private address. The guard checks each page too.
        has_rules = stored.fetched_at or isinstance(error, RefusedError)
        rules = parse_robots(stored.rules, self._agent) if has_rules else error
        return _Cached(rules, datetime.now(UTC), _RETRY_AFTER)

    async def _download_for_all(
        self, origin: str, owner: str, download: Callable[[str], Awaitable[Page]]
    ) -> StoredRobots:
        """Downloads the file, and stores the outcome for the processes that wait."""
        outcome: dict[str, Any] = {}
        renewing = asyncio.create_task(self._keep_lease(origin, owner))
        try:
            outcome = {"rules": await _text(origin, download), "fetched_at": datetime.now(UTC)}
        except (RefusedError, HostPausedError):
            raise  # no answer is needed to know these, so each process finds them for itself
        except FetchError as error:
            outcome = {"failure": storable(str(error)), "failed_at": datetime.now(UTC)}
            raise
        finally:
            renewing.cancel()
            stored = await asyncio.to_thread(self._end_lease, origin, outcome)
        return stored

    async def _keep_lease(self, origin: str, owner: str) -> None:
        while True:
            await asyncio.sleep(RENEWAL_SECONDS)
            with suppress(StoreError):  # storing the outcome reports it
                await asyncio.to_thread(self._lease, origin, owner)

    def _read(self, origin: str) -> StoredRobots:
        with self._store.read() as tables:
            return tables.hosts.robots(origin)

    def _lease(self, origin: str, owner: str, seen: StoredRobots | None = None) -> StoredRobots:
        """Renews the owner's lease, or gives it one if nothing has changed since `seen`."""
        with self._store.write(origin) as tables:
            if (stored := tables.hosts.robots(origin)) == seen or stored.owner == owner:
                until = datetime.now(UTC) + timedelta(seconds=LEASE_SECONDS)
                tables.hosts.save_robots(origin, stored := stored._replace(owner=owner, leased_until=until))
        return stored

    def _end_lease(self, origin: str, outcome: dict[str, Any]) -> StoredRobots:
        with self._store.write(origin) as tables:
            stored = tables.hosts.robots(origin)._replace(owner=None, leased_until=None, **outcome)
            tables.hosts.save_robots(origin, stored)
        return stored


async def _text(origin: str, download: Callable[[str], Awaitable[Page]]) -> str:
    try:
        page = await download(f"{origin}/robots.txt")
    except FetchError as error:
        is_absent = error.status is not None and 400 <= error.status < 500 and error.status != 429
        if is_absent or isinstance(error, RedirectError):
            return ""
        raise
    return _whole_lines(page.body).decode("utf-8-sig", errors="replace").replace("\x00", "")


def _whole_lines(body: bytes) -> bytes:
    """The body, cut to the size limit at a line end. Half a rule forbids more, at worst `Disallow: /`."""
    return body if len(body) <= _MAX_BYTES else b"\n".join(body[: _MAX_BYTES + 1].splitlines()[:-1])
