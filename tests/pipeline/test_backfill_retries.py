"""The links that a backfill could not read."""

from datetime import date

import pytest

from airflow_provider_monitor.model.time import Days
from airflow_provider_monitor.pipeline.runner import run_section
from tests.small_paper import titles_of

DAY = Days(date(2026, 5, 3), date(2026, 5, 3))


@pytest.fixture
def section(news, site):
    for path in ("/of-the-day", "/later"):
        site.add(path, status=404)
    news.list(["/of-the-day", "/later"], at="/archive/2026-05-03")
    return news.section(f"backfill: {{url: '{news.base}/archive/{{date:%Y-%m-%d}}'}}")


def backfill(room, section, name, **params):
    run = room.start(section, days=DAY, **params)
    run.name = name
    run_section(run)


def fail_twice_and_mend(room, news, section, **params):
    """After its second failure a link has a pause."""
    for name in ("first", "second"):
        backfill(room, section, name, **params)
    news.write("/of-the-day", published="2026-05-03T12:00Z")
    news.write("/later", published="2026-05-09T12:00Z")
    news.list([])


def test_the_same_backfill_tries_its_quarantined_links(room, news, section):
    fail_twice_and_mend(room, news, section)
    for path in ("/of-the-day", "/later"):
        news.site.add(path, status=404)
    for _ in range(9):
        room.let_pass(days=1)
        room.run(section)
    assert news.why("/of-the-day").state == "quarantined"
    news.write("/of-the-day", published="2026-05-03T12:00Z")

    backfill(room, section, "again")

    assert room.titles() == titles_of("/of-the-day")


def test_a_series_keeps_the_pauses_until_one_of_its_runs_is_run_again(room, news, section):
    fail_twice_and_mend(room, news, section, in_series=True)

    backfill(room, section, "third", in_series=True)
    assert room.titles() == []
    backfill(room, section, "second", in_series=True)
    assert room.titles() == titles_of("/of-the-day")
