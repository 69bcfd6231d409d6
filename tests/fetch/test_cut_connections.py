"""Answers of unstated length, where a lost connection looks like the end of the page."""

import asyncio
import gzip
import socket
import struct
import threading
import time

import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.response.cut_markup import where_cut
from airflow_provider_monitor.fetch import fetcher
from airflow_provider_monitor.model.errors import TransientError
from airflow_provider_monitor.model.page import Role
from tests.rendering import reading, texts

HEAD = '<!doctype html><html><head><title>Quay</title><script>show("</body>")</script></head><body>'
TEXT = "<h1>Quay reopens</h1>" + '<p>The board met, and <a href="/b">agreed</a> to mend the quay.</p>' * 3
OPEN = f'{HEAD}<div id="page"><article><div class="text">{TEXT}'
WHOLE = OPEN + "</div></article></div></body></html>"
UNSTATED = {"Content-Length": None}


@pytest.fixture(autouse=True)
def _no_retries(monkeypatch):
    monkeypatch.setattr(fetcher, "_RETRY_SECONDS", ())


@pytest.fixture(scope="module")
def reader():
    with reading(timeout=10) as reader:
        yield reader


def get(url, role=Role.ARTICLE):
    async def request():
        async with fetcher.Fetcher(SectionConfig(url=url, fetch={"delay": 0})) as client:
            return await client.get(url, role)

    return asyncio.run(request())


def test_every_cut_that_loses_text_is_noticed():
    page = OPEN.replace("</body>", "</div>").encode()
    assert [end for end in range(1, len(page) + 1) if not where_cut(page[:end])] == []


@pytest.mark.parametrize(
    "markup",
    [
        HEAD + "<div>" + '<div class="card"><a href="/a">Quay</a></div>' * 3,
        HEAD + '<ul><li><a href="/a">Quay</a></li>',
        HEAD + TEXT + "<p>The board",
        HEAD + "<div><iframe></body></html></iframe><p>The board met.</p>",
        HEAD + "<div><p>A warning: delays in town on line 5.</p>",
    ],
)
def test_other_cuts(markup):
    assert where_cut(markup.encode())


@pytest.mark.parametrize(
    "markup",
    [
        WHOLE + "<script>count(",
        OPEN + "</body>",
        OPEN + "</div></article></div>",
        OPEN + "</div></article>",
        OPEN + "</div></article></div>Cached in 0.2 s",
        OPEN + "<!-- Page generated in 0.2 seconds -->\n",
        OPEN + "<br /><b>Fatal error</b>:  Out of memory in <b>/www/foot.php</b> on line <b>12</b><br />",
        f"{HEAD}<div><div>{TEXT}<footer><p>Harbour Post</p></footer>",
        f"{HEAD}<table><tr><td>{TEXT}<p>&copy; 2003 Harbour Post",
        "<!doctype html><title>Quay</title><h1>Quay reopens</h1><p>The board met.<p>By the harbour desk",
        '<html><head><meta http-equiv="refresh" content="0; url=/b">',
        f"<div>{TEXT}",
        "Tides of 3 <m are normal",
        '{"html": "<html><body><div>"}',
        '<?xml version="1.0"?><rss><channel><item><![CDATA[<html><div>]]></item></channel></rss>',
    ],
)
def test_what_may_be_whole_is_read(markup):
    assert where_cut(markup.encode()) is None


@pytest.mark.parametrize("part", ["<div>", "</div>", '<a b="', "<!--", "<script>", "< ", "error: in "])
def test_the_check_takes_linear_time(part):
    start = time.process_time()
    where_cut((HEAD + "<section>" * 20_000 + part * 50_000).encode())
    assert time.process_time() - start < 3


@pytest.mark.parametrize("role", [Role.ARTICLE, Role.LISTING])
def test_a_cut_page_is_a_failure_to_try_again(site, role):
    with pytest.raises(TransientError, match="its markup stops inside a `div` element"):
        get(site.add("/a", OPEN, headers=UNSTATED), role)


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (OPEN, {}),
        (gzip.compress(OPEN.encode()), UNSTATED | {"Content-Encoding": "gzip"}),
        (f"{len(OPEN):x}\r\n{OPEN}\r\n0\r\n\r\n", UNSTATED | {"Transfer-Encoding": "chunked"}),
        (OPEN, UNSTATED | {"Content-Type": "text/plain"}),
    ],
)
def test_only_html_of_unstated_length_is_checked(site, body, headers):
    site.add("/robots.txt", OPEN, headers=UNSTATED)
    assert get(site.add("/a", body, headers=headers)).body == OPEN.encode()


def test_a_connection_that_is_reset():
    def answer(server):
        for body in ("", OPEN):  # robots.txt comes first
            with server.accept()[0] as connection:
                connection.recv(65536)
                connection.sendall(f"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{body}".encode())
                if body:
                    time.sleep(0.1)
                    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer, args=(server,), daemon=True).start()
        with pytest.raises(TransientError):
            get(f"http://127.0.0.1:{server.getsockname()[1]}/a")


def test_the_browser_shows_a_whole_page_and_refuses_a_cut_one(reader, site):
    with pytest.raises(TransientError, match="its markup stops"):
        reader.render(site.add("/cut", OPEN, headers=UNSTATED))
    assert texts(reader.render(site.add("/whole", WHOLE, headers=UNSTATED)), "h1") == ["Quay reopens"]
