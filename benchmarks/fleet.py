"""What a large fleet costs, as Markdown: `python -m benchmarks.fleet [parsing] [polls]`."""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import psutil
from sqlalchemy import NullPool, create_engine

from tests.live_airflow import SHIPPED_DAGS, LiveAirflow, until
from tests.newspaper import Newspaper, serve, write_configs
from tests.newsroom import Newsroom
from tests.postgres import Postgres, free_port, running_postgres

SECTIONS = 5000
_SECTIONS_A_SITE = 10
_POLLED_SECTIONS = 4
_QUIET_ROUNDS, _BUSY_ROUNDS = 8, 4
_NO_TIMEOUT = {"AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "0"}  # CPU time can be measured on a busy machine too


def parsing(folder: Path) -> Iterator[str]:
    write_fleet(folder / "section_configs", SECTIONS)
    dags = shutil.copytree(SHIPPED_DAGS, folder / "dags")
    yield "| File | DAGs | Import, CPU s | Serialise, CPU s | Peak MB | KB a DAG |"
    yield "|---|--:|--:|--:|--:|--:|"
    built = 0
    for file in [*sorted(dags.glob("monitor_sections*.py")), dags / "monitor_config_errors.py"]:
        command = [sys.executable, "-m", __spec__.name, str(file)]
        answer = subprocess.check_output(
            command, env=os.environ | {"AIRFLOW_HOME": str(folder), **_NO_TIMEOUT}
        )
        count, imported, serialised, peak, size = json.loads(answer.splitlines()[-1])
        built += count
        each = f"{size / count / 1e3:.1f}" if count else ""
        yield f"| `{file.name}` | {count:,} | {imported:.1f} | {serialised:.1f} | {peak / 1e3:.0f} | {each} |"
    assert built == SECTIONS


def write_fleet(root: Path, count: int) -> None:
    """Copies of the demo's section that has all nine tasks."""
    model = write_configs(root, "https://news.example.com", timing="watch: 1m\npaused: true")
    defaults = (model / "_site.yaml").read_text()
    section = (model / "business.yaml").read_text()
    shutil.rmtree(model)
    for number in range(count):
        site = root / f"site{number // _SECTIONS_A_SITE}"
        site.mkdir(exist_ok=True)
        (site / "_site.yaml").write_text(defaults)
        (site / f"s{number}.yaml").write_text(section.replace("/business/", f"/s{number}/"))


def _parse(file: Path) -> list[float]:
    """As a child of the DAG processor does, which has Airflow imported already."""
    from airflow.dag_processing.dagbag import DagBag
    from airflow.serialization.serialized_objects import DagSerialization

    bag = DagBag(file, collect_dags=False)
    started = time.process_time()
    bag.process_file(str(file))
    imported = time.process_time()
    serialised = [DagSerialization.to_dict(dag) for dag in bag.dags.values()]
    times = [imported - started, time.process_time() - imported]
    assert not bag.import_errors, bag.import_errors
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return [len(serialised), *times, peak, sum(len(json.dumps(dag)) for dag in serialised)]


def polls(folder: Path) -> Iterator[str]:
    with _newsroom(folder) as (paper, demo, room, postgres), postgres.database() as metadata:
        dag_ids = _sites_like(demo / "business.yaml")
        with _airflow(folder, room, metadata) as airflow:
            until(lambda: set(dag_ids) <= airflow.dag_ids(), "the DAGs")

            def poll(rounds: int, stories: int = 0) -> None:
                for _ in range(rounds):
                    if stories:
                        paper.publish("business")
                    for run in list(map(airflow.trigger, dag_ids)):
                        assert airflow.finished(run)["state"] == "success"

            def gauges() -> list[float]:
                logs = disk_bytes(airflow.home / "logs", "dag_id=*/**/*")
                sizes = [*sql_bytes(metadata), *sql_bytes(room.settings.store), logs]
                return [_cpu_seconds(), *(size / 1e3 for size in sizes)]

            poll(1)  # the first finds a backlog
            yield "| One poll | Polls | CPU s | Airflow rows, KB | on disk | Store rows | on disk | Logs |"
            yield "|---|--:|--:|--:|--:|--:|--:|--:|"
            for name, rounds, stories in (("Nothing new", _QUIET_ROUNDS, 0), ("One story", _BUSY_ROUNDS, 1)):
                before, known, count = gauges(), len(room.titles()), rounds * len(dag_ids)
                poll(rounds, stories)
                assert len(room.titles()) - known == stories * count
                grown = [f"{(new - old) / count:.1f}" for old, new in zip(before, gauges(), strict=True)]
                yield f"| {name} | {count} | {' | '.join(grown)} |"


@contextmanager
def _newsroom(folder: Path) -> Iterator[tuple[Newspaper, Path, Newsroom, Postgres]]:
    paper = Newspaper(datetime.now(UTC), quiet=True)
    with (
        running_postgres() as postgres,
        postgres.database() as store,
        closing(Newsroom(folder, store)) as room,
        serve(paper) as url,
    ):
        demo = write_configs(room.configs, url, timing="schedule: null")
        defaults = (demo / "_site.yaml").read_text()
        (demo / "_site.yaml").write_text(defaults.replace("delay: 0.05", "delay: 0"))
        yield paper, demo, room, postgres


def _sites_like(section: Path) -> list[str]:
    sites = [section.parent.with_name(f"site{number}") for number in range(_POLLED_SECTIONS)]
    for site in sites:
        shutil.copytree(section.parent, site)
    return [f"monitor.{site.name}.{section.stem}" for site in sites]


@contextmanager
def _airflow(folder: Path, room: Newsroom, metadata: str) -> Iterator[LiveAirflow]:
    (dags := folder / "dags").mkdir()
    shutil.copy(SHIPPED_DAGS / "monitor_sections.py", dags)
    settings = {
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": metadata,
        "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "3600",
        "MONITOR_HOME": str(room.home),
        "MONITOR_STORE": room.settings.store,
        "MONITOR_CONFIGS": str(room.configs),
    }
    airflow = LiveAirflow(folder / "airflow", dags, free_port(), settings)
    with airflow.running():
        login = {"username": "admin", "password": airflow.password}
        airflow.token = airflow.api("/auth/token", login)["access_token"]
        yield airflow


def _cpu_seconds() -> float:
    """Of Airflow's components, their tasks and PostgreSQL, which all descend from this process."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def sql_bytes(url: str) -> tuple[int, int]:
    """Of the rows alone, and of the files of tables and indexes, which grow in steps of 8 KB."""
    with create_engine(url, poolclass=NullPool).connect() as db:
        sizes = db.exec_driver_sql(
            "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables"
        ).all()
        rows = (f'SELECT coalesce(sum(pg_column_size(t.*)), 0) FROM "{table}" AS t' for table, _ in sizes)
        return sum(db.exec_driver_sql(query).scalar_one() for query in rows), sum(size for _, size in sizes)


def disk_bytes(folder: Path, pattern: str) -> int:
    return sum(path.stat().st_size for path in folder.glob(pattern))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (parsing, polls)}
    for argument in sys.argv[1:] or parts:
        if argument.endswith(".py"):
            print(json.dumps(_parse(Path(argument))))
        else:
            with tempfile.TemporaryDirectory() as scratch:
                print(*parts[argument](Path(scratch)), "", sep="\n", flush=True)
