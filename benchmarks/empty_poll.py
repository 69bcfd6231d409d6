"""A poll that finds nothing new, as a run in a real Airflow. All of Airflow's processes are counted."""

import socket
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil

from airflow_provider_monitor.model.states import Stage
from benchmarks import corpus, paper
from benchmarks.bench import Bench
from benchmarks.checks import check_documents, require
from benchmarks.measure import Sample, family_of
from benchmarks.report import comparison
from benchmarks.server import Site
from benchmarks.tools import Monitor, json_lines, peer_command, run
from tests.live_airflow import LiveAirflow, until

_OURS, _SCRAPY, _NOTHING = "monitor.paper.news", "scrapy", "nothing"
_OUR_DAG = """# An Airflow DAG for each section.
from airflow_provider_monitor.factory import build_dags

globals().update(build_dags({configs!r}))
"""
_ONE_TASK_DAG = """import subprocess

from airflow.sdk import DAG, task

with DAG({dag_id!r}, schedule=None):

    @task
    def poll():
        {statement}

    poll()
"""
_STEADY = {
    "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
    "AIRFLOW__CORE__PARALLELISM": "1",  # one worker, which the first runs warm up
    "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "3600",  # a parse would land in one tool's turn
    "AIRFLOW__DAG_PROCESSOR__REFRESH_INTERVAL": "3600",
    "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "1",  # Airflow's default
}
_SECONDS_TO_SETTLE = 0.5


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
        with _airflow(bench.folder(), monitor, scrapy) as airflow:
            samples, idle_rate = _take_turns(bench, airflow, site)
    check_documents(monitor.documents(), count)
    require(len(json_lines(seen)) == count, f"Scrapy did not report each of the {count} links once")
    note = (
        f"A real listing of {len(listing) // 1000} KB and {count} stories. CPU is for one run, its trigger "
        f"included, less the {idle_rate:.3f} s a second that Airflow uses when idle."
    )
    yield comparison("A poll with nothing new, in Airflow", samples, note)


class _MeteredAirflow(LiveAirflow):
    def cpu(self) -> float:
        total = 0.0
        for process in (each for root in self._processes.values() for each in family_of(root.pid)):
            with suppress(psutil.Error):
                times = process.cpu_times()
                total += times.user + times.system + times.children_user + times.children_system
        return total

    def idle_rate(self, seconds: float) -> float:
        before = self.cpu()
        time.sleep(seconds)
        return (self.cpu() - before) / seconds

    def poll(self, dag_id: str) -> None:
        key = (dag_id, self.trigger(dag_id)["dag_run_id"])
        of_run = "WHERE dag_id = ? AND run_id = ?"
        until(lambda: self.column(f"SELECT 1 FROM dag_run {of_run} AND end_date NOTNULL", key), dag_id)
        worked = self.column(f"SELECT task_id || ' ' || state FROM task_instance {of_run}", key)
        worked = [task for task in worked if not task.endswith(" skipped")]
        first = Stage.LISTING.value if dag_id == _OURS else "poll"
        require(worked == [f"{first} success"], f"the run's tasks ended as {worked}")

    def column(self, query: str, values: tuple = ()) -> list:
        """Asking the API would add to the CPU that is being measured."""
        with closing(sqlite3.connect(f"file:{self.home}/airflow.db?mode=ro", uri=True, timeout=30)) as db:
            return [row[0] for row in db.execute(query, values)]


def _take_turns(bench: Bench, airflow: _MeteredAirflow, site: Site) -> tuple[dict[str, Sample], float]:
    dags = {"monitor": _OURS, "A task that runs Scrapy": _SCRAPY, "A task that does nothing": _NOTHING}
    for dag_id in dags.values():
        airflow.poll(dag_id)
    time.sleep(_SECONDS_TO_SETTLE)
    idle_rate, polls = airflow.idle_rate(bench.sized(10, at_least=2)), bench.sized(3, at_least=1)

    def turn(dag_id: str, _: Path) -> Sample:
        listings, articles = site.requests("/news/"), site.requests("/articles/")
        started, cpu = time.perf_counter(), airflow.cpu()
        for _ in range(polls):
            airflow.poll(dag_id)
        time.sleep(_SECONDS_TO_SETTLE)  # a task's process outlives its run by a moment
        wall, cpu = time.perf_counter() - started, airflow.cpu() - cpu
        asked = (site.requests("/news/") - listings, site.requests("/articles/") - articles)
        require(asked == (polls * (dag_id != _NOTHING), 0), f"it asked for {asked} listings and articles")
        return Sample((wall - _SECONDS_TO_SETTLE) / polls, (cpu - idle_rate * wall) / polls)

    return bench.in_turn({name: partial(turn, dag_id) for name, dag_id in dags.items()}), idle_rate


@contextmanager
def _airflow(folder: Path, monitor: Monitor, scrapy: list[str]) -> Iterator[_MeteredAirflow]:
    (dags := folder / "dags").mkdir()
    (dags / "ours.py").write_text(_OUR_DAG.format(configs=str(monitor.configs)))
    for dag_id, statement in {_SCRAPY: f"subprocess.run({scrapy!r}, check=True)", _NOTHING: "pass"}.items():
        (dags / f"{dag_id}_dag.py").write_text(_ONE_TASK_DAG.format(dag_id=dag_id, statement=statement))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    own_store = {"MONITOR_STORE": "", "MONITOR_ARCHIVE": ""}
    airflow = _MeteredAirflow(folder / "airflow", dags, port, _STEADY | own_store | monitor.settings)
    with airflow.running():
        login = {"username": "admin", "password": airflow.password}
        airflow.token = airflow.api("/auth/token", login)["access_token"]
        until(lambda: len(set(airflow.column("SELECT dag_id FROM serialized_dag"))) == 3, "the DAGs")
        yield airflow
