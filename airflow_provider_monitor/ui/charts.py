"""The numbers behind bar charts. Templates draw them as SVG."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count
from typing import NamedTuple

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


class Period(NamedTuple):
    """The last `length` hours or days, the current one included."""

    length: int
    step: timedelta

    def starts(self, now: datetime) -> list[datetime]:
        last = now.replace(hour=now.hour if self.step == HOUR else 0, minute=0, second=0, microsecond=0)
        return [last - back * self.step for back in reversed(range(self.length))]


@dataclass(frozen=True)
class Chart:
    """Stacked bars, each with the start of its hour or day and its counts."""

    bars: list[tuple[datetime, Counter[str]]]
    series: Sequence[str]
    """What is stacked in each bar, from the bottom."""

    @classmethod
    def of(cls, counts: Mapping[datetime, Counter[str]], starts: list[datetime], *series: str) -> "Chart":
        return cls([(start, counts.get(start, Counter())) for start in starts], series)

    @property
    def peak(self) -> int:
        return max(sum(counts[name] for name in self.series) for _, counts in self.bars)

    @property
    def top(self) -> int:
        """The top of the axis: a round number, whose half is round too."""
        rounds = (digit * int(10**power) for power in count() for digit in (2, 4, 6, 10))
        return next(number for number in rounds if number >= self.peak)

    @property
    def totals(self) -> dict[str, int]:
        return {name: sum(counts[name] for _, counts in self.bars) for name in self.series}
