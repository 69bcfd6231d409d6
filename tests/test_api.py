import subprocess
import sys
from datetime import date
from types import SimpleNamespace

import pytest

from airflow_provider_monitor import api
from airflow_provider_monitor.config.section import asset_uri_of
from airflow_provider_monitor.pipeline.runner import run_section
from tests.small_paper import SmallPaper, article, prose, titles_of


@pytest.fixture
def news(site, room, monkeypatch):
    monkeypatch.setattr(api, "_settings", lambda: room.settings)
    return SmallPaper(site, room)


def event_of(room, section, **params):
    run = room.start(section, **params)
    run_section(run)
    return SimpleNamespace(asset=SimpleNamespace(uri=asset_uri_of(run.section.id)), source_run_id=run.name)


def titles(documents):
    return sorted(document.title for document in documents)


def test_a_script_runs_a_section_and_reads_its_documents_without_airflow(room, news):
    news.list(["/a", "/b"])
    script = f"""
import sys
from airflow_provider_monitor import api
assert not {{"lxml", "sqlalchemy", "aiohttp"}} & set(sys.modules)
summary = api.run_section({str(news.section())!r})
print(summary.health, summary.delivered, len(list(api.documents("paper/news"))), "airflow" in sys.modules)
"""
    ran = subprocess.run([sys.executable, "-c", script], env=room.environment, capture_output=True, text=True)

    assert ran.stdout == "healthy 2 2 False\n", ran.stderr


@pytest.mark.parametrize("given", [str, lambda url: iter([url])])
def test_a_url_is_added_however_it_is_given(news, given):
    news.write("/tip")

    assert api.run_section(news.section(), urls=given(f"{news.base}/tip")).delivered == 1


def test_a_broken_section_is_a_result_and_a_broken_config_an_error(room, news):
    summary = api.run_section(news.section(at="/nowhere"))

    assert (summary.health, summary.findings[0].level) == ("broken", api.Level.BROKEN)
    with pytest.raises(api.ConfigError, match="did you mean `schedule`"):
        api.run_section(news.section("shedule: 1h"))


def test_documents_by_section_site_and_days_in_the_sections_zone(news):
    news.write("/late", published="2026-03-01T23:30:00Z")
    news.write("/early", published="2026-03-01T09:00:00Z")
    news.list(["/late", "/early"])
    news.list(["/late", "/own"], at="/sport")
    api.run_section(news.section("timezone: Europe/Madrid"))
    api.run_section(news.section(at="/sport", name="paper/sport"))

    assert titles(api.documents("paper/sport")) == titles_of("/late", "/own")
    assert titles(api.documents("paper")) == titles(api.documents()) == titles_of("/early", "/late", "/own")
    assert titles(api.documents("paper/news", since=date(2026, 3, 2))) == titles_of("/late")
    assert titles(api.documents("paper/news", until="2026-03-01")) == titles_of("/early")
    with pytest.raises(api.UsageError, match="paper/nwes"):
        api.documents("paper/nwes")


def test_an_event_gives_new_stories_shared_ones_and_revisions(room, news):
    news.write("/a", body=prose("a"))
    news.list(["/a"])
    news.list(["/a", "/b"], at="/sport")
    first = event_of(room, news.section())
    shared = event_of(room, news.section(at="/sport", name="paper/sport"))
    news.write("/a", body=prose("a", 4))
    revised = event_of(room, news.section(), refetch=True)

    assert titles(api.documents(event=shared)) == titles_of("/a", "/b")
    assert [[d.revision for d in api.documents(event=each)] for each in (first, revised)] == [[1], [2]]
    other = SimpleNamespace(asset=SimpleNamespace(uri="s3://lake/clients"), source_run_id="manual")
    assert len(list(api.documents(event={"ours": [first, first, revised], "theirs": [other]}))) == 2


@pytest.mark.parametrize("encode", [str, lambda text: text.encode("cp1252")])
def test_an_article_is_extracted_from_text_or_bytes(encode):
    page = article("Día de la marea", prose("a"), head='<meta charset="windows-1252">')

    assert api.extract_article("https://paper.example/a", encode(page)).title == "Día de la marea"


def test_an_article_is_fetched_and_a_section_is_captured(news):
    paths = [f"/2027/harbour-report-number-{n}" for n in range(6)]
    news.list(paths)

    assert api.extract_article(news.base + paths[0], config=news.section()).extracted_by == "filter"
    assert api.capture(f"{news.base}/", limit=0).config.filters.title
