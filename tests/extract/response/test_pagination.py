from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.config.fetching import Pagination
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.response.pagination import (
    next_article_page,
    next_listing_page,
    next_slide_pages,
)
from airflow_provider_monitor.model.page import Page

HOST = "https://news.example.com"
PAGER = {"content": {"css": "p", "next": ".pager a"}}


def html(body, path="/a"):
    return Html(Page(HOST + path, body.encode(), datetime(2027, 1, 2, tzinfo=UTC)))


def following(body, first="/a", current=None, number=2, filters=None):
    config = SectionConfig(url=HOST, filters=filters or {})
    url = next_article_page(html(body, current or first), HOST + first, number, config)
    return url and url.removeprefix(HOST)


def test_a_listing_goes_on_by_its_locator_or_else_by_rel_next():
    listing = html(
        "<link rel='Next prefetch' href=?page=2><a class=older href=#>x</a><a class=older href=/old>x</a>"
    )
    assert next_listing_page(listing, Pagination(next=".older")) == f"{HOST}/old"
    assert next_listing_page(listing, Pagination(next=".absent")) is None
    assert next_listing_page(listing, None) == next_listing_page(listing, Pagination()) == f"{HOST}/a?page=2"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("/a", "/a?p=2"),
        ("/a/", "/a/2/"),
        ("/a", "/a/page/2"),
        ("/a", "/a/seite-2"),
        ("/a.html", "/a_2.html"),
        ("/view?id=7&utm_source=feed", "/view?page=2&id=7"),
        ("/view?page=1&id=7", "/view?page=2&id=7"),
        ("/a/page/1", "/a/page/2"),
        ("/a.htm", "/a_02.htm"),
        ("/a", "/a?PAGEN_1=2"),
        ("/a", "/a?currentPage=2"),
        ("/a,1.html", "/a,2.html"),
        ("/7,114,storm.html", "/7,114,storm,,2.html"),
        ("/photos/storm-at-sea/1", "/photos/storm-at-sea/2"),
        ("/storm-at-sea_1.html", "/storm-at-sea_2.html"),
        ("/n/48213_1.htm", "/n/48213_2.htm"),
        ("/a", "/a?slide=2"),
        ("/a/foto-1.html", "/a/foto-2.html"),
        ("/a?photo=1", "/a?photo=2"),
    ],
)
def test_the_same_address_with_a_page_number_is_the_next_page(first, second):
    assert following(f"<a rel=next href='{second}'>Next</a>", first) == second


@pytest.mark.parametrize(
    ("first", "other"),
    [
        ("/a", "/b"),
        ("/a", "/b?page=2"),
        ("/a", "/a?page=3"),
        ("/a", "/a2"),
        ("/a", "/a-2"),
        ("/a", "/a/comment-page-2"),
        ("/a", "/a?page=2#comments"),
        ("/?p=1", "/?p=2"),
        ("/story/1", "/story/2"),
        ("/part-1", "/part-2"),
        ("/articles/1", "/articles/2"),
        ("/storm-at-sea-part-1", "/storm-at-sea-part-2"),
        ("/a,11.html", "/a,12.html"),
        ("/a", "https://other.example.org/a/2"),
    ],
)
def test_another_post_is_not(first, other):
    assert following(f"<a rel=next href='{other}'>Next</a>", first) is None


def test_a_headline_with_the_next_number_is_another_story():
    assert following("<a href=/20270102_2.html>Ferry fares rise again</a>", "/20270102_1.html") is None


def test_a_pager_link_needs_no_rel():
    assert following("<a href=/a-2.html>2</a><a href=/a-3.html>3</a>", "/a.html") == "/a-2.html"


@pytest.mark.parametrize("filters", [None, PAGER])
def test_a_last_page_that_links_to_the_first_ends_the_article(filters):
    assert following("<p class=pager><a rel=next href=/a>Next</a>", "/a", "/a?p=2", 3, filters) is None


def test_a_locator_may_lead_anywhere_and_may_match_a_whole_pager():
    assert following("<p class=pager><a href=/more/xyz>On</a>", filters=PAGER) == "/more/xyz"
    pager = "<p class=pager>" + "".join(f"<a href=?page={n}>{n}</a>" for n in (1, 2, 3))
    steps = [("/a", 2), ("/a?page=2", 3), ("/a?page=3", 4)]
    assert [following(pager, "/a", *step, PAGER) for step in steps] == ["/a?page=2", "/a?page=3", None]


def test_a_locator_follows_pages_that_count_from_zero():
    pager = "<p class=pager><a href=?page=1>2</a><a href=?page=2>3</a>"
    assert following(pager, filters=PAGER) == "/a?page=1"
    assert following(pager, "/a", "/a?page=1", 3, PAGER) == "/a?page=2"


def test_each_gallery_filter_gives_its_next_slides():
    config = SectionConfig(url=HOST, filters={"gallery": [{"css": "p", "next": "a"}, "figure"]})
    assert next_slide_pages(html("<a href=/a>1</a><a href=/s2>2</a><a href=/s2>On</a>"), config) == [
        f"{HOST}/s2"
    ]


@pytest.mark.parametrize("key", ["page", "start"])
def test_a_pager_that_counts_from_zero_loses_no_page(key):
    pager = f"<a href=?{key}=2>Last</a>" + "".join(f"<a href=?{key}={n}>{n + 1}</a>" for n in range(3))
    steps = [("/a", 2), (f"/a?{key}=1", 3), (f"/a?{key}=2", 4)]
    assert [following(pager, "/a", *step) for step in steps] == [f"/a?{key}=1", f"/a?{key}=2", None]


def test_a_query_is_sent_in_the_encoding_of_its_page():
    body = "<meta charset=windows-1251><a rel=next href='/я?q=я&p=2'>".encode("cp1251")
    listing = Html(Page(HOST, body, datetime(2027, 1, 2, tzinfo=UTC)))
    assert next_listing_page(listing, None) == f"{HOST}/%D1%8F?q=%FF&p=2"


@pytest.mark.parametrize(
    "control",
    [
        "<a class=on href=# data-href=/old>",
        "<button class=on data-url=/old>",
        """<div class=on onclick="location.href='/old'">""",
        "<a class=on href=/old data-url=/x>",
    ],
)
def test_a_next_button_may_keep_its_address_for_a_script(control):
    assert next_listing_page(html(control), Pagination(next=".on")) == f"{HOST}/old"
