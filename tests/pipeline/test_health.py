import pytest

from airflow_provider_monitor.model.health import FindingKind, Level
from airflow_provider_monitor.store.queries.sections import fleet_status
from tests.newspaper import DemoBlock
from tests.small_paper import cards, title_of, titles_of

STORIES = [f"/news/harbour-report-{n}" for n in range(12)]
TWO_FILTERS = "filters: {title: [li.story, li.lead], content: .body}"


def test_a_redesign_is_red_on_every_poll_and_still_delivers(room, paper, demo):
    section = demo / "local.yaml"
    room.run(section)
    paper.redesign()
    fresh = [paper.publish("local") for _ in range(3)]

    first, second = room.run(section), room.run(section)

    assert first.kinds == second.kinds == {FindingKind.NO_MATCH, FindingKind.PAGINATION, FindingKind.FALLBACK}
    assert "monitor repair" in first.broken[0].message
    for story in fresh:
        [document] = room.documents(kind="article", title=story.title)
        assert document["extracted_by"] == "auto"
        assert all(paragraph in document["text"] for paragraph in story.paragraphs)


def test_a_filter_that_has_always_matched_and_stops_is_red_until_it_is_back(room, news):
    lead = cards(["/news/the-lead-story-1"], "lead")
    news.write("/news/the-lead-story-1")
    news.list(STORIES, more=lead)
    section = news.section(filters=TWO_FILTERS)
    room.run(section)
    news.list(STORIES)

    assert "`css: li.lead` has stopped" in room.run(section).broken[0].message
    assert room.run(news.section("\nschedule: 5m", filters=TWO_FILTERS)).broken
    news.list(STORIES, more=lead)
    assert room.run(section).findings == []


def test_an_optional_filter_may_come_and_go(room, news):
    news.write("/alert")
    news.list(STORIES, more=cards(["/alert"], "alert"))
    section = news.section(
        filters="filters: {title: [li.story, {css: .alert, optional: true}], content: .body}"
    )
    room.run(section)
    news.list(STORIES)

    assert room.run(section).findings == []


def test_a_filter_that_never_matched_is_a_warning(room, news):
    news.list(STORIES)

    [finding] = room.run(news.section(filters=TWO_FILTERS)).findings

    assert (finding.level, "li.lead" in finding.message) == (Level.WARNING, True)


def test_one_broken_url_among_several_is_red(room, news):
    news.list(STORIES)
    news.list(["/news/tiles-are-new-here-1", "/news/tiles-are-new-here-2"], at="/two", kind="tile")
    section = room.section(
        f"url: [{news.base}/, {news.base}/two]\nfilters: {{title: li.story, content: .body}}"
    )

    assert f"{news.base}/two" in room.run(section).broken[0].message
    assert len(room.titles()) == 14


def test_a_yield_far_under_the_usual_is_red_when_the_page_has_more(room, news):
    news.list(STORIES)
    section = news.section()
    room.run(section)
    news.write("/news/harbour-report-99")
    news.list(STORIES[:2], more=cards(["/news/harbour-report-99", *STORIES[2:]], "tile"))

    assert room.run(section).broken[0].kind == FindingKind.LOW_YIELD
    assert title_of("/news/harbour-report-99") in room.titles()


def test_a_page_that_is_really_shorter_is_only_a_warning(room, news):
    news.list(STORIES)
    section = news.section()
    room.run(section)
    news.list(STORIES[:2])

    result = room.run(section)

    assert (result.kinds, result.broken) == ({FindingKind.LOW_YIELD}, [])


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


@pytest.mark.parametrize("wall", [403, DemoBlock.BOT_CHALLENGE, DemoBlock.CONSENT_WALL])
def test_a_blocked_listing_is_told_from_a_broken_filter(room, paper, demo, wall):
    paper.overrides["/local/"] = wall

    assert room.run(demo / "local.yaml").kinds == {FindingKind.BLOCKED}
    assert {document["found_by"] for document in room.documents()} == {"feed"}


def test_blocked_articles_turn_the_section_red_while_they_wait(room, news, site):
    for path in STORIES:
        site.add(path, status=403)
    news.list(STORIES)
    section = news.section()

    assert [room.run(section).broken[0].kind for _ in range(3)] == [FindingKind.BLOCKED] * 3


def test_links_that_are_due_go_out_while_the_listing_is_down(room, news, site):
    site.add("/a", status=404)
    news.list(["/a"])
    section = news.section()
    room.run(section)
    news.write("/a")
    site.add("/", status=404)

    assert room.run(section).kinds == {FindingKind.UNREACHABLE}
    assert room.titles() == titles_of("/a")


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
