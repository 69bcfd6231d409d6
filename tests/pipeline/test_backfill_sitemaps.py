from datetime import date

import pytest

from airflow_provider_monitor.model.days import Days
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
    assert "/1 is not a sitemap" in finding.message
