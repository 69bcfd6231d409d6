"""A real Airflow, and the CPU that all its processes use."""

import socket
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.measure import Sample, family_of
from tests.live_airflow import LiveAirflow, until

_OUR_DAGS = """# An Airflow DAG for each section.
from airflow_provider_monitor.factory import build_dags

globals().update(build_dags({configs!r}))
"""
_STEADY = {
    "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
    "AIRFLOW__CORE__PARALLELISM": "1",  # one worker, which the first runs warm up
    "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "3600",  # a parse would land in one tool's turn
    "AIRFLOW__DAG_PROCESSOR__REFRESH_INTERVAL": "3600",
    "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "1",  # Airflow's default
    "MONITOR_STORE": "",
    "MONITOR_ARCHIVE": "",
}
_SECONDS_TO_SETTLE = 0.5  # a task's process outlives its run by a moment


class MeteredAirflow(LiveAirflow):
    def idle_rate(self, seconds: float) -> float:
        time.sleep(_SECONDS_TO_SETTLE)
        before = self._cpu()
        time.sleep(seconds)
        return (self._cpu() - before) / seconds

    def cost_of(self, work: Callable[[], object], idle_rate: float) -> Sample:
        started, cpu = time.perf_counter(), self._cpu()
        work()
        time.sleep(_SECONDS_TO_SETTLE)
        wall, cpu = time.perf_counter() - started, self._cpu() - cpu
        return Sample(wall - _SECONDS_TO_SETTLE, cpu - idle_rate * wall)

    def work_of_a_run(self, dag_id: str, **conf: object) -> list[str]:
        """The tasks that were not skipped, each with its state."""
        key = (dag_id, self.trigger(dag_id, **conf)["dag_run_id"])
        of_run = "WHERE dag_id = ? AND run_id = ?"
        until(lambda: self.column(f"SELECT 1 FROM dag_run {of_run} AND end_date NOTNULL", key), dag_id)
        tasks = self.column(f"SELECT task_id || ' ' || state FROM task_instance {of_run}", key)
        return [task for task in tasks if not task.endswith(" skipped")]

    def column(self, query: str, values: tuple = ()) -> list:
        """Asking the API would add to the CPU that is being measured."""
        with closing(sqlite3.connect(f"file:{self.home}/airflow.db?mode=ro", uri=True, timeout=30)) as db:
            return [row[0] for row in db.execute(query, values)]

    def _cpu(self) -> float:
        total = 0.0
        for process in (each for root in self._processes.values() for each in family_of(root.pid)):
            with suppress(psutil.Error):
                times = process.cpu_times()
                total += times.user + times.system + times.children_user + times.children_system
        return total


@contextmanager
def metered_airflow(
    folder: Path, settings: Mapping[str, str], other_dags: Mapping[str, str]
) -> Iterator[MeteredAirflow]:
    """With a DAG for each section that the settings lead to, and other DAGs from their source."""
    (dags := folder / "dags").mkdir()
    for name, source in {"ours": _OUR_DAGS.format(configs=settings["MONITOR_CONFIGS"]), **other_dags}.items():
        (dags / f"{name}_dag.py").write_text(source)
    count = len(other_dags) + len(list(Path(settings["MONITOR_CONFIGS"]).rglob("*.yaml")))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    airflow = MeteredAirflow(folder / "airflow", dags, port, _STEADY | dict(settings))
    with airflow.running():
        login = {"username": "admin", "password": airflow.password}
        airflow.token = airflow.api("/auth/token", login)["access_token"]
        until(lambda: len(set(airflow.column("SELECT dag_id FROM serialized_dag"))) == count, "the DAGs")
        yield airflow
