"""Stories that pass between two polls: behind later pages, stale validators or a wrong clock."""

from datetime import UTC, datetime, timedelta

import pytest

from airflow_provider_monitor.model.health import FindingKind
from tests.front_page import box, stories
from tests.small_paper import titles_of

NEXT = '<a rel="next" href="/?page={}">Older</a>'
PINNED = stories("notice", 2)
LAYOUTS = {
    "a side box": lambda paths: box(paths) + box(stories("guides", 9), around="aside"),
    "an unmarked box": lambda paths: box(paths) + box(stories("guides", 9), around="div.extra"),
    "a long box that stands still": lambda paths: box(paths) + box(stories("guides", 30), around="div.extra"),
    "pinned, and last in a side box": lambda paths: box(PINNED[1:] + paths) + box(PINNED, around="aside"),
    "pinned on top": lambda paths: box(PINNED + paths),
    "pinned within": lambda paths: box(paths[:2] + PINNED + paths[2:]),
    "pinned at the foot": lambda paths: box(paths + PINNED),
}


def list_in_pages(news, numbers, pinned=()):
    pages = [numbers[start : start + 3] for start in range(0, len(numbers), 3)]
    for index, page in enumerate(pages):
        following = f"/p{index + 2}" if index + 1 < len(pages) else None
        news.list([*pinned, *(f"/n{n}" for n in page)], at=f"/p{index + 1}", next=following)


def test_a_gap_is_closed_by_paging_until_a_known_link(room, news):
    list_in_pages(news, range(9, 0, -1), pinned=["/pinned"])
    section = news.section(at="/p1")
    room.run(section)
    list_in_pages(news, range(17, 0, -1), pinned=["/pinned"])

    assert room.run(section).findings == []
    assert room.titles() == titles_of("/pinned", *(f"/n{n}" for n in range(7, 18)))


def test_a_gap_page_that_fails_is_read_by_the_next_poll(room, news, site):
    list_in_pages(news, range(3, 0, -1))
    section = news.section(at="/p1")
    room.run(section)
    list_in_pages(news, range(10, 0, -1))
    site.add("/p2", status=400)
    assert room.run(section).broken[0].kind == FindingKind.UNREACHABLE
    list_in_pages(news, range(10, 0, -1))

    assert room.run(section).findings == []
    assert room.titles() == titles_of(*(f"/n{n}" for n in range(1, 11)))


def test_a_gap_that_cannot_be_closed_is_reported(room, news):
    news.list(["/a", "/b", "/c"])
    section = news.section()
    room.run(section)
    news.list(["/d", "/e", "/f"])

    assert room.run(section).kinds == {FindingKind.GAP}


def show_in_pages(page, count, arrange=box, next_link=NEXT):
    paths = stories("town", count)
    for number, start in enumerate(range(0, count, 6), 1):
        link = next_link.format(number + 1) if start + 6 < count else ""
        page(arrange(paths[start : start + 6]), link, at=f"/?page={number}" if start else "/")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_main_list_closes_a_gap(room, news, page, layout):
    show_in_pages(page, 24, LAYOUTS[layout])
    section = news.section()
    room.run(section)
    show_in_pages(page, 44, LAYOUTS[layout])

    assert room.run(section).findings == []
    assert set(stories("town", 26, newest=44)) <= page.delivered()
    assert stories("town", 1, newest=10)[0] not in page.delivered()


def test_a_gap_is_closed_by_a_next_link_that_only_its_words_mark(room, news, page):
    older = '<a href="/?page={}">Older stories</a>'
    show_in_pages(page, 6, next_link=older)
    section = news.section()
    room.run(section)
    show_in_pages(page, 20, next_link=older)

    assert room.run(section).findings == []
    assert page.delivered() == set(stories("town", 20))


def test_a_box_that_rotates_leads_no_deeper_than_one_page(room, news, page):
    section = news.section()
    for poll in range(3):
        show_in_pages(
            page,
            30 + poll,
            lambda paths, poll=poll: box(paths) + box(stories(f"pick{poll}", 4), around="div.picks"),
        )
        assert room.run(section).findings == []

    assert stories("town", 1, newest=15)[0] not in page.delivered()


def test_a_front_that_replaces_one_of_many_boxes_is_not_said_to_have_a_gap(room, news, page):
    section = news.section()
    for lead in ("storm", "vote"):
        others = (box(stories(name, 4), around=f"div.{name}") for name in ("arts", "money", "sport"))
        page(box(stories(lead, 5)), *others)
        assert room.run(section).findings == []


def test_a_gap_whose_next_page_is_gone_is_reported(room, news, page, site):
    show_in_pages(page, 6, LAYOUTS["a side box"])
    section = news.section()
    room.run(section)
    show_in_pages(page, 20, LAYOUTS["a side box"])
    site.add("/?page=2", status=404)

    [finding] = room.run(section).findings

    assert (finding.kind, "has 6 new stories" in finding.message) == (FindingKind.GAP, True)


def test_a_next_that_stops_matching_is_reported_and_the_pages_are_still_read(room, news, page):
    section = news.section("pagination: {next: a.older, max_pages: 3}")
    show_in_pages(page, 12, next_link='<a class="older" href="/?page={}">Older</a>')
    assert room.run(section).findings == []
    show_in_pages(page, 12, next_link='<a class="on" href="/?page={}">Older</a>')
    page(box(stories("late", 1) + stories("town", 6)), at="/?page=2")

    assert room.run(section).kinds == {FindingKind.PAGINATION}
    assert stories("late", 1)[0] in page.delivered()
    show_in_pages(page, 12, next_link="")
    assert "has stopped matching" in room.run(section).findings[0].message


def test_a_sitemap_that_failed_is_read_however_old_it_has_become(room, news, site):
    began = datetime.now(UTC)

    def index(days):
        rows = ""
        for day in range(days):
            news.write(f"/d{day}")
            site.add(f"/{day}.xml", f"<urlset><url><loc>{news.base}/d{day}</loc></url></urlset>")
            changed = (began + timedelta(days=day)).isoformat()
            rows += f"<sitemap><loc>{news.base}/{day}.xml</loc><lastmod>{changed}</lastmod></sitemap>"
        site.add("/", f"<sitemapindex>{rows}</sitemapindex>")

    section = news.section()
    index(1)
    room.run(section)
    room.let_pass(days=9)
    index(10)
    site.add("/2.xml", status=403)
    assert room.run(section).broken
    index(10)
    room.run(section)
    assert room.titles() == titles_of(*(f"/d{day}" for day in range(10)))

    news.requests()
    room.run(section)
    assert "/2.xml" not in news.requests()


def test_a_server_whose_etag_never_changes_is_found_out_within_an_hour(room, news):
    section = news.section()
    for paths, minutes in ((["/a"], 61), (["/b", "/a"], 1), (["/c", "/b", "/a"], 1)):
        news.list(paths, headers={"ETag": '"stuck"'})
        room.run(section)
        room.let_pass(minutes=minutes)

    assert room.titles() == titles_of("/a", "/b", "/c")


@pytest.mark.parametrize(("year", "is_sent"), [(2001, True), (2099, False)])
def test_a_date_from_the_future_is_not_sent_back(room, news, site, year, is_sent):
    news.list(["/a"], headers={"Last-Modified": f"Thu, 01 Jan {year} 00:00:00 GMT"})
    section = news.section()
    room.run(section)
    room.run(section)

    assert ("If-Modified-Since" in site.requests[-1][1]) == is_sent


def test_links_that_fell_due_under_a_fast_clock_are_taken_once_it_is_set_back(room, news, site):
    site.add("/a", status=404)
    news.list(["/a"])
    section = news.section()
    room.let_pass(days=400)
    room.run(section)
    room.let_pass(days=-400)
    news.write("/a")

    room.run(section)

    assert room.titles() == titles_of("/a")


@pytest.mark.parametrize("pages", ["", "pagination: {max_pages: 2}"])
@pytest.mark.parametrize("outage", [{"status": 403}, {"body": "<h1>One moment</h1>"}])
def test_a_gap_stays_open_until_its_pages_can_be_read(room, news, page, site, pages, outage):
    show_in_pages(page, 12)
    section = news.section(pages)
    room.run(section)
    show_in_pages(page, 30)
    site.add("/?page=2", **outage)
    assert room.run(section).findings
    show_in_pages(page, 42)

    assert room.run(section).findings == []
    assert set(stories("town", 36, newest=42)) <= page.delivered()


def test_stories_known_from_another_listing_close_no_gap(room, news, page, site):
    section = room.section(f"url: [{news.base}/top, {news.base}/]\nfilters: {{title: li, content: .body}}")
    for count, is_down in ((6, False), (24, True), (24, False)):
        page(box(stories("town", 4, newest=count)), at="/top")
        show_in_pages(page, count)
        if is_down:
            site.add("/", status=403)
        room.run(section)

    assert page.delivered() == set(stories("town", 24))


def test_an_edit_does_not_forget_which_story_is_pinned(room, news, page):
    show_in_pages(page, 6, LAYOUTS["pinned at the foot"])
    room.run(news.section())
    show_in_pages(page, 24, LAYOUTS["pinned at the foot"])

    room.run(news.section("schedule: 5m"))

    assert set(stories("town", 24)) <= page.delivered()


def test_a_box_of_random_old_stories_on_every_page_opens_no_gap(room, news, page):
    section, picks = news.section(), iter(range(1000))
    for _ in range(2):
        show_in_pages(
            page, 60, lambda paths: box(paths) + box(stories(f"old{next(picks)}", 4), around="div.picks")
        )
        news.requests()
        assert room.run(section).findings == []

    assert "/?page=3" not in news.requests()


def test_a_news_sitemap_is_read_whatever_date_its_index_gives(room, news, site):
    names = {"news": "2001-01-01", **{f"month-{n}": f"2002-0{n}-01" for n in range(1, 8)}}
    for name in names:
        news.write(f"/{name}")
        site.add(f"/{name}.xml", f"<urlset><url><loc>{news.base}/{name}</loc></url></urlset>")
    rows = (
        f"<sitemap><loc>/{name}.xml</loc><lastmod>{day}</lastmod></sitemap>" for name, day in names.items()
    )
    site.add("/", f"<sitemapindex>{''.join(rows)}</sitemapindex>")

    room.run(news.section())

    assert [news.why(path).state for path in ("/news", "/month-1")] == ["delivered", "unknown"]
