"""What all processes share about a host: its queue of request slots, its pauses and its robots.txt."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import delete, select, update

from airflow_provider_monitor.model.time import CLOCKS_DIFFER_BY
from airflow_provider_monitor.store.schema import hosts, robots, slots
from airflow_provider_monitor.store.tables.base import TableGateway
from airflow_provider_monitor.store.tables.leases import is_lease_over

_WAITING_LEASE = timedelta(seconds=15)  # renewed each time that the waiter asks


class HostLimits(NamedTuple):
    """How one process wants to use a host."""

    host: str
    owner: str
    concurrency: int
    delay: timedelta
    lease: timedelta
    low_priority: bool
    """Whether to let everyone else go first."""


class SlotDecision(NamedTuple):
    """The result of a request for a slot."""

    slot_id: int
    granted: bool
    not_before: datetime
    paused_until: datetime


class Hosts(TableGateway):
    def request_slot(self, limits: HostLimits, slot_id: int | None, now: datetime) -> SlotDecision:
        """Joins the host's queue or, with the `slot_id` of an earlier decision, asks again."""
        queue = self._live_slots(limits.host, now)
        if slot_id not in queue:
            asker = {"host": limits.host, "owner": limits.owner, "low_priority": limits.low_priority}
            new = slots.insert().values(**asker, active=False, leased_until=now + limits.lease)
            slot_id = self.db.execute(new.returning(slots.c.id)).scalar_one()
            queue[slot_id] = (False, limits.low_priority)
        assert slot_id is not None
        next_at, paused_until = self._times(limits.host, now)
        waiting = sorted((low_priority, id_) for id_, (active, low_priority) in queue.items() if not active)
        # With a delay only the first in line can go next. Without one, as many as there is room for.
        free = limits.concurrency - (len(queue) - len(waiting))
        room = min(free, 1) if limits.delay else free
        granted = waiting.index((limits.low_priority, slot_id)) < room and max(next_at, paused_until) <= now
        until = now + (limits.lease if granted else _WAITING_LEASE)
        self.db.execute(update(slots).where(slots.c.id == slot_id).values(active=granted, leased_until=until))
        if granted and limits.delay:
            self._save_times(limits.host, now + limits.delay, paused_until, now)
        return SlotDecision(slot_id, granted, max(next_at, paused_until), paused_until)

    def release_slot(self, slot_id: int) -> None:
        self.db.execute(delete(slots).where(slots.c.id == slot_id))

    def release_slots(self, host: str, owner: str) -> None:
        self.db.execute(delete(slots).where(slots.c.host == host, slots.c.owner == owner))

    def pause(self, host: str, until: datetime, now: datetime) -> None:
        next_at, paused_until = self._times(host, now)
        self._save_times(host, next_at, max(paused_until, until), now)

    def robots(self, origin: str) -> tuple[str, datetime] | None:
        """The stored robots.txt, and when it was fetched."""
        query = select(robots.c.rules, robots.c.fetched_at).where(robots.c.origin == origin)
        row = self.db.execute(query).first()
        return (row.rules, row.fetched_at) if row else None

    def save_robots(self, origin: str, rules: str, now: datetime) -> None:
        self._upsert(robots, origin=origin, rules=rules.replace("\x00", ""), fetched_at=now)

    def _times(self, host: str, now: datetime) -> tuple[datetime, datetime]:
        """When the next request may go, and when the host's own pause ends."""
        row = self.db.execute(select(hosts).where(hosts.c.name == host)).first()
        if row is None:
            return now, now
        ahead = (row.written_at or now) - now
        if ahead <= CLOCKS_DIFFER_BY:
            return row.next_at, row.paused_until
        # The clock has been set back, so the times go back with it.
        self._save_times(host, row.next_at - ahead, row.paused_until - ahead, now)
        return row.next_at - ahead, row.paused_until - ahead

    def _save_times(self, host: str, next_at: datetime, paused_until: datetime, now: datetime) -> None:
        self._upsert(hosts, name=host, next_at=next_at, paused_until=paused_until, written_at=now)

    def _live_slots(self, host: str, now: datetime) -> dict[int, tuple[bool, bool]]:
        """Whether each slot is active, and of low priority. Deletes those whose lease is over."""
        rows = self.db.execute(select(slots).where(slots.c.host == host)).all()
        leases = {row.owner: row.leased_until for row in sorted(rows, key=lambda row: row.leased_until)}
        expired = {owner for owner, until in leases.items() if is_lease_over(owner, until, now)}
        if expired:
            self.db.execute(delete(slots).where(slots.c.host == host, slots.c.owner.in_(expired)))
        return {row.id: (row.active, row.low_priority) for row in rows if row.owner not in expired}
