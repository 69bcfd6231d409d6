"""How a crawl follows pagination, pools, frames and sitemaps."""

import pytest

from airflow_provider_monitor.model.health import FindingKind
from airflow_provider_monitor.model.states import Stage
from tests.delivery import publish
from tests.front_page import box, stories
from tests.small_paper import titles_of


def test_pagination_reads_max_pages_and_ranks_across_them(room, news):
    for page in (1, 2, 3):
        news.list([f"/{page}a", f"/{page}b"], at=f"/p{page}", next=f"/p{page + 1}")

    room.run(news.section("pagination: {max_pages: 2}", at="/p1"))

    assert sorted((d["rank"], d["url"][-2:]) for d in room.documents()) == [
        (1, "1a"),
        (2, "1b"),
        (3, "2a"),
        (4, "2b"),
    ]


def test_pagination_stops_at_a_page_that_repeats_itself(room, news):
    news.list(["/a", "/b"], next="/p2")
    for page in range(2, 9):
        news.list(["/c", "/d"], at=f"/p{page}", next=f"/p{page + 1}")

    room.run(news.section("pagination: {max_pages: 9}"))

    assert [path for path in news.requests() if path.startswith("/p")] == ["/p2", "/p3"]


def test_pagination_stops_at_a_link_to_itself_or_to_nowhere(room, news):
    news.list(["/a"], next="/p2")
    news.list(["/b"], at="/p2", next="/p2")
    section = news.section("pagination: {max_pages: 9}")
    room.run(section)
    assert news.requests().count("/p2") == 1

    news.list(["/b"], at="/p2", next="/missing")
    assert room.run(section).findings == []


def test_named_pools_are_walked_once_each_and_feed_each_other(room, news, site):
    site.add("/", '<nav><a href="/north/">N</a><a href="/south/">S</a><a href="/north/#top">N</a></nav>')
    news.list(["/n1"], at="/north/", more='<a class="town" href="/north/port/">Port</a>')
    news.list(["/s1", "/n1"], at="/south/")
    news.list(["/p1"], at="/north/port/", more='<a class="town" href="/north/port/">Port</a>')
    news.list(["/t1"], at="/topic/sea%20%26%20sky/")
    news.write("/live")
    section = news.section(f"""
        pools:
          regions: [nav a]
          towns: [{{css: a.town, from: regions}}, {{css: a.town, from: towns}}]
          topics: [{{url: '{news.base}/topic/{{topic}}/', with: {{topic: [land]}}}}]
          articles: [{{url: '{news.base}/live'}}]
    """)

    result = room.run(section, variables={"topic": ["sea & sky"]})

    assert result.findings == []
    assert list(result.reports[Stage.LISTING].pools["regions"]) == [
        f"{news.base}/north/",
        f"{news.base}/south/",
    ]
    requests = news.requests()
    assert len(requests) == len(set(requests))
    assert room.titles() == titles_of("/n1", "/s1", "/p1", "/t1", "/live")


def test_a_sitemap_index_is_followed_to_its_sitemaps(room, news, site):
    news.list(["/a", "/b"])
    for name in "ab":
        site.add(f"/{name}.xml", f"<urlset><url><loc>{news.base}/{name}</loc></url></urlset>")
    children = "".join(f"<sitemap><loc>{news.base}/{name}.xml</loc></sitemap>" for name in "ab")
    site.add("/index.xml", f"<sitemapindex>{children}</sitemapindex>")

    assert room.run(news.section(at="/index.xml")).findings == []
    assert room.titles() == titles_of("/a", "/b")


@pytest.mark.parametrize(("script", "kinds"), [("go(2)", {FindingKind.GAP}), ("void(0)", set())])
def test_a_next_link_that_calls_a_script_is_reported(room, news, script, kinds):
    news.list(["/a"], more=f'<a class="on" href="javascript:{script}">Older</a>')
    assert room.run(news.section("pagination: {next: a.on}")).kinds == kinds
    assert room.titles() == titles_of("/a")


@pytest.mark.parametrize("added", [["/c", "/d", "/e"], []])
def test_a_list_that_scripts_add_to_a_full_page_is_found_after_an_hour(room, news, site, added):
    news.list(added, at="/more")
    add = "markup => document.querySelector('main').insertAdjacentHTML('beforeend', markup)"
    news.list(["/a", "/b"], more=f"<script>fetch('/more').then(answer => answer.text()).then({add})</script>")

    def is_rendered(more=""):
        assert room.run(news.section(f"fetch: {{strategy: auto}}\n{more}")).findings == []
        return "/more" in news.requests()

    assert not is_rendered()
    room.let_pass(minutes=61)
    assert is_rendered()
    assert room.titles() == titles_of("/a", "/b", *added)
    assert is_rendered("tags: [edited]") == bool(added)
    room.let_pass(days=1)
    assert is_rendered("tags: [edited]")


def test_the_frames_of_a_frameset_are_read(room, news, page, site):
    page(box(stories("town", 4)), at="/list")
    site.add("/top", "<h1>The Courier</h1>")
    site.add("/", '<html><frameset rows="10%,*"><frame src="/top"><frame src="/list"></frameset></html>')

    assert room.run(news.section()).findings == []
    assert page.delivered() == set(stories("town", 4))


def test_a_pool_whose_locator_stops_is_red_and_its_pages_are_still_read(room, news, page):
    section = news.section("pools: {desks: [nav.desks a]}")
    for count, name in ((4, "desks"), (6, "tabs")):
        page(box(stories("sport", count)), at="/sport/")
        page(f'<nav class="{name}"><a href="/sport/">Sport</a></nav>', box(stories("town", 4)))
        result = room.run(section)

    assert "stopped finding links for the pool `desks`" in result.broken[0].message
    assert set(stories("sport", 6)) <= page.delivered()
    assert room.run(news.section("pools: {desks: [{css: nav.desks a, optional: true}]}")).findings == []


def test_a_live_poll_reports_a_page_in_place_of_a_sitemap(room, site):
    good, bad = site.add("/1", site.add("/a") + "\n"), site.add("/2", "<h1>Please wait</h1>")
    entries = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in (good, bad))
    publish(site, "a")
    index = site.add("/index", f"<sitemapindex>{entries}</sitemapindex>")
    (finding,) = room.run(room.section(f"url: {index}")).broken
    assert "/2 could not be read: it is not a feed or a sitemap" in finding.message
    assert room.titles() == ["Story a"]


def test_a_page_that_joined_a_pool_while_it_had_no_news_is_still_read(room, news):
    section = news.section("pools: {regions: [{css: a.region}]}")
    news.list(["/a"], headers={"ETag": "1"})
    room.run(section)
    news.list(["/a"], more='<a class="region" href="/north">North</a>', headers={"ETag": "2"})
    for paths in (["/a"], ["/b"]):
        news.list(paths, at="/north")
        room.run(section)

    assert room.titles() == titles_of("/a", "/b")
