"""The generated DAGs, run by a real scheduler. The tests share one Airflow, and each has its own section."""

from datetime import UTC, datetime, time, timedelta
from types import SimpleNamespace
from urllib.parse import quote
from zoneinfo import ZoneInfo

import pytest

from airflow_provider_monitor.demo.stories import Feature
from airflow_provider_monitor.model.states import Stage
from tests.live_airflow import live_airflow, until
from tests.newspaper import Newspaper, serve, write_configs
from tests.newsroom import Newsroom
from tests.rendering import Site
from tests.small_paper import SmallPaper, titles_of

MADRID = ZoneInfo("Europe/Madrid")

ALERTS = """
from airflow.sdk import DAG
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow_provider_monitor.operators import documents_asset

with DAG("alerts", schedule=[documents_asset("demo/business")], is_paused_upon_creation=False):
    EmptyOperator(task_id="match_keywords")
"""

OWN = """
import os
from airflow.sdk import DAG
from airflow_provider_monitor.operators import FetchListingOperator

with DAG("own", is_paused_upon_creation=False):
    FetchListingOperator(task_id="poll", section=f"{os.environ['MONITOR_CONFIGS']}/own/news.yaml")
"""

NOTIFIED = """
# airflow dag
import os
from pathlib import Path
from airflow.sdk import BaseNotifier
from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.factory import build_dag

class Pager(BaseNotifier):
    def notify(self, context):
        Path(os.environ["MONITOR_HOME"], "paged").write_text(str(context["exception"]))

section = load_section(Path(os.environ["MONITOR_CONFIGS"]).parent / "paged" / "news.yaml")
dag = build_dag(section, {"on_failure_callback": Pager()})
"""


def backfill_days(paper):
    return [paper.now.astimezone(MADRID).date() - timedelta(days=back) for back in (12, 11, 10)]


def backfill_span(paper):
    first, *_, last = backfill_days(paper)
    return datetime.combine(first, time.min, MADRID).isoformat(), datetime.combine(
        last, time.max, MADRID
    ).isoformat()


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scheduler")
    room, paper = Newsroom(folder), Newspaper(datetime.now(UTC), quiet=True)
    with serve(paper) as url, Site() as site:
        demo = write_configs(room.configs, url, timing="watch: off")
        for name in ("front", "culture"):
            (demo / f"{name}.yaml").unlink()
        for name, schedule in (("business", "400d"), ("local", "null"), ("sport", "12h\npaused: true")):
            with (demo / f"{name}.yaml").open("a") as file:
                file.write(f"\nschedule: {schedule}\n")
        (demo / "typo.yaml").write_text("# Half done\nurl: [\n")
        news = SmallPaper(site, room)
        for name in ("killed", "dated", "own"):
            news.section("schedule: null\nfetch: {delay: 0}", at=f"/{name}", name=f"{name}/news")
        news.section("schedule: null", at="/paged", name="../paged/news")
        first, last = backfill_span(paper)
        backfill = [
            "backfill",
            "create",
            "--dag-id=monitor.demo.sport",
            f"--from-date={first}",
            f"--to-date={last}",
        ]
        with live_airflow(
            folder, room, [["dags", "reserialize"], backfill], alerts=ALERTS, notified=NOTIFIED, own=OWN
        ) as airflow:
            wanted = {"monitor.demo.business", "monitor.paged.news", "monitor_by_hand", "alerts", "own"}
            until(lambda: wanted <= airflow.dag_ids(), "the DAGs to be parsed")
            yield SimpleNamespace(airflow=airflow, room=room, paper=paper, news=news, url=url)
    room.close()


def test_the_scheduler_delivers_then_polls_with_one_task_then_delivers_a_new_story_once(world):
    airflow, room, paper, dag = world.airflow, world.room, world.paper, "monitor.demo.business"
    listed = paper.listed("business", pages=2)

    [first] = airflow.ended(dag, "scheduled")

    tasks = airflow.tasks(first)
    states = {name: task["state"] for name, task in tasks.items()}
    assert states == dict.fromkeys(set(Stage) - {Stage.ALERTS}, "success")
    assert tasks["emit"]["priority_weight"] > tasks["fetch_listing"]["priority_weight"]
    delivered = room.documents(section="demo/business", kind="article")
    assert [document["text"] for document in delivered] == [story.text for story in listed]
    urls = [world.url + story.path for story in listed]
    assert airflow.xcom(first, "filter_titles", "articles") == {"count": 16, "urls": urls}
    assert "[excluded] `exclude` matched '/sponsored/'" in airflow.log(first, "filter_titles")

    paper.requests.clear()
    quiet = airflow.run(dag)

    assert quiet["state"] == "success"
    assert [name for name, task in airflow.tasks(quiet).items() if task["state"] != "skipped"] == [
        "fetch_listing"
    ]
    assert [request.status for request in paper.requests] == [304, 304]
    assert airflow.link(quiet, "fetch_listing").endswith(
        f"/demo/business/run?name={quote(quiet['dag_run_id'])}#fetch_listing"
    )

    story = paper.publish("business")
    assert airflow.run(dag)["state"] == "success"

    assert len(room.documents(title=story.title)) == 1
    # First, since Airflow cannot list an event while a run that it caused is still queued.
    assert {run["state"] for run in airflow.ended("alerts", count=2)} == {"success"}
    events = airflow.api(f"assets/events?source_dag_id={dag}&order_by=timestamp")["asset_events"]
    assert [event["extra"]["articles"] for event in events] == [16, 1]

    assert airflow.cleared(first, "emit")["state"] == "success"
    assert airflow.tasks(first)["emit"]["state"] == "skipped"


def test_a_broken_file_is_an_import_error_and_a_red_dag(world):
    [error] = until(lambda: world.airflow.api("importErrors")["import_errors"], "the import error")

    assert "typo.yaml:2: is not valid YAML" in error["stack_trace"]
    assert world.airflow.ended("monitor.demo.typo")[0]["state"] == "failed"


def test_a_broken_filter_delivers_and_turns_the_run_red_and_notifies(world):
    stories = [f"/news/harbour-report-{n}" for n in range(3)]
    world.news.list(stories, at="/paged", kind="tile")

    run = world.airflow.run("monitor.paged.news")

    assert run["state"] == "failed"
    assert [name for name, task in world.airflow.tasks(run).items() if task["state"] != "success"] == [
        "check_health"
    ]
    assert len(world.room.documents(site="paged")) == 3
    paged = until(lambda: list(world.room.home.glob("paged")), "the notifier")
    assert "No title filter matches" in paged[0].read_text()


def test_a_task_that_is_killed_is_retried_and_nothing_is_lost_or_doubled(world):
    paths, site = [f"/k{n}" for n in range(12)], world.news.site
    world.news.list(paths, at="/killed")
    site.answers["/k11"].delay = 20
    run = world.airflow.trigger("monitor.killed.news")
    until(lambda: "/k11" in site.paths(), "the slow request")
    site.answers["/k11"].delay = 0
    pid = world.airflow.tasks(run)["fetch_articles"]["pid"]
    next(task for task in world.airflow.task_processes() if task.pid == pid).kill()

    assert world.airflow.finished(run)["state"] == "success"
    assert sorted(document["title"] for document in world.room.documents(site="killed")) == titles_of(*paths)


def test_a_backfill_delivers_exactly_its_days_and_repeats_only_when_told_to(world):
    airflow, room, paper, dag = world.airflow, world.room, world.paper, "monitor.demo.sport"
    days, (first, last) = backfill_days(paper), backfill_span(paper)
    paper.requests.clear()

    airflow.api(f"dags/{dag}", {"is_paused": False}, "PATCH")  # which lets the waiting backfill start

    assert {run["state"] for run in airflow.ended(dag, "backfill", count=6)} == {"success"}
    airflow.ended(dag, "scheduled")
    expected = [story.title for day in days for story in paper.stories("sport", day)]
    expected += [story.title for story in paper.listed("sport", pages=2)]
    assert sorted(d["title"] for d in room.documents(section="demo/sport", kind="article")) == sorted(
        expected
    )
    paths = [request.path for request in paper.requests]
    assert len(paths) == len(set(paths))

    dates = {"dag_id": dag, "from_date": first, "to_date": last}
    assert airflow.api("backfills/dry_run", dates)["total_entries"] == 0
    assert airflow.api("backfills/dry_run", dates | {"reprocess_behavior": "completed"})["total_entries"] == 6


def test_one_command_backfills_every_section_of_a_site(world):
    for path, day in (("/in", 3), ("/out", 1)):
        world.news.write(path, published=f"2026-05-0{day}T12:00Z")
    world.news.list(["/in", "/out"], at="/dated")

    world.airflow.command("monitor", "backfill", "dated", "--since", "2026-05-02", "--until", "2026-05-03")

    assert world.airflow.ended("monitor.dated.news")[0]["state"] == "success"
    assert [document["title"] for document in world.room.documents(site="dated")] == titles_of("/in")


def test_the_hand_written_dag_renders_and_delivers_its_pool(world):
    story = next(story for story in world.paper.listed("local", pages=2) if story.feature is Feature.PLAIN)
    url = world.url + story.path

    run = world.airflow.run("monitor_by_hand", stories=[url, f"{url}#again"])

    assert run["state"] == "success"
    assert world.airflow.xcom(run, "collect_tips", "tips")["urls"] == [url]
    assert world.room.documents(url=url, kind="article")[0]["text"] == story.text
    assert "rendered" in [event.text for event in world.room.why(url).history]


def test_a_poll_in_a_hand_written_dag_links_to_its_section(world):
    world.news.list(["/own-story"], at="/own")

    assert "/sections/own/news/run" in world.airflow.link(world.airflow.run("own"), "poll")


def test_airflow_lists_the_provider(world):
    assert "airflow-provider-monitor" in [
        each["package_name"] for each in world.airflow.api("providers")["providers"]
    ]
