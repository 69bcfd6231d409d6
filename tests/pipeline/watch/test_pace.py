from datetime import UTC, datetime, timedelta
from statistics import mean

import pytest

from airflow_provider_monitor.pipeline.watch.pace import LONGEST, SHORTEST, Pace
from benchmarks.newsrooms import daily, simulate, weekly

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


def after_quiet_weeks():
    return Pace(seen_at=NOON, hours=(5.0,) * 168)


@pytest.mark.parametrize("newsroom", [daily, weekly])
def test_it_halves_the_delay_of_a_fixed_interval_and_misses_nothing(newsroom):
    auto, fixed, _ = simulate(newsroom, seed=5, weeks=(2, 2))

    assert mean(auto.delays) < mean(fixed.delays) / 2
    assert not auto.missed


def test_it_starts_fast_and_slows_to_an_hour():
    assert Pace().interval(NOON) == SHORTEST
    assert after_quiet_weeks().interval(NOON) == LONGEST


def test_a_burst_is_followed_at_once():
    now, stories = NOON + LONGEST, ["a", "b", "c", "d"]

    assert after_quiet_weeks().after(now, stories, stories).interval(now) == SHORTEST


def test_stories_that_fall_off_fast_keep_the_checks_close_long_after():
    pace, now = after_quiet_weeks(), NOON
    for story in "abcd":
        now += timedelta(minutes=12)
        pace = pace.after(now, [story], [story])

    assert pace.interval(now + timedelta(days=2, hours=9)) == timedelta(minutes=4)
