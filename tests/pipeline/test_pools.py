"""What a stage does with the pool that it pulls."""

import pytest

from airflow_provider_monitor.config.section import stages_of
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool, PulledPool
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.runner import run_stage
from tests.small_paper import prose, title_of, titles_of

EVERY_TASK = """\
filters: {title: li.story, content: .body, gallery: figure}
groups: [{selector: main, children: true, extractors: {name: h2}}]
"""


def run_without(room, section, word, before, **params):
    """A run with a user's task before one stage, which takes out the URLs that hold the word."""
    run, pool, reports = room.start(section, **params), LinkPool(), {}
    for stage in stages_of(run.section, has_alerts=before == Stage.ALERTS):
        removed = {url: "sift" for url in pool if word in url and stage == before}
        pool = LinkPool(url for url in pool if url not in removed)
        reports[stage] = run_stage(run, stage, PulledPool(pool, removed=removed))
        pool = reports[stage].pools.get(ARTICLES, pool)
    return reports


@pytest.mark.parametrize("before", list(Stage)[2:-1])
def test_a_url_taken_out_before_any_stage_is_excluded_and_stays_so(room, news, before):
    news.list(["/a", "/quiz"])
    section = news.section(filters=EVERY_TASK)

    assert run_without(room, section, "quiz", before)[before].counts["excluded"] == 1
    news.list(["/b", "/a", "/quiz"])
    news.requests()
    run_without(room, section, "quiz", before)
    news.list(["/b", "/a"])
    room.run(news.section("name: Edited", filters=EVERY_TASK))
    room.run(section, replay=True)

    [link] = news.why("/quiz").placements
    assert (link.state, link.reason) == ("excluded", "the task `sift` took it out of the link pool")
    assert room.titles() == titles_of("/a", "/b")
    assert "/quiz" not in news.requests()


@pytest.mark.parametrize("before", [Stage.FETCH, Stage.CONTENT, Stage.EMIT])
def test_an_excluded_url_can_be_added_by_hand(room, news, before):
    news.list(["/quiz"])
    run_without(room, news.section(), "quiz", before)

    room.run(news.section(), urls=[f"{news.base}/quiz"])

    assert room.titles() == titles_of("/quiz")


def test_a_url_is_fetched_once_the_task_lets_it_pass(room, news):
    news.list(["/quiz"])
    run_without(room, news.section(), "quiz", Stage.FETCH)
    news.list(["/a", "/quiz"])

    run_without(room, news.section(), "lottery", Stage.FETCH)

    assert room.titles() == titles_of("/a", "/quiz")


def test_an_emptied_pool_leaves_the_links_of_earlier_runs_to_be_done(room, news, site):
    site.add("/late", status=404)
    news.list(["/late"])
    room.run(news.section())
    news.write("/late")
    news.list(["/new"])

    run_without(room, news.section(), "/", Stage.FETCH)

    assert room.titles() == titles_of("/late")


def test_a_task_that_takes_out_every_link_gives_a_warning(room, news):
    news.list(["/a", "/b", "/c"])

    [finding] = run_without(room, news.section(), "/", Stage.FETCH)[Stage.HEALTH].findings

    assert finding.message.startswith("`sift` took all 3 links out of the pool")


def test_a_revision_that_is_taken_out_leaves_the_story_delivered(room, news):
    news.write("/a", body=prose("a"))
    news.list(["/a"])
    room.run(news.section())
    news.write("/a", body=prose("a", 4))

    run_without(room, news.section(), "/a", Stage.EMIT, refetch=True)

    assert [document["revision"] for document in room.documents()] == [1]
    assert news.why("/a").state == "delivered"


def test_a_second_try_of_a_task_pushes_what_the_first_one_did(room, news):
    news.list(["/a", "/b"])
    run = room.start(news.section())
    run_stage(run, Stage.LISTING)

    for stage in (Stage.TITLES, Stage.FETCH, Stage.CONTENT, Stage.DEDUP):
        first, second = (sorted(run_stage(run, stage).pools[ARTICLES]) for _ in range(2))
        assert first == second == [f"{news.base}/a", f"{news.base}/b"]


def test_a_url_added_after_the_fetch_is_left_for_the_next_run(room, news):
    news.list(["/a"])
    news.write("/tip")
    tips = [f"{news.base}/tip"]

    run_stage(room.start(news.section()), Stage.CONTENT, PulledPool(LinkPool(tips), added=tips))
    room.run(news.section())

    assert room.titles() == titles_of("/a", "/tip")


def test_a_url_added_during_a_replay_is_left_for_the_next_run(room, news):
    news.list(["/a"])
    news.write("/tip")
    tips = [f"{news.base}/tip"]

    run_stage(room.start(news.section(), replay=True), Stage.FETCH, PulledPool(LinkPool(tips), added=tips))
    room.run(news.section())

    assert room.titles() == titles_of("/a", "/tip")


def test_a_story_still_goes_out_when_only_its_second_address_is_taken_out(room, news, site):
    news.write("/a", body=prose("a"))
    news.list(["/a"])
    interrupted = room.start(news.section())
    for stage in (Stage.LISTING, Stage.TITLES, Stage.FETCH, Stage.CONTENT, Stage.DEDUP):
        run_stage(interrupted, stage)
    news.write("/a", body=prose("a", 4))
    site.add("/short", status=301, headers={"Location": "/a"})
    news.list(["/short", "/a"])

    run_without(room, news.section(), "short", Stage.EMIT)

    assert [link.state for link in news.why("/a").placements].count("delivered") == 1
    assert title_of("/a") in room.titles()
