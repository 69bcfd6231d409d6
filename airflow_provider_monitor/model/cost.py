"""The requests and the CPU time that a piece of work takes, and what a section gives for them."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal, Self

SortKey = Literal["stories", "requests", "cpu", "own", "delay"]

_measured: ContextVar["Cost | None"] = ContextVar("cost", default=None)


def cpu_with_children() -> float:
    """The CPU seconds of this process, and of the workers and browsers that it has ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


@dataclass
class Cost:
    requests: int = 0
    cpu_seconds: float = 0

    @contextmanager
    def measuring(self, cpu_clock: Callable[[], float] = cpu_with_children) -> Iterator[Self]:
        """Adds what the block takes."""
        token, start = _measured.set(self), cpu_clock()
        try:
            yield self
        finally:
            self.cpu_seconds += cpu_clock() - start
            _measured.reset(token)


@dataclass
class Figures:
    """What a section has cost and given of late."""

    stories_a_day: float = 0
    requests_a_day: float = 0
    cpu_seconds_a_day: float = 0
    own_share: float | None = None
    """The share of its stories that no other section has found. None if it has no story."""
    delay_seconds: float | None = None
    """The median time from publication to delivery."""

    def rank(self, key: SortKey) -> tuple[bool, float]:
        """A sort key: the largest first, but the smallest share of own stories. Unknown ones are last."""
        value = {
            "stories": self.stories_a_day,
            "requests": self.requests_a_day,
            "cpu": self.cpu_seconds_a_day,
            "own": self.own_share,
            "delay": self.delay_seconds,
        }[key]
        return value is None, (value or 0) * (1 if key == "own" else -1)


def count_request() -> None:
    """Adds a request to the cost that is being measured, if one is."""
    if cost := _measured.get():
        cost.requests += 1
