"""Previews of saved pages."""

import gzip
from datetime import UTC, datetime, timedelta

import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.pipeline.run_kinds.preview import has_local_pictures, preview_page, saved_page

SITE = "https://news.example.com/"
SAVED_AT = datetime(2027, 1, 2, 9, tzinfo=UTC)
MHTML = b"From: <Saved by Blink>\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n"


@pytest.fixture
def saved(tmp_path):
    def save(body):
        (file := tmp_path / "page").write_bytes(body)
        return saved_page(file, SITE, Role.LISTING, SAVED_AT)

    return save


@pytest.mark.parametrize(
    ("body", "cause"),
    [(gzip.compress(b"<p>News", mtime=0), "gzipped"), (MHTML, "MHTML"), (b"%PDF-1.7", "PDF")],
)
def test_a_file_that_is_no_page_is_named_for_what_it_is(saved, body, cause):
    with pytest.raises(UsageError, match=cause):
        saved(body)


def test_a_gzipped_sitemap_is_read(saved):
    page = saved(gzip.compress(f"<urlset><url><loc>{SITE}a</loc></url></urlset>".encode()))
    assert [found.url for found in preview_page(SectionConfig(url=SITE), page).headlines] == [f"{SITE}a"]


def test_relative_dates_count_from_when_the_page_was_saved(saved):
    item = f"<item><link>{SITE}a</link><pubDate>2 hours ago</pubDate></item>"
    page = saved(f"<rss><channel>{item}</channel></rss>".encode())
    [found] = preview_page(SectionConfig(url=SITE), page).headlines
    assert found.date == SAVED_AT - timedelta(hours=2)


def test_pictures_that_a_browser_moved_are_noticed(saved):
    assert has_local_pictures(saved(b'<img alt="" src="./Harbour news_files/crane.jpg">'))
    assert not has_local_pictures(saved(b'<img src="/media_files/crane.jpg">'))
