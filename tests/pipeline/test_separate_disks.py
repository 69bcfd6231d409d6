"""Stored pages that are missing, and a home folder that other machines do not see."""

import shutil
from dataclasses import replace

from airflow_provider_monitor.config.section import stages_of
from airflow_provider_monitor.model.health import FindingKind
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.runner import run_stage
from airflow_provider_monitor.store.retention import prune
from tests.small_paper import FILTERS, titles_of


def run_losing_pages(room, section, before):
    """The findings of a run whose archive is emptied before one stage."""
    run = room.start(section)
    for stage in stages_of(run.section):
        if stage == before:
            shutil.rmtree(room.settings.archive)
        report = run_stage(run, stage)
    return report.findings


def test_a_run_whose_listing_is_missing_is_red_and_the_next_poll_makes_good(room, news):
    news.list(["/a"], headers={"ETag": '"1"'})
    section = news.section()

    (finding,) = run_losing_pages(room, section, before=Stage.TITLES)

    assert (finding.kind, finding.level.name) == (FindingKind.ARCHIVE, "BROKEN")
    assert f"{news.base}/: " in finding.message
    assert room.run(section).findings == []
    assert room.titles() == titles_of("/a")


def test_a_run_whose_article_is_missing_is_red_and_fetches_it_again(room, news):
    news.list(["/a"])
    run = room.start(news.section())
    for stage in (Stage.LISTING, Stage.TITLES, Stage.FETCH):
        run_stage(run, stage)
    edited = news.section(filters=FILTERS.replace(".body", "div.body"))

    (finding,) = run_losing_pages(room, edited, before=Stage.CONTENT)

    assert (finding.kind, f"{news.base}/a" in finding.message) == (FindingKind.ARCHIVE, True)
    assert room.run(edited).findings == []
    assert room.titles() == titles_of("/a")


def test_a_replay_names_the_pages_that_are_lost(room, news):
    news.list(["/a", "/b"])
    section = news.section()
    room.run(section)
    shutil.rmtree(room.settings.archive)

    said = " ".join(finding.message for finding in room.run(section, replay=True).broken)

    assert all(news.base + path in said for path in ("/: ", "/a", "/b"))
    assert news.why("/a").state == "delivered"


def test_a_replay_tells_of_pruned_pages_and_is_not_red_for_them(room, news):
    news.list(["/a"])
    section = news.section()
    room.run(section)
    prune(room.settings, 0)

    replay = room.command("run", section, "--replay", "--verbose")

    assert replay.returncode == 0
    assert f"its page was pruned: {news.base}/a" in replay.stderr
    assert "1 articles were not read" in replay.stderr


def test_nothing_is_delivered_into_a_home_that_others_cannot_see(room, news, tmp_path):
    news.list(["/a"])
    section = news.section(f"emit: [{{jsonl: documents}}, {{jsonl: {room.home}/mounted}}]")
    first = room.settings = replace(room.settings, home=tmp_path / "first")
    run_stage(room.start(section), Stage.LISTING)
    room.settings = replace(first, home=tmp_path / "second")

    (finding,) = room.run(section).broken

    assert "other machines would not see the documents" in finding.message
    assert (room.titles("mounted"), news.why("/a").state) == (titles_of("/a"), "waiting")
    room.settings = first
    assert room.run(section).findings == []
    assert (room.titles(first.home / "documents"), room.titles(tmp_path / "second")) == (titles_of("/a"), [])
