"""Redirects of every kind, and pages that come in place of the one that was asked for."""

import pytest

from tests.small_paper import titles_of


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


def test_an_untitled_page_is_one_story_under_every_address_that_leads_to_it(room, news, site):
    for path, head in (("/a", ""), ("/a/amp", '<link rel="canonical" href="/a">'), ("/other", "")):
        site.add(path, f"{head}<p>Calm.</p>")
    site.add("/short", status=301, headers={"Location": "/a"})
    news.list(["/a", "/a/amp", "/short", "/other"])

    room.run(news.section())

    assert room.titles() == titles_of("/a", "/other")
