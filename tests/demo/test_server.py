import gzip
import time
from datetime import timedelta
from http.client import HTTPConnection, IncompleteRead, RemoteDisconnected
from urllib.parse import urlsplit

import feedparser
import pytest
from parsel import Selector

from airflow_provider_monitor.demo import newspaper, server
from airflow_provider_monitor.demo.site import Reply
from airflow_provider_monitor.demo.stories import SECTIONS
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.model.errors import UsageError
from tests.newspaper import DemoBlock, Fault, Faults, Newspaper, serve


@pytest.mark.parametrize("path", ["/", "/local/", "/local/page/2/", "/local/feed.xml"])
def test_a_listing_is_not_modified_until_its_stories_change(paper, get, path):
    known = {"If-None-Match": get(path).headers["etag"]}
    paper.advance(timedelta(seconds=30))
    assert get(path, known).status == 304
    paper.publish("local")
    assert get(path, known).status == 200
    assert [(request.path, request.status) for request in paper.requests[1:]] == [(path, 304), (path, 200)]


def test_an_article_differs_on_every_request(paper, get):
    path = paper.publish("local").path
    assert get(path).body != get(path).body


def test_pages_are_compressed_on_request(get):
    assert gzip.decompress(get("/", {"Accept-Encoding": "gzip"}).body) == get("/").body


def test_feeds_and_sitemaps_hold_the_stories(paper, base_url, get):
    def locations(url):
        sitemap = Selector(body=get(url.removeprefix(base_url)).body, type="xml")
        return sitemap.xpath("//*[local-name()='loc']/text()").getall()

    index = get("/robots.txt").body.decode().split("Sitemap: ")[1].strip()
    mapped = [url for sitemap in locations(index) for url in locations(sitemap)]
    assert mapped == [base_url + story.path for section in SECTIONS for story in paper.stories(section)]
    entries = feedparser.parse(get("/sport/feed.xml").body).entries
    assert [entry.title for entry in entries] == [story.title for story in paper.listed("sport", 2)]


def test_every_link_and_picture_is_local_and_answers(paper, get, read):
    pages = ["/", *(f"/{section}/" for section in SECTIONS), paper.publish("local", "galleries").path]
    references = {
        found for path in pages for found in read(path).root.xpath("//a/@href | //@src | //@data-src")
    }
    paths = {reference for reference in references if not reference.startswith(("mailto:", "data:"))}
    assert len(paths) > 50
    assert [path for path in paths if not path.startswith("/") or get(path).status != 200] == []


@pytest.mark.parametrize(
    "path",
    [
        "/weather/",
        "/local/page/0/",
        "/local/page/999/",
        "/archive/local/2027/02/30/",
        "/archive/local/2028/01/01/",
        "/local/2027/01/14/made-up-3/",
        "/local/2027/01/14/made-up-9999999/",
        "/static/../site.py",
    ],
)
def test_what_does_not_exist_is_not_found(get, path):
    assert get(path).status == 404


def test_markup_in_a_story_stays_text(paper, read):
    odd = '<script>alert(1)</script> & <!-- class="x" -->'
    story = paper.edit(paper.publish("local"), title=odd)
    paper.redesign()
    assert select("h1", read(story.path).root)[0].text == odd
    assert select("h3 a", read("/local/").root)[0].text == odd


@pytest.mark.parametrize(
    ("override", "status", "words"),
    [
        (410, 410, "Page not found"),
        (Fault.UNAVAILABLE, 503, "went wrong"),
        (DemoBlock.CONSENT_WALL, 200, "Accept cookies"),
        (DemoBlock.BOT_CHALLENGE, 200, "Verify you are human"),
        (DemoBlock.SOFT_404, 200, "Page not found"),
        (Reply(status=301, headers={"Location": "/about/"}), 200, "something to read"),
    ],
)
def test_an_override_answers_for_one_path(paper, get, override, status, words):
    paper.overrides["/local/"] = override
    page = get("/local/")
    assert page.status == status
    assert words in page.body.decode()
    assert words not in get("/sport/").body.decode()


@pytest.mark.parametrize(
    ("fault", "error"),
    [(Fault.RESET, ConnectionResetError), (Fault.CUT_OFF, IncompleteRead), (Fault.STALL, RemoteDisconnected)],
)
def test_line_faults_break_the_connection(paper, get, fault, error):
    paper.faults = Faults(rate=1, kinds=(fault,), stall_seconds=0.1)
    with pytest.raises(error) as raised:
        get("/")
    assert raised.type is error
    assert paper.requests[-1].status == 0
    assert fault is not Fault.STALL or time.monotonic() - paper.requests[-1].time >= 0.1


def test_throttling_says_when_to_come_back(paper, get):
    paper.faults = Faults(rate=1, kinds=(Fault.THROTTLED,))
    page = get("/")
    assert (page.status, page.headers["retry-after"]) == (429, "1")


def test_a_seed_fails_the_same_share_of_requests_in_every_way():
    first, second = ([faults.draw() for _ in range(1000)] for faults in (Faults(0.3, 1), Faults(0.3, 1)))
    assert first == second
    assert set(first) == {None, *Fault}
    assert 650 < first.count(None) < 750


def test_a_taken_port_is_named(base_url):
    port = urlsplit(base_url).port
    with pytest.raises(UsageError, match=f"cannot listen on 127.0.0.1:{port}"), serve(Newspaper(), port):
        pass


def test_a_stopped_paper_answers_no_open_connection(paper):
    with serve(paper) as url:
        connection = HTTPConnection(urlsplit(url).netloc, timeout=10)
        connection.request("GET", "/")
        connection.getresponse().read()
    connection.request("GET", "/")
    with pytest.raises(ConnectionError):
        connection.getresponse()


def test_a_post_redesigns_the_paper(paper, base_url):
    connection = HTTPConnection(urlsplit(base_url).netloc)
    connection.request("POST", "/redesign")
    assert (connection.getresponse().status, paper.redesigned) == (200, True)


def test_the_paper_that_the_demo_command_serves_links_to_its_stories():
    paper = newspaper.Newspaper()
    story = paper.listed("local")[0]
    with server.serve(paper, 0) as url:
        connection = HTTPConnection(urlsplit(url).netloc, timeout=10)
        connection.request("GET", "/local/")
        assert story.path in connection.getresponse().read().decode()
        connection.request("GET", story.path)
        assert connection.getresponse().status == 200
