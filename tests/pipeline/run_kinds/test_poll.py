"""A live poll: what it requests, stores and counts."""

import gzip

from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.runner import run_stage
from tests.small_paper import article, cards, prose, titles_of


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


def test_a_gzip_stream_that_is_cut_off_is_no_article(room, news, site):
    packed = gzip.compress(article("Tides", "".join(f"<p>{n**5}</p>" for n in range(500))).encode())
    site.add("/a", packed[:900], headers={"Content-Encoding": "gzip"})
    site.add("/b", packed, headers={"Content-Encoding": "gzip"})
    news.list(["/a", "/b"])

    room.run(news.section())

    assert [news.why(path).state for path in ("/a", "/b")] == ["waiting", "delivered"]
