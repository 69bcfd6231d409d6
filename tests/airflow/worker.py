"""Runs tasks as a LocalExecutor's worker does, with Airflow's own supervisor, but notes the API's requests.

Run as a module, it takes one order a line, and answers with the task's pid and then with what the task did.
"""

import json
import os
import signal
import sys
import uuid
from datetime import UTC, datetime
from pathlib import Path

import airflow.cli.commands.scheduler_command
import airflow.executors.local_executor  # noqa: F401 (a worker inherits what these two import)
import httpx
from airflow.jobs.job import Job
from airflow.sdk.api.client import Client
from airflow.sdk.api.datamodels._generated import BundleInfo, TaskInstance
from airflow.sdk.execution_time import supervisor, task_runner

HOME = Path(os.environ["AIRFLOW_HOME"])
NOTES = {}


def run(
    answers, dag, task, file="monitor_sections.py", run_id="first", try_number=1, kill_at=None, counts=None
):
    sent, pids = [], []

    def answer(request):
        path, body = request.url.path, json.loads(request.content or "null")
        name = path.rpartition("/")[2]
        sent.append((name, body))
        if name == "run":
            pids.append(body["pid"])
            print(body["pid"], file=answers, flush=True)
            return httpx.Response(200, json=_context(dag, run_id))
        if name == kill_at:
            os.kill(pids[0], signal.SIGKILL)
        if "/store/" in path:
            return _note(request.method, (dag, run_id, task, name), body)
        if counts and request.method == "GET" and "/counts" in path:
            return httpx.Response(200, json=[counts] if name == "slice" else {"key": name, "value": counts})
        return httpx.Response(200, json=[] if name == "slice" else {})

    ids = {
        "id": uuid.uuid4(),
        "dag_version_id": uuid.uuid4(),
        "dag_id": dag,
        "task_id": task,
        "run_id": run_id,
    }
    log = HOME / "logs" / f"{ids['id']}.log"
    supervisor.supervise_task(
        ti=TaskInstance(**ids, try_number=try_number, map_index=-1, queue="default"),
        bundle_info=BundleInfo(name="dags-folder"),
        dag_rel_path=file,
        token="",
        log_path=log.name,
        client=Client(base_url="http://127.0.0.1/", token="", transport=httpx.MockTransport(answer)),
    )
    return {"sent": sent, "log": log.read_text(), "imported": (HOME / "imported").read_text().split()}


def _context(dag, run_id):
    now = datetime.now(UTC).isoformat()
    empty = dict.fromkeys(
        ["logical_date", "data_interval_start", "data_interval_end", "end_date", "partition_key"]
    )
    dag_run = {"dag_id": dag, "run_id": run_id, "run_after": now, "start_date": now, "run_type": "manual"}
    return {"dag_run": empty | dag_run | {"state": "running", "consumed_asset_events": []}, "max_tries": 0}


def _note(method, key, body):
    if method == "GET":
        return (
            httpx.Response(200, json=NOTES[key])
            if NOTES.get(key)
            else httpx.Response(404, json={"detail": {}})
        )
    NOTES[key] = body and {"value": body["value"]}
    return httpx.Response(204)


def _noting_imports(main=task_runner.main):
    before = set(sys.modules)
    try:
        main()
    finally:
        (HOME / "imported").write_text("\n".join(sys.modules.keys() - before))


if __name__ == "__main__":
    task_runner.main = _noting_imports
    Job()
    with open(int(sys.argv[1]), "w") as answers:  # noqa: PTH123 (Airflow logs to stdout)
        for line in sys.stdin:
            print(json.dumps(run(answers, **json.loads(line))), file=answers, flush=True)
