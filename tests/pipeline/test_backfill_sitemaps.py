from datetime import date

import pytest

from airflow_provider_monitor.model.time import Days
from tests.delivery import FILTERS, publish

DAY = Days(date(2026, 12, 5), date(2026, 12, 5))


def backfill(room, site, sitemap):
    listing = publish(site, "a", extra="<meta property=article:published_time content=2026-12-05T12:00:00Z>")
    index = f"<sitemapindex><sitemap><loc>{site.add('/1', sitemap)}</loc></sitemap></sitemapindex>"
    path = room.section(f"url: {listing}\n{FILTERS}backfill: {{sitemap: '{site.add('/index', index)}'}}")
    return room.run(path, days=DAY)


def test_a_text_sitemap_gives_its_stories(room, site):
    assert not backfill(room, site, site.add("/a") + "\n").broken
    assert room.titles() == ["Story a"]


@pytest.mark.parametrize("answer", ["", "<h1>Please wait</h1><p>The file is being built."])
def test_a_page_in_place_of_a_sitemap_is_reported(room, site, answer):
    (finding,) = backfill(room, site, answer).broken
    assert "/1 could not be read: it is not a feed or a sitemap" in finding.message


def test_a_live_poll_reports_it_too(room, site):
    good, bad = site.add("/1", site.add("/a") + "\n"), site.add("/2", "<h1>Please wait</h1>")
    entries = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in (good, bad))
    publish(site, "a")
    index = site.add("/index", f"<sitemapindex>{entries}</sitemapindex>")
    (finding,) = room.run(room.section(f"url: {index}")).broken
    assert "/2 could not be read: it is not a feed or a sitemap" in finding.message
    assert room.titles() == ["Story a"]
