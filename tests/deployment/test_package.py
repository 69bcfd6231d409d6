"""`make test-package`: the package as a user gets it, far from the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.newspaper import Newspaper, serve, write_configs

pytestmark = pytest.mark.deployment

REPOSITORY = Path(__file__).parents[2]
PACKAGE = "airflow_provider_monitor"
UV = Path(sys.executable).with_name("uv")


class Installation:
    """A clean environment that has Airflow, and nothing of ours yet."""

    def __init__(self, folder):
        self.folder, self.bin, self.home = folder, folder / "venv" / "bin", folder / "airflow"
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("AIRFLOW", "PYTHON", "VIRTUAL_ENV"))}
        self.environment = kept | {"AIRFLOW_HOME": str(self.home), "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
        self.run(UV, "venv", "--python", sys.executable, "venv")
        self.pip("install", "--constraint", REPOSITORY / "constraints.txt", "apache-airflow")

    def run(self, program, *arguments):
        command = [self.bin / program, *arguments]
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def pip(self, verb, *arguments):
        return self.run(UV, "pip", verb, "--python", self.bin / "python", *arguments)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([UV, "build", "--quiet", "--wheel", "--out-dir", folder, REPOSITORY], check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_package(wheel):
    files = (file for file in (REPOSITORY / PACKAGE).rglob("*") if file.is_file())
    expected = {str(file.relative_to(REPOSITORY)) for file in files if "__pycache__" not in file.parts}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_beside_an_airflow_and_runs_in_it(source, wheel, tmp_path):
    user = Installation(tmp_path)
    (tmp_path / "pins.txt").write_text(user.pip("freeze"))  # we may move none of Airflow's packages
    requirement = wheel if source == "wheel" else f"git+{REPOSITORY.as_uri()}"
    user.pip("install", "-c", "pins.txt", "-c", REPOSITORY / "constraints.txt", requirement)
    user.pip("check")
    assert str(tmp_path) in user.run("python", "-c", f"import {PACKAGE}; print({PACKAGE}.__file__)")

    user.run("monitor", "init")
    paper = Newspaper(datetime.now(UTC), quiet=True)
    with serve(paper) as url:
        demo = write_configs(user.home / "section_configs", url)
        user.run("monitor", "run", demo / "culture.yaml")  # with the browser and its scripts
        user.run("airflow", "db", "migrate")
        user.run("airflow", "dags", "test", "monitor.demo.local")

    assert '"monitor.example.news"' in user.run("airflow", "dags", "list", "--local", "--output", "json")
    lines = [line for file in user.home.rglob("*.jsonl") for line in file.read_text().splitlines()]
    titles = [document["title"] for document in map(json.loads, lines) if document["kind"] == "article"]
    stories = paper.listed("culture", pages=2) + paper.listed("local", pages=2)
    assert sorted(titles) == sorted(story.title for story in stories)
