"""What the title filters take, compared with what the page shows."""

import pytest

from airflow_provider_monitor.extract.listing.auto import classify as automatic
from airflow_provider_monitor.model.health import FindingKind, Level
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.runner import run_stage
from airflow_provider_monitor.store.queries.sections import left_out_boxes
from tests.front_page import box, menu, stories

MENU = ["/about", "/contact", "/jobs", "/shop"]


def test_a_renamed_main_list_is_red_on_every_poll_and_arrives(room, news, page):
    guides = box(stories("guides", 10), around="aside")
    page(box(stories("town", 12), around="main"), guides)
    section = news.section()
    room.run(section)
    page(box(stories("town", 12, newest=15), "tile", around="main"), guides)

    results = [room.run(section) for _ in range(25)]

    assert all(result.kinds == {FindingKind.LOW_YIELD} and result.broken for result in results)
    assert "12 in `.tile`" in results[-1].broken[0].message
    assert page.delivered() == {*stories("town", 15), *stories("guides", 10)}
    assert [document["found_by"] for document in room.documents()].count("auto") == 3
    assert "found automatically at rank 1" in [e.text for e in news.why(stories("town", 15)[0]).history]


def test_a_small_main_list_beside_a_long_sidebar_is_lost_too(room, news, page):
    guides = box(stories("guides", 40), around="aside")
    page(box(stories("town", 5)), guides)
    section = news.section()
    room.run(section)
    page(box(stories("town", 5, newest=20), "tile"), guides)

    assert room.run(section).broken


def test_a_few_stories_in_a_new_box_are_a_warning_with_a_selector_that_takes_them(room, news, page):
    page(box(stories("town", 20)))
    section = news.section()
    room.run(section)
    page(box(stories("storm", 3), "big-9__item", around="div.big-9"), box(stories("town", 20)))

    [finding] = room.run(section).findings

    assert (finding.kind, finding.level) == (FindingKind.MISSED, Level.WARNING)
    assert set(stories("storm", 3)) <= page.delivered()
    selector = finding.message.split("`")[1]
    mended = news.section(filters=f"filters: {{title: [li.story, '{selector}'], content: .body}}")
    assert room.run(mended).findings == []


def test_a_box_left_out_at_first_stays_out_as_it_changes_and_why_says_so(room, news, page):
    section = news.section()
    for poll, (count, heading) in enumerate([(4, "In sport"), (1, "In sport"), (7, "Weekend sport")]):
        sport = box(stories(f"sport{poll}", count), "tip", around="div.elsewhere", heading=heading)
        page(box(stories("town", 8)), sport)
        result = room.run(section)
        assert (result.findings, result.is_quiet) == ([], poll > 0)

    fate = news.why(stories("sport2", 7)[0])
    assert page.delivered() == set(stories("town", 8))
    assert fate.state == "excluded"
    assert "left out on purpose" in fate.reason
    with room.store.connection() as db:
        assert [each.own_headings for each in left_out_boxes(db, "paper/news")] == [["In sport"]]


@pytest.mark.parametrize("was_left_out", [False, True])
def test_unmatched_boxes_are_collected_on_request_but_not_ignored_ones(room, news, page, was_left_out):
    offers = box(stories("offers", 3), "offer", around="div.offers")
    page(box(stories("town", 8)), box(stories("sport", 3), "tip", around="div.elsewhere"), offers)
    if was_left_out:
        room.run(news.section())
    rules = "filters: {title: li.story, content: .body}\nignore: .offers\nunmatched: collect"

    assert room.run(news.section(filters=rules)).kinds == {FindingKind.MISSED}
    assert page.delivered() == {*stories("town", 8), *stories("sport", 3)}


def test_a_story_that_was_left_out_arrives_once_the_main_list_has_it(room, news, page):
    page(box(stories("town", 8)), box(stories("sport", 3), "tip"))
    section = news.section()
    room.run(section)
    page(box(stories("sport", 1) + stories("town", 7)), box(stories("sport", 3), "tip"))

    room.run(section)

    assert page.delivered() == {*stories("town", 8), *stories("sport", 1)}


def test_a_second_box_in_the_markup_of_a_left_out_one_is_collected(room, news, page):
    sport = box(stories("sport", 3), "tip", around="div.elsewhere", heading="In sport")
    page(box(stories("town", 8)), sport)
    section = news.section()
    room.run(section)
    page(box(stories("town", 8)), box(stories("storm", 2), "tip", "div.elsewhere", "Breaking"), sport)

    assert room.run(section).kinds == {FindingKind.MISSED}
    assert page.delivered() == {*stories("town", 8), *stories("storm", 2)}


def test_a_list_that_moves_into_a_left_out_box_is_lost_and_arrives(room, news, page):
    guides = box(stories("guides", 10), around="aside")
    page(box(stories("town", 9)), box(stories("sport", 2), "tip", around="div.more"), guides)
    section = news.section()
    room.run(section)
    page(box(stories("town", 9, newest=12) + stories("sport", 2), "tip", around="div.more"), guides)

    assert room.run(section).broken
    assert set(stories("town", 12)) <= page.delivered()


@pytest.mark.parametrize(("folder", "is_collected"), [("sport", False), ("abroad", True)])
def test_a_list_that_is_filtered_by_address_is_left_out_by_folder(room, news, page, folder, is_collected):
    page(box(stories("world", 5) + stories("sport", 5)))
    section = news.section(filters="""filters: {title: 'a[href*="/world/"]', content: .body}""")
    room.run(section)
    [newest] = stories(folder, 1, newest=30)
    page(box([newest, *stories("world", 5), *stories("sport", 4)]))

    room.run(section)

    assert (newest in page.delivered()) == is_collected


def test_a_reported_box_needs_a_filter_or_ignore_whatever_else_is_edited(room, news, page):
    page(box(stories("town", 20)))
    room.run(news.section())
    page(box(stories("town", 20)), box(stories("deals", 2), "deal"))
    room.run(news.section())

    edited = news.section(filters="filters: {title: ul .story, content: .body}")
    assert room.run(edited).kinds == {FindingKind.MISSED}

    page(box(stories("town", 20)), box(stories("deals", 3), "deal"))
    assert room.run(news.section("ignore: .deal")).findings == []
    assert "`ignore`" in news.why(stories("deals", 3)[0]).reason


def test_an_edit_that_drops_a_filter_leaves_its_box_out(room, news, page):
    page(box(stories("town", 5)), box(stories("sport", 9), "tip", around="div.more"))
    room.run(news.section(filters="filters: {title: [li.story, li.tip], content: .body}"))
    page(box(stories("town", 5)), box(stories("sport", 9, newest=10), "tip", around="div.more"))

    assert room.run(news.section()).findings == []
    assert stories("sport", 10)[0] not in page.delivered()


def test_an_edit_on_the_day_of_a_redesign_does_not_excuse_it(room, news, page):
    guides = box(stories("guides", 10), around="aside")
    page(box(stories("town", 9)), guides)
    room.run(news.section())
    page(box(stories("town", 9, newest=11), "tile"), guides)

    assert room.run(news.section("schedule: 5m")).broken
    assert set(stories("town", 11)) <= page.delivered()


def test_a_title_filter_beats_ignore_and_ignore_applies_without_filters(room, news, page):
    page(box(stories("town", 6)), box(stories("deals", 3), "deal", around="div.offers"))
    room.run(news.section("ignore: [ul]"))
    room.run(news.section("ignore: [.offers]", name="other/news", filters=""))

    assert sorted(document["url"].removeprefix(news.base) for document in room.documents()) == sorted(
        stories("town", 6) * 2
    )


@pytest.mark.parametrize("around", ["nav", "div"])
def test_filters_that_match_only_a_menu_are_red_and_deliver_no_menu_page(room, news, page, around):
    page(box(stories("town", 8)))
    section = news.section(filters="filters: {title: li a, content: .body}")
    room.run(section)
    rows = box(stories("town", 8, newest=10)).replace("<li", "<p").replace("</li", "</p")
    page(menu(MENU, around), rows)

    assert "only menus" in room.run(section).broken[0].message
    assert page.delivered() == set(stories("town", 10))

    repaired = room.command("repair", section)
    assert "only links in menus" in repaired.stderr
    section.write_text(repaired.stdout)
    assert room.run(section).findings == []
    assert page.delivered() == set(stories("town", 10))


def test_a_config_that_is_meant_for_short_links_keeps_them(room, news, page):
    section = news.section(filters="filters: {title: li a, content: .body}")
    for paths in (MENU[:3], MENU):
        page(menu(paths, "div"), box(stories("town", 3), "tip").replace("li", "p"))
        assert room.run(section).findings == []

    assert page.delivered() == set(MENU)


def test_a_list_that_nothing_recognises_never_becomes_usual(room, news, page):
    guides = box(stories("guides", 10), around="aside")
    page(box(stories("town", 12)), guides)
    section = news.section()
    room.run(section)
    page(box(stories("town", 12), "tile").replace("<a href", "<b data-to").replace("</a", "</b"), guides)

    assert all("no shorter" in room.run(section).broken[0].message for _ in range(25))


def test_a_page_that_stays_shorter_becomes_usual(room, news, page):
    page(box(stories("town", 20)))
    section = news.section()
    room.run(section)
    page(box(stories("town", 5, newest=20)))

    assert [bool(room.run(section).findings) for _ in range(4)] == [True, True, False, False]


@pytest.mark.parametrize("headers", [{}, {"ETag": '"one"'}])
def test_an_unchanged_page_is_not_compared_again_and_keeps_its_finding(
    room, news, page, monkeypatch, headers
):
    page(box(stories("town", 20)))
    section = news.section()
    room.run(section)
    page(box(stories("storm", 2), "big"), box(stories("town", 20)), headers=headers)
    room.run(section)
    monkeypatch.delattr(automatic, "find_headlines")

    result = room.run(section)

    assert (result.is_quiet, result.kinds) == (True, {FindingKind.MISSED})


def test_repair_takes_a_missed_box_and_ignores_what_was_left_out_before_a_redesign(room, news, page):
    page(box(stories("town", 9)), box(stories("sport", 4), "tip", "div.more", "In sport"))
    section = news.section()
    room.run(section)
    page(box(stories("town", 9), "tile"), box(stories("sport", 4, newest=9), "hint", "div.rest", "In sport"))
    assert room.run(section).broken

    section.write_text(room.command("repair", section).stdout)
    page(
        box(stories("town", 10), "tile"), box(stories("sport", 4, newest=10), "hint", "div.rest", "In sport")
    )
    assert room.run(section).findings == []
    assert news.why(stories("sport", 10)[0]).state == "excluded"

    page(box(stories("storm", 2), "big", "div.alarm"), box(stories("town", 10), "tile"))
    assert room.run(section).kinds == {FindingKind.MISSED}
    section.write_text(room.command("repair", section).stdout)
    assert room.run(section).findings == []


def test_one_left_out_link_does_not_excuse_other_boxes_in_its_kind_of_wrapper(room, news, page):
    promotion = (
        f'<div class="row"><a href="{stories("offers", 1)[0]}">Win a weekend for two by the sea</a></div>'
    )
    page(box(stories("town", 12)), promotion)
    section = news.section()
    room.run(section)
    page(box(stories("town", 12)), promotion, box(stories("vote", 4), "result", around="div.row"))

    assert room.run(section).kinds == {FindingKind.MISSED}
    assert page.delivered() == {*stories("town", 12), *stories("vote", 4)}


@pytest.mark.parametrize(
    "card",
    [
        '<li class="lives"><a href="/people/quay">The Quay</a></li>',
        '<li data-href="/people/quay"><h3>The Quay</h3></li>',
    ],
)
def test_a_card_that_only_its_place_in_the_list_marks_as_a_story_arrives(room, news, page, card):
    page(box(stories("town", 8)))
    section = news.section()
    room.run(section)
    page(box(stories("town", 7)).replace("<ul>", f"<ul>{card}"))

    assert room.run(section).kinds == {FindingKind.MISSED}
    assert "/people/quay" in page.delivered()


def test_fewer_cards_with_more_words_are_a_shorter_page(room, news, page):
    page(box(stories("town", 20)))
    section = news.section()
    room.run(section)
    summary = "</a><p>The board met again on Tuesday, and talked for hours about dredging.</p>"
    page(box(stories("town", 11, newest=20)).replace("</a>", summary))

    assert not room.run(section).broken


def test_later_pages_in_another_layout_are_never_left_out(room, news, page):
    page(box(stories("town", 8, newest=16)), '<a rel="next" href="/?page=2">Older</a>')
    page(box(stories("town", 8), "archived"), at="/?page=2")

    assert room.run(news.section("pagination: {max_pages: 2}")).broken
    assert page.delivered() == set(stories("town", 16))


def test_one_page_of_a_pool_that_gives_no_more_headlines_is_red(room, news, page):
    section = news.section(f"pools: {{desks: [{{url: [{news.base}/arts/, {news.base}/sport/]}}]}}")
    for at in ("/", "/arts/", "/sport/"):
        page(box(stories(at.strip("/") or "town", 4)), at=at)
    room.run(section)
    page("<h1>Sport</h1><p>All the results, as they come in.</p>", at="/sport/")

    assert all("/sport/ gave headlines before" in room.run(section).broken[0].message for _ in range(2))


def test_a_poll_that_was_stored_before_a_redesign_and_an_edit_still_gives_its_stories(room, news, page):
    page(box(stories("town", 6)))
    run_stage(room.start(news.section()), Stage.LISTING)
    page(box(stories("town", 3, newest=9), "tile"))

    room.run(news.section(filters="filters: {title: li.tile, content: .body}"))

    assert page.delivered() == set(stories("town", 9))
