"""Many processes that each need two pages of one host: `python -m benchmarks.one_host [STORE_URL]`."""

import argparse
import asyncio
import multiprocessing
import resource
import tempfile
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from typing import ClassVar

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.store.store import Store


class _Handler(BaseHTTPRequestHandler):
    visits: ClassVar[list[tuple[float, str]]] = []

    def do_GET(self) -> None:
        self.visits.append((time.monotonic(), self.path))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


def _section(config: SectionConfig, store_url: str) -> None:
    async def fetch() -> None:
        async with Fetcher(config, Store.open(store_url)) as fetcher:
            for path in ("listing", "article"):
                await fetcher.get(config.url[0] + path, Role.ARTICLE)

    asyncio.run(fetch())


def measure(store_url: str, processes: int, delay: float) -> None:
    Store.open(store_url).close()
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        fetch = {"fetch": {"delay": delay}}
        config = SectionConfig.model_validate({"url": f"http://127.0.0.1:{server.server_port}/"} | fetch)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        fork = multiprocessing.get_context("fork")
        sections = [fork.Process(target=_section, args=(config, store_url)) for _ in range(processes)]
        for section in sections:
            section.start()
        for section in sections:
            section.join()
        server.shutdown()
    times, usage = [at for at, _ in _Handler.visits], resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"Requests: {dict(Counter(path for _, path in _Handler.visits))}")
    print(f"First to last: {times[-1] - times[0]:.1f} s")
    print(f"Shortest gap: {min(later - earlier for earlier, later in pairwise(times)):.3f} s")
    print(f"CPU of all processes, with their start: {usage.ru_utime + usage.ru_stime:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", nargs="?", help="by default, a new SQLite file")
    parser.add_argument("--processes", type=int, default=50)
    parser.add_argument("--delay", type=float, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(options.store or f"sqlite:///{folder}/store.db", options.processes, options.delay)
