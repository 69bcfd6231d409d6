"""Decides when each request to a host may go. It is given the host's queue and the time, and does no I/O."""

import heapq

from airflow_provider_monitor.model.time import CLOCKS_DIFFER_BY
from airflow_provider_monitor.store.tables.hosts import HostQueue, Slot
from airflow_provider_monitor.store.tables.leases import is_process_gone

LEASE_SECONDS = 30
"""How long a slot outlives a process that was killed. Its owner renews it until then."""
RENEWAL_SECONDS = 10
_GRACE_SECONDS = 2  # for a process that wakes late
_SLOT_SECONDS = (0.02, 1)  # the least and the most that a slot is expected to last from now


def ask(queue: HostQueue, now: float, slot: Slot, concurrency: int) -> HostQueue:
    """The queue with the slot last in it: granted, or with the time at which to ask again."""
    queue = _without(_current(queue, now), slot)
    granted = [other for other in queue.slots if other.is_granted]
    if len(granted) >= concurrency or any(map(_is_unsent, granted)):
        gone = {other.owner for other in granted if is_process_gone(other.owner)}
        queue = queue._replace(slots=tuple(other for other in queue.slots if other.owner not in gone))
    starts_at = _earliest_start(queue, now, slot, concurrency)
    if starts_at <= now:
        slot = slot._replace(is_granted=True, starts_at=now, leased_until=now + LEASE_SECONDS)
        return queue._replace(next_at=now + slot.delay if slot.delay else 0, slots=(*queue.slots, slot))
    slot = slot._replace(starts_at=starts_at, leased_until=wake_time(starts_at, now) + _GRACE_SECONDS)
    return queue._replace(slots=(*queue.slots, slot))


def wake_time(starts_at: float, now: float) -> float:
    """When a process that waits for a slot must ask again to keep its place."""
    return min(starts_at, now + LEASE_SECONDS)


def renew(queue: HostQueue, now: float, slot: Slot) -> HostQueue:
    queue = _current(queue, now)
    until = now + LEASE_SECONDS
    slots = (other._replace(leased_until=until) if _is_same(other, slot) else other for other in queue.slots)
    return queue._replace(slots=tuple(slots))


def note_sent(queue: HostQueue, now: float, slot: Slot) -> HostQueue:
    """Counts the delay from when the slot's request left or, if that is not known, from now."""
    queue, sent_at = _current(queue, now), now if slot.sent_at is None else min(slot.sent_at, now)
    slots = (other._replace(sent_at=sent_at) if _is_same(other, slot) else other for other in queue.slots)
    next_at = sent_at + slot.delay if slot.delay else 0
    return queue._replace(next_at=max(queue.next_at, next_at), slots=tuple(slots))


def release(queue: HostQueue, now: float, slot: Slot) -> HostQueue:
    if slot.is_granted:
        queue = note_sent(queue, now, slot)._replace(slot_seconds=now - slot.starts_at)
    return _without(_current(queue, now), slot)


def pause(queue: HostQueue, now: float, until: float) -> HostQueue:
    queue = _current(queue, now)
    return queue._replace(paused_until=max(queue.paused_until, until))


def _earliest_start(queue: HostQueue, now: float, slot: Slot, concurrency: int) -> float:
    """Plays the queue forward. What a granted request will do is a guess; the rest is reserved."""
    granted = [other for other in queue.slots if other.is_granted]
    ends = sorted(_expected_end(other, queue, now) for other in granted)
    free_at = ([now] * concurrency + ends)[-concurrency:]  # a heap, with a time for each connection
    duration = _bounded(max([queue.slot_seconds, *(now - other.starts_at for other in granted)]))
    unsent = (now + _bounded((now - other.starts_at) / 4) for other in granted if _is_unsent(other))
    next_at = max(now, queue.next_at, queue.paused_until, *unsent)
    ahead = (other for other in queue.slots if not other.is_granted and _rank(other) < _rank(slot))
    for other in sorted(ahead, key=lambda other: other.starts_at):
        start = max(next_at, free_at[0])
        if start + max(slot.delay, _SLOT_SECONDS[1]) < other.starts_at:
            break  # there is room before it, since others have left the queue
        start = max(start, other.starts_at)
        next_at = start + other.delay if other.delay or slot.delay else next_at
        heapq.heapreplace(free_at, start + duration)
    return max(next_at, free_at[0])


def _is_unsent(granted: Slot) -> bool:
    """Whether its delay may not have begun. A busy machine, a connection or Chromium can be slow to start."""
    return bool(granted.delay) and granted.sent_at is None


def _expected_end(slot: Slot, queue: HostQueue, now: float) -> float:
    """It lasts as long as the last one did. Once it is overdue, it is looked at ever less often."""
    age = now - slot.starts_at
    return now + _bounded(max(min(queue.slot_seconds, _SLOT_SECONDS[1]) - age, age / 4))


def _bounded(seconds: float) -> float:
    return min(max(seconds, _SLOT_SECONDS[0]), _SLOT_SECONDS[1])


def _rank(slot: Slot) -> tuple[bool, float]:
    return slot.low_priority, slot.asked_at


def _is_same(one: Slot, other: Slot) -> bool:
    return (one.owner, one.number) == (other.owner, other.number)


def _without(queue: HostQueue, slot: Slot) -> HostQueue:
    return queue._replace(slots=tuple(other for other in queue.slots if not _is_same(other, slot)))


def _current(queue: HostQueue, now: float) -> HostQueue:
    """The queue without the slots whose lease is over. If the clock was set back, so are its times."""
    if (ahead := queue.written_at - now) > CLOCKS_DIFFER_BY.total_seconds():
        slots = (
            slot._replace(starts_at=slot.starts_at - ahead, leased_until=slot.leased_until - ahead)
            for slot in queue.slots
        )
        queue = HostQueue(queue.next_at - ahead, queue.paused_until - ahead, slots=tuple(slots))
    return queue._replace(slots=tuple(slot for slot in queue.slots if slot.leased_until > now))
