"""The hourly audit of a section's `feed`."""

import json

import pytest

from airflow_provider_monitor.model.health import FindingKind, Level
from tests.front_page import box, stories


def feed(news, paths, **dates):
    items = [{"url": news.base + path, "date_published": dates.get("published", "")} for path in paths]
    news.site.add("/feed", json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": items}))


def test_the_feed_is_audited_each_hour_and_what_is_missing_arrives(room, news, page):
    page(box(stories("town", 5)))
    feed(news, stories("town", 5))
    section = news.section(f"feed: {news.base}/feed")
    room.run(section)
    news.write("/unlisted")
    feed(news, ["/unlisted", *stories("town", 5)])
    assert room.run(section).is_quiet
    room.let_pass(hours=1)

    assert room.run(section).kinds == room.run(section).kinds == {FindingKind.MISSED}
    assert room.documents(found_by="feed")[0]["url"] == f"{news.base}/unlisted"
    room.let_pass(hours=1)
    assert room.run(section).findings == []


def test_a_feed_that_fails_is_only_a_warning(room, news, page):
    page(box(stories("town", 5)))

    [finding] = room.run(news.section(f"feed: {news.base}/feed")).findings

    assert (finding.level, "`feed` was not audited" in finding.message) == (Level.WARNING, True)


@pytest.mark.parametrize("published", ["", "2001-02-03T04:05:06Z"])
def test_the_first_audit_does_not_collect_a_whole_archive(room, news, page, published):
    page(box(stories("town", 5)))
    archive = stories("old", 130)
    page(box(archive), at="/elsewhere")
    feed(news, archive, published=published)
    section = news.section(f"feed: {news.base}/feed")

    room.run(section)
    room.let_pass(hours=1)
    room.run(section)

    assert page.delivered() == {*stories("town", 5), *archive[:100]}
    assert "a backfill takes it" in news.why(archive[-1]).reason
