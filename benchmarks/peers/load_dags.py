"""Times one tool from its import to the last DAG. Airflow is loaded before, as in a DAG processor."""

import json
import logging
import sys
import time

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG


def monitor(folder):
    from airflow_provider_monitor.factory import build_dags

    return build_dags(folder)


def dag_factory(folder):
    from dagfactory import load_yaml_dags

    found = {}
    load_yaml_dags(found, dags_folder=folder, defaults_config_path=folder)
    return found


logging.disable(logging.INFO)
BashOperator(task_id="first", bash_command="true", dag=DAG("first"))  # Airflow loads much on first use
load = {"monitor": monitor, "dag-factory": dag_factory}[sys.argv[1]]

wall, cpu = time.perf_counter(), time.process_time()
loaded = load(sys.argv[2])
times = {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}

dags = [dag for dag in loaded.values() if isinstance(dag, DAG)]
tasks = [task for dag in dags for task in dag.tasks]
edges = sum(len(task.downstream_task_ids) for task in tasks)
print(json.dumps(times | {"dags": len(dags), "tasks": len(tasks), "edges": edges}))
