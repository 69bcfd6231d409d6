import gzip
import io
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from warcio import ArchiveIterator

from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.store.archive import Archive, pack, page_in

URL, BODY = "https://paper.example/story", b"<p>The key is s3cr3t-t0ken.</p>" * 50
HEADERS = {"content-type": "text/html; charset=utf-8", "content-language": "es"}
PLAIN = Page(URL, BODY, datetime(2027, 1, 2, 9, 30, tzinfo=UTC), URL, headers=HEADERS, sent=BODY)
GZIPPED = replace(PLAIN, sent=gzip.compress(BODY))
PAGES = {
    "plain": PLAIN,
    "gzipped": GZIPPED,
    "gzipped twice": replace(PLAIN, sent=gzip.compress(GZIPPED.sent)),
    "in two members": replace(PLAIN, sent=gzip.compress(BODY[:99]) + gzip.compress(BODY[99:])),
    "with a secret struck out": replace(GZIPPED, body=BODY.replace(b"s3cr3t-t0ken", b"*" * 12)),
    "rendered": replace(PLAIN, rendered=True),
    "redirected": replace(GZIPPED, url=f"{URL}|2?a[]=b"),
}


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_a_page_comes_back_whole_to_us_and_to_other_readers(page):
    record = pack(page).record
    assert page_in(record).unpacked() == page
    assert page_in(record).size == len(page.body)
    assert next(ArchiveIterator(io.BytesIO(record))).content_stream().read() == page.body


def test_a_gzipped_body_is_stored_as_it_came():
    assert GZIPPED.sent in pack(GZIPPED).record


def test_a_body_behind_an_empty_gzip_member_comes_back():
    assert page_in(pack(replace(PLAIN, sent=gzip.compress(b"") + GZIPPED.sent)).record).unpacked() == PLAIN


def test_other_tools_find_a_warcinfo_true_digests_escaped_uris_and_redirects(tmp_path):
    archive = Archive(str(tmp_path))
    for _ in range(2):
        warc_refs = [*archive.write("paper/news", [pack(PAGES[name]) for name in ("redirected", "rendered")])]
    archive.erase(warc_refs[:1])
    assert archive.merge("paper", datetime.max.replace(tzinfo=UTC)) == 2
    (file,) = tmp_path.rglob("*.warc.gz")

    found, escaped = [], f"{URL}%7C2?a%5B%5D=b"
    for record in ArchiveIterator(io.BytesIO(file.read_bytes()), check_digests="raise"):
        record.raw_stream.read()
        location = record.http_headers and record.http_headers["location"]
        found.append(
            (record.rec_type, record.rec_headers["WARC-Target-URI"], location, record.digest_checker.passed)
        )

    info, rendered = ("warcinfo", None, None, True), ("resource", URL, None, True)
    kept = [info, ("response", escaped, None, True), ("response", URL, escaped, True), rendered]
    erased = [info, ("metadata", None, None, None), rendered]
    assert found in ([info, *kept, *erased], [info, *erased, *kept])
