"""Backfills from archive pages, sitemaps and pagination, and their links that failed."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.model.health import FindingKind
from airflow_provider_monitor.model.time import Days, day_of
from airflow_provider_monitor.pipeline.runner import run_section
from tests.delivery import FILTERS, publish
from tests.small_paper import titles_of

ARCHIVE = "backfill: {{url: '{}/archive/{{date:%Y/%m/%d}}'}}"
SITEMAP_DAY = Days(date(2026, 12, 5), date(2026, 12, 5))


def may(first, last=None):
    return Days(date(2026, 5, first), date(2026, 5, last or first))


@pytest.fixture(params=["archive", "sitemap", "pagination"])
def section(request, demo):
    path = demo / "local.yaml"
    text, _, archive = path.read_text().partition("backfill:")
    base = load_section(path).url[0].removesuffix("/local/")
    ways = {"archive": f"backfill:{archive}", "sitemap": f"backfill: {{sitemap: {base}/sitemaps/local.xml}}"}
    path.write_text(text + ways.get(request.param, ""))
    return path


def past_days(paper):
    today = day_of(paper.now, "Europe/Madrid")
    return Days(today - timedelta(days=5), today - timedelta(days=3))


def published_in(paper, days):
    return sorted(story.title for day in days.each() for story in paper.stories("local", day))


def test_a_backfill_delivers_exactly_its_days(room, paper, section):
    assert room.run(section, days=past_days(paper)).findings == []
    assert room.titles() == published_in(paper, past_days(paper))


def test_the_runs_of_a_series_request_no_page_twice(room, paper, section):
    days = [Days(day, day) for day in past_days(paper).each()] * 4

    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda day: room.run(section, days=day, in_series=True), days))

    assert [result.findings for result in results if result.findings] == []
    assert room.titles() == published_in(paper, past_days(paper))
    paths = [request.path for request in paper.requests]
    assert len(paths) == len(set(paths))


def test_undated_stories_count_and_other_days_stay_free(room, news):
    news.write("/of-the-day", published="2026-05-03T23:30:00+02:00")
    news.write("/later", published="2026-05-03T22:30:00Z")
    news.list(["/of-the-day", "/undated", "/later"], at="/archive/2026/05/03")
    section = news.section("timezone: Europe/Madrid\n" + ARCHIVE.format(news.base))
    room.run(section, days=may(3))
    assert room.titles() == titles_of("/of-the-day", "/undated")
    news.list(["/later"])

    room.run(section)

    assert room.titles() == titles_of("/of-the-day", "/undated", "/later")
    assert news.requests().count("/later") == 1


def test_pagination_without_dates_goes_as_deep_as_the_articles_say(room, news):
    for day in range(9, 0, -1):
        news.write(f"/d{day}", published=f"2026-05-0{day}T12:00Z")
        news.list([f"/d{day}"], at=f"/p{10 - day}", next=f"/p{11 - day}")

    room.run(news.section(at="/p1"), days=may(5, 6))

    assert room.titles() == titles_of("/d5", "/d6")
    requests = news.requests()
    assert "/p7" not in requests
    assert len(requests) == len(set(requests))


def test_a_backfill_that_cannot_reach_its_days_is_red(room, news):
    news.list(["/2026/05/20/a", "/2026/05/19/b"])

    assert room.run(news.section(), days=may(3)).broken[0].kind == FindingKind.GAP
    assert (
        room.run(news.section(ARCHIVE.format(news.base)), days=may(3)).broken[0].kind
        == FindingKind.UNREACHABLE
    )


@pytest.fixture
def failing_section(news, site):
    for path in ("/of-the-day", "/later"):
        site.add(path, status=404)
    news.list(["/of-the-day", "/later"], at="/archive/2026-05-03")
    return news.section(f"backfill: {{url: '{news.base}/archive/{{date:%Y-%m-%d}}'}}")


def backfill(room, failing_section, name, **params):
    run = room.start(failing_section, days=may(3), **params)
    run.name = name
    run_section(run)


def fail_twice_and_mend(room, news, failing_section, **params):
    """After its second failure a link has a pause."""
    for name in ("first", "second"):
        backfill(room, failing_section, name, **params)
    news.write("/of-the-day", published="2026-05-03T12:00Z")
    news.write("/later", published="2026-05-09T12:00Z")
    news.list([])


def test_the_same_backfill_tries_its_quarantined_links(room, news, failing_section):
    fail_twice_and_mend(room, news, failing_section)
    for path in ("/of-the-day", "/later"):
        news.site.add(path, status=404)
    for _ in range(9):
        room.let_pass(days=1)
        room.run(failing_section)
    assert news.why("/of-the-day").state == "quarantined"
    news.write("/of-the-day", published="2026-05-03T12:00Z")

    backfill(room, failing_section, "again")

    assert room.titles() == titles_of("/of-the-day")


def test_a_series_keeps_the_pauses_until_one_of_its_runs_is_run_again(room, news, failing_section):
    fail_twice_and_mend(room, news, failing_section, in_series=True)

    backfill(room, failing_section, "third", in_series=True)
    assert room.titles() == []
    backfill(room, failing_section, "second", in_series=True)
    assert room.titles() == titles_of("/of-the-day")


def backfill_from_sitemap(room, site, sitemap):
    listing = publish(site, "a", extra="<meta property=article:published_time content=2026-12-05T12:00:00Z>")
    index = f"<sitemapindex><sitemap><loc>{site.add('/1', sitemap)}</loc></sitemap></sitemapindex>"
    path = room.section(f"url: {listing}\n{FILTERS}backfill: {{sitemap: '{site.add('/index', index)}'}}")
    return room.run(path, days=SITEMAP_DAY)


def test_a_text_sitemap_gives_its_stories(room, site):
    assert not backfill_from_sitemap(room, site, site.add("/a") + "\n").broken
    assert room.titles() == ["Story a"]


@pytest.mark.parametrize("answer", ["", "<h1>Please wait</h1><p>The file is being built."])
def test_a_page_in_place_of_a_sitemap_is_reported(room, site, answer):
    (finding,) = backfill_from_sitemap(room, site, answer).broken
    assert "/1 could not be read: it is not a feed or a sitemap" in finding.message


def test_a_pooled_article_that_a_backfill_set_aside_is_taken_by_a_live_poll(room, news):
    news.write("/live", published="2026-03-10T10:00Z")
    news.list(["/live"], at="/2026-03-04")
    news.list(["/a"])
    archive = f"backfill: {{url: '{news.base}/{{date:%Y-%m-%d}}'}}\n"
    section = news.section(archive + f"pools: {{articles: [{{url: '{news.base}/live'}}]}}")
    room.run(section, days=Days(date(2026, 3, 4), date(2026, 3, 4)))
    assert news.why("/live").state == "excluded"

    room.run(section)

    assert room.titles() == titles_of("/a", "/live")
