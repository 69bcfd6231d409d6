import gzip
import io
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from warcio import ArchiveIterator

from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.store.archive import pack, page_in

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
