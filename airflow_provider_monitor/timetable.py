"""Timetables that spread polls over their interval, and backfill days in the section's zone."""

import zlib
from datetime import UTC, datetime, time, timedelta
from typing import Any, Self

import pendulum
from airflow.timetables.base import DagRunInfo, DataInterval, TimeRestriction, Timetable
from airflow.timetables.interval import CronDataIntervalTimetable
from pendulum import DateTime

from airflow_provider_monitor.model.time import Days, format_duration

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_HOUR = 3600


class SpreadTimetable(Timetable):
    """A fixed interval, whose runs start a fixed offset after it ends.

    Data intervals end on round times, so a backfill covers just the days asked for if the interval divides
    a day.
    """

    def __init__(self, seconds: int, offset: int, zone: str) -> None:
        self._seconds = seconds
        self._offset = offset
        self._zone = zone
        self.description = (
            f"Every {format_duration(seconds)}, {format_duration(offset)} after the interval ends"
        )

    @classmethod
    def of(cls, name: str, interval: timedelta, zone: str) -> Self:
        seconds = int(interval.total_seconds())
        return cls(seconds, zlib.crc32(name.encode()) % seconds, zone)

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> Self:
        return cls(**data)

    def serialize(self) -> dict[str, Any]:
        return {"seconds": self._seconds, "offset": self._offset, "zone": self._zone}

    @property
    def summary(self) -> str:
        return f"every {format_duration(self._seconds)} (+{format_duration(self._offset)})"

    def infer_manual_data_interval(self, *, run_after: DateTime) -> DataInterval:
        return DataInterval(run_after.subtract(seconds=self._seconds), run_after)

    def next_dagrun_info(
        self, *, last_automated_data_interval: DataInterval | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        last, restriction = last_automated_data_interval, _in_zone(restriction, self._zone)
        ticks = [self._tick_at(last.end)] if last else []
        if earliest := restriction.earliest:
            ticks.append(self._tick_at(earliest - timedelta(microseconds=1)) + 1)
        if not restriction.catchup:  # the latest interval whose run is due
            ticks.append(self._tick_at(pendulum.now("UTC").subtract(seconds=self._offset)) - 1)
        if not ticks:
            return None
        start, end = self._time_of(max(ticks)), self._time_of(max(ticks) + 1)
        if last:  # after an edit of the schedule, the last run may have ended between two ticks
            start = max(start, last.end)
        if restriction.latest and start > restriction.latest:
            return None
        return DagRunInfo(
            run_after=end.add(seconds=self._offset),
            data_interval=DataInterval(start, end),
            partition_date=None,
            partition_key=None,
        )

    def _time_of(self, tick: int) -> DateTime:
        # Long intervals follow the local clock. Short ones must not, or they would skip an hour in autumn.
        clock_time = _EPOCH + timedelta(seconds=tick * self._seconds)
        if self._seconds > _HOUR:
            return pendulum.datetime(*clock_time.timetuple()[:6], tz=self._zone).in_timezone("UTC")
        ahead = pendulum.datetime(2026, 1, 1, tz=self._zone).offset or 0  # India's hours begin at half past
        return pendulum.instance(clock_time).subtract(seconds=ahead % _HOUR)

    def _tick_at(self, moment: datetime) -> int:
        """The last tick at or before the moment."""
        ahead = (15 if self._seconds > _HOUR else 1) * _HOUR  # no zone's ticks are further from UTC's
        tick = int((moment.timestamp() + ahead) // self._seconds)
        while self._time_of(tick) > moment:
            tick -= 1
        return tick


class CronTimetable(CronDataIntervalTimetable):
    """Airflow's cron intervals, with a backfill's days in the section's zone."""

    def next_dagrun_info(
        self, *, last_automated_data_interval: DataInterval | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        return super().next_dagrun_info(
            last_automated_data_interval=last_automated_data_interval,
            restriction=_in_zone(restriction, self._timezone.name),
        )


def _in_zone(restriction: TimeRestriction, zone: str) -> TimeRestriction:
    """The same dates in the zone, if the range is whole days of UTC. Airflow gives bare dates so."""
    if not (restriction.catchup and restriction.earliest and restriction.latest):
        return restriction
    first, last = restriction.earliest.astimezone(UTC), restriction.latest.astimezone(UTC)
    if first.time() != time.min or time.min < last.time() < time(23, 59):
        return restriction
    days = Days(first.date(), last.date())
    start, end = pendulum.datetime(first.year, first.month, first.day, tz=zone), days.end(zone)
    return TimeRestriction(start.in_tz("UTC"), pendulum.instance(end).subtract(microseconds=1), catchup=True)
