from datetime import timedelta
from itertools import pairwise

import pendulum
import pytest
from airflow.timetables.base import TimeRestriction

from airflow_provider_monitor.model.time import Days
from airflow_provider_monitor.timetable import CronTimetable, SpreadTimetable

MADRID = "Europe/Madrid"


def runs(interval, first, last, name="paper/news", zone=MADRID, info=None):
    is_cron = isinstance(interval, str)
    timetable = CronTimetable(interval, zone) if is_cron else SpreadTimetable.of(name, interval, zone)
    restriction = TimeRestriction(pendulum.parse(first, tz=zone), pendulum.parse(last, tz=zone), catchup=True)
    while info := timetable.next_dagrun_info(
        last_automated_data_interval=info and info.data_interval, restriction=restriction
    ):
        yield info


def test_a_week_of_quarter_hours_is_672_runs_that_touch_only_that_week():
    week = list(runs(timedelta(minutes=15), "2027-01-04", "2027-01-10T23:59"))

    assert len(week) == 672
    assert {day.day for run in week for day in Days.covering(*run.data_interval, MADRID).each()} == set(
        range(4, 11)
    )


@pytest.mark.parametrize("minutes", [15, 45, 60, 90, 120, 24 * 60])
@pytest.mark.parametrize("month", ["03", "10"])
def test_intervals_join_up_when_the_clocks_change(minutes, month):
    intervals = [
        run.data_interval
        for run in runs(timedelta(minutes=minutes), f"2027-{month}-26", f"2027-{month}-31T12:00")
    ]

    assert all(one.start < one.end == other.start for one, other in pairwise(intervals))
    assert max((end - start).total_seconds() for start, end in intervals) <= 60 * (
        minutes + 60 * (minutes > 60)
    )


@pytest.mark.parametrize("zone", ["Asia/Kolkata", "Asia/Kathmandu", "America/St_Johns"])
def test_hours_are_those_of_the_local_clock(zone):
    day = list(runs(timedelta(hours=1), "2027-01-04", "2027-01-04T23:59", zone=zone))

    assert len(day) == 24
    assert {str(Days.covering(*run.data_interval, zone)) for run in day} == {"2027-01-04"}


@pytest.mark.parametrize("zone", [MADRID, "America/New_York", "Pacific/Auckland", "UTC"])
@pytest.mark.parametrize("schedule", [timedelta(hours=1), timedelta(days=1), "0 */6 * * *"])
@pytest.mark.parametrize("last", ["2026-12-30T00:00Z", "2026-12-30T23:59Z"])
def test_a_backfill_of_bare_dates_covers_those_days_in_the_sections_zone(zone, schedule, last):
    intervals = [run.data_interval for run in runs(schedule, "2026-12-28T00:00Z", last, zone=zone)]

    assert {day.day for each in intervals for day in Days.covering(*each, zone).each()} == {28, 29, 30}


def test_a_backfill_of_some_hours_keeps_them():
    hours = runs(timedelta(hours=1), "2026-12-28T00:00Z", "2026-12-28T02:00Z")

    assert [run.data_interval.start.hour for run in hours] == [0, 1, 2]


def test_a_longer_schedule_carries_on_where_the_shorter_one_ended():
    last = next(runs(timedelta(minutes=15), "2027-01-04T10:00", "2027-01-05"))

    first = next(runs(timedelta(hours=6), "2027-01-04", "2027-01-05", info=last))

    assert first.data_interval == (last.data_interval.end, pendulum.parse("2027-01-04T12:00", tz=MADRID))


def test_sections_start_all_over_their_interval():
    starts = [
        next(runs(timedelta(minutes=15), "2027-01-04", "2027-01-05", f"site/{n}")).run_after
        for n in range(1500)
    ]

    per_minute = [sum(start.minute == minute for start in starts) for minute in range(15, 30)]
    assert 60 < min(per_minute) <= max(per_minute) < 140


def test_a_new_section_is_due_at_once_and_does_not_catch_up():
    restriction = TimeRestriction(pendulum.datetime(2000, 1, 1), None, catchup=False)
    timetable = SpreadTimetable.of("paper/news", timedelta(hours=6), MADRID)

    first = timetable.next_dagrun_info(last_automated_data_interval=None, restriction=restriction)
    second = timetable.next_dagrun_info(
        last_automated_data_interval=first.data_interval, restriction=restriction
    )

    assert first.run_after <= pendulum.now() < second.run_after
