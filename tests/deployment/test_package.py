"""`make test-package`: the package as a user gets it, far from the checkout."""

import json
import subprocess
import zipfile
from datetime import UTC, datetime

import pytest

from tests.deployment.installation import REPOSITORY, UV, Installation
from tests.newspaper import Newspaper, serve, write_configs

pytestmark = pytest.mark.deployment

PACKAGE = "airflow_provider_monitor"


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
