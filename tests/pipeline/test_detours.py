"""Redirects of every kind, and answers that stand in for the page that was asked for."""

import gzip
from datetime import date

import pytest

from airflow_provider_monitor.model.time import Days
from tests.small_paper import article, titles_of


def refresh(order):
    return f'<meta http-equiv="Refresh" content="{order}">'


@pytest.mark.parametrize("order", ["0; url=/b", "2;URL='/b'", "0.5, b"])
def test_a_page_that_only_forwards_is_followed(room, news, site, order):
    site.add("/a", refresh(order) + "<p>One moment.</p>")
    news.write("/b")
    news.list(["/a"], at="/moved")
    site.add("/news", refresh("0; url=/moved"))

    room.run(news.section(at="/news"))

    assert room.titles() == titles_of("/b")


def test_a_story_is_kept_whatever_its_refresh_says(room, news, site):
    news.write("/a", head=refresh("0; url=/offer"))
    site.add("/b", refresh("600; url=/offer") + "<h1>Harbour report b</h1><p>Brief.</p>")
    site.add("/c", f"<noscript>{refresh('0; url=/offer')}</noscript><h1>Harbour report c</h1><p>Short.</p>")
    news.list(["/a", "/b", "/c"])

    room.run(news.section())

    assert room.titles() == titles_of("/a", "/b", "/c")
    assert "/offer" not in news.requests()


def test_pages_that_forward_in_a_circle_leave_the_link_waiting(room, news, site):
    site.add("/a", refresh("0; url=/b"))
    site.add("/b", refresh("0; url=/a"))
    news.list(["/a"])

    room.run(news.section())

    assert (news.why("/a").state, news.why("/a").reason) == ("waiting", "it redirects more than 10 times")


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ({"status": 302, "headers": {"Location": "/consent?to=/a"}}, "consent wall"),
        ({"status": 302, "headers": {"Location": "/news/"}}, "soft 404"),
        ({"body": "<html><body><div></div></body></html>"}, "the page is empty"),
    ],
)
def test_a_link_waits_for_its_story_behind_a_stand_in(room, news, site, answer, reason):
    site.add("/robots.txt", "User-agent: *\nDisallow: /consent")
    site.add("/a", **answer)
    news.list(["/a"], at="/news/")
    section = news.section(at="/news/")
    room.run(section)
    assert news.why("/a").reason.startswith(reason)
    news.write("/a")

    room.run(section)

    assert room.titles() == titles_of("/a")
    assert "/consent?to=/a" not in news.requests()


def test_a_listing_that_redirects_to_the_home_page_is_reported(room, news, site):
    news.list(["/a"])
    site.add("/world", status=301, headers={"Location": "/"})

    [finding] = room.run(news.section(at="/world")).findings

    assert "redirects to the home page" in finding.message


def test_the_etag_of_one_page_does_not_hide_another_that_the_listing_now_leads_to(room, news, site):
    section = news.section(at="/today")
    for day, path in (("/monday", "/a"), ("/tuesday", "/b")):
        news.list([path], at=day, headers={"ETag": '"1"'})
        site.add("/today", status=302, headers={"Location": day})
        room.run(section)

    assert room.titles() == titles_of("/a", "/b")


def test_a_redesign_that_is_taken_back_stays_green(room, news):
    section, is_red = news.section(), []
    for kind, etag in (("story", "1"), ("tile", "2"), ("story", "3"), ("story", "3")):
        news.list(["/a"], kind=kind, headers={"ETag": etag})
        is_red.append(bool(room.run(section).broken))

    assert is_red == [False, True, False, False]


def test_a_page_that_joined_a_pool_while_it_had_no_news_is_still_read(room, news):
    section = news.section("pools: {regions: [{css: a.region}]}")
    news.list(["/a"], headers={"ETag": "1"})
    room.run(section)
    news.list(["/a"], more='<a class="region" href="/north">North</a>', headers={"ETag": "2"})
    for stories in (["/a"], ["/b"]):
        news.list(stories, at="/north")
        room.run(section)

    assert room.titles() == titles_of("/a", "/b")


def test_a_pooled_article_that_a_backfill_set_aside_is_taken_by_a_live_poll(room, news):
    news.write("/live", published="2026-03-10T10:00Z")
    news.list(["/live"], at="/2026-03-04")
    news.list(["/a"])
    archive = f"backfill: {{url: '{news.base}/{{date:%Y-%m-%d}}'}}\n"
    section = news.section(archive + f"pools: {{articles: [{{url: '{news.base}/live'}}]}}")
    room.run(section, days=Days(date(2026, 3, 4), date(2026, 3, 4)))
    assert news.why("/live").state == "excluded"

    room.run(section)

    assert room.titles() == titles_of("/a", "/live")


def test_an_untitled_page_is_one_story_under_every_address_that_leads_to_it(room, news, site):
    for path, head in (("/a", ""), ("/a/amp", '<link rel="canonical" href="/a">'), ("/other", "")):
        site.add(path, f"{head}<p>Calm.</p>")
    site.add("/short", status=301, headers={"Location": "/a"})
    news.list(["/a", "/a/amp", "/short", "/other"])

    room.run(news.section())

    assert room.titles() == titles_of("/a", "/other")


def test_a_gzip_stream_that_is_cut_off_is_no_article(room, news, site):
    packed = gzip.compress(article("Tides", "".join(f"<p>{n**5}</p>" for n in range(500))).encode())
    site.add("/a", packed[:900], headers={"Content-Encoding": "gzip"})
    site.add("/b", packed, headers={"Content-Encoding": "gzip"})
    news.list(["/a", "/b"])

    room.run(news.section())

    assert [news.why(path).state for path in ("/a", "/b")] == ["waiting", "delivered"]


def test_a_regex_in_an_xpath_has_the_time_limit(room, news, monkeypatch):
    monkeypatch.setattr("airflow_provider_monitor.extract.dom.locate.REGEX_SECONDS", 0.2)
    news.list({"/a": "a" * 60 + "!", "/b": "Tides"})
    slow, sound = "//a[re:test(., '^(a|aa)+$')]", "//a[re:test(@href, '/[AB]', 'i')]"

    result = room.run(
        news.section(filters=f'filters: {{title: [{{xpath: "{slow}"}}, {{xpath: "{sound}"}}]}}')
    )

    assert "ran for more than" in result.broken[0].message
    assert room.titles() == titles_of("/a", "/b")
