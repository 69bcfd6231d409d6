"""A home folder, a folder of configs, and ways to run sections and read what came of it."""

import json
import os
import subprocess
import sys
import textwrap
import uuid
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

import time_machine

from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.health import Level
from airflow_provider_monitor.pipeline.run import Run, RunParams
from airflow_provider_monitor.pipeline.runner import run_section
from airflow_provider_monitor.store.queries.link_history import link_history
from airflow_provider_monitor.store.store import Store

MONITOR = str(Path(sys.executable).with_name("monitor"))


class Result:
    def __init__(self, reports):
        self.reports = reports
        last = list(reports.values())[-1]
        self.findings, self.is_quiet = last.findings, last.is_quiet
        self.broken = [finding for finding in self.findings if finding.level == Level.BROKEN]
        self.kinds = {finding.kind for finding in self.findings}


class Newsroom:
    def __init__(self, folder, store_url=None):
        self.configs = folder / "configs"
        self.home = folder / "home"
        default = Settings.at(self.home)
        self.settings = Settings(self.home, store_url or default.store, default.archive)
        self.environment = os.environ | {"MONITOR_HOME": str(self.home), "MONITOR_STORE": self.settings.store}
        self._clocks = ExitStack()
        self._store = None

    @property
    def store(self):
        self._store = self._store or Store.open(self.settings.store)
        return self._store

    def close(self):
        self._clocks.close()
        if self._store:
            self._store.close()

    def section(self, text, name="paper/news"):
        """Writes a config. Its site has no delay, and no browser unless the config asks for one."""
        path = self.configs / f"{name}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        if not (defaults := path.with_stem("_site")).exists():
            defaults.write_text("fetch: {delay: 0, concurrency: 4, strategy: http}\n")
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    def alert(self, name, text):
        path = self.configs / "_alerts" / f"{name}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    def let_pass(self, **time):
        """Moves this process's clock. Commands keep the real one."""
        self._clocks.enter_context(time_machine.travel(datetime.now(UTC) + timedelta(**time)))

    def start(self, path, **params):
        return Run(
            load_section(path), f"test__{uuid.uuid4().hex}", self.settings, self.store, RunParams(**params)
        )

    def run(self, path, **params):
        return Result(run_section(self.start(path, **params)))

    def command(self, *arguments, **environment):
        command = [MONITOR, *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment | environment, capture_output=True, text=True, timeout=300
        )

    def why(self, url):
        with self.store.connection() as db:
            return link_history(db, url)

    def documents(self, folder="documents", **wanted):
        files = sorted((self.home / folder).rglob("*.jsonl"), key=lambda file: file.name)
        found = [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]
        return [document for document in found if wanted.items() <= document.items()]

    def titles(self, folder="documents"):
        return sorted(document["title"] for document in self.documents(folder, kind="article"))
