"""Learns when a section publishes and how long its stories stay listed, for `watch: auto`."""
# ruff: noqa: RUF012 (pydantic copies defaults)

from collections.abc import Collection
from datetime import datetime, timedelta
from math import sqrt
from typing import Self
from zoneinfo import ZoneInfo

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.model.record import Record

SHORTEST, LONGEST = timedelta(minutes=1), timedelta(hours=1)
_HOUR = timedelta(hours=1)
_HOURS_A_DAY, _HOURS_A_WEEK = 24, 168
_AT_ONE_STORY_AN_HOUR = timedelta(minutes=3)
_KEPT_EACH_WEEK = 0.8  # of what earlier weeks showed
_BURST_HALF_LIFE = timedelta(minutes=15)
_CHECKS_A_STAY = 3
_STAYS_KEPT, _STAYS_REMEMBERED = 10, timedelta(weeks=4)
_ODD_STAYS = 2  # an editor may withdraw a story at once
_STORIES_FOLLOWED = 200


def shortest_interval(config: SectionConfig) -> timedelta:
    return config.watch if isinstance(config.watch, timedelta) else SHORTEST


class Pace(Record):
    """What a section's checks have seen. The times that it is given must have the section's zone."""

    seen_at: datetime | None = None
    stories: tuple[float, ...] = (0.0,) * _HOURS_A_WEEK
    """The new stories of each hour of the week. Older weeks count less."""
    hours: tuple[float, ...] = (0.0,) * _HOURS_A_WEEK
    """How long each hour of the week has been watched, counted in the same way."""
    burst: float = 0
    """The latest stories, each counting half after `_BURST_HALF_LIFE`."""
    listed_since: dict[str, datetime] = {}
    stays: tuple[tuple[timedelta, datetime], ...] = ()
    """The shortest times for which stories were listed, each with its end."""

    def after(self, now: datetime, listed: Collection[str], new: Collection[str]) -> Self:
        """The pace after a check that saw these stories."""
        if not self.seen_at or not timedelta() < now - self.seen_at <= 2 * LONGEST:
            return self.replace(seen_at=now, burst=0, listed_since={})  # the new ones are of unknown times
        watched = now - self.seen_at
        stories, hours, hour = list(self.stories), list(self.hours), _hour_of_week(now - watched / 2)
        kept = _KEPT_EACH_WEEK ** (watched / _HOUR)
        stories[hour] = round(stories[hour] * kept + len(new), 3)
        hours[hour] = round(hours[hour] * kept + watched / _HOUR, 3)
        since = self.listed_since | dict.fromkeys(new, now)
        ended = [(now - start, now) for key, start in since.items() if key not in listed]
        stays = sorted(stay for stay in (*self.stays, *ended) if now - stay[1] < _STAYS_REMEMBERED)
        return self.replace(
            seen_at=now,
            stories=tuple(stories),
            hours=tuple(hours),
            burst=self._burst_at(now) + len(new),
            listed_since=dict([each for each in since.items() if each[0] in listed][-_STORIES_FOLLOWED:]),
            stays=tuple(stays[:_STAYS_KEPT]),
        )

    def interval(self, now: datetime) -> timedelta:
        """The time to the next check. It is cut short if a busier hour begins before then."""
        to_next_hour = _HOUR - timedelta(minutes=now.minute, seconds=now.second)
        intervals = [self._interval_at(now), to_next_hour + self._interval_at(now + to_next_hour), LONGEST]
        if len(self.stays) > _ODD_STAYS:
            intervals.append(self.stays[_ODD_STAYS][0] / _CHECKS_A_STAY)
        return max(min(intervals), SHORTEST)

    def _interval_at(self, moment: datetime) -> timedelta:
        # For a given number of requests, the mean delay is least if they follow the root of the rate.
        in_a_burst = max(self._burst_at(moment) - 1, 0) * (_HOUR / _BURST_HALF_LIFE)
        return _AT_ONE_STORY_AN_HOUR / sqrt(max(self._usual_rate(_hour_of_week(moment)), in_a_burst))

    def _usual_rate(self, hour: int) -> float:
        """Stories an hour. A seldom watched hour leans on the other days, and they on the whole week."""
        each_day = slice(hour % _HOURS_A_DAY, None, _HOURS_A_DAY)
        of_week = (sum(self.stories) + 1) / (sum(self.hours) + 0.1)  # so a new section is checked often
        of_days = (sum(self.stories[each_day]) + of_week / 2) / (sum(self.hours[each_day]) + 1 / 2)
        return (self.stories[hour] + of_days / 2) / (self.hours[hour] + 1 / 2)

    def _burst_at(self, moment: datetime) -> float:
        age = max(moment - (self.seen_at or moment), timedelta())
        return float(self.burst * 0.5 ** (age / _BURST_HALF_LIFE))


def local(moment: datetime, config: SectionConfig) -> datetime:
    return moment.astimezone(ZoneInfo(config.timezone))


def _hour_of_week(moment: datetime) -> int:
    return moment.weekday() * _HOURS_A_DAY + moment.hour
