"""Gives each request its turn at a host, in step with every other process that shares the store."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.fetch.status import LONGEST_WAIT
from airflow_provider_monitor.model.errors import FetchError, HostPausedError
from airflow_provider_monitor.store.store import Store
from airflow_provider_monitor.store.tables.hosts import HostLimits, SlotDecision
from airflow_provider_monitor.store.tables.leases import new_lease_owner

# With no delay to keep, one turn serves many requests, so the store is not written for each.
_SHARED_TURN = timedelta(seconds=1)
_ASK_AGAIN_SECONDS = (0.02, 0.5)
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass
class _Turn:
    slot_id: int
    ends_at: datetime


@dataclass
class _Host:
    lanes: asyncio.Semaphore
    paused_until: datetime = _LONG_AGO
    spare_turns: list[_Turn] = field(default_factory=list)


class HostThrottle:
    def __init__(self, store: Store, fetch: Fetch, *, low_priority: bool = False) -> None:
        self._store = store
        self._fetch = fetch
        self._patient = low_priority
        self._owner = new_lease_owner()
        self._hosts: dict[str, _Host] = defaultdict(lambda: _Host(asyncio.Semaphore(fetch.concurrency)))
        self._sweeper: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def slot(self, name: str, least_delay: float = 0) -> AsyncIterator[None]:
        """If the request fails with a time to come back, the host is left alone until then."""
        host = self._hosts[name]
        delay = timedelta(seconds=max(self._fetch.delay, least_delay))
        async with host.lanes:
            slot = await self._spare_turn(name) or await self._wait_for_turn(name, delay)
            try:
                yield
            except FetchError as error:
                if error.status and error.retry_at:
                    await self._pause(name, error.retry_at)
                raise
            finally:
                if delay:
                    await self._leave(name, slot.slot_id)
                else:
                    host.spare_turns.append(slot)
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

        def save() -> None:
            with self._store.write(name) as tables:
                tables.hosts.pause(name, until, datetime.now(UTC))

        await asyncio.to_thread(save)

    async def _spare_turn(self, name: str) -> _Turn | None:
        host = self._hosts[name]
        while host.spare_turns:
            slot = host.spare_turns.pop()
            if host.paused_until <= datetime.now(UTC) < slot.ends_at:
                return slot
            await self._leave(name, slot.slot_id)
        return None

    async def _sweep(self) -> None:
        """Gives back turns that we have stopped using, since other processes may be waiting."""
        while True:
            await asyncio.sleep(_SHARED_TURN.total_seconds() / 4)
            for name, host in list(self._hosts.items()):
                while host.spare_turns and host.spare_turns[0].ends_at <= datetime.now(UTC):
                    await self._leave(name, host.spare_turns.pop(0).slot_id)

    async def _wait_for_turn(self, name: str, delay: timedelta) -> _Turn:
        lease = timedelta(seconds=2 * self._fetch.timeout) + LONGEST_WAIT
        limits = HostLimits(name, self._owner, self._fetch.concurrency, delay, lease, self._patient)
        slot_id, (pause, longest_pause) = None, _ASK_AGAIN_SECONDS
        while not (answer := await asyncio.to_thread(self._ask, limits, slot_id)).granted:
            slot_id, now = answer.slot_id, datetime.now(UTC)
            if answer.paused_until > now + LONGEST_WAIT:
                await self._leave(name, slot_id)
                until = answer.paused_until
                raise HostPausedError(f"{name} asked us to stay away until {until:%F %T} UTC", retry_at=until)
            await asyncio.sleep(min(max((answer.not_before - now).total_seconds(), pause), 5))
            pause = min(pause * 1.3, longest_pause)
        return _Turn(answer.slot_id, datetime.now(UTC) + _SHARED_TURN)

    def _ask(self, limits: HostLimits, slot_id: int | None) -> SlotDecision:
        with self._store.write(limits.host) as tables:
            return tables.hosts.request_slot(limits, slot_id, datetime.now(UTC))

    async def _leave(self, name: str, slot_id: int) -> None:
        def leave() -> None:
            with self._store.write(name) as tables:
                tables.hosts.release_slot(slot_id)

        await asyncio.to_thread(leave)
