"""Findings that come from the ledger."""

import pytest

from airflow_provider_monitor.model.health import FindingKind, Level
from airflow_provider_monitor.store.queries.sections import fleet_status
from tests.small_paper import prose

STORIES = [f"/news/harbour-report-{n}" for n in range(12)]


def test_one_odd_article_is_no_alarm(room, news, site):
    site.add("/odd", "<h1>Odd one</h1><main><p>It has a layout of its own, and falls back.</p></main>")
    news.list(["/odd", "/a", "/b"])

    assert room.run(news.section()).findings == []
    assert room.documents(title="Odd one")[0]["extracted_by"] == "auto"


def test_text_that_no_filter_took_is_reported(room, news):
    news.write("/a", body="<p>Winners:</p><h3>Retail</h3><ul><li>Acme</li></ul>")
    news.list(["/a"])

    result = room.run(news.section(filters="filters: {title: li, content: .body > p}"))

    assert result.kinds == {FindingKind.UNCAPTURED}
    assert any("Retail" in event.text and "Acme" in event.text for event in news.why("/a").history)


def test_blocked_articles_turn_the_section_red_while_they_wait(room, news, site):
    for path in STORIES:
        site.add(path, status=403)
    news.list(STORIES)
    section = news.section()

    assert [room.run(section).broken[0].kind for _ in range(3)] == [FindingKind.BLOCKED] * 3


@pytest.mark.parametrize(("rhythm", "is_alarm"), [({"hours": 1}, True), ({"days": 7}, False)])
def test_silence_is_judged_by_the_sections_own_rhythm(room, news, rhythm, is_alarm):
    section = news.section("revisit: []")
    for count in range(1, 12):
        news.list(STORIES[:count][::-1])
        room.run(section)
        room.let_pass(**rhythm)
    room.let_pass(days=6)

    assert room.run(section).kinds == ({FindingKind.SILENT} if is_alarm else set())


def test_the_fleet_is_listed_worst_first_and_shows_sections_that_nobody_polls(room, news):
    news.list(["/a"])
    room.run(news.section(name="paper/a-fine-one"))
    run = room.start(news.section(at="/missing", name="paper/broken"))
    room.run(run.section.path)
    room.let_pass(days=1)

    with room.store.connection() as db:
        worst, other = fleet_status(db, run.now())

    assert (worst.section, worst.level) == ("paper/broken", Level.BROKEN)
    assert [finding.kind for finding in other.findings] == [FindingKind.NOT_POLLED]


def test_a_long_run_checks_the_newest_articles_line_by_line_and_all_for_a_large_loss(room, news):
    paths = [f"/story-{n:02}x" for n in range(70)]
    lost = "".join(
        f"<p>Part {n} of the harbour report, which the board read aloud on Monday.</p>" for n in range(9)
    )
    for path in paths:
        more = f"<div>{lost}</div>" if path == paths[0] else ""
        news.write(path, body=f"{prose(path)}{more}<ul><li>Acme</li></ul>")
    news.list(paths)

    result = room.run(news.section(filters="filters: {title: li, content: .body > p}"))

    [finding] = result.findings
    assert finding.message.startswith("60 of the 60 newest articles have text that no filter takes")
    assert any("no filter took: “Part 0" in event.text for event in news.why(paths[0]).history)
