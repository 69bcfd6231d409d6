"""`make cluster`"""

import time
from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.demo.stories import SECTIONS
from tests.deployment.cluster import running_cluster
from tests.live_airflow import until
from tests.newspaper import Fault, Newspaper, serve, write_configs
from tests.small_paper import title_of, titles_of

pytestmark = pytest.mark.deployment

DAGS = [f"monitor.demo.{name}" for name in ("front", *SECTIONS)]


@pytest.fixture
def paper(room):
    paper = Newspaper(datetime.now(UTC), quiet=True)
    with serve(paper) as url:
        write_configs(room.configs, url, timing="schedule: null")
        yield paper


@pytest.fixture
def cluster(tmp_path, room, paper, news, postgres):
    news.list(["/a"])
    news.section("watch: 10s\nemit: [{jsonl: watched}]")
    tell(f"Starting PostgreSQL, Redis, Airflow and two Celery workers; logs are in {tmp_path / 'airflow'}")
    with running_cluster(tmp_path, room, postgres) as cluster:
        until(lambda: set(DAGS) <= cluster.dag_ids(), "the DAGs")
        yield cluster


def tell(news):
    print(f"\n{datetime.now().astimezone():%T} {news}", end="", flush=True)


def test_a_worker_killed_in_mid_run_loses_and_doubles_nothing(cluster, paper, room):
    assert cluster.listening_addresses() == {"127.0.0.1"}
    stories = [story for section in SECTIONS for story in paper.listed(section, pages=2)]
    # One article hangs, so the kill surely meets a task that holds claims and has stored part of its work.
    hanging = paper.listed("local", pages=2)[-1].path
    paper.faults.stall_seconds, paper.overrides[hanging] = 600, Fault.STALL

    tell(f"Running {len(DAGS)} sections")
    runs = {dag: cluster.trigger(dag) for dag in DAGS}
    until(lambda: hanging in [request.path for request in paper.requests], "the article that hangs")
    victim = cluster.kill_worker_of(cluster.tasks(runs["monitor.demo.local"])["fetch_articles"])
    del paper.overrides[hanging]
    tell(
        f"Killed {victim} with SIGKILL while it fetched articles; {len(room.documents())} documents were out"
    )

    states = [cluster.finished(run)["state"] for run in runs.values()]
    retried = [
        f"{dag}.{name}"
        for dag, run in runs.items()
        for name, task in cluster.tasks(run).items()
        if task["try_number"] > 1
    ]
    tell(f"Airflow ran again: {', '.join(retried)}. The runs ended as {', '.join(states)}")
    assert "monitor.demo.local.fetch_articles" in retried
    assert_delivered_once(room, stories)

    tell("Publishing a story in each section, and polling again")
    stories += [paper.publish(section) for section in SECTIONS]
    runs = [cluster.trigger(dag) for dag in DAGS]
    assert [cluster.finished(run)["state"] for run in runs] == ["success"] * len(DAGS)
    assert_delivered_once(room, stories)


def test_a_watched_section_runs_for_news_stops_when_paused_and_breaks_without_a_triggerer(
    cluster, news, room
):
    dag = "monitor.paper.news"

    def deliver(path):
        news.list([path, "/a"])
        until(lambda: title_of(path) in room.titles("watched"), path)

    def is_silent():
        news.requests()
        time.sleep(12)
        return not news.requests()

    tell("Publishing a story in a watched section")
    until(lambda: room.titles("watched"), "its first run")
    deliver("/b")
    assert cluster.ended(dag, "asset_triggered")[-1]["state"] == "success"

    tell("Pausing its DAG, long before the file is parsed again")
    cluster.api(f"dags/{dag}", {"is_paused": True}, "PATCH")
    until(is_silent, "the checks to stop", seconds=30)
    cluster.api(f"dags/{dag}", {"is_paused": False}, "PATCH")
    deliver("/c")

    tell("Killing the triggerer")
    cluster.kill_triggerer()
    until(lambda: "not watched" in room.command("status").stdout, "the missed checks to show", seconds=60)
    news.list(["/d", "/a"])
    assert cluster.run(dag)["state"] == "failed"
    assert room.titles("watched") == titles_of("/a", "/b", "/c", "/d")


def assert_delivered_once(room, stories):
    articles, galleries = room.documents(kind="article"), room.documents(kind="gallery")
    assert sorted((a["title"], a["text"]) for a in articles) == sorted((s.title, s.text) for s in stories)
    captions = [tuple(slide["caption"] for slide in gallery["slides"]) for gallery in galleries]
    assert sorted(captions) == sorted(story.captions for story in stories if story.slides)
    tell(f"All {len(articles)} articles and {len(galleries)} galleries match the newspaper's, each once")
