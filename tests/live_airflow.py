"""A real Airflow with a scheduler, driven through its REST API."""

import json
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import psutil

from airflow_provider_monitor.demo.launcher import LocalAirflow

SHIPPED_DAGS = Path(__file__).parent.parent / "dags"


def until(condition, what, seconds=240):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.3)
    return value


class LiveAirflow(LocalAirflow):
    token = None
    schedulers = ("scheduler",)

    def api(self, path, body=None, method=None):
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.token}"}
        data = None if body is None else json.dumps(body).encode()
        url = self.url + (path if path.startswith("/") else f"/api/v2/{path}")
        request = urllib.request.Request(url, data, headers, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            request, timeout=120
        ) as answer:
            return json.load(answer)

    def command(self, *arguments):
        command = [sys.executable, "-m", "airflow", *arguments]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def dag_ids(self):
        return {dag["dag_id"] for dag in self.api("dags?limit=100")["dags"]}

    def runs(self, dag_id, kind=None):
        runs = self.api(f"dags/{dag_id}/dagRuns?limit=100")["dag_runs"]
        return [run for run in runs if kind in (None, run["run_type"])]

    def ended(self, dag_id, kind=None, count=1):
        """The DAG's runs, once there are that many and all are over."""

        def all_over():
            runs = self.runs(dag_id, kind)
            return len(runs) >= count and all(run["state"] in ("success", "failed") for run in runs) and runs

        return until(all_over, f"{count} runs of {dag_id} to end")

    def trigger(self, dag_id, **conf):
        return self.api(f"dags/{dag_id}/dagRuns", {"logical_date": None, "conf": conf})

    def run(self, dag_id, **conf):
        return self.finished(self.trigger(dag_id, **conf))

    def finished(self, run):
        def over():
            now = self.api(self._path(run))
            return now["state"] in ("success", "failed") and now

        return until(over, f"a run of {run['dag_id']} to end")

    def tasks(self, run):
        return {
            task["task_id"]: task for task in self.api(f"{self._path(run)}/taskInstances")["task_instances"]
        }

    def xcom(self, run, task_id, key):
        return self.api(f"{self._path(run)}/taskInstances/{task_id}/xcomEntries/{key}?deserialize=true")[
            "value"
        ]

    def link(self, run, task_id):
        [address] = self.api(f"{self._path(run)}/taskInstances/{task_id}/links")["extra_links"].values()
        return address

    def cleared(self, run, task_id):
        """The run, once the task and those after it have run again."""
        which = {"dag_run_id": run["dag_run_id"], "task_ids": [task_id], "include_downstream": True}
        self.api(f"dags/{run['dag_id']}/clearTaskInstances", which | {"dry_run": False, "only_failed": False})
        return self.finished(run)

    def log(self, run, task_id):
        lines = self.api(f"{self._path(run)}/taskInstances/{task_id}/logs/1")["content"]
        return "\n".join(line["event"] for line in lines)

    def task_processes(self):
        """The scheduler's children are its workers, and theirs are the tasks."""
        try:
            workers = psutil.Process(self._processes["scheduler"].pid).children()
            return [task for worker in workers for task in worker.children()]
        except psutil.NoSuchProcess:
            return []

    def _path(self, run):
        return f"dags/{run['dag_id']}/dagRuns/{quote(run['dag_run_id'])}"


@contextmanager
def live_airflow(folder, room, first=(), with_triggerer=False, **dag_files):
    """Runs the shipped DAG files, and any given by name, on the room's configs and store.

    The `first` commands run before the scheduler does, which on SQLite could lock them out.
    """
    dags = shutil.copytree(
        SHIPPED_DAGS, folder / "dags", ignore=shutil.ignore_patterns("*maintenance*", "*_[0-9].py")
    )
    for name, source in dag_files.items():
        (dags / f"{name}.py").write_text(source)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {name: room.environment[name] for name in ("MONITOR_HOME", "MONITOR_STORE")}
    airflow = LiveAirflow(folder / "airflow", dags, port, settings | {"MONITOR_CONFIGS": str(room.configs)})
    if with_triggerer:
        airflow.schedulers = LocalAirflow.schedulers
    if first:
        airflow.migrate()
    for command in first:
        airflow.command(*command)
    with airflow.running():
        login = {"username": "admin", "password": airflow.password}
        airflow.token = airflow.api("/auth/token", login)["access_token"]
        yield airflow
