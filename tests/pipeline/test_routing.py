"""Documents that wait for a sink, while configs are edited, reverted, renamed and deleted."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from airflow_provider_monitor.model.health import FindingKind
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.runner import run_section, run_stage
from airflow_provider_monitor.store.queries.sections import fleet_status
from airflow_provider_monitor.store.retention import prune
from tests.small_paper import FILTERS, cards, titles_of

DEAD = "emit: {jsonl: dead}\n"
GROUPS = "groups: {selector: section, children: true, prefix: home-, extractors: {name: h2}}\n"


@pytest.fixture
def blocking_file(room):
    """The file that keeps the sink `dead` from being written."""
    room.home.mkdir()
    (room.home / "dead").touch()
    return room.home / "dead"


@pytest.fixture
def owing(room, news, blocking_file):
    news.list(["/a", "/b"])
    section = news.section(DEAD)
    assert room.run(section).broken
    return section


def levels(room, after=timedelta()):
    with room.store.connection() as db:
        return {each.section: each.health for each in fleet_status(db, datetime.now(UTC) + after)}


def run_as(room, section, name):
    run = room.start(section)
    run.name = name
    return run_section(run)


def test_a_new_sink_gets_what_is_owed_though_the_pages_are_gone(room, news, site, owing):
    shutil.rmtree(room.settings.archive)
    for path in ("/a", "/b"):
        site.add(path, status=404)

    room.run(news.section("emit: {jsonl: new}\nfields: {desk: {css: .desk, required: true}}"))

    assert room.titles("new") == titles_of("/a", "/b")
    assert news.why("/a").state == "delivered"


def test_a_sink_added_beside_a_dead_one_gets_what_is_waiting(room, news, owing):
    assert room.run(news.section("emit: [{jsonl: dead}, {jsonl: new}]")).broken
    assert (room.titles("new"), news.why("/a").state) == (titles_of("/a", "/b"), "waiting")


def test_a_story_that_no_sink_takes_any_more_is_not_called_delivered(room, news, site, blocking_file):
    news.list(["/a", "/b"])
    site.add(
        "/", f"<section><h2>Top</h2>{cards(['/a'])}</section><section><h2>Rest</h2>{cards(['/b'])}</section>"
    )
    room.run(news.section(GROUPS + DEAD))

    room.run(news.section(GROUPS + "emit: {jsonl: top, groups: home-top}"))

    assert (room.titles("top"), news.why("/b").state) == (titles_of("/a"), "excluded")
    room.run(news.section(GROUPS))
    assert room.titles() == titles_of("/b")


def test_a_sink_that_one_section_drops_still_gets_the_story_of_another(room, news, owing, blocking_file):
    other = news.section(DEAD, name="paper/other")
    room.run(other)
    room.run(news.section("emit: {jsonl: new}"))
    blocking_file.unlink()

    room.run(other)

    assert room.titles("dead") == room.titles("new") == titles_of("/a", "/b")


def test_what_a_run_queues_during_an_edit_goes_to_the_new_sink(room, news, blocking_file):
    news.list(["/a"])
    slow = room.start(news.section(DEAD))
    for stage in (Stage.LISTING, Stage.TITLES, Stage.FETCH, Stage.CONTENT):
        run_stage(slow, stage)
    edited = news.section()
    run_stage(room.start(edited), Stage.LISTING)
    for stage in (Stage.CONTENT, Stage.DEDUP, Stage.EMIT):
        run_stage(slow, stage)

    assert not room.run(edited).broken
    assert room.titles() == titles_of("/a")


@pytest.mark.parametrize("is_pruned", [False, True])
def test_a_cleared_run_with_an_older_config_uses_the_newer_one(room, news, blocking_file, is_pruned):
    news.list(["/a"])
    made_at = datetime.now(UTC)
    run_as(room, news.section(), "old")
    news.list(["/b", "/a"])
    room.run(news.section(DEAD))
    if is_pruned:
        prune(room.settings, 0)
    news.list(["/c", "/b", "/a"])

    cleared = room.start(news.section())
    cleared.name = "old"
    run_stage(cleared, Stage.LISTING, None, made_at if is_pruned else None)
    run_section(cleared)

    assert (room.titles(), news.why("/b").state) == (titles_of("/a"), "waiting")
    blocking_file.unlink()
    room.run(news.section(DEAD))
    assert room.titles("dead") == titles_of("/b", "/c")


@pytest.mark.parametrize("name", ["a new run", "the run that brought the edit"])
def test_a_revert_is_an_edit(room, news, blocking_file, name):
    news.list(["/a"])
    room.run(news.section())
    news.list(["/b", "/a"])
    run_as(room, news.section(DEAD), "the run that brought the edit")

    run_as(room, news.section(), name)

    assert room.titles() == titles_of("/a", "/b")


def test_a_mended_config_counts_in_a_cleared_run(room, news, blocking_file):
    news.list(["/a"])
    for name in ("first", "second"):
        run_as(room, news.section(DEAD), name)

    run_as(room, news.section(), "first")

    assert room.titles() == titles_of("/a")


@pytest.mark.parametrize(("was_broken", "level"), [(True, "healthy"), (False, "broken")])
def test_a_slow_run_leaves_the_health_that_a_later_one_found(room, news, was_broken, level):
    news.list(["/a"])
    filters = {True: "filters: {title: .gone, content: .body}", False: FILTERS}
    slow = room.start(news.section(filters=filters[was_broken]))
    run_stage(slow, Stage.LISTING)
    room.run(news.section(filters=filters[not was_broken]))

    assert run_stage(slow, Stage.HEALTH).is_broken == was_broken
    assert levels(room) == {"paper/news": level}


def test_a_cleared_run_that_polls_again_gives_the_health(room, news):
    news.list(["/a"])
    for name in ("first", "second"):
        run_as(room, news.section(filters="filters: {title: .gone, content: .body}"), name)

    run_as(room, news.section(), "first")

    assert levels(room) == {"paper/news": "healthy"}


def test_a_renamed_section_is_red_until_its_documents_are_delivered(room, news, owing, blocking_file):
    news.list(["/c"])
    owing.unlink()
    renamed = news.section(name="paper/world")

    for _ in range(2):  # the second poll finds nothing new
        (finding,) = room.run(renamed).broken
        assert (finding.kind, "paper/news" in finding.message) == (FindingKind.STRANDED, True)
    assert levels(room)["paper/news"] == "broken"
    blocking_file.unlink()

    assert room.run(renamed).findings == []
    assert (room.titles("dead"), news.why("/a").state) == (titles_of("/a", "/b"), "delivered")
    assert levels(room) == {"paper/world": "healthy", "paper/news": "removed"}


def test_the_open_poll_and_the_waiting_link_of_a_deleted_site_are_finished(room, news, site):
    site.add("/a", status=404)
    news.list(["/a"])
    section = news.section()
    room.run(section)
    news.list(["/b"])
    run_stage(room.start(section), Stage.LISTING)
    shutil.rmtree(section.parent)
    assert levels(room) == {"paper/news": "broken"}
    news.write("/a")
    news.list(["/c"], at="/other")
    news.requests()

    assert room.command("run", news.section(at="/other", name="other/town")).returncode == 0

    assert room.titles() == titles_of("/a", "/b", "/c")
    assert "/" not in news.requests()
    assert levels(room) == {"other/town": "healthy", "paper/news": "removed"}


def test_a_run_that_gives_up_a_link_of_a_deleted_section_is_red(room, news):
    news.list(["/a"])
    section = news.section("fields: {desk: {css: .desk, required: true}}")
    run_stage(room.start(section), Stage.LISTING)
    section.unlink()
    news.list(["/b"])

    (finding,) = room.run(news.section(name="paper/world")).broken

    assert "quarantined 1 of its links" in finding.message


def test_a_machine_without_the_configs_lists_the_section_and_sees_what_it_owes(room, news, blocking_file):
    news.list(["/a"])
    room.run(news.section())
    run_stage(room.start(news.section(name="paper/stopped")), Stage.LISTING)
    shutil.rmtree(room.configs)

    assert levels(room, timedelta(days=1)) == {"paper/news": "warning", "paper/stopped": "broken"}


def test_a_revision_number_that_a_restored_store_uses_again_has_another_digest(room, news, tmp_path):
    if not room.settings.has_embedded_store:
        pytest.skip("the backup is SQLite's")
    news.list(["/a"])
    section = news.section()
    room.run(section)
    with (
        closing(sqlite3.connect(room.home / "monitor.db")) as live,
        closing(sqlite3.connect(":memory:")) as copy,
    ):
        live.backup(copy)
        for news_of_the_hour in ("A ferry is late.", "The ferry has arrived."):
            copy.backup(live)
            news.write(
                "/a", body=f"<p>All that is known so far about Harbour report a. {news_of_the_hour}</p>"
            )
            room.let_pass(hours=3)
            room.run(section)

    before, after = room.documents(revision=2)
    assert before["id"] == after["id"]
    assert before["digest"] != after["digest"]
