import pytest

from airflow_provider_monitor.model.health import FindingKind
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.runner import run_stage
from tests.small_paper import cards, prose, titles_of


def test_every_demo_story_arrives_once_with_its_text_group_and_gallery(room, paper, demo):
    for name in ("business", "culture", "local", "sport", "front"):
        assert room.run(demo / f"{name}.yaml").findings == []
        listed = paper.listed(name, pages=2)
        for story in listed:
            [document] = room.documents(kind="article", title=story.title)
            assert document["text"] == story.text
            galleries = room.documents(parent_id=document["id"])
            assert [s["caption"] for g in galleries for s in g["slides"]] == [s.caption for s in story.slides]
            [placement] = [p for p in room.why(document["url"]).placements if p.section == f"demo/{name}"]
            assert (placement.state, (placement.pocket or {}).get("title")) == ("delivered", story.group)
    assert len(room.titles()) == 4 * len(listed)


def test_a_poll_with_nothing_new_requests_no_article_and_stops_after_one_stage(room, news):
    news.list(["/a", "/b"])
    section = news.section()
    room.run(section)
    news.requests()

    second = room.run(section)

    assert list(second.reports) == [Stage.LISTING]
    assert second.findings == []
    assert news.requests() == ["/"]
    assert room.titles() == titles_of("/a", "/b")


def test_a_new_story_is_fetched_and_delivered_once(room, news):
    news.list(["/a"])
    section = news.section()
    room.run(section)
    news.requests()
    news.list(["/b", "/a"])

    room.run(section)
    room.run(section)

    assert news.requests() == ["/", "/b", "/"]
    assert room.titles() == titles_of("/a", "/b")


def test_an_unchanged_listing_is_asked_for_conditionally(room, news, site):
    news.list(["/a"], headers={"ETag": '"one"'})
    section = news.section()
    room.run(section)

    assert room.run(section).is_quiet
    assert site.requests[-1][1]["If-None-Match"] == '"one"'
    assert site.requests[-1][1]["User-Agent"].startswith("airflow-provider-monitor/")


def test_a_poll_that_died_after_its_listing_is_finished_by_the_next(room, news):
    news.list(["/brief", "/a"], headers={"ETag": '"one"'})
    section = news.section()
    run_stage(room.start(section), Stage.LISTING)
    news.list(["/a"], headers={"ETag": '"two"'})

    room.run(section)

    assert room.titles() == titles_of("/a", "/brief")


def test_only_tracking_parameters_and_fragments_merge_links(room, news):
    for path in ("/view?sid=1&utm_source=rss", "/view?sid=2", "/s/aB", "/s/Ab"):
        news.write(path)
    news.site.add(
        "/", cards(["/view?sid=1&utm_source=rss", "/view?sid=1#top", "/view?sid=2", "/s/aB", "/s/Ab"])
    )

    pool = room.run(news.section()).reports[Stage.TITLES].pools["articles"]

    assert [url.removeprefix(news.base) for url in pool] == [
        "/view?sid=1&utm_source=rss", "/view?sid=2", "/s/aB", "/s/Ab",
    ]  # fmt: skip
    assert len(room.documents()) == 4


def test_excluded_links_are_in_the_ledger_and_are_freed_by_an_edit(room, news):
    news.list(["/a", "/sponsored/b"])
    room.run(news.section(filters="filters: {title: {css: li, exclude: /sponsored/}, content: .body}"))
    assert news.why("/sponsored/b").state == "excluded"
    assert "/sponsored/" in news.why("/sponsored/b").reason
    news.list(["/a"])

    room.run(news.section())

    assert news.why("/sponsored/b").state == "delivered"


def test_the_counts_of_a_run_add_up(room, news, site):
    for path in ("/a", "/copy"):
        news.write(path, title="Harbour report a", body=prose("a"))
    site.add("/gone", status=404)
    site.add("/paper", b"%PDF-1.7", headers={"Content-Type": "application/pdf"})
    news.list(["/a", "/copy", "/gone", "/paper", "/sponsored/x", "/b"])

    reports = room.run(
        news.section(filters="filters: {title: {css: li, exclude: spons}, content: .body}")
    ).reports

    assert reports[Stage.TITLES].counts == {"new": 5, "excluded": 1}
    assert reports[Stage.FETCH].counts == {"fetched": 3, "failed": 1, "quarantined": 1}
    assert reports[Stage.DEDUP].counts == {"new": 2, "duplicate": 1}
    assert reports[Stage.HEALTH].counts == {
        "delivered": 2, "duplicate": 1, "waiting": 1, "quarantined": 1, "excluded": 1,
    }  # fmt: skip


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


def shelve(news, numbers, pinned=()):
    pages = [numbers[start : start + 3] for start in range(0, len(numbers), 3)]
    for index, page in enumerate(pages):
        following = f"/p{index + 2}" if index + 1 < len(pages) else None
        news.list([*pinned, *(f"/n{n}" for n in page)], at=f"/p{index + 1}", next=following)


def test_a_gap_is_closed_by_paging_until_a_known_link(room, news):
    shelve(news, range(9, 0, -1), pinned=["/pinned"])
    section = news.section(at="/p1")
    room.run(section)
    shelve(news, range(17, 0, -1), pinned=["/pinned"])

    assert room.run(section).findings == []
    assert room.titles() == titles_of("/pinned", *(f"/n{n}" for n in range(7, 18)))


def test_a_gap_page_that_fails_is_read_by_the_next_poll(room, news, site):
    shelve(news, range(3, 0, -1))
    section = news.section(at="/p1")
    room.run(section)
    shelve(news, range(10, 0, -1))
    site.add("/p2", status=400)
    assert room.run(section).broken[0].kind == FindingKind.UNREACHABLE
    shelve(news, range(10, 0, -1))

    assert room.run(section).findings == []
    assert room.titles() == titles_of(*(f"/n{n}" for n in range(1, 11)))


def test_a_gap_that_cannot_be_closed_is_reported(room, news):
    news.list(["/a", "/b", "/c"])
    section = news.section()
    room.run(section)
    news.list(["/d", "/e", "/f"])

    assert room.run(section).kinds == {FindingKind.GAP}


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


def test_undated_feed_items_with_one_guid_are_two_stories_delivered_once(room, news, site):
    news.list(["/a", "/b"])
    items = "".join(
        f'<item><link>{news.base}{p}</link><guid isPermaLink="false">x</guid></item>' for p in ("/a", "/b")
    )
    site.add("/feed", f'<rss version="2.0"><channel>{items}</channel></rss>')
    section = news.section(at="/feed")
    room.run(section)
    first_seen = news.why("/a").placements[0].first_seen

    assert room.run(section).is_quiet
    assert [document["published"] for document in room.documents()] == [None, None]
    assert news.why("/a").placements[0].first_seen == first_seen


def test_a_sitemap_index_is_followed_to_its_sitemaps(room, news, site):
    news.list(["/a", "/b"])
    for name in "ab":
        site.add(f"/{name}.xml", f"<urlset><url><loc>{news.base}/{name}</loc></url></urlset>")
    children = "".join(f"<sitemap><loc>{news.base}/{name}.xml</loc></sitemap>" for name in "ab")
    site.add("/index.xml", f"<sitemapindex>{children}</sitemapindex>")

    assert room.run(news.section(at="/index.xml")).findings == []
    assert room.titles() == titles_of("/a", "/b")


def test_fifteen_hundred_links_are_worked_in_batches(room, news):
    news.list([f"/n{n}" for n in range(1500)])

    room.run(news.section())

    assert len({document["id"] for document in room.documents()}) == len(room.documents()) == 1500


def test_a_scheduled_run_takes_the_newest_first_and_leaves_the_rest_waiting(room, news):
    backlog = [f"/n{n}" for n in range(30)]
    news.list(backlog)
    section = news.section("fetch: {delay: 0.1, concurrency: 1, budget: 0.5s}")
    room.run(section, scheduled=True)
    news.list(["/fresh", *backlog])

    room.run(section, scheduled=True)

    assert news.why("/fresh").state == "delivered"
    assert news.why("/n29").state == "waiting"
    room.run(news.section())
    assert len(room.documents()) == 31


def test_a_listing_that_is_nothing_but_plain_links_needs_no_filter(room, news, site):
    news.list(["/a", "/b"])
    site.add("/", '<h1>News</h1><a href="/a">One</a> <a href="/b">Two</a>')

    assert not room.run(news.section(filters="")).broken
    assert room.titles() == titles_of("/a", "/b")


@pytest.mark.parametrize(("script", "kinds"), [("go(2)", {FindingKind.GAP}), ("void(0)", set())])
def test_a_next_link_that_calls_a_script_is_reported(room, news, script, kinds):
    news.list(["/a"], more=f'<a class="on" href="javascript:{script}">Older</a>')
    assert room.run(news.section("pagination: {next: a.on}")).kinds == kinds
    assert room.titles() == titles_of("/a")
