"""Users' tasks between the stages, and a DAG on the asset, run by a real scheduler."""

import json
from types import SimpleNamespace

import pytest

from tests.live_airflow import live_airflow, until
from tests.newsroom import Newsroom
from tests.rendering import Site
from tests.small_paper import SmallPaper, titles_of

DAGS = """
import json, os
from pathlib import Path
from airflow.sdk import DAG, chain, task
from airflow_provider_monitor import api
from airflow_provider_monitor.operators import *

def stage(kind, site, name=None, **options):
    section = f"{os.environ['MONITOR_CONFIGS']}/{site}/news.yaml"
    return kind(task_id=name or kind.stage.value, section=section, **options)

@task
def drop(word, into="articles"):
    push_pool(into, [url for url in pull_pool("articles") if word not in url])

def without(word, **options):
    return drop.override(task_id=f"no_{word}")(word, **options)

with DAG("sifted", is_paused_upon_creation=False):
    titles, fetch = stage(FilterTitlesOperator, "sifted"), stage(FetchArticlesOperator, "sifted")
    chain(
        stage(FetchListingOperator, "sifted"), titles, without("quiz"), without("tips"), fetch,
        without("lottery"), stage(FilterContentOperator, "sifted"), stage(DedupOperator, "sifted"),
        without("embargo"), stage(EmitOperator, "sifted"),
    )
    titles >> fetch

with DAG("split", is_paused_upon_creation=False):
    titles, content = stage(FilterTitlesOperator, "split"), stage(FilterContentOperator, "split")
    stage(FetchListingOperator, "split") >> titles
    for word in ("odd", "even"):
        titles >> without(word) >> stage(FetchArticlesOperator, "split", f"fetch_not_{word}") >> content
    content >> stage(DedupOperator, "split") >> stage(EmitOperator, "split")

with DAG("alerts", schedule=[documents_asset("split/news")], is_paused_upon_creation=False):

    @task
    def match(triggering_asset_events):
        titles = sorted(document.title for document in api.documents(event=triggering_asset_events))
        with Path(os.environ["MONITOR_HOME"], "matched").open("a") as file:
            print(json.dumps(titles), file=file)

    match()
"""


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pools")
    room = Newsroom(folder)
    with Site() as site:
        news = SmallPaper(site, room)
        for name in ("sifted", "split"):
            news.section("schedule: null", at=f"/{name}", name=f"{name}/news")
        with live_airflow(folder, room, own=DAGS) as airflow:
            until(lambda: {"sifted", "split", "alerts"} <= airflow.dag_ids(), "the DAGs to be parsed")
            yield SimpleNamespace(airflow=airflow, room=room, news=news)
    room.close()


def test_a_url_that_a_task_takes_out_is_excluded_in_its_name(world):
    dropped = ["/quiz", "/tips", "/lottery", "/embargo"]
    world.news.list(["/kept", *dropped], at="/sifted")

    assert world.airflow.run("sifted")["state"] == "success"

    assert [document["title"] for document in world.room.documents(site="sifted")] == titles_of("/kept")
    for path in dropped:
        [link] = world.news.why(path).placements
        assert (link.state, link.reason) == (
            "excluded",
            f"the task `no_{path[1:]}` took it out of the link pool",
        )
    assert {"/quiz", "/tips"}.isdisjoint(world.news.requests())


def test_two_tasks_share_a_stage_and_each_event_gives_its_documents(world):
    paths = ["/odd-1", "/even-2", "/odd-3"]
    world.news.list(paths, at="/split")

    run = world.airflow.run("split")
    world.airflow.ended("alerts")
    world.news.list(["/even-4", *paths], at="/split")
    world.airflow.run("split")
    world.airflow.ended("alerts", count=2)

    fetched = [world.airflow.xcom(run, f"fetch_not_{word}", "counts") for word in ("odd", "even")]
    assert fetched == [{"fetched": 1}, {"fetched": 2}]
    matched = map(json.loads, (world.room.home / "matched").read_text().splitlines())
    assert list(matched) == [titles_of(*paths), titles_of("/even-4")]
