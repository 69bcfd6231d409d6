"""A poll that finds nothing new, as a run in a real Airflow. All of Airflow's processes are counted."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from airflow_provider_monitor.model.states import Stage
from benchmarks import corpus, paper
from benchmarks.bench import Bench
from benchmarks.checks import check_documents, require
from benchmarks.measure import Sample
from benchmarks.metered_airflow import MeteredAirflow, metered_airflow
from benchmarks.report import comparison
from benchmarks.server import Site
from benchmarks.tools import Monitor, json_lines, peer_command, run

_OURS, _SCRAPY, _NOTHING = "monitor.paper.news", "scrapy", "nothing"
_ONE_TASK_DAG = """import subprocess

from airflow.sdk import DAG, task

with DAG({dag_id!r}, schedule=None):

    @task
    def poll():
        {statement}

    poll()
"""


def compare(bench: Bench) -> Iterator[str]:
    site, (listing, count) = Site(), corpus.real_listing(bench.corpus)
    paper.add_articles(site, count)
    # As on a real site, the page's bytes differ each time although its stories do not.
    url = site.add("/news/", *(f"{listing}<!-- {version} -->" for version in range(200)))
    monitor = Monitor(bench.folder(), {"url": url, "schedule": None, "filters": paper.FILTERS})
    seen = bench.folder() / "seen.jsonl"
    scrapy = peer_command("scrapy_poll", listings=[url], in_flight=16, output=seen)
    with site.serving():
        monitor.run()
        run(seen.parent, *scrapy)
        statements = {_SCRAPY: f"subprocess.run({scrapy!r}, check=True)", _NOTHING: "pass"}
        dags = {name: _ONE_TASK_DAG.format(dag_id=name, statement=code) for name, code in statements.items()}
        with metered_airflow(bench.folder(), monitor.settings, dags) as airflow:
            samples, idle_rate = _take_turns(bench, airflow, site)
    check_documents(monitor.documents(), count)
    require(len(json_lines(seen)) == count, f"Scrapy did not report each of the {count} links once")
    note = (
        f"A real listing of {len(listing) // 1000} KB and {count} stories. CPU is for one run, its trigger "
        f"included, less the {idle_rate:.3f} s a second that Airflow uses when idle."
    )
    yield comparison("A poll with nothing new, in Airflow", samples, note)


def _poll(airflow: MeteredAirflow, dag_id: str) -> None:
    worked = airflow.work_of_a_run(dag_id)
    first = Stage.LISTING.value if dag_id == _OURS else "poll"
    require(worked == [f"{first} success"], f"the run's tasks ended as {worked}")


def _take_turns(bench: Bench, airflow: MeteredAirflow, site: Site) -> tuple[dict[str, Sample], float]:
    dags = {"monitor": _OURS, "A task that runs Scrapy": _SCRAPY, "A task that does nothing": _NOTHING}
    for dag_id in dags.values():
        _poll(airflow, dag_id)
    idle_rate, polls = airflow.idle_rate(bench.sized(10, at_least=2)), bench.sized(3, at_least=1)

    def turn(dag_id: str, _: Path) -> Sample:
        listings, articles = site.requests("/news/"), site.requests("/articles/")
        sample = airflow.cost_of(lambda: [_poll(airflow, dag_id) for _ in range(polls)], idle_rate)
        asked = (site.requests("/news/") - listings, site.requests("/articles/") - articles)
        require(asked == (polls * (dag_id != _NOTHING), 0), f"it asked for {asked} listings and articles")
        return Sample(sample.wall / polls, sample.cpu / polls)

    return bench.in_turn({name: partial(turn, dag_id) for name, dag_id in dags.items()}), idle_rate
