"""Answers as real servers give them, over plain HTTP."""

import asyncio
import gzip
import zlib

import brotli
import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.response.compression import decoded, zstd
from airflow_provider_monitor.fetch import fetcher
from airflow_provider_monitor.model.errors import ExtractionError, FetchError, RefusedError
from airflow_provider_monitor.model.page import MAX_PAGE_BYTES, Role
from airflow_provider_monitor.store.archive import pack, page_in

STORY = b"<p>The tide came in, and then the tide went out again.</p>"
GZIP = {"Content-Encoding": "gzip"}


@pytest.fixture(autouse=True)
def _no_retries(monkeypatch):
    monkeypatch.setattr(fetcher, "_RETRY_SECONDS", ())


def get(url, **fetch):
    async def request():
        async with fetcher.Fetcher(SectionConfig(url=url, fetch={"delay": 0, **fetch})) as client:
            return await client.get(url, Role.ARTICLE)

    return asyncio.run(request())


@pytest.mark.parametrize(
    ("body", "coding"),
    [
        pytest.param(gzip.compress(STORY[:20]) + gzip.compress(STORY[20:]), "gzip", id="two members"),
        pytest.param(gzip.compress(STORY) + b"<!-- cached -->", "x-gzip", id="a note after it"),
        pytest.param(gzip.compress(gzip.compress(STORY)), "gzip, gzip", id="twice"),
        pytest.param(gzip.compress(STORY), "gzip, gzip", id="named twice"),
        pytest.param(gzip.compress(STORY), "identity, GZIP", id="a list"),
        pytest.param(gzip.compress(STORY), "", id="undeclared"),
        pytest.param(zlib.compress(STORY), "deflate", id="deflate"),
        pytest.param(zlib.compress(STORY, wbits=-15), "deflate", id="bare deflate"),
        pytest.param(brotli.compress(STORY), "br", id="brotli"),
        pytest.param(zstd.compress(STORY), "ZSTD", id="zstandard"),
        pytest.param(zstd.compress(STORY[:20]) + zstd.compress(STORY[20:]), "zstd", id="two frames"),
        pytest.param(b"P*M\x18\x02\0\0\0hi" + zstd.compress(STORY), "zstd", id="a skippable frame"),
        pytest.param(gzip.compress(brotli.compress(STORY)), "br, gzip", id="gzip over brotli"),
        pytest.param(brotli.compress(zstd.compress(STORY)), "zstd,br", id="brotli over zstandard"),
        pytest.param(brotli.compress(gzip.compress(STORY)), "br", id="a gzipped file in brotli"),
        pytest.param(gzip.compress(STORY), "deflate", id="misnamed"),
        pytest.param(STORY, "UTF-8", id="no coding at all"),
    ],
)
def test_a_compressed_page_arrives_whole(site, body, coding):
    page = get(site.add("/a", body, headers={"Content-Encoding": coding}))
    assert page.body == STORY
    assert page_in(pack(page).record).unpacked() == page


PACKERS = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstd.compress}


@pytest.mark.parametrize("coding", PACKERS)
def test_no_part_of_a_stream_is_taken_for_the_whole(coding):
    packed = PACKERS[coding](STORY * 9)
    for cut in range(1, len(packed)):
        for before in (b"", packed) if coding in ("gzip", "zstd") else (b"",):
            with pytest.raises(ExtractionError):
                decoded(before + packed[:cut], [coding], MAX_PAGE_BYTES)


@pytest.mark.parametrize("coding", PACKERS)
def test_unpacking_stops_near_the_size_limit(site, coding):
    packed = PACKERS[coding](bytes(MAX_PAGE_BYTES + 1))
    assert 1000 < len(decoded(packed, [coding], 1000)) < 100_000
    with pytest.raises(FetchError, match="larger than 20 MB"):
        get(site.add("/a", packed, headers={"Content-Encoding": coding}))


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ({"body": STORY[:20], "status": 206}, "206 Partial Content"),
        ({"body": STORY, "headers": {"Content-Length": 999}}, "cut off"),
        ({"body": (gzip.compress(STORY) * 2)[:-12], "headers": GZIP}, "cut off"),
        ({"body": b"\x1b\x03", "headers": {"Content-Encoding": "compress"}}, "compressed with compress"),
        ({"headers": {"Bad Name": "1"}}, "not valid HTTP"),
    ],
)
def test_what_is_not_the_whole_page_is_an_error(site, answer, reason):
    with pytest.raises(FetchError, match=reason):
        get(site.add("/a", **answer))


def test_the_size_limit_holds_over_all_members(site):
    with pytest.raises(FetchError, match="larger than 20 MB"):
        get(site.add("/a", gzip.compress(bytes(MAX_PAGE_BYTES // 2), 1) * 3, headers=GZIP))


def test_many_and_long_headers_are_read(site):
    headers = {f"Preload-{number}": "a.js" for number in range(300)} | {"Policy": "a" * 30_000}
    assert get(site.add("/a", STORY, headers=headers)).body == STORY


def test_a_bad_body_hides_neither_a_redirect_nor_a_status(site):
    site.add("/robots.txt", "Not found", status=404, headers=GZIP)
    site.add("/b", "Slow down", status=429, headers={"Content-Length": 999, "Retry-After": "120"})
    with pytest.raises(FetchError, match="HTTP 429") as raised:
        get(site.add("/a", "Moved", status=301, headers={"Location": "/b", **GZIP}))
    assert raised.value.retry_at


@pytest.mark.parametrize("cookie", ["pass=ab/c+d==", "pass=a%20b c", 'pass="abc"', 'pass={"seen":1,"of":2}'])
def test_a_cookie_goes_back_as_it_came(site, cookie):
    site.add("/b", STORY)
    get(site.add("/a", status=302, headers={"Location": "/b", "Set-Cookie": f"{cookie}; Path=/"}))
    assert site.requests[-1][1]["Cookie"] == cookie


def test_raw_bytes_in_a_location_are_escaped(site):
    url = site.add("/caf%E9", STORY)
    assert get(site.add("/a", status=302, headers={"Location": "/café"})).url == url


@pytest.mark.parametrize(
    ("name", "is_ours"),
    [("AI", False), ("bot", False), ("desk", False), ("AIRWAVES", True), ("Airwaves/2", True)],
)
def test_a_group_of_robots_txt_is_ours_only_by_our_whole_name(site, name, is_ours):
    site.add("/robots.txt", f"User-agent: {name}\nDisallow: /a\n\nUser-agent: *\nDisallow: /b")
    agent = "Airwaves/2.1 (+https://example.com/bot; desk@example.com)"
    allowed, refused = ("/b", "/a") if is_ours else ("/a", "/b")
    assert get(site.add(allowed, STORY), user_agent=agent).body == STORY
    with pytest.raises(RefusedError):
        get(site.add(refused, STORY), user_agent=agent)


def test_a_rule_that_the_size_limit_cuts_is_left_out(site):
    head, cut = "User-agent: *\nDisallow: /b\n#", "\nDisallow: /"
    site.add("/robots.txt", head.ljust(512 * 1024 - len(cut)) + cut + "private/\n")
    assert get(site.add("/a", STORY)).body == STORY
    with pytest.raises(RefusedError):
        get(site.add("/b", STORY))


def test_a_robots_txt_that_redirects_astray_excludes_no_story(site):
    site.add("/robots.txt", status=302, headers={"Location": "about:blank"})
    assert get(site.add("/a", STORY)).body == STORY
