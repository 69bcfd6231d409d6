"""A watched fleet in a real Airflow on PostgreSQL, with stories appearing.

`python -m benchmarks.watched_fleet CORPUS [--sections 2000] [--minutes 15] [--stories 8]`
"""

import argparse
import asyncio
import multiprocessing
import random
import socket
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from statistics import median

import psutil
import yaml
from sqlalchemy import NullPool, create_engine

from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.demo.launcher import LocalAirflow
from airflow_provider_monitor.pipeline.watch.watch import Watch
from benchmarks import corpus, paper
from benchmarks.fleet import disk_bytes, sql_bytes
from benchmarks.server import reply
from tests.live_airflow import LiveAirflow, until
from tests.newsroom import Newsroom
from tests.postgres import free_port, running_postgres

_FORK = multiprocessing.get_context("fork")
_SECTIONS_A_HOST, _SECTIONS_A_FILE = 10, 1250
_LATE_SECONDS = 90  # between two checks of a listing
_DAG_FILE = """# Airflow DAGs
from datetime import datetime

from airflow_provider_monitor.factory import build_dags

dags = build_dags({configs!r}, shard={shard!r})
for dag in dags.values():  # as in a fleet that has long been running, there is no first run
    for each in (dag, *dag.tasks):
        each.start_date = datetime.fromisoformat({start!r})
globals().update(dags)
"""


class Outlets:
    """One port for each host. Every listing is the same real page, with other bytes on each request."""

    def __init__(self, sections: int, listing: str) -> None:
        hosts = range(-(-sections // _SECTIONS_A_HOST))
        self._sockets = [socket.create_server(("127.0.0.1", 0)) for _ in hosts]
        self._listing = listing.replace("/articles/", "/earlier/")
        self._unchanged = [reply(f"{self._listing}<!-- {version} -->") for version in range(7)]
        self._story_of = _FORK.RawArray("l", sections)
        self._requests = _FORK.SimpleQueue()
        self._times: dict[int, list[float]] = defaultdict(list)
        self._process = _FORK.Process(target=lambda: asyncio.run(self._serve()), daemon=True)
        self._process.start()

    def url(self, section: int) -> str:
        return f"http://127.0.0.1:{self._sockets[section // _SECTIONS_A_HOST].getsockname()[1]}/s/{section}"

    def publish(self, section: int, story: int) -> None:
        self._story_of[section] = story

    def requests(self) -> dict[int, list[float]]:
        """When each listing was asked for."""
        with socket.create_connection(self._sockets[0].getsockname()) as connection:
            connection.sendall(b"GET /times/0 HTTP/1.1\r\n\r\n")
            return self._requests.get()

    def close(self) -> None:
        self._process.kill()

    async def _serve(self) -> None:
        for each in self._sockets:
            await asyncio.start_server(self._answer, sock=each)
        await asyncio.Event().wait()

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            while request := await reader.readuntil(b"\r\n\r\n"):
                writer.write(self._reply(*request.split(b" ", 2)[1].decode().split("/")[1:]))

    def _reply(self, kind: str, number: str = "") -> bytes:
        if kind == "times":
            self._requests.put(self._times)
        if kind == "articles":
            return reply(paper.article(int(number)))
        if kind != "s":
            return reply("User-agent: *\nDisallow: /private/\n", "text/plain")
        times = self._times[int(number)]
        times.append(time.time())
        if not (story := self._story_of[int(number)]):
            return self._unchanged[len(times) % len(self._unchanged)]
        card = paper.cards([paper.Teaser(f"/articles/{story}", paper.title(story))])
        return reply(self._listing.replace("</body>", f"{card}<!-- {len(times)} --></body>"))


class Fleet(LiveAirflow):
    schedulers = LocalAirflow.schedulers

    def cpu_seconds(self) -> Counter[str]:
        """By component, each with its children."""

        def of(processes: list[psutil.Process]) -> float:
            total = 0.0
            for process in processes:
                with suppress(psutil.Error):
                    total += sum(process.cpu_times()[:4])
            return total

        used = Counter[str]()
        for process in psutil.Process().children():
            named = (name for name, each in self._processes.items() if each.pid == process.pid)
            name = next(named, "PostgreSQL" if process.name() == "postgres" else "the sites")
            used[name] += of([process, *process.children(recursive=True)])
        return used


def measure(folder: Path, pages: Path, sections: int, minutes: int, stories: int) -> Iterator[str]:
    with (
        closing(Outlets(sections, corpus.real_listing(pages)[0])) as outlets,
        running_postgres() as postgres,
        postgres.database() as metadata,
        postgres.database() as store,
        closing(Newsroom(folder, store)) as room,
    ):
        _prepare(room, outlets, sections)
        with (airflow := _airflow(folder, room, metadata, sections)).running():
            began = time.time()
            until(lambda: sum(t[-1] > began for t in _slowly(outlets).values()) == sections, "checks", 900)
            yield f"All {sections:,} sections were checked {time.time() - began:.0f} s after the start.\n"
            time.sleep(10)
            yield "| Measure | Result |\n|---|--:|"
            yield from _quiet_minute(airflow, outlets)
            yield from _run(airflow, room, outlets, metadata, (sections, minutes, stories))


def _quiet_minute(airflow: Fleet, outlets: Outlets) -> Iterator[str]:
    began, before = time.time(), airflow.cpu_seconds()
    time.sleep(60)
    ended, used = time.time(), airflow.cpu_seconds() - before
    checks = sum(began < each < ended for times in outlets.requests().values() for each in times)
    for name in ("triggerer", "PostgreSQL"):
        yield f"| CPU for each check of a quiet minute: {name} | {1000 * used[name] / checks:.1f} ms |"


def _slowly(outlets: Outlets) -> dict[int, list[float]]:
    time.sleep(5)
    return outlets.requests()


def _prepare(room: Newsroom, outlets: Outlets, sections: int) -> None:
    """Writes the configs, and gives each section its first poll and its first check."""
    filters = paper.FILTERS | {"title": [{"css": "a.bench-link", "exclude": ["/earlier/"]}]}
    paths = []
    for number in range(sections):
        paths.append(path := room.configs / f"site{number // _SECTIONS_A_HOST}" / f"s{number}.yaml")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(yaml.safe_dump({"url": outlets.url(number), "watch": "1m", "filters": filters}))
    room.store.close()  # which has made the tables
    paths.sort(key=lambda path: path.stem[-1])  # no two of one host in a row, which would wait for each other

    def start(share: list[Path]) -> None:
        for path in share:
            assert not room.run(path).broken
        for section in map(load_section, share):
            watch = Watch(section.id, section.config_digest(), room.settings, room.store)
            with room.store.write(section.site) as tables:
                tables.watches.begin(section.id)
                tables.watches.set(section.id, due_at=datetime.now(UTC) + timedelta(seconds=0.05))
            watch.step()
            time.sleep(max(watch.seconds_to_wait(), 0))
            watch.step()

    workers = [_FORK.Process(target=start, args=(paths[index::4],)) for index in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
        assert not worker.exitcode


def _airflow(folder: Path, room: Newsroom, metadata: str, sections: int) -> Fleet:
    (dags := folder / "dags").mkdir()
    files, start = -(-sections // _SECTIONS_A_FILE), datetime.now(UTC).isoformat()
    for index in range(files):
        source = _DAG_FILE.format(configs=str(room.configs), shard=(index, files), start=start)
        (dags / f"sections_{index}.py").write_text(source)
    settings = {
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": metadata,
        "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "600",
        "AIRFLOW__TRIGGERER__CAPACITY": "6000",
        "MONITOR_HOME": str(room.home),
        "MONITOR_STORE": room.settings.store,
    }
    return Fleet(folder / "airflow", dags, free_port(), settings)


def _run(
    airflow: Fleet, room: Newsroom, outlets: Outlets, metadata: str, size: tuple[int, int, int]
) -> Iterator[str]:
    (sections, minutes, stories), chance = size, random.Random(1)

    def sizes() -> list[int]:
        logs = disk_bytes(airflow.home / "logs", "dag_id=*/**/*")
        return [sql_bytes(metadata)[1], sql_bytes(room.settings.store)[0], logs]

    before, cpu, began, listed = sizes(), airflow.cpu_seconds(), time.time(), {}
    moments = sorted(chance.uniform(0, 60 * minutes) for _ in range(minutes * stories))
    for story, (moment, section) in enumerate(
        zip(moments, chance.sample(range(sections), len(moments)), strict=True), 1
    ):
        time.sleep(max(began + moment - time.time(), 0))
        outlets.publish(section, story)
        listed[f"/articles/{story}"] = time.time()
    time.sleep(max(began + 60 * minutes - time.time(), 0))
    ended, used = time.time(), airflow.cpu_seconds() - cpu
    memory = sum(
        each.memory_full_info().pss for each in psutil.Process().children(recursive=True) if each.is_running()
    )
    with suppress(AssertionError):
        until(lambda: len(room.documents()) >= len(listed), "the last stories", 300)

    delivered = _rows(
        room.settings.store, "SELECT l.key, o.delivered_at FROM outbox o JOIN links l USING (document_id)"
    )
    delays = sorted(
        at.replace(tzinfo=UTC).timestamp() - listed[key[key.index("/articles") :]] for key, at in delivered
    )
    times = [[began, *(t for t in each if began < t < ended), ended] for each in outlets.requests().values()]
    gaps = [later - earlier for each in times for earlier, later in pairwise(each)]
    checks = sum(len(each) - 2 for each in times)
    runs = _rows(metadata, "SELECT run_type, state, count(*) FROM dag_run GROUP BY 1, 2")
    yield f"| Checks | {checks:,} |"
    yield f"| Longest time between two checks of a listing | {max(gaps):.0f} s |"
    yield f"| Times over {_LATE_SECONDS} s | {sum(gap > _LATE_SECONDS for gap in gaps)} |"
    yield f"| Stories listed; delivered | {len(listed)}; {len(room.documents())} |"
    yield f"| From listed to delivered: median; longest | {median(delays):.0f} s; {delays[-1]:.0f} s |"
    yield f"| Runs | {', '.join(f'{count} {kind} {state}' for kind, state, count in runs)} |"
    yield from (
        f"| Cores: {name} | {seconds / (ended - began):.2f} |" for name, seconds in used.most_common()
    )
    yield f"| Memory | {memory / 1e9:.1f} GB |"
    for name, old, new in zip(
        ("Airflow's database", "The store's rows", "Task logs"), before, sizes(), strict=True
    ):
        yield f"| {name}, growth | {(new - old) / 1e6:.1f} MB |"


def _rows(url: str, query: str) -> list:
    with create_engine(url, poolclass=NullPool).connect() as db:
        return list(db.exec_driver_sql(query))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--sections", type=int, default=2000)
    parser.add_argument("--minutes", type=int, default=15)
    parser.add_argument("--stories", type=int, default=8, help="each minute, in the whole fleet")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the logs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        place = options.keep or Path(scratch)
        for line in measure(place, options.corpus, options.sections, options.minutes, options.stories):
            print(line, flush=True)
