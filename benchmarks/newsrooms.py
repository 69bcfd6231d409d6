"""`watch: auto` beside a fixed interval, on simulated newsrooms: `python -m benchmarks.newsrooms`."""

import random
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from statistics import mean
from typing import NamedTuple

from airflow_provider_monitor.pipeline.watch.pace import Pace

_MONDAY = datetime(2026, 1, 5, tzinfo=UTC)
_MINUTE, _WEEK = timedelta(minutes=1), timedelta(weeks=1)
_POLL_EVERY = timedelta(minutes=15)


def wire(moment: datetime) -> float:
    """Stories an hour."""
    return (20 if moment.weekday() < 5 else 6) * (1 if 6 <= moment.hour < 22 else 0.15)


def daily(moment: datetime) -> float:
    """The print edition at five, six days a week, and a few updates in office hours."""
    if moment.weekday() == 6:
        return 0.01
    return 12 if moment.hour == 5 else 0.4 if 9 <= moment.hour < 18 else 0.01


def weekly(moment: datetime) -> float:
    return 6 if moment.weekday() == 3 and 10 <= moment.hour < 12 else 0.005


def burst(moment: datetime) -> float:
    """A story a day, and once in nine days an event of three hours, each time at another hour."""
    return 15 if (moment - _MONDAY) % timedelta(days=9, hours=7) < timedelta(hours=3) else 0.04


NEWSROOMS = (wire, daily, weekly, burst)


class Outcome(NamedTuple):
    requests: int
    delays: list[float]
    """In minutes, for each story that was seen."""
    missed: int


def simulate(
    rate: Callable[[datetime], float], seed: int, weeks: tuple[int, int] = (3, 4), listed: int = 20
) -> tuple[Outcome, Outcome, list[datetime]]:
    """`auto`, a fixed interval with as many requests, and the stories. `weeks` are to learn and to count."""
    chance, start = random.Random(seed), _MONDAY + weeks[0] * _WEEK
    end = start + weeks[1] * _WEEK
    minutes = (_MONDAY + step * _MINUTE for step in range((end - _MONDAY) // _MINUTE))
    stories = [each + chance.random() * _MINUTE for each in minutes if chance.random() < rate(each) / 60]
    checks = [each for each in _auto_checks(stories, end, listed) if each >= start]
    fixed = fixed_outcome(stories, start, end, len(checks), listed)
    return _outcome(stories, start, checks, listed), fixed, stories


def fixed_outcome(
    stories: Sequence[datetime], start: datetime, end: datetime, requests: int, listed: int
) -> Outcome:
    return _outcome(
        stories, start, [start + (end - start) * (n + 1) / requests for n in range(requests)], listed
    )


def _auto_checks(stories: Sequence[datetime], end: datetime, listed: int) -> Iterator[datetime]:
    pace, now, seen = Pace(), _MONDAY, 0
    while now < end:
        yield now
        newest = bisect_right(stories, now)
        if newest > seen or not pace.seen_at or now - pace.seen_at >= _POLL_EVERY:
            shown = range(max(newest - listed, 0), newest)
            pace, seen = pace.after(now, set(map(str, shown)), [str(n) for n in shown if n >= seen]), newest
        now += pace.interval(now)


def _outcome(
    stories: Sequence[datetime], start: datetime, checks: Sequence[datetime], listed: int
) -> Outcome:
    delays, missed = [], 0
    for number, published in enumerate(stories):
        if start <= published < checks[-1]:
            check = checks[bisect_right(checks, published)]
            if bisect_right(stories, check) - number > listed:
                missed += 1
            else:
                delays.append((check - published) / _MINUTE)
    return Outcome(len(checks), delays, missed)


def _row(name: str, auto: Sequence[Outcome], fixed: Sequence[Outcome]) -> str:
    delays = [mean(delay for each in kind for delay in each.delays) for kind in (auto, fixed)]
    missed = [sum(each.missed for each in kind) for kind in (auto, fixed)]
    a_day = sum(each.requests for each in auto) / len(auto) / 28
    cells = (
        name,
        f"{a_day:.0f}",
        *(f"{each:.1f}" for each in delays),
        f"{delays[0] / delays[1]:.2f}",
        *missed,
    )
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    print("| Newsroom | Checks a day | Mean delay, min | Fixed | Ratio | Missed | Fixed |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    everything = []
    for newsroom in NEWSROOMS:
        results = [simulate(newsroom, seed) for seed in range(3)]
        everything += results
        print(_row(newsroom.__name__, [each[0] for each in results], [each[1] for each in results]))
    requests = round(mean(each[0].requests for each in everything))
    span = (_MONDAY + 3 * _WEEK, _MONDAY + 7 * _WEEK)
    alike = [fixed_outcome(each[2], *span, requests, 20) for each in everything]
    print(_row("all four, with one fixed interval", [each[0] for each in everything], alike))
