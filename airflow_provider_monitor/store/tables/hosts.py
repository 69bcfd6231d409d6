"""What all processes share about a host: its queue of request slots, its pause and its robots.txt."""

import json
import time
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple, Self

from sqlalchemy import bindparam, select, update

from airflow_provider_monitor.store.schema import host_queues, robots
from airflow_provider_monitor.store.tables.base import TableGateway

_NAMED = host_queues.c.host == bindparam("name")
_READ = select(host_queues.c.queue).where(_NAMED)
_REPLACE = update(host_queues).where(_NAMED, host_queues.c.queue == bindparam("expected"))
_REPLACE_IDLE = update(host_queues).where(_NAMED, host_queues.c.idle_at <= bindparam("now"))


class Slot(NamedTuple):
    """One request's place in a host's queue. Its times are Unix times."""

    owner: str
    number: int
    low_priority: bool
    asked_at: float
    delay: float
    is_granted: bool = False
    starts_at: float = 0
    leased_until: float = 0
    sent_at: float | None = None


class HostQueue(NamedTuple):
    """The requests to a host that are in flight or waiting, and the Unix times before which none may go."""

    next_at: float = 0
    paused_until: float = 0
    written_at: float = 0
    slot_seconds: float = 0
    """How long the last slot was held."""
    slots: tuple[Slot, ...] = ()

    @classmethod
    def from_json(cls, text: str) -> Self:
        *numbers, slots = json.loads(text)
        return cls._make([*numbers, tuple(Slot(*slot) for slot in slots)])

    @property
    def idle_at(self) -> float:
        """From when it is as good as an empty queue."""
        return max(self.next_at, self.paused_until, *(slot.leased_until for slot in self.slots))


QueueChange = Callable[[HostQueue, float], HostQueue]
"""Returns the new queue, given the present one and the time."""


class StoredRobots(NamedTuple):
    """An origin's robots.txt, and the download of it that is under way or has last failed."""

    rules: str = ""
    fetched_at: datetime | None = None
    owner: str | None = None
    leased_until: datetime | None = None
    failure: str | None = None
    failed_at: datetime | None = None


class Hosts(TableGateway):
    def change_queue(self, host: str, change: QueueChange, expected: HostQueue) -> HostQueue:
        """Stores the changed queue and returns it. It needs no lock, and starts again if another was first.

        It takes one statement if the queue is as `expected`, or if both are idle.
        """
        stored = json.dumps(expected) if expected.idle_at > time.time() else None
        while True:
            now = time.time()
            queue = change(HostQueue.from_json(stored) if stored else HostQueue(), now)._replace(
                written_at=now
            )
            row = {"queue": json.dumps(queue), "idle_at": queue.idle_at}
            conditions = {"name": host, "expected": stored, "now": now}
            if self.db.execute(_REPLACE if stored else _REPLACE_IDLE, row | conditions).rowcount:
                return queue
            if not (stored := self.db.scalar(_READ, {"name": host})):
                empty = {"host": host, "queue": json.dumps(HostQueue()), "idle_at": 0}
                self.db.execute(self._insert(host_queues).on_conflict_do_nothing(), empty)

    def robots(self, origin: str) -> StoredRobots:
        query = select(*robots.c[StoredRobots._fields]).where(robots.c.origin == origin)
        return StoredRobots(*self.db.execute(query).first() or ())

    def save_robots(self, origin: str, stored: StoredRobots) -> None:
        self._upsert(robots, origin=origin, **stored._asdict())
