"""The queue's decisions, played on a simulated clock."""

import heapq
from itertools import pairwise

import pytest

from airflow_provider_monitor.fetch.host_queue import LEASE_SECONDS, ask, note_sent, pause, release, wake_time
from airflow_provider_monitor.store.tables.hosts import HostQueue, Slot

ELSEWHERE = "elsewhere|7@1.0|a"


def slot(number, delay=1, at=0, low_priority=False):
    return Slot(ELSEWHERE, number, low_priority, at + number / 1e6, delay)


def play(slots, concurrency=2, seconds=0.05, queue=None, late_by=0.003):
    """When each slot was granted, by its number, and how often the queue was asked."""
    queue, starts, asked = queue or HostQueue(), {}, 0
    events = sorted((each.asked_at, each) for each in slots)
    while events:
        now, each = heapq.heappop(events)
        if each.is_granted:
            queue = release(queue, now, each)
            continue
        queue, asked = ask(queue, now, each, concurrency), asked + 1
        if (answer := queue.slots[-1]).is_granted:
            starts[each.number] = now
            answer = answer._replace(sent_at=now)
            queue = note_sent(queue, now, answer)
            heapq.heappush(events, (now + seconds, answer))
        else:
            heapq.heappush(events, (wake_time(answer.starts_at, now) + late_by, each))
    return starts, asked


def test_those_who_wait_for_the_delay_hardly_ask_again():
    starts, asked = play([slot(number) for number in range(50)])
    assert list(starts) == list(range(50))
    assert all(1 <= later - earlier < 1.02 for earlier, later in pairwise(starts.values()))
    assert asked < 50 * 4


@pytest.mark.parametrize("delay", [0, 0.1])
@pytest.mark.parametrize("seconds", [0.3, 5])
def test_a_slow_host_is_kept_busy_within_its_concurrency(delay, seconds):
    starts, asked = play([slot(number, delay) for number in range(50)], seconds=seconds)
    times = list(starts.values())
    assert all(later - earlier >= seconds - 1e-6 for earlier, later in zip(times, times[2:], strict=False))
    assert times[-1] < 1.5 * 25 * seconds
    assert asked < 50 * (15 + 5 * seconds)


@pytest.mark.parametrize(
    ("tell", "sent_at", "next_at"), [(note_sent, 2.5, 3.5), (release, 2.5, 3.5), (release, None, 4)]
)
def test_the_delay_counts_from_when_a_late_request_left(tell, sent_at, next_at):
    queue = ask(HostQueue(), 0, slot(0), 2)
    late = queue.slots[-1]._replace(sent_at=sent_at)
    assert not ask(queue, 2, slot(1), 2).slots[-1].is_granted
    assert ask(tell(queue, 3, late), 3, slot(1), 2).slots[-1].starts_at == next_at


def test_a_live_request_goes_before_the_reservations_of_backfills():
    backfills = [slot(number, low_priority=True) for number in range(10)]
    starts, _ = play([*backfills, slot(10, at=2.5), slot(11, at=2.5)])
    assert list(starts) == [0, 1, 2, 10, 11, *range(3, 10)]


def test_a_pause_holds_for_those_who_have_reserved_a_time():
    queue = ask(ask(HostQueue(), 0, slot(0), 2), 0, slot(1), 2)
    assert ask(pause(queue, 0.5, until=8), 1, slot(1), 2).slots[-1].starts_at == 8


@pytest.mark.parametrize("delay", [0, 1, 20])
def test_a_machine_that_died_holds_a_host_no_longer_than_its_lease(delay):
    queue = HostQueue()
    for number in range(50):
        queue = ask(queue, 0, slot(number, delay), 1)
    starts, _ = play([slot(50, delay, at=1)], concurrency=1, queue=queue)
    assert LEASE_SECONDS <= starts[50] < 2 * LEASE_SECONDS + 5


def test_a_hosts_times_go_back_with_the_clock():
    queue = ask(HostQueue(), 3600, slot(0), 2)._replace(written_at=3600)
    assert ask(queue, 0, slot(1), 2).slots[-1].starts_at == 1
