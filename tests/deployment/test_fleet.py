"""The shipped DAG files, as Airflow's DAG processor reads them."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from airflow_provider_monitor.cli.init import init
from tests.newspaper import write_configs

_PARSE = """
import json, sys
from pathlib import Path
from airflow.dag_processing.dagbag import DagBag
from airflow.models.serialized_dag import SerializedDagModel
from airflow.serialization.serialized_objects import DagSerialization

folder = Path(sys.argv[1])
bag = DagBag(folder, bundle_path=folder)
assert not bag.import_errors, bag.import_errors
print(json.dumps({
    dag.dag_id: {
        "file": dag.relative_fileloc,
        "hash": SerializedDagModel.hash(DagSerialization.to_dict(dag)),
        "params": dag.params.validate(),
        "params of tasks": sum(len(task.params) for task in dag.tasks),
        "offset": getattr(dag.timetable, "_offset", None),
    }
    for dag in bag.dags.values()
}))
"""
SECTIONS = 120


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    site = write_configs(project / "section_configs", "http://127.0.0.1:1", timing="watch: off")
    for number in range(SECTIONS - len(list(site.glob("[!_]*")))):
        (site / f"s{number}.yaml").write_text(f"url: https://news.example.com/{number}/\nschedule: 15m\n")
    init(project / "dags")
    (project / "dags" / "monitor_maintenance.py").unlink()
    return project


@pytest.fixture(scope="module")
def dags(project):
    return parse(project, PYTHONHASHSEED="1")


def parse(project, **environment):
    environment = os.environ | {"AIRFLOW_HOME": str(project)} | environment
    command = [sys.executable, "-c", _PARSE, project / "dags"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_the_dag_files_share_the_sections(dags):
    shares = Counter(dag["file"] for dag in dags.values())
    assert (shares.total(), len(shares)) == (SECTIONS, 4)
    assert max(shares.values()) < SECTIONS / 3


def test_polls_are_spread_over_their_interval(dags):
    minutes = Counter(dag["offset"] // 60 for name, dag in dags.items() if name[-1].isdigit())
    assert len(minutes) == 15
    assert max(minutes.values()) < SECTIONS / 6


def test_run_parameters_are_valid_and_not_copied_to_each_task(dags):
    assert {"since", "until", "urls", "replay", "retry"} <= dags["monitor.demo.local"]["params"].keys()
    assert dags["monitor.demo.local"]["params of tasks"] == 0


def test_an_unchanged_config_makes_no_new_version(project, dags):
    assert parse(project, PYTHONHASHSEED="2") == dags


def test_another_checkout_makes_no_new_version(project, dags, tmp_path):
    checkout = shutil.copytree(project, tmp_path / "checkout")
    # Airflow hashes its own `dags_folder` setting, which a DAG bundle's checkouts leave as it is.
    assert parse(checkout, PYTHONHASHSEED="3", AIRFLOW__CORE__DAGS_FOLDER=str(project / "dags")) == dags


def test_removing_a_numbered_file_loses_no_section(project, dags, tmp_path):
    checkout = shutil.copytree(project, tmp_path / "checkout")
    (checkout / "dags" / "monitor_sections_3.py").unlink()
    assert parse(checkout).keys() == dags.keys()


def test_a_task_builds_only_its_own_dag(project, dags):
    own = "monitor.demo.local"
    assert parse(project, _AIRFLOW_PARSING_CONTEXT_DAG_ID=own) == {own: dags[own]}
