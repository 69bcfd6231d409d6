"""Failed requests are tried again, refused ones are not made, and stored copies spare others."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.articles import downloader, request
from tests.rendering import Site
from tests.small_paper import article, prose, titles_of
from tests.versions import HEADLINE, poll_for, revisions, shape, stamp

TOPICS = ["Mayor resigns suddenly", "Storm closes bridge", "Rail strike postponed", "Museum buys painting"]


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
    room.let_pass(minutes=61)
    room.run(section)

    assert (room.titles(), news.requests()) == (titles_of("/a"), ["/", "/a"])
    assert news.why("/b").reason == "robots.txt does not allow the address that it redirects to"


def test_why_follows_a_redirect_and_any_spelling(room, news, site):
    site.add("/short", status=301, headers={"Location": "/story/?b=2&a=1"})
    news.write("/story/")
    news.list(["/short"])
    room.run(news.section())

    for spelling in ("/short/", "/short?utm_medium=x#top", "/story/?b=2&a=1", "/story?a=1&b=2"):
        assert news.why(spelling).state == "delivered"
    assert room.why(news.base.removeprefix("http://") + "/short").state == "delivered"
    assert news.why("/story/?b=3").state == "unknown"


def test_the_end_of_a_redirect_is_not_requested_again(room, news, site):
    news.write("/story", HEADLINE, body=prose("a"))
    site.add("/short", status=302, headers={"Location": "/story"})
    news.list({"/short": HEADLINE})
    section = news.section()
    room.run(section)
    news.list({"/story": HEADLINE})
    news.requests()

    room.run(section)

    assert (news.requests(), shape(room)) == (["/"], [1])


def test_teasers_despite_a_login_are_red_and_all_read_again_when_it_works(room, news, monkeypatch):
    login = {"conn_type": "http", "host": news.base, "extra": {"cookies": {"session": "k7f3a9c1e5b2"}}}
    monkeypatch.setenv("AIRFLOW_CONN_PAPER", json.dumps(login))
    paths = [f"/s{n}" for n in range(14)]
    for path in paths:
        news.write(path, body=prose(path, 1), after='<div class="paywall">Subscribe to read on</div>')
    news.list(paths)
    section = news.section("revisit: []\nfetch: {connection: paper}")
    assert "Renew the login" in poll_for(room, section, 2).broken[0].message
    for path in paths:
        news.write(path, body=prose(path, 5))

    assert room.run(section).findings == []
    assert [[document["flags"] for document in each] for each in revisions(room)] == [
        [["paywalled"], []]
    ] * 14


def test_a_section_that_lists_an_old_address_gets_the_page_as_it_is_now(room, news, section):
    room.let_pass(days=20)
    news.write("/a", TOPICS[0], body=prose("today", 6), published=stamp())
    news.list({"/a": TOPICS[0]}, at="/two")

    room.run(news.section(at="/two", name="paper/two"))

    assert room.titles() == sorted([HEADLINE, TOPICS[0]])


def test_a_stored_block_page_is_not_taken_twice_by_another_section(room, news, site, monkeypatch):
    monkeypatch.setattr(downloader, "_ALWAYS_INSPECTED", 0)
    terms = "We and our partners use cookies to store and read information, for adverts and for measuring."
    site.add("/a", article("Before you continue", f"<p>{terms}</p>" * 4, after="<button>Accept all</button>"))
    news.list(["/a"])
    room.run(news.section())
    monkeypatch.setattr(downloader, "_ALWAYS_INSPECTED", 1)
    news.write("/a")
    other = news.section(name="paper/other")

    room.run(other)
    assert not room.documents()
    room.run(other)

    assert room.titles() == titles_of("/a")


def test_an_old_copy_that_cannot_be_compared_gives_way_to_the_page(room, news, section, monkeypatch):
    monkeypatch.setattr(request, "give_same_article", fail_to_extract)
    room.let_pass(hours=7)

    result = room.run(news.section(name="paper/other"))

    assert result.reports[Stage.FETCH].counts == {"fetched": 1}


def fail_to_extract(*_):
    raise ExtractionError("it took too long")
