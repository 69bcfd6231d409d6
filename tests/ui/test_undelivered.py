"""What the pages show of undelivered stories, and what their retry button does."""

import json
from datetime import UTC, date, datetime
from types import SimpleNamespace

import pytest

from airflow_provider_monitor.model.health import FindingKind, broken
from airflow_provider_monitor.model.time import Days
from airflow_provider_monitor.store.queries.sections import SectionSummary
from airflow_provider_monitor.ui.pages import section as section_page
from airflow_provider_monitor.ui.status import SectionHealth, Status
from tests.small_paper import SmallPaper, titles_of


@pytest.mark.parametrize(
    ("kind", "status"),
    [
        (FindingKind.SINK, Status.BROKEN),
        (FindingKind.STRANDED, Status.BROKEN),
        (FindingKind.NO_MATCH, Status.REMOVED),
    ],
)
def test_a_removed_section_is_broken_only_if_it_has_undelivered_stories(kind, status):
    summary = SectionSummary(
        "paper/news", findings=json.dumps([broken(kind, "Why.").model_dump(mode="json")])
    )

    assert (
        SectionHealth.of(SimpleNamespace(is_stale=True), summary, datetime(2027, 1, 2, tzinfo=UTC)).status
        == status
    )


def test_the_retry_button_keeps_the_days_of_a_backfill(room, site, monkeypatch):
    news, day = SmallPaper(site, room), date(2026, 5, 3)
    for path in ("/of-the-day", "/later"):
        site.add(path, status=404)
    news.list(["/of-the-day", "/later"], at="/archive/2026-05-03")
    section = news.section(f"backfill: {{url: '{news.base}/archive/{{date:%Y-%m-%d}}'}}")
    for _ in range(2):
        room.run(section, days=Days(day, day))
    news.write("/of-the-day", published="2026-05-03T12:00Z")
    news.write("/later", published="2026-05-09T12:00Z")
    news.list([])
    user = SimpleNamespace(name="editor", may_edit=lambda _: True)
    monkeypatch.setattr(section_page, "redirect", lambda *_, retried: retried)

    assert (
        section_page.retry(
            None, user, SimpleNamespace(id="paper/news", site="paper", dag=None, path=""), room.store
        )
        == 2
    )
    room.run(section)

    assert (room.titles(), news.why("/later").state) == (titles_of("/of-the-day"), "excluded")
