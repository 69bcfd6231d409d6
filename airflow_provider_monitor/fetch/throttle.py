"""Limits the requests to each host, together with every other process that shares the store."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.fetch.status_and_retries import LONGEST_WAIT
from airflow_provider_monitor.model.errors import FetchError, HostPausedError
from airflow_provider_monitor.store.store import Store
from airflow_provider_monitor.store.tables.hosts import HostLimits, Hosts, SlotDecision
from airflow_provider_monitor.store.tables.leases import new_lease_owner

# With no delay to keep, a slot is used again for this long, so the store is not written for each request.
_SLOT_REUSE = timedelta(seconds=1)
_POLL_SECONDS = (0.02, 0.5)  # the first and the longest pause between two requests for a slot
_LONG_AGO = datetime.min.replace(tzinfo=UTC)

_Result = TypeVar("_Result")


@dataclass
class _Slot:
    id: int
    ends_at: datetime


@dataclass
class _Host:
    semaphore: asyncio.Semaphore
    paused_until: datetime = _LONG_AGO
    idle_slots: list[_Slot] = field(default_factory=list)


class HostThrottle:
    """Keeps the section's `delay` and `concurrency`, and any pause that a host has asked for."""

    def __init__(self, store: Store, fetch: Fetch, *, low_priority: bool = False) -> None:
        self._store = store
        self._fetch = fetch
        self._low_priority = low_priority
        self._owner = new_lease_owner()
        self._hosts: dict[str, _Host] = defaultdict(lambda: _Host(asyncio.Semaphore(fetch.concurrency)))
        self._sweeper: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def slot(self, name: str, min_delay: float = 0) -> AsyncIterator[None]:
        """Holds a slot at the host for one request. An error with a `Retry-After` pauses the host."""
        host = self._hosts[name]
        delay = timedelta(seconds=max(self._fetch.delay, min_delay))
        async with host.semaphore:
            slot = await self._idle_slot(name) or await self._wait_for_slot(name, delay)
            try:
                yield
            except FetchError as error:
                if error.status and error.retry_at:
                    await self._pause(name, error.retry_at)
                raise
            finally:
                if delay:
                    await self._release(name, slot.id)
                else:
                    host.idle_slots.append(slot)
                    self._sweeper = self._sweeper or asyncio.create_task(self._sweep())

    async def close(self) -> None:
        if self._sweeper:
            self._sweeper.cancel()
        for name in list(self._hosts):
            with self._store.write(name) as tables:
                tables.hosts.release_slots(name, self._owner)

    async def _pause(self, name: str, until: datetime) -> None:
        host = self._hosts[name]
        host.paused_until = max(host.paused_until, until)
        await self._write(name, lambda hosts: hosts.pause(name, until, datetime.now(UTC)))

    async def _idle_slot(self, name: str) -> _Slot | None:
        host = self._hosts[name]
        while host.idle_slots:
            slot = host.idle_slots.pop()
            if host.paused_until <= datetime.now(UTC) < slot.ends_at:
                return slot
            await self._release(name, slot.id)
        return None

    async def _sweep(self) -> None:
        """Releases slots that we have stopped using, since other processes may be waiting."""
        while True:
            await asyncio.sleep(_SLOT_REUSE.total_seconds() / 4)
            for name, host in list(self._hosts.items()):
                while host.idle_slots and host.idle_slots[0].ends_at <= datetime.now(UTC):
                    await self._release(name, host.idle_slots.pop(0).id)

    async def _wait_for_slot(self, name: str, delay: timedelta) -> _Slot:
        lease = timedelta(seconds=2 * self._fetch.timeout) + LONGEST_WAIT
        limits = HostLimits(name, self._owner, self._fetch.concurrency, delay, lease, self._low_priority)
        slot_id, (pause, longest_pause) = None, _POLL_SECONDS
        while not (decision := await self._request_slot(limits, slot_id)).granted:
            slot_id, now = decision.slot_id, datetime.now(UTC)
            if decision.paused_until > now + LONGEST_WAIT:
                await self._release(name, slot_id)
                until = decision.paused_until
                raise HostPausedError(f"{name} asked us to stay away until {until:%F %T} UTC", retry_at=until)
            await asyncio.sleep(min(max((decision.not_before - now).total_seconds(), pause), 5))
            pause = min(pause * 1.3, longest_pause)
        return _Slot(decision.slot_id, datetime.now(UTC) + _SLOT_REUSE)

    async def _request_slot(self, limits: HostLimits, slot_id: int | None) -> SlotDecision:
        return await self._write(
            limits.host, lambda hosts: hosts.request_slot(limits, slot_id, datetime.now(UTC))
        )

    async def _release(self, name: str, slot_id: int) -> None:
        await self._write(name, lambda hosts: hosts.release_slot(slot_id))

    async def _write(self, name: str, change: Callable[[Hosts], _Result]) -> _Result:
        """Runs one transaction in a thread, since it may wait for the host's lock."""

        def write() -> _Result:
            with self._store.write(name) as tables:
                return change(tables.hosts)

        return await asyncio.to_thread(write)
