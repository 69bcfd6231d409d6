"""Content groups decide which sinks get an article."""

from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.runner import run_stage
from tests.small_paper import cards, titles_of

GROUPS = "groups: {selector: section, children: true, prefix: home-, extractors: {name: h2}}\n"
AUTO = "fetch: {strategy: auto}\n"


def front(news, **groups):
    news.list([path for paths in groups.values() for path in paths])
    news.site.add(
        "/", "".join(f"<section><h2>{name}</h2>{cards(paths)}</section>" for name, paths in groups.items())
    )


def test_sinks_take_groups_by_key_or_prefix_wherever_a_story_stands(room, news):
    front(news, Top=["/a", "/b"], Sport=["/b", "/c"], Spa=["/d"])
    emit = "emit: [{jsonl: sport, groups: home-sport}, {jsonl: s, groups: {starts_with: home-sp}}]"

    room.run(news.section(GROUPS + emit))

    assert room.titles("sport") == titles_of("/b", "/c")
    assert {document["pocket"]["key"] for document in room.documents("sport")} == {"home-sport"}
    assert room.titles("s") == titles_of("/b", "/c", "/d")
    assert news.why("/a").state == "excluded"


def test_a_story_that_moves_into_a_group_reaches_that_groups_sink(room, news):
    front(news, Top=["/a"], Rest=["/b"])
    section = news.section(GROUPS + "emit: [{jsonl: documents}, {jsonl: top, groups: home-top}]")
    room.run(section)
    front(news, Top=["/b"], Rest=["/a"])

    room.run(section)

    assert room.titles() == room.titles("top") == titles_of("/a", "/b")
    assert room.run(section).is_quiet


def test_a_pocket_set_by_the_title_filter_stays(room, news):
    front(news, Top=["/a", "/b"])
    filters = "filters: {title: [li, {css: 'li:last-child', pocket: {key: chosen}}], content: .body}\n"

    room.run(news.section(GROUPS, filters=filters))

    assert [document["pocket"]["key"] for document in room.documents()] == ["home-top", "chosen"]


def test_a_section_delivers_its_own_and_shared_stories_and_leaves_the_rest_to_their_section(room, news):
    news.list(["/own", "/shared"], at="/one")
    news.list(["/shared"], at="/two")
    slow = room.start(news.section(at="/one", name="paper/one"))
    for stage in (Stage.LISTING, Stage.TITLES, Stage.FETCH, Stage.CONTENT, Stage.DEDUP):
        run_stage(slow, stage)
    two = news.section(at="/two", name="paper/two")

    room.run(two)

    assert room.titles() == titles_of("/shared")
    assert room.run(two).is_quiet
    assert run_stage(slow, Stage.EMIT).counts == {"documents": 1, "articles": 1, "stories": 2}


def test_without_a_browser_position_groups_are_red_and_stories_still_arrive(room, news):
    news.list(["/a"])
    section = news.section(AUTO + "groups: {selector: h2, extractors: {name: INNER_TEXT}}")

    result = room.command("run", section, MONITOR_CHROMIUM="/no/browser")

    assert (result.returncode, "without the browser" in result.stderr) == (1, True)
    assert room.titles() == titles_of("/a")
