import re
import subprocess
import sys
from pkgutil import resolve_name

import pytest

from airflow_provider_monitor.provider_info import get_provider_info


def loaded_by(statement):
    script = (
        f"import sys\nfrom airflow_provider_monitor.plugin import Preloader\n{statement}\nprint(*sys.modules)"
    )
    return set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        ).stdout.split()
    )


@pytest.mark.parametrize(
    ("starting", "is_preloaded"),
    [("from airflow.jobs.job import Job; Job()", True), ("Preloader().on_starting(object())", False)],
)
def test_the_scheduler_preloads_the_stages_and_a_task_does_not(starting, is_preloaded):
    modules = loaded_by(starting)

    assert ("airflow_provider_monitor.pipeline.stages.emit" in modules) == is_preloaded
    assert not {"playwright", "dateparser", "airflow_provider_monitor.ui.app"} & modules


def test_all_that_the_provider_names_can_be_imported():
    info = get_provider_info()

    for name in (*info["operators"][0]["python-modules"], *info["extra-links"], *info["cli"]):
        assert resolve_name(name)


def test_the_plugin_loads_neither_the_web_app_nor_the_store(tmp_path):
    code = "import sys, airflow_provider_monitor.plugin; print(*sys.modules)"
    environment = {"AIRFLOW_HOME": str(tmp_path)}
    loaded = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split()
    assert "fastapi" not in loaded
    assert {name for name in loaded if re.match(r"airflow_provider_monitor\.(ui\.|store|extract)", name)} == {
        "airflow_provider_monitor.ui.mounting",
    }
