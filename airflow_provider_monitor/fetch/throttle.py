"""Limits the requests to each host, together with every other process that shares the store."""

import asyncio
import itertools
import threading
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial

from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.fetch import host_queue
from airflow_provider_monitor.fetch.status_and_retries import LONGEST_WAIT
from airflow_provider_monitor.model.errors import FetchError, HostPausedError, StoreError
from airflow_provider_monitor.store.store import Store
from airflow_provider_monitor.store.tables.hosts import HostQueue, QueueChange, Slot
from airflow_provider_monitor.store.tables.leases import new_lease_owner

# With no delay to keep, a slot is used again for this long, so the store is not written for each request.
_REUSE_SECONDS = 1


@dataclass
class _Host:
    semaphore: asyncio.Semaphore
    queue: HostQueue = field(default_factory=HostQueue)
    """As this throttle last wrote it."""
    writing: threading.Lock = field(default_factory=threading.Lock)
    idle_slots: list[Slot] = field(default_factory=list)
    busy_slots: dict[int, Slot] = field(default_factory=dict)
    """By number."""


class HostThrottle:
    """Keeps the section's `delay` and `concurrency`, and any pause that a host has asked for."""

    def __init__(self, store: Store, fetch: Fetch, *, low_priority: bool = False) -> None:
        self._store = store
        self._fetch = fetch
        self._low_priority = low_priority
        self._owner = new_lease_owner()
        self._numbers = itertools.count()
        self._hosts: dict[str, _Host] = defaultdict(lambda: _Host(asyncio.Semaphore(fetch.concurrency)))
        self._upkeep: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def slot(
        self, name: str, min_delay: float = 0, *, goes_first: bool = False
    ) -> AsyncIterator[asyncio.Event]:
        """Holds a slot at the host for one request. An error with a `Retry-After` pauses the host.

        Set the event once the request has left. The delay counts from then, or else from the block's end.
        """
        host, delay = self._hosts[name], max(self._fetch.delay, min_delay)
        async with host.semaphore:
            slot = await self._idle_slot(name, delay) or await self._wait_for_slot(name, delay, goes_first)
            host.busy_slots[slot.number], sent = slot, asyncio.Event()
            self._upkeep = self._upkeep or asyncio.create_task(self._keep_up())
            noting = asyncio.create_task(self._note_sent(name, slot, sent)) if delay else None
            try:
                yield sent
            except FetchError as error:
                if error.status and error.retry_at:
                    await self._change(name, partial(host_queue.pause, until=error.retry_at.timestamp()))
                raise
            finally:
                slot = host.busy_slots.pop(slot.number)
                if noting:
                    noting.cancel()
                    await self._release(name, slot)
                else:
                    host.idle_slots.append(slot)

    async def close(self) -> None:
        if self._upkeep:
            self._upkeep.cancel()
        for name, host in list(self._hosts.items()):
            for slot in host.queue.slots:
                if slot.owner == self._owner:
                    await self._release(name, slot)

    async def _idle_slot(self, name: str, delay: float) -> Slot | None:
        host = self._hosts[name]
        while host.idle_slots:
            slot = host.idle_slots.pop()
            if not delay and host.queue.paused_until <= time.time() and _is_reusable(slot):
                return slot
            await self._release(name, slot)
        return None

    async def _wait_for_slot(self, name: str, delay: float, goes_first: bool) -> Slot:
        """Reserves a time and sleeps until then. It then asks again, since the host may have been paused."""
        low_priority, asked_at = (False, 0.0) if goes_first else (self._low_priority, time.time())
        slot = Slot(self._owner, next(self._numbers), low_priority, asked_at, delay)
        ask = partial(host_queue.ask, slot=slot, concurrency=self._fetch.concurrency)
        try:
            while not (queue := await self._change(name, ask)).slots[-1].is_granted:
                if queue.paused_until > time.time() + LONGEST_WAIT.total_seconds():
                    until = datetime.fromtimestamp(queue.paused_until, UTC)
                    message = f"{name} asked us to stay away until {until:%F %T} UTC"
                    raise HostPausedError(message, retry_at=until)
                wake_at = host_queue.wake_time(queue.slots[-1].starts_at, queue.written_at)
                await asyncio.sleep(wake_at - max(time.time(), queue.written_at))
        except (HostPausedError, asyncio.CancelledError):
            await self._release(name, slot)
            raise
        return queue.slots[-1]

    async def _note_sent(self, name: str, slot: Slot, sent: asyncio.Event) -> None:
        await sent.wait()
        self._hosts[name].busy_slots[slot.number] = slot = slot._replace(sent_at=time.time())
        await asyncio.sleep(slot.delay / 2)  # most requests end sooner, and their release tells the store
        with suppress(StoreError):  # the release reports it
            await self._change(name, partial(host_queue.note_sent, slot=slot))

    async def _keep_up(self) -> None:
        """Releases the slots that we have stopped using, and renews those of long requests."""
        renewal_seconds = host_queue.RENEWAL_SECONDS
        renew_at = time.monotonic() + renewal_seconds
        while True:
            await asyncio.sleep(renewal_seconds if self._fetch.delay else _REUSE_SECONDS / 4)
            if is_renewal_due := time.monotonic() >= renew_at:
                renew_at = time.monotonic() + renewal_seconds
            for name, host in list(self._hosts.items()):
                with suppress(StoreError):  # the next request reports it
                    while host.idle_slots and not _is_reusable(host.idle_slots[0]):
                        await self._release(name, host.idle_slots.pop(0))
                    for slot in list(host.busy_slots.values()) if is_renewal_due else ():
                        await self._change(name, partial(host_queue.renew, slot=slot))

    async def _release(self, name: str, slot: Slot) -> None:
        await self._change(name, partial(host_queue.release, slot=slot))

    async def _change(self, name: str, change: QueueChange) -> HostQueue:
        """Changes the host's queue from a thread, since the store may keep it waiting."""
        host = self._hosts[name]

        def write() -> HostQueue:
            with host.writing, self._store.autocommit() as tables:
                host.queue = tables.hosts.change_queue(name, change, host.queue)
                return host.queue

        return await asyncio.to_thread(write)


def _is_reusable(slot: Slot) -> bool:
    return 0 <= time.time() - slot.starts_at < _REUSE_SECONDS
