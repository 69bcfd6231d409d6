import asyncio
import socket
import time
from datetime import UTC, datetime, timedelta

import pytest

from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.model.errors import BlockedError, FetchError, RefusedError
from airflow_provider_monitor.model.page import Box, Role
from tests.rendering import Site, reading, shows, texts

ADD = """<!DOCTYPE html><main></main><script>
const add = (text) => document.querySelector("main")
    .insertAdjacentHTML("beforeend", `<p><a href="/${text}">${text}</a></p>`);
</script>"""


@pytest.fixture(scope="module")
def reader():
    with reading(consent="button.agree", user_agent="harbour-watch/1") as reader:
        yield reader


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def private():
    with Site("127.0.0.2") as site:
        yield site


def test_a_snapshot_is_the_dom_in_utf8_with_boxes(reader, site):
    body = b"""<body style="margin:0"><!-- start --><p style="margin:10px;width:200px;height:30px">Caf\xe9</p>
        <i hidden>unseen</i><script>document.querySelector("p").append(" <&>")</script>"""
    target = site.add("/b", body, headers={"Content-Type": "text/html; charset=latin1", "ETag": '"1"'})
    url = site.add("/a", status=302, headers={"Location": target})
    page = reader.render(url)
    html = Html(page)
    assert (page.url, page.requested_url, page.rendered, page.role) == (target, url, True, Role.LISTING)
    assert texts(page, "p") == ["Café <&>"]
    assert [html.box(each) for each in select("p, i", html.root)] == [Box(10, 10, 200, 30), None]
    assert "<!-- start -->" in html.source
    assert "etag" not in page.headers
    assert {headers["User-Agent"] for _, headers in site.requests} == {"harbour-watch/1"}


def test_shadow_trees_are_written_in_place(reader, site):
    body = """<news-card>Quay reopens</news-card><script>
        document.querySelector("news-card").attachShadow({mode: "open"}).innerHTML = "<h3><slot></slot></h3>"
        </script>"""
    assert texts(reader.render(site.add("/", body)), "news-card > h3") == ["Quay reopens"]


@pytest.mark.parametrize("how", [{"ready": "a"}, {"wait_for": "a"}, {"wait_for": "a:contains('late')"}])
def test_a_page_that_polls_for_ever_is_given_when_its_headline_appears(reader, site, how):
    script = "setTimeout(() => add('late'), 100); setInterval(() => fetch('/ping?' + Date.now()), 200)"
    assert texts(reader.render(site.add("/", f"{ADD}<script>{script}</script>"), **how), "a") == ["late"]
    assert len(site.requests) < 12


def test_headlines_that_are_on_their_way_are_waited_for(reader, site):
    site.add("/more", "asked", delay=0.8)
    script = "add('first'); setTimeout(() => add('timed'), 400); fetch('/more').then(r => r.text()).then(add)"
    page = reader.render(site.add("/", f"{ADD}<script>{script}</script>"), "a")
    assert sorted(texts(page, "a")) == ["asked", "first", "timed"]


def test_waiting_lasts_while_a_request_is_pending_and_ends_when_the_page_has_stopped(reader, site):
    site.add("/slow", "slow", delay=4)
    ask = "const x = new XMLHttpRequest; x.open('GET', '/slow'); x.onload = () => add(x.response); x.send()"
    clock = "<p>Quiet day</p><b id=c></b><script>setInterval(() => c.innerText = Date.now(), 50)</script>"

    async def load(url):
        async with reader.browser.open(url, Role.LISTING, shows("a")) as tab:
            return tab.page

    async def both():
        return await asyncio.gather(
            load(site.add("/a", f"{ADD}<script>{ask}</script>")), load(site.add("/b", clock))
        )

    started = time.monotonic()
    slow, idle = reader.run(both())
    assert (texts(slow, "a"), texts(idle, "p")) == (["slow"], ["Quiet day"])
    assert time.monotonic() - started < 20


def test_a_redirect_by_script_is_followed(reader, site):
    target = site.add("/new", f"{ADD}<script>add('moved')</script>")
    for script in ("location = '/new'", "setTimeout(() => location = '/new', 50)"):
        page = reader.render(site.add("/", f"<script>{script}</script>"), "a")
        assert (page.url, texts(page, "a")) == (target, ["moved"])


def test_a_redirect_by_script_to_a_missing_page_is_an_error(reader, site):
    site.add("/gone", "<p>Gone</p>", status=404)
    with pytest.raises(FetchError) as raised:
        reader.render(site.add("/", "<script>setTimeout(() => location = '/gone', 50)</script>"), "a")
    assert raised.value.status == 404


def test_routes_of_one_app_are_each_loaded(reader, site):
    url = site.add("/", f"{ADD}<script>add(location.hash.slice(2))</script>")
    assert [texts(reader.render(f"{url}#/{name}", "a"), "a") for name in "xy"] == [["x"], ["y"]]


@pytest.mark.parametrize("body", ["", "<p>Slow down</p>"])
def test_an_error_status_is_an_error_with_the_time_to_retry(reader, site, body):
    with pytest.raises(FetchError, match="HTTP 429") as raised:
        reader.render(site.add("/", body, status=429, headers={"Retry-After": "120"}))
    assert raised.value.status == 429
    assert timedelta(seconds=100) < raised.value.retry_at - datetime.now(UTC) <= timedelta(seconds=120)


@pytest.mark.parametrize("status", [206, 302])
def test_a_part_of_a_page_or_a_redirect_to_nowhere_is_an_error(reader, site, status):
    with pytest.raises(FetchError, match=f"HTTP {status}"):
        reader.render(site.add("/", "<p>The tide", status=status))


def test_a_page_that_has_not_changed_is_shown_again(reader, site):
    url = site.add("/", "<p>Tide", headers={"ETag": '"1"', "Cache-Control": "no-cache"})
    assert [texts(reader.render(url), "p") for _ in range(2)] == [["Tide"], ["Tide"]]


def test_a_block_is_named(reader, site):
    with pytest.raises(BlockedError, match=r"^HTTP 403 Forbidden: bot challenge"):
        reader.render(site.add("/", "<h1>Are you a robot?</h1>", status=403))


@pytest.mark.parametrize("kind", ["application/xml", "application/rss+xml", "application/gzip"])
def test_a_feed_is_given_as_it_came(reader, site, kind):
    feed = b"<rss><channel><title>Caf\xe9</title></channel></rss>"
    page = reader.render(site.add("/", feed, headers={"Content-Type": kind}))
    assert (page.body, page.rendered) == (feed, False)


def test_a_download_is_an_error(reader, site):
    with pytest.raises(FetchError, match="Download"):
        reader.render(site.add("/", "x", headers={"Content-Disposition": "attachment"}))


def test_a_huge_dom_is_an_error(reader, site):
    with pytest.raises(FetchError, match="larger than 20 MB"):
        reader.render(site.add("/", "<p hidden id=p></p><script>p.append('x'.repeat(22e6))</script>"))


def test_a_site_that_is_down_is_an_error_with_the_cause(reader):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(FetchError, match="Connect call failed"):
            reader.render(f"http://127.0.0.1:{closed.getsockname()[1]}/")


def test_consent_is_given_on_the_page_and_in_a_frame(reader, site):
    site.add("/frame", "<button class=agree onclick='parent.postMessage(1); this.remove()'>Agree</button>")
    framed = "<iframe src=/frame></iframe><script>onmessage = () => add('open')</script>"
    for banner in (framed, """<button class=agree onclick="add('open'); this.remove()">Agree</button>"""):
        assert texts(reader.render(site.add("/", ADD + banner), "a"), "a") == ["open"]


def test_pictures_media_fonts_pop_ups_and_workers_are_not_loaded(reader, site):
    body = """<style>@font-face {font-family: f; src: url(/font)}
        p {font-family: f; background: url(/bg)}</style>
        <p>Text</p><img src=/picture><video src=/film autoplay muted></video>
        <audio src=/sound preload></audio>
        <script>alert(1); confirm(2); window.open("/pop-up");
        navigator.serviceWorker.register("/worker")</script>
        <script>setTimeout(() => {}, 500)</script>"""
    reader.render(site.add("/", body))
    assert set(site.paths()) - {"/favicon.ico"} == {"/"}


def test_scripts_are_cached_between_pages_and_a_page_stops_when_it_is_left(reader, site):
    site.add("/app.js", "setInterval(() => fetch('/ping'), 20)", headers={"Cache-Control": "max-age=60"})
    for path in ("/a", "/b"):
        reader.render(site.add(path, "<body><script src=/app.js></script>"))
    reader.run(asyncio.sleep(0.3))
    requests = len(site.requests)
    reader.run(asyncio.sleep(0.3))
    assert (site.paths().count("/app.js"), len(site.requests)) == (1, requests)


async def until_the_end(step):
    pages = []
    while page := await step():
        pages.append(page)
    return pages


def test_load_more_is_clicked_until_the_button_goes(reader, site):
    site.add("/more", "story", delay=0.3)
    body = """<button>More</button><div style="position:fixed;inset:0"></div><script>
        let n = 0; const button = document.querySelector("button");
        button.onclick = async () => {
            button.innerText = "Loading"; const text = await (await fetch("/more")).text();
            setTimeout(() => { add(text + ++n); button.innerText = "More"; button.disabled = n == 2 }, 250) }
        </script>"""
    pages = reader.use(site.add("/", ADD + body), lambda tab: until_the_end(lambda: tab.click("button")))
    assert [texts(page, "a") for page in pages] == [["story1"], ["story1", "story2"]]


def test_a_slider_is_clicked_until_nothing_changes(reader, site):
    body = """<style>li:not(.on) {display: none}</style><ul><li class=on>Crane<li>Tug<li>Buoy</ul>
        <button onclick="const on = document.querySelector('.on'), next = on.nextElementSibling;
            if (next) { on.className = ''; next.className = 'on' }">Next</button>"""
    pages = reader.use(site.add("/", body), lambda tab: until_the_end(lambda: tab.click("button")))
    assert [texts(page, ".on") for page in pages] == [["Tug"], ["Buoy"]]


def test_a_click_may_lead_to_another_page(reader, site):
    target = site.add("/2", "<p>Second</p>", delay=0.4)
    page = reader.use(site.add("/", "<a href=/2>More</a>"), lambda tab: tab.click("a"))
    assert (page.url, texts(page, "p")) == (target, ["Second"])


def test_an_endless_listing_is_scrolled_until_it_ends(reader, site):
    body = """<style>main p {height: 1500px}</style><hr><footer style="height:3000px"></footer><script>
        let n = 0; add("s0");
        new IntersectionObserver(([seen]) => seen.isIntersecting && n < 2 && add("s" + ++n))
            .observe(document.querySelector("hr"))</script>"""
    pages = reader.use(site.add("/", ADD + body), lambda tab: until_the_end(tab.scroll))
    assert [texts(page, "a") for page in pages] == [["s0", "s1"], ["s0", "s1", "s2"]]
    html = Html(pages[-1])
    assert 0 <= html.box(select("a", html.root)[0]).top < 50


def test_a_listing_in_a_pane_of_its_own_is_scrolled(reader, site):
    body = """<style>main {height: 400px; overflow: auto} main p {height: 700px}</style><script>add("s0");
        const pane = document.querySelector("main");
        pane.onscroll = () => pane.scrollTop > 250 && pane.children.length < 2 && add("s1")</script>"""
    assert texts(reader.use(site.add("/", ADD + body), lambda tab: tab.scroll()), "a") == ["s0", "s1"]


def test_a_private_page_is_refused_however_it_is_reached(reader, site, private):
    secret = private.add("/", "<a>secret</a>")
    for url in (
        secret,
        site.add("/by-header", status=302, headers={"Location": secret}),
        site.add("/by-script", f"<script>location = '{secret}'</script>"),
        site.add("/later", f"<script>setTimeout(() => location = '{secret}', 100)</script>"),
        site.add("/by-name").replace("127.0.0.1", "localhost"),
    ):
        with pytest.raises(RefusedError, match="private address"):
            reader.render(url, "a")
    assert private.connections == 0
    assert "/by-name" not in site.paths()


def test_a_page_reaches_no_private_address(reader, site, private):
    secret = private.add("/")
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.2", 0))
        udp.setblocking(False)
        body = f"""<iframe src={secret}></iframe><script src={secret}></script>
            <link rel=preconnect href={secret}>
            <script>fetch("{secret}"); new WebSocket("{secret.replace("http", "ws")}");
            navigator.sendBeacon("{secret}");
            new Worker(URL.createObjectURL(new Blob(["fetch('{secret}')"])));
            const call = new RTCPeerConnection(
                {{iceServers: [{{urls: "stun:127.0.0.2:{udp.getsockname()[1]}"}}]}});
            call.createDataChannel(""); call.setLocalDescription();
            setTimeout(() => add("done"), 800)</script>"""
        assert texts(reader.render(site.add("/", ADD + body), "a"), "a") == ["done"]
        with pytest.raises(BlockingIOError):
            udp.recv(1)
    assert private.connections == 0


def test_files_are_out_of_reach(reader, site, tmp_path):
    (file := tmp_path / "secret.js").write_text("add('secret')")
    with pytest.raises(RefusedError):
        reader.render(file.as_uri())
    with pytest.raises(FetchError):
        reader.render(site.add("/away", status=302, headers={"Location": file.as_uri()}))
    assert texts(reader.render(site.add("/", f"{ADD}<script src={file.as_uri()}></script>")), "a") == []
