"""The links that a backfill could not read."""

from datetime import date

import pytest

from airflow_provider_monitor.model.days import Days
from airflow_provider_monitor.pipeline.edits import retry_links
from airflow_provider_monitor.pipeline.runner import run_section
from tests.small_paper import titles_of

DAY = Days(date(2026, 5, 3), date(2026, 5, 3))


@pytest.fixture
def section(news, site):
    for path in ("/of-the-day", "/later"):
        site.add(path, status=404)
    news.list(["/of-the-day", "/later"], at="/archive/2026-05-03")
    return news.section(f"backfill: {{url: '{news.base}/archive/{{date:%Y-%m-%d}}'}}")


def backfill(room, section, name, **order):
    run = room.start(section, days=DAY, **order)
    run.name = name
    run_section(run)
    return run


def fail_twice_and_mend(room, news, section, **order):
    """After its second failure a link has a pause."""
    for name in ("first", "second"):
        run = backfill(room, section, name, **order)
    news.write("/of-the-day", published="2026-05-03T12:00Z")
    news.write("/later", published="2026-05-09T12:00Z")
    news.list([])
    return run


def test_links_that_are_retried_keep_their_days(room, news, section):
    run = fail_twice_and_mend(room, news, section)

    with run.write() as tables:
        assert retry_links(tables, run.section.id, "asked for", run.stamp(), lambda _: True) == 2
    room.run(section)

    assert (room.titles(), news.why("/later").state) == (titles_of("/of-the-day"), "excluded")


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
