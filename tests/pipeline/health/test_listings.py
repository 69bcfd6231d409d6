"""Findings about listings and title filters."""

import pytest

from airflow_provider_monitor.model.health import FindingKind, Level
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


@pytest.mark.parametrize("wall", [403, DemoBlock.BOT_CHALLENGE, DemoBlock.CONSENT_WALL])
def test_a_blocked_listing_is_told_from_a_broken_filter(room, paper, demo, wall):
    paper.overrides["/local/"] = wall

    assert room.run(demo / "local.yaml").kinds == {FindingKind.BLOCKED}
    assert {document["found_by"] for document in room.documents()} == {"feed"}


def test_links_that_are_due_go_out_while_the_listing_is_down(room, news, site):
    site.add("/a", status=404)
    news.list(["/a"])
    section = news.section()
    room.run(section)
    news.write("/a")
    site.add("/", status=404)

    assert room.run(section).kinds == {FindingKind.UNREACHABLE}
    assert room.titles() == titles_of("/a")


def test_a_redesign_that_is_taken_back_stays_green(room, news):
    section, is_red = news.section(), []
    for kind, etag in (("story", "1"), ("tile", "2"), ("story", "3"), ("story", "3")):
        news.list(["/a"], kind=kind, headers={"ETag": etag})
        is_red.append(bool(room.run(section).broken))

    assert is_red == [False, True, False, False]


def test_a_regex_in_an_xpath_has_the_time_limit(room, news, monkeypatch):
    monkeypatch.setattr("airflow_provider_monitor.extract.dom.locate.REGEX_SECONDS", 0.2)
    news.list({"/a": "a" * 60 + "!", "/b": "Tides"})
    slow, sound = "//a[re:test(., '^(a|aa)+$')]", "//a[re:test(@href, '/[AB]', 'i')]"

    result = room.run(
        news.section(filters=f'filters: {{title: [{{xpath: "{slow}"}}, {{xpath: "{sound}"}}]}}')
    )

    assert "ran for more than" in result.broken[0].message
    assert room.titles() == titles_of("/a", "/b")
