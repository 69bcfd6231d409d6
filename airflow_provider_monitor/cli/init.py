"""The command that adds the monitor to an existing Airflow."""

import json
import os
import subprocess
import sys
from pathlib import Path
from string import Template
from typing import Annotated

from typer import Argument, Option, Typer

from airflow_provider_monitor.cli.output import say, show
from airflow_provider_monitor.config.settings import configs_folder
from airflow_provider_monitor.model.errors import UsageError

app = Typer()

SHARDS = 4
"""Enough for 5,000 sections within Airflow's default timeouts; see docs/sizing.md."""

_STARTER = Path(__file__).with_name("starter")
_WHOLE_FILES = ("monitor_sections.py", "monitor_config_errors.py", "monitor_maintenance.py")


@app.command()
def init(
    dags: Annotated[
        Path | None, Argument(help="Airflow's DAG folder. By default, the one in its settings.")
    ] = None,
    configs: Annotated[
        Path | None, Option(help="The folder for sections. By default, section_configs beside DAGS.")
    ] = None,
) -> None:
    """Write the DAG files and a first section for an existing Airflow. No file is overwritten."""
    dags = (dags or _airflows_dag_folder()).resolve()
    configs = (configs or configs_folder(dags.parent / "section_configs")).resolve()
    files = {dags / name: text for name, text in dag_files(Path(os.path.relpath(configs, dags))).items()}
    if (dags / "monitor_sections.py").exists():  # it may be your own, which builds every section by itself
        files = {path: text for path, text in files.items() if path.name in _WHOLE_FILES}
    if not any(configs.glob("*/*.y*ml")):
        files[configs / "example" / "news.yaml"] = _starter("section.yaml")
    for path, text in files.items():
        show(f"{'wrote' if _create(path, text) else 'kept '} {path}")
    say(f"Each file in {configs / '<site>'} becomes a DAG. Airflow may take five minutes to notice.")


def dag_files(configs: Path) -> dict[str, str]:
    """The DAG files' texts by name. `configs` is relative to the DAG folder, so both can move together."""
    climbs = configs.parts.count("..")
    steps = ["Path(__file__)" + ".parent" * (1 + climbs), *map(_literal, configs.parts[climbs:])]
    files = {
        name: Template(_starter(f"{name}.txt")).substitute(configs=" / ".join(steps)) for name in _WHOLE_FILES
    }
    return files | {f"monitor_sections_{n}.py": _starter("shard.py.txt") for n in range(2, SHARDS + 1)}


def _airflows_dag_folder() -> Path:
    command = [sys.executable, "-m", "airflow", "config", "get-value", "core", "dags_folder"]
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    if answer.returncode or not answer.stdout.strip():
        raise UsageError("Airflow does not say where its DAG folder is; name it, as in `monitor init dags`")
    return Path(answer.stdout.strip().splitlines()[-1]).expanduser()  # Airflow's warnings come before it


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _starter(name: str) -> str:
    return (_STARTER / name).read_text(encoding="utf-8")


def _create(path: Path, text: str) -> bool:
    if os.path.lexists(path):
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    return True
