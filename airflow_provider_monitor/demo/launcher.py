"""Runs an Airflow on SQLite that listens on loopback only, which `airflow standalone` cannot do."""

import json
import os
import secrets
import shlex
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import psutil

from airflow_provider_monitor.model.errors import MonitorError, UsageError

_START_SECONDS = 300
_STOP_SECONDS = 8
_LOCK_SECONDS = 120  # a backfill holds SQLite's write lock until it has made all its runs
_MOST_RESTARTS, _WITHIN_SECONDS = 3, 300
# Settings that are meant for another Airflow, such as its database, must not reach this one.
_FOREIGN = ("AIRFLOW__", "AIRFLOW_CONFIG")


class LocalAirflow:
    schedulers: tuple[str, ...] = ("scheduler", "triggerer")
    """The components that start runs."""

    def __init__(self, home: Path, dags: Path, port: int, extra: Mapping[str, str] | None = None) -> None:
        self.home = home.absolute()
        self.url = f"http://127.0.0.1:{port}"
        self._dags = dags.absolute()
        self._port = port
        self._extra = extra or {}
        self._passwords = self.home / "passwords.json"
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._components: dict[str, tuple[str, ...]] = {}

    @property
    def password(self) -> str:
        self._make_home()
        return str(json.loads(self._passwords.read_text())["admin"])

    @cached_property
    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_FOREIGN)}
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
        return inherited | {"PATH": path} | self._variables

    @property
    def _variables(self) -> dict[str, str]:
        settings = {
            "API__HOST": "127.0.0.1",
            "API__PORT": self._port,
            "API__BASE_URL": self.url,
            "CORE__EXECUTION_API_SERVER_URL": f"{self.url}/execution/",
            "CORE__DAGS_FOLDER": self._dags,
            "CORE__LOAD_EXAMPLES": False,
            "CORE__PARALLELISM": 8,
            "CORE__SIMPLE_AUTH_MANAGER_USERS": "admin:admin",
            "CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": self._passwords,
            "DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{self.home}/airflow.db?timeout={_LOCK_SECONDS}",
            "DATABASE__SQL_ALCHEMY_SESSION_MAKER": f"{__package__}.sqlite_sessions.session_maker",
            "SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": 0.2,
            "WORKERS__MIN_HEARTBEAT_INTERVAL": 1,  # a task that has ended may hold its slot this long
            "DAG_PROCESSOR__REFRESH_INTERVAL": 10,
            "DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": 15,
        }
        own = {f"AIRFLOW__{name}": str(value) for name, value in settings.items()}
        return own | {"AIRFLOW_HOME": str(self.home)} | dict(self._extra)

    def write_shell_file(self) -> Path:
        """Writes a file to `source`, after which a shell's `airflow` commands reach this Airflow."""
        lines = [f"unset {shlex.quote(name)}" for name in os.environ if name.startswith(_FOREIGN)]
        lines += [f"export {name}={shlex.quote(value)}" for name, value in self._variables.items()]
        self._make_home()
        file = self.home / "env.sh"
        file.touch(mode=0o600)
        file.write_text("\n".join(lines) + "\n")
        return file

    @contextmanager
    def running(self) -> Iterator[None]:
        self._require_free_port()
        try:
            self.migrate()
            self.start_component("api-server")
            self.start_component("dag-processor")
            self._wait_until_up()  # tasks report to the API server, so none may start before it
            for name in self.schedulers:
                self.start_component(name, "--skip-serve-logs")
            yield
        finally:
            self._stop()

    def migrate(self) -> None:
        self._make_home()
        if self.start("migrate", "db", "migrate").wait():
            raise self._failure("migrate")
        del self._processes["migrate"]

    def start_component(self, name: str, *options: str) -> None:
        """Starts a command that is meant to keep running."""
        self._components[name] = options
        self.start(name, name, *options)

    def start(self, name: str, *arguments: str) -> subprocess.Popen[bytes]:
        """Starts an `airflow` command that is stopped with the rest, and logs to a file of this name."""
        with (self.home / f"{name}.log").open("wb") as log:
            command = [sys.executable, "-m", "airflow", *arguments]
            self._processes[name] = subprocess.Popen(
                command,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self._processes[name]

    def restarts(self) -> Iterator[str]:
        """Restarts each component that dies, and yields a message for it. Raises if one keeps dying."""
        deaths: dict[str, list[float]] = {name: [] for name in self._components}
        last_seen: dict[str, list[psutil.Process]] = {}
        while True:
            for name in self._dead_components():
                now = time.monotonic()
                deaths[name] = [now, *(at for at in deaths[name] if at > now - _WITHIN_SECONDS)]
                if len(deaths[name]) > _MOST_RESTARTS:
                    raise self._failure(name)
                _end(last_seen.pop(name, []))  # its workers outlive it, and may hold the port
                log = self.home / f"{name}.died-{time.strftime('%H%M%S')}.log"
                (self.home / f"{name}.log").replace(log)
                self.start_component(name, *self._components[name])
                yield f"Airflow's {name} died and was started again. Its log is {log}"
            for name in self._components:
                last_seen[name] = _with_descendants(self._processes[name])[1:] or last_seen.get(name, [])
            time.sleep(1)

    def _make_home(self) -> None:
        self.home.mkdir(parents=True, exist_ok=True)
        if not self._passwords.exists():
            self._passwords.touch(mode=0o600)
            self._passwords.write_text(json.dumps({"admin": secrets.token_urlsafe(12)}))

    def _require_free_port(self) -> None:
        try:
            socket.create_server(("127.0.0.1", self._port)).close()
        except OSError:
            raise UsageError(
                f"port {self._port} is in use; choose another, as in `make run PORT=8081`"
            ) from None

    def _wait_until_up(self) -> None:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            if dead := self._dead_components():
                raise self._failure(dead[0])
            with suppress(OSError), direct.open(f"{self.url}/api/v2/version", timeout=5):
                return
            time.sleep(0.3)
        raise self._failure("api-server")

    def _dead_components(self) -> list[str]:
        return [name for name in self._components if self._processes[name].poll() is not None]

    def _failure(self, name: str) -> MonitorError:
        log = self.home / f"{name}.log"
        last_lines = "\n".join(log.read_text(errors="replace").splitlines()[-10:])
        return MonitorError(f"Airflow's {name} failed. The end of {log}:\n{last_lines}")

    def _stop(self) -> None:
        _end([each for process in self._processes.values() for each in _with_descendants(process)])


def _with_descendants(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    """Tasks run in sessions of their own, so a signal to the process group would miss them."""
    with suppress(psutil.Error):
        parent = psutil.Process(process.pid)
        return [parent, *parent.children(recursive=True)]
    return []


def _end(processes: list[psutil.Process]) -> None:
    try:
        _signal_all(processes, signal.SIGTERM)
        psutil.wait_procs(processes, timeout=_STOP_SECONDS)
    finally:
        _signal_all(processes, signal.SIGKILL)


def _signal_all(processes: list[psutil.Process], number: signal.Signals) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)
