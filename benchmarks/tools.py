"""Starts this product and its peers, and reads what they deliver."""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import yaml

from benchmarks.measure import Sample, measured

PEERS = Path(__file__).parent / "peers"
ENVIRONMENTS = Path(__file__).parent.parent / ".run" / "benchmarks"
_BIN = Path(sys.executable).parent


class Monitor:
    """One section, and its home folder."""

    def __init__(
        self, folder: Path, config: dict, *, in_flight: int = 16, browser: bool = False, site: str = "paper"
    ) -> None:
        self.site = site
        self.home = folder / "home"
        self.configs = folder / "configs"
        self.config = self.configs / site / "news.yaml"
        self.config.parent.mkdir(parents=True)
        self.config.write_text(yaml.safe_dump(config | {"fetch": {"delay": 0, "concurrency": in_flight}}))
        self.settings = {"MONITOR_HOME": str(self.home), "MONITOR_CONFIGS": str(self.configs)}
        if not browser:  # a saved page would call its publisher, so wanting a browser must be a failure
            self.settings["MONITOR_CHROMIUM"] = "no-browser-in-this-benchmark"
        self._folder = folder

    def command(self, *arguments: object) -> Sample:
        return run(self._folder, _BIN / "monitor", *arguments, **self.settings)

    def run(self, *options: str) -> Sample:
        return self.command("run", self.config, *options)

    def documents(self, kind: str = "article") -> list[dict]:
        files = (self.home / "documents" / self.site).rglob("*.jsonl")
        return [document for file in files for document in json_lines(file) if document["kind"] == kind]


def run(folder: Path, *command: object, **settings: str) -> Sample:
    """Runs in `folder`, and knows nothing of any store or Airflow that the shell is set up for."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("MONITOR_", "AIRFLOW"))
    }
    own = {"AIRFLOW_HOME": str(folder / "airflow"), "DO_NOT_TRACK": "1", "no_proxy": "127.0.0.1"}
    return measured(list(map(str, command)), folder, inherited | own | settings)


def peer_command(program: str, **job: object) -> list[str]:
    return [str(python_of("crawlers")), str(PEERS / f"{program}.py"), json.dumps(job, default=str)]


def crawl(program: str, folder: Path, **job: object) -> tuple[Sample, list[dict]]:
    output = folder / "documents.jsonl"
    sample = run(folder, *peer_command(program, output=output, **job))
    return sample, json_lines(output)


def json_lines(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


@cache
def python_of(name: str) -> Path:
    """The interpreter of the environment that `peers/<name>.txt` pins. It is made on first use."""
    pins, folder = PEERS / f"{name}.txt", ENVIRONMENTS / name
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not installed.exists() or installed.read_text() != pins.read_text():
        uv = [_BIN / "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, folder], check=True)
        install = ["pip", "install", "--compile-bytecode", "--python", python, "-r", pins]
        subprocess.run([*uv, *install], check=True)
        shutil.copy(pins, installed)
    return python
