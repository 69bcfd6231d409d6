"""The topology of docker/compose.yaml without Docker: PostgreSQL, Redis and Celery workers on loopback."""

import secrets
import shutil
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from airflow_provider_monitor.demo.launcher import LocalAirflow
from tests.live_airflow import SHIPPED_DAGS, LiveAirflow, until
from tests.postgres import free_port, install

WORKERS = ("worker-1", "worker-2")

# What makes Airflow notice a dead worker. Its defaults take five and ten minutes.
_VIGILANCE = {
    "SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "40",  # a task that the worker was running
    "SCHEDULER__TASK_QUEUED_TIMEOUT": "60",  # a task that it had taken from Redis and not yet started
    "SCHEDULER__TASK_QUEUED_TIMEOUT_CHECK_INTERVAL": "10",
}


class Cluster(LiveAirflow):
    schedulers = LocalAirflow.schedulers

    def start_worker(self, name):
        options = ["--skip-serve-logs", "--concurrency", "3", "--pid", str(self.home / f"{name}.pid")]
        self.start(name, "celery", "worker", "--celery-hostname", name, *options)

    def wait_for_workers(self):
        for name in WORKERS:
            log = self.home / f"{name}.log"
            until(lambda log=log: " ready." in log.read_text(), f"{name}; see {log}")

    def kill_worker_of(self, task):
        """Kills the worker and all that it started, as a power cut would, and returns its name."""
        [name] = [name for name in WORKERS if task["pid"] in {process.pid for process in self._family(name)}]
        for process in self._family(name):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._processes.pop(name).wait()
        return name

    def kill_triggerer(self):
        for process in self._family("triggerer"):
            process.kill()

    def listening_addresses(self):
        found = set()
        for process in (process for name in self._processes for process in self._family(name)):
            with suppress(psutil.Error):
                found |= {c.laddr.ip for c in process.net_connections() if c.status == psutil.CONN_LISTEN}
        return found

    def _family(self, name):
        parent = psutil.Process(self._processes[name].pid)
        return [parent, *parent.children(recursive=True)]


@contextmanager
def running_cluster(folder, room, postgres):
    """Runs the shipped DAG files on the room's configs and store."""
    ignored = shutil.ignore_patterns("*maintenance*", "*by_hand*")
    dags = shutil.copytree(SHIPPED_DAGS, folder / "dags", ignore=ignored)
    with ExitStack() as stack:
        database = stack.enter_context(postgres.database())
        settings = _VIGILANCE | {
            "CORE__EXECUTOR": "CeleryExecutor",
            "DATABASE__SQL_ALCHEMY_CONN": database,
            "CELERY__EXTRA_CELERY_CONFIG": '{"include": ["airflow_provider_monitor.preload"]}',
            "CELERY__RESULT_BACKEND": f"db+{database}",
            "CELERY__BROKER_URL": stack.enter_context(_running_redis(folder)),
            "DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "600",
            "WORKERS__EXECUTION_API_TIMEOUT": "30",
            "MONITOR__STORE": room.settings.store,
            "MONITOR__HOME": str(room.home),
            "MONITOR__CONFIGS": str(room.configs),
        }
        variables = {f"AIRFLOW__{name}": value for name, value in settings.items()}
        cluster = Cluster(folder / "airflow", dags, free_port(), variables)
        stack.enter_context(cluster.running())
        for name in WORKERS:
            cluster.start_worker(name)
        login = {"username": "admin", "password": cluster.password}
        cluster.token = cluster.api("/auth/token", login)["access_token"]
        cluster.wait_for_workers()
        yield cluster


@contextmanager
def _running_redis(folder: Path):
    if not shutil.which("redis-server"):
        install("redis-server")
    port, password, config = free_port(), secrets.token_hex(12), folder / "redis.conf"
    config.write_text(f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\nlogfile redis.log\n')
    with subprocess.Popen(["redis-server", config], cwd=folder) as process:
        try:
            yield f"redis://:{password}@127.0.0.1:{port}/0"
        finally:
            process.kill()
