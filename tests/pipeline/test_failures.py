import gzip
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from airflow_provider_monitor.model.health import FindingKind
from tests.newspaper import DemoBlock
from tests.rendering import Site
from tests.small_paper import article, titles_of


def test_a_link_that_failed_is_delivered_after_it_has_left_the_listing(room, news, site):
    site.add("/a", status=503)
    news.list(["/a", "/b"])
    section = news.section()
    assert room.run(section).broken == []
    assert (news.why("/a").state, news.why("/a").reason) == ("waiting", "HTTP 503 Service Unavailable")
    assert news.requests().count("/a") == 3
    news.write("/a")
    news.list(["/b"])

    room.run(section)

    assert room.titles() == titles_of("/a", "/b")


def test_pauses_grow_and_a_link_is_quarantined_after_seven_days(room, news, site):
    site.add("/a", status=404)
    news.list(["/a", "/b"])
    section = news.section("revisit: []")
    for _ in range(3):
        room.run(section)
    assert news.requests().count("/a") == 2

    for _ in range(7):
        assert news.why("/a").state == "waiting"
        room.let_pass(days=1)
        room.run(section)

    assert news.why("/a").state == "quarantined"
    news.write("/a")
    room.run(section, retry=True)
    assert news.why("/a").state == "delivered"


def test_days_without_a_run_do_not_count_towards_giving_up(room, news, site):
    site.add("/a", status=404)
    news.list(["/a", "/b"])
    section = news.section()
    room.run(section)
    room.let_pass(days=30)

    room.run(section)

    assert news.why("/a").state == "waiting"


def test_a_quarantined_link_is_tried_daily_while_it_is_listed(room, news, site):
    for path in ("/a", "/unlisted"):
        site.add(path, b"%PDF-1.7", headers={"Content-Type": "application/pdf"})
    news.list(["/a", "/unlisted", "/b"])
    section = news.section("revisit: []")
    room.run(section)
    news.list(["/a", "/b"])
    news.requests()
    for _ in range(8):
        room.let_pass(hours=6)
        room.run(section)
    assert [path for path in news.requests() if path != "/"] == ["/a", "/a"]

    news.write("/a")
    room.let_pass(days=1)
    room.run(section)
    assert news.why("/a").state == "delivered"


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_keeps_every_section_away_from_the_host(room, news, site, as_date):
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=120), usegmt=True) if as_date else "120"
    site.add("/a", status=429, headers={"Retry-After": later})
    news.list(["/a"])
    room.run(news.section())
    assert news.requests() == ["/", "/a"]

    other = room.run(news.section(name="paper/other"))

    assert news.requests() == []
    assert "stay away" in other.broken[0].message
    assert news.why("/a").placements[0].due_at > datetime.now(UTC) + timedelta(seconds=60)


@pytest.mark.parametrize(
    ("rules", "allowed"),
    [
        ("\ufeffUser-agent: *\r\nDisallow: /news/a", False),
        ("User-agent: *\nDisallow: /?", True),
        ("User-agent: *\nDisallow: /\nAllow: /news/", True),
        ("User-agent: *\nAllow: /\n\nUser-agent: Airflow-Provider-Monitor\nDisallow: /*a$", False),
    ],
)
def test_robots_txt_is_obeyed(room, news, site, rules, allowed):
    site.add("/robots.txt", rules)
    news.list(["/news/a"], at="/news/")

    room.run(news.section(at="/news/"))

    assert news.why("/news/a").state == ("delivered" if allowed else "excluded")
    assert ("/news/a" in news.requests()) == allowed


def test_an_unreadable_robots_txt_stops_the_poll_and_excludes_nothing(room, news, site):
    site.add("/robots.txt", status=500)
    news.list(["/a"])
    section = news.section()

    assert "robots.txt cannot be read" in room.run(section).broken[0].message
    assert news.requests() == []
    site.add("/robots.txt", status=404)
    assert room.run(section).findings == []


def test_requests_to_one_host_keep_their_delay(room, paper, demo):
    (demo / "_site.yaml").write_text((demo / "_site.yaml").read_text().replace("0.05", "0.1"))

    with ThreadPoolExecutor() as threads:
        list(threads.map(room.run, [demo / "local.yaml", demo / "sport.yaml"]))

    times = sorted(request.time for request in paper.requests)
    assert times[-1] - times[0] >= 0.1 * (len(times) - 3)


@pytest.mark.parametrize("obstacle", list(DemoBlock))
def test_walls_never_become_documents_or_duplicates(room, paper, demo, obstacle):
    walled = [story.path for story in paper.listed("local")[:2]]
    paper.overrides |= dict.fromkeys(walled, obstacle)
    room.run(demo / "local.yaml")
    base = room.documents()[0]["url"].partition("/local/")[0]
    assert [room.why(base + path).state for path in walled] == ["waiting", "waiting"]
    assert len(room.titles()) == 14
    paper.overrides.clear()

    room.run(demo / "local.yaml")

    assert len(room.titles()) == 16


def test_bad_pages_are_refused_and_the_rest_go_on(room, news, site):
    site.add("/huge", b"x" * (21 << 20))
    site.add("/bomb", gzip.compress(bytes(200 << 20), 1), headers={"Content-Encoding": "gzip"})
    site.add("/deep", article("Deep", "<div>" * 5000))
    site.add("/slow", "late", delay=4)
    site.add("/loop", status=302, headers={"Location": "/loop"})
    site.add("/file", status=302, headers={"Location": "file:///not-a-web-page"})
    site.add("/cut", "<p>Half", headers={"Content-Length": 5000})
    site.add("/empty", "")
    reasons = {
        "/huge": "larger than 20 MB",
        "/bomb": "larger than 20 MB",
        "/deep": "levels deep",
        "/slow": "within 2 s",
        "/loop": "redirects more than",
        "/file": "not a web address",
        "/cut": "cut off",
        "/empty": "empty",
    }
    news.list([*reasons, "/a"])

    room.run(news.section("fetch: {timeout: 2}"))

    assert room.titles() == titles_of("/a")
    assert {path: text for path, text in reasons.items() if text not in news.why(path).reason} == {}


def test_a_page_cannot_lead_us_to_a_private_host_that_the_config_does_not_name(room, news, site):
    with Site("127.0.0.2") as private:
        secret = private.add("/secret", article("Secret"))
        site.add("/hop", status=302, headers={"Location": secret})
        by_name = f"http://localhost:{site.server_port}/by-name"
        news.list([secret, "/hop", by_name, "/a"])

        room.run(news.section())

        assert private.connections == 0
    assert "/by-name" not in news.requests()
    assert {room.why(url).state for url in (secret, by_name, f"{news.base}/hop")} == {"excluded"}


def test_a_runaway_regex_is_named_and_the_other_filters_work(room, news):
    news.list(["/a"], more="a" * 60 + "!")
    began = time.monotonic()

    result = room.run(news.section(filters="filters: {title: [{regex: '(a|aa)+$'}, li], content: .body}"))

    assert "(a|aa)+$" in result.broken[0].message
    assert room.titles() == titles_of("/a")
    assert time.monotonic() - began < 60


def test_a_declared_encoding_is_used_and_a_wrong_one_can_be_overridden(room, news, site):
    page = b'<meta charset="iso-8859-1"><h1>%s</h1><div class="body">Text.</div>'
    for path, title in (("/a", b"Caf\xe9 \x93Nord\x94"), ("/b", "España".encode())):
        site.add(path, page % title, headers={"Content-Type": "text/html"})
        news.list([path], at=f"{path}-list")

    room.run(news.section(at="/a-list"))
    room.run(news.section("encoding: utf-8", at="/b-list", name="paper/other"))

    assert room.titles() == ["Café “Nord”", "España"]


def test_a_sink_that_fails_delays_only_itself_and_catches_up(room, news):
    news.list(["/a"])
    section = news.section("emit: [{jsonl: blocked}, {jsonl: documents}]")
    room.home.mkdir()
    (room.home / "blocked").write_text("a file, where a folder should be")
    assert room.run(section).broken[0].kind == FindingKind.SINK
    assert (room.titles(), news.why("/a").state) == (titles_of("/a"), "waiting")
    (room.home / "blocked").unlink()

    assert room.run(section).findings == []
    assert room.titles() == room.titles("blocked") == titles_of("/a")
    assert news.why("/a").state == "delivered"


def test_documents_waiting_for_a_mistyped_sink_go_to_the_mended_one(room, news):
    news.list(["/a"])
    room.home.mkdir()
    (room.home / "typo").write_text("")
    room.run(news.section("emit: {jsonl: typo}"))

    assert room.run(news.section()).findings == []
    assert room.titles() == titles_of("/a")


def test_an_archive_that_cannot_be_written_fails_clearly_and_loses_nothing(room, news):
    news.list(["/a"])
    section = news.section()
    room.home.mkdir()
    (room.home / "archive").write_text("")

    failed = room.command("run", section)

    assert failed.returncode == 1
    assert "page archive" in failed.stderr
    assert "Traceback" not in failed.stderr
    (room.home / "archive").unlink()
    assert room.run(section).findings == []
    assert room.titles() == titles_of("/a")


def test_runs_at_once_deliver_each_story_once(room, news):
    paths = [f"/n{n}" for n in range(120)]
    news.list(paths, at="/one")
    news.list(paths[60:], at="/two")
    one, two = news.section(at="/one", name="paper/one"), news.section(at="/two", name="paper/two")

    with ThreadPoolExecutor(6) as threads:
        results = list(threads.map(lambda section: room.command("run", section), [one] * 4 + [two] * 2))

    assert [result.stderr for result in results if result.returncode] == []
    assert room.titles() == titles_of(*paths)
    assert max(map(news.requests().count, paths[:60])) == 1


def test_a_runaway_exclude_is_named_and_turns_no_story_down(room, news, monkeypatch):
    monkeypatch.setattr("airflow_provider_monitor.extract.dom.locate.REGEX_SECONDS", 0.1)
    news.list({"/a": "a" * 60 + "!", "/b": "Tides", "/advert": "Boats for sale"})
    room.run(news.section(filters="filters: {title: {css: li, exclude: ['.']}}"))

    result = room.run(news.section(filters="filters: {title: {css: li, exclude: ['^(a|aa)+$', advert]}}"))

    assert [document["url"] for document in room.documents()] == [f"{news.base}/a", f"{news.base}/b"]
    assert ["^(a|aa)+$" in finding.message for finding in result.broken] == [True]


def test_a_listed_link_is_fetched_once_robots_txt_allows_it(room, news, site):
    site.add("/robots.txt", "User-agent: *\nDisallow: /a\nDisallow: /members")
    site.add("/b", status=302, headers={"Location": "/members/b"})
    news.list(["/a", "/b"], headers={"ETag": '"1"'})
    section = news.section()
    room.run(section)
    news.requests()
    assert room.run(section).is_quiet
    assert (news.why("/a").state, news.requests()) == ("excluded", ["/"])

    site.add("/robots.txt", "User-agent: *\nDisallow: /members")
    with room.store.write(news.base) as tables:  # our copy has grown old
        tables.hosts.save_robots(news.base, "User-agent: *\nDisallow: /", datetime(2020, 1, 1, tzinfo=UTC))
    room.run(section)

    assert (room.titles(), news.requests()) == (titles_of("/a"), ["/", "/a"])
    assert news.why("/b").reason == "robots.txt does not allow the address that it redirects to"
