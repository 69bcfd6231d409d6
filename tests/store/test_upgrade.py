"""A store that the first release wrote, opened by today's code."""

import subprocess
import sys
import tarfile
from datetime import date
from io import BytesIO
from pathlib import Path

import pytest

from airflow_provider_monitor.extract.article import article as extraction
from airflow_provider_monitor.pipeline.runner import run_section
from airflow_provider_monitor.query.parser import parse
from airflow_provider_monitor.store.queries.search import Search, find_documents
from tests.small_paper import SmallPaper, prose, titles_of

RELEASE = "c5a9aa1"
FILTERS = "filters: {title: li, content: .body, gallery: figure}\n"
SINKS = "emit: [{jsonl: documents}, {jsonl: desk}]"
SLIDES = "".join(
    f'<figure><img src="/{n}.jpg"><figcaption>View {n} of the quay</figcaption></figure>' for n in "12"
)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """A folder with the release's package."""
    command = ["git", "archive", RELEASE, "airflow_provider_monitor"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs the commit {RELEASE}")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def run_release(release, room, section):
    command = [
        sys.executable,
        "-c",
        "from airflow_provider_monitor.cli.app import main; main()",
        "run",
        section,
    ]
    return subprocess.run(command, cwd=release, env=room.environment, capture_output=True)


def test_a_link_that_robots_txt_forbade_before_an_upgrade_is_freed_after_it(release, room, site):
    news = SmallPaper(site, room)
    site.add("/robots.txt", "User-agent: *\nDisallow: /closed")
    news.list(["/a", "/closed"])
    run_release(release, room, news.section())
    assert room.titles() == titles_of("/a")
    site.add("/robots.txt", "")
    room.let_pass(hours=2)

    room.run(news.section())

    assert room.titles() == titles_of("/a", "/closed")


def test_a_run_from_before_an_upgrade_brings_back_no_config(release, room, site):
    news = SmallPaper(site, room)
    room.home.mkdir()
    (room.home / "dead").touch()
    for paths, sinks in ((["/a"], ""), (["/b", "/a"], "emit: {jsonl: dead}")):
        news.list(paths)
        run_release(release, room, news.section(sinks))
    cleared = room.start(news.section())
    with room.store.connection() as db:
        cleared.name = db.exec_driver_sql("SELECT name FROM runs ORDER BY id").scalar()

    run_section(cleared)

    assert (room.titles(), news.why("/b").state) == (titles_of("/a"), "waiting")


def test_a_hosts_pause_outlasts_an_upgrade(release, room, site):
    news = SmallPaper(site, room)
    site.add("/", status=429, headers={"Retry-After": "3600"})
    run_release(release, room, news.section())
    assert "asked us to stay away" in room.run(news.section()).broken[0].message


def test_an_article_from_before_an_upgrade_is_found_as_an_original(release, room, site):
    news = SmallPaper(site, room)
    news.write("/a", body=prose("a"))
    news.list(["/a"])
    run_release(release, room, news.section())

    room.run(news.section(name="other/news"))

    [original], [copy] = room.documents(site="paper"), room.documents(site="other")
    assert copy["reprint_of"] == original["id"]


def test_documents_from_before_an_upgrade_are_found_on_their_sections_day(release, room, site):
    news = SmallPaper(site, room)
    published = '<meta property="article:published_time" content="2026-12-31T00:20:00+01:00">'
    news.write("/a", body=f"{prose('a')}<p>C++ at l’Élysée</p>", head=published, after=SLIDES)
    news.list(["/a"])
    run_release(release, room, news.section("timezone: Europe/Madrid", filters=FILTERS))

    search = Search(["paper/news"], parse("(C++ elysee) OR caption:quay"), since=date(2026, 12, 31))
    with room.store.connection() as db:
        assert sorted(each.document.kind for each in find_documents(db, search)) == ["article", "gallery"]


@pytest.mark.parametrize("reads_differently", [False, True])
def test_nothing_is_lost_or_repeated_by_an_upgrade(release, room, site, monkeypatch, reads_differently):
    news = SmallPaper(site, room)
    news.write("/a", body=f"{prose('a')}<p>Updated 5 minutes ago</p>", after=SLIDES)
    news.write("/copy", "Harbour report a", body=f"{prose('a')}<p>Updated 5 minutes ago</p>", after=SLIDES)
    news.write("/edited", body=prose("edited"))
    site.add("/late", status=404)
    news.list(["/a", "/copy", "/edited", "/short", "/late"])
    section = news.section(SINKS, filters=FILTERS)
    room.home.mkdir()
    (room.home / "desk").write_text("in the way")
    old = run_release(release, room, section)
    before = room.documents()
    assert (old.returncode, len(before), "digest" in before[0]) == (1, 4, False)
    (room.home / "desk").unlink()
    if reads_differently:
        joined = extraction._joined
        monkeypatch.setattr(extraction, "_joined", lambda parts: joined(parts).replace(" ", "_"))
    news.write("/edited", body=prose("edited", 4))
    news.write("/late")

    for hours in (0, 3, 24, 48):
        room.let_pass(hours=hours)
        assert not room.run(section).broken

    for sink in ("documents", "desk"):
        old_ones, new_ones = room.documents(sink)[:4], room.documents(sink)[4:]
        assert [(d["id"], d["text"]) for d in old_ones] == [(d["id"], d["text"]) for d in before]
        assert sorted((d["title"], d["revision"]) for d in new_ones) == list(
            zip(titles_of("/edited", "/late"), (2, 1), strict=True)
        )
    assert news.why("/copy").state == "duplicate"


@pytest.mark.parametrize("content", ["", ", content: '.body > p:first-child'"])
def test_a_body_that_is_now_cleaner_or_flagged_is_no_revision(release, room, site, content):
    news = SmallPaper(site, room)
    news.write("/a", body=f"{prose('a', 9)}<p>This summary was generated by AI.</p>{prose('b')}")
    news.list(["/a"])
    section = news.section(filters=f"filters: {{title: li{content}}}\n")
    assert run_release(release, room, section).returncode == 0
    [before] = room.documents()
    assert (before["flags"], "generated by AI" in before["text"]) == ([], not content)

    for hours in (0, 3, 24, 48):
        room.let_pass(hours=hours)
        assert not room.run(section).broken
    assert news.requests().count("/a") > 1
    assert room.documents() == [before]

    news.write("/a", body=f"<p>Correction: the quay stays open.</p>{prose('a', 9)}{prose('b')}")
    room.run(section, refetch=True)
    assert [document["revision"] for document in room.documents()] == [1, 2]
