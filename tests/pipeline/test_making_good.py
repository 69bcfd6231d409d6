"""Backfill, replay, audit, adding by hand, and pruning."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.model.health import FindingKind
from airflow_provider_monitor.model.time import Days, day_of
from airflow_provider_monitor.pipeline.commands.audit import audit
from airflow_provider_monitor.pipeline.commands.replay import differences
from airflow_provider_monitor.store.retention import prune
from tests.small_paper import prose, title_of, titles_of

ARCHIVE = "backfill: {{url: '{}/archive/{{date:%Y/%m/%d}}'}}"


def may(first, last=None):
    return Days(date(2026, 5, first), date(2026, 5, last or first))


@pytest.fixture(params=["archive", "sitemap", "pagination"])
def section(request, demo):
    path = demo / "local.yaml"
    text, _, archive = path.read_text().partition("backfill:")
    base = load_section(path).url[0].removesuffix("/local/")
    ways = {"archive": f"backfill:{archive}", "sitemap": f"backfill: {{sitemap: {base}/sitemaps/local.xml}}"}
    path.write_text(text + ways.get(request.param, ""))
    return path


def past_days(paper):
    today = day_of(paper.now, "Europe/Madrid")
    return Days(today - timedelta(days=5), today - timedelta(days=3))


def published_in(paper, days):
    return sorted(story.title for day in days.each() for story in paper.stories("local", day))


def test_a_backfill_delivers_exactly_its_days(room, paper, section):
    assert room.run(section, days=past_days(paper)).findings == []
    assert room.titles() == published_in(paper, past_days(paper))


def test_the_runs_of_a_series_request_no_page_twice(room, paper, section):
    days = [Days(day, day) for day in past_days(paper).each()] * 4

    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda day: room.run(section, days=day, in_series=True), days))

    assert [result.findings for result in results if result.findings] == []
    assert room.titles() == published_in(paper, past_days(paper))
    paths = [request.path for request in paper.requests]
    assert len(paths) == len(set(paths))


def test_undated_stories_count_and_other_days_stay_free(room, news):
    news.write("/of-the-day", published="2026-05-03T23:30:00+02:00")
    news.write("/later", published="2026-05-03T22:30:00Z")
    news.list(["/of-the-day", "/undated", "/later"], at="/archive/2026/05/03")
    section = news.section("timezone: Europe/Madrid\n" + ARCHIVE.format(news.base))
    room.run(section, days=may(3))
    assert room.titles() == titles_of("/of-the-day", "/undated")
    news.list(["/later"])

    room.run(section)

    assert room.titles() == titles_of("/of-the-day", "/undated", "/later")
    assert news.requests().count("/later") == 1


def test_pagination_without_dates_goes_as_deep_as_the_articles_say(room, news):
    for day in range(9, 0, -1):
        news.write(f"/d{day}", published=f"2026-05-0{day}T12:00Z")
        news.list([f"/d{day}"], at=f"/p{10 - day}", next=f"/p{11 - day}")

    room.run(news.section(at="/p1"), days=may(5, 6))

    assert room.titles() == titles_of("/d5", "/d6")
    requests = news.requests()
    assert "/p7" not in requests
    assert len(requests) == len(set(requests))


def test_a_backfill_that_cannot_reach_its_days_is_red(room, news):
    news.list(["/2026/05/20/a", "/2026/05/19/b"])

    assert room.run(news.section(), days=may(3)).broken[0].kind == FindingKind.GAP
    assert (
        room.run(news.section(ARCHIVE.format(news.base)), days=may(3)).broken[0].kind
        == FindingKind.UNREACHABLE
    )


def test_a_replay_makes_no_request_and_delivers_only_what_changed(room, news):
    news.write("/a", body='<p>Story.</p><p class="ad">Buy rope.</p>')
    news.write("/b", after="<address>Harbour Desk</address>")
    news.list(["/a", "/b", "/c"])
    room.run(news.section())
    news.requests()
    section = news.section(
        "fields: {desk: {css: address, vary: true}}",
        filters="filters: {title: li.story, content: {css: .body, discard: .ad}}\n",
    )

    foreseen = [
        after.text for found in differences(room.start(section, replay=True)) for _, after in found.documents
    ]
    assert len(room.documents()) == 3
    room.run(section, replay=True)
    room.run(section, replay=True)

    revisions = room.documents(revision=2)
    assert [(d["title"], d["fields"]["desk"]) for d in revisions] == [
        (title_of("/a"), None),
        (title_of("/b"), "Harbour Desk"),
    ]
    assert foreseen == [document["text"] for document in revisions]
    assert len(room.documents()) == 5
    assert news.requests() == []


def test_a_replay_finds_links_that_old_title_filters_missed(room, news):
    news.write("/missed")
    news.list(["/a"], more='<p class="brief"><a href="/missed">Missed</a></p>')
    room.run(news.section())
    news.list(["/a"])
    section = news.section(
        filters="filters: {title: [li.story, {css: .brief, optional: true}], content: .body}"
    )

    room.run(section, replay=True)

    assert news.why("/missed").state == "waiting"
    room.run(section)
    assert news.why("/missed").state == "delivered"


def test_an_audit_lists_what_the_feed_and_the_listing_have_and_we_lack(room, paper, demo):
    section = demo / "local.yaml"
    section.write_text(section.read_text().replace("    - css: ul.headlines li\n", ""))
    room.run(section)

    missed = [miss for miss in audit(load_section(section), room.store).missing if miss.can_be_collected]

    assert {story.title for story in paper.listed("local", 2)} - set(room.titles()) <= {
        miss.title for miss in missed
    }
    assert not {miss.title for miss in missed} & set(room.titles())
    assert room.command("audit", section, "--collect").returncode == 0
    assert room.command("audit", section).stdout == ""


def test_adding_by_hand_overrides_an_exclusion(room, news):
    news.write("/unlisted")
    news.list(["/a", "/sponsored/b"])
    section = news.section(filters="filters: {title: {css: li, exclude: /sponsored/}, content: .body}")
    room.run(section)

    room.run(section, urls=[f"{news.base}{path}" for path in ("/a", "/sponsored/b", "/unlisted")])

    assert room.titles() == titles_of("/a", "/sponsored/b", "/unlisted")
    assert room.run(section).is_quiet


def test_pruning_removes_pages_and_nothing_is_delivered_again(room, news):
    news.write("/a", body=prose("a"))
    news.list(["/a"])
    section = news.section()
    room.run(section)
    assert prune(room.settings, 30)["files"] == 0

    removed = prune(room.settings, 0, document_days=0)

    assert (removed["pages"], removed["document texts"]) == (1, 1)
    news.write("/copy", title=title_of("/a"), body=prose("a"))
    news.list(["/copy", "/a"])
    room.let_pass(hours=3)
    assert room.run(section).findings == room.run(section, replay=True).findings == []
    assert len(room.documents()) == 1
    assert news.why("/copy").state == "duplicate"


def test_pruning_keeps_the_page_of_a_quarantined_link(room, news):
    news.list(["/a"])
    room.run(news.section("fields: {desk: {css: .desk, required: true}}"))
    prune(room.settings, 0)

    room.run(news.section(), replay=True)

    assert room.titles() == titles_of("/a")


def test_a_replay_after_a_redesign_keeps_what_the_old_card_said(room, news):
    news.write("/a")
    news.list([], more='<li class="story"><img src="/a.jpg"><a href="/a">Harbour report a</a></li>')
    section = news.section()
    room.run(section)
    news.list(["/a", "/b"])
    room.run(section)
    room.run(section, replay=True)
    assert [d["image"] for d in room.documents(title=title_of("/a"))] == [f"{news.base}/a.jpg"]
