"""Stored pages that are missing, and a home folder that other machines do not see."""

import shutil
from dataclasses import replace

from airflow_provider_monitor.config.section import stages_of
from airflow_provider_monitor.model.health import FindingKind
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.runner import run_stage
from airflow_provider_monitor.store.retention import prune
from tests.small_paper import titles_of


def run_losing_pages(room, section, before):
    """The findings of a run whose archive is emptied before one stage."""
    run = room.start(section)
    for stage in stages_of(run.section):
        if stage == before:
            shutil.rmtree(room.settings.archive)
        report = run_stage(run, stage)
    return report.findings


def test_a_poll_needs_no_stored_listing_to_give_its_stories(room, news):
    news.list(["/a"])

    assert run_losing_pages(room, news.section(), before=Stage.TITLES) == []
    assert room.titles() == titles_of("/a")


def test_a_run_that_must_filter_a_missing_listing_again_is_red_and_the_next_poll_recovers(room, news):
    news.list(["/a"], headers={"ETag": '"1"'})
    run_stage(room.start(news.section()), Stage.LISTING)
    section = news.section("name: Edited")
    shutil.rmtree(room.settings.archive)

    (finding,) = run_stage(room.start(section), Stage.TITLES).findings

    assert (finding.kind, finding.level.name) == (FindingKind.ARCHIVE, "BROKEN")
    assert f"{news.base}/: " in finding.message
    assert room.run(section).findings == []
    assert room.titles() == titles_of("/a")


def test_a_run_whose_article_is_missing_is_red_and_fetches_it_again(room, news):
    news.list(["/a"])

    (finding,) = run_losing_pages(room, news.section(), before=Stage.CONTENT)

    assert (finding.kind, f"{news.base}/a" in finding.message) == (FindingKind.ARCHIVE, True)
    assert room.run(news.section()).findings == []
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
