"""A host's limits hold over separate processes, which share nothing but the store."""

import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

from airflow_provider_monitor.store.tables.hosts import HostLimits
from airflow_provider_monitor.store.tables.leases import new_lease_owner


class Visit(NamedTuple):
    at: float
    path: str
    in_flight: int


class Host(ThreadingHTTPServer):
    """Notes when each page is asked for. A path that starts with /busy/ gives the seconds to stay away."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.visits, self.in_flight, self.seconds_a_page = [], set(), 0


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host = self.server
        is_busy = self.path.startswith("/busy/") and self.path not in [visit.path for visit in host.visits]
        if self.path != "/robots.txt":
            host.in_flight.add(self)
            host.visits.append(Visit(time.monotonic(), self.path, len(host.in_flight)))
            time.sleep(host.seconds_a_page)
            host.in_flight.remove(self)
        self.send_response(429 if is_busy else 200)
        if is_busy:
            self.send_header("Retry-After", self.path.removeprefix("/busy/"))
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<p>Calm seas.</p>")

    def log_message(self, *_):
        pass


@pytest.fixture
def host():
    with Host() as host:
        threading.Thread(target=host.serve_forever, args=(0.02,), daemon=True).start()
        yield host
        host.shutdown()


def fetching(host, paths, low_priority=False, **fetch):
    """A program that asks for all the paths at once, and prints each failure."""
    return f"""
        import asyncio
        from airflow_provider_monitor.config.section import SectionConfig
        from airflow_provider_monitor.fetch.fetcher import Fetcher
        from airflow_provider_monitor.model.page import Role

        async def main():
            config = SectionConfig(url={host.url!r}, fetch={fetch!r})
            async with Fetcher(config, Store.open(store_url), low_priority={low_priority}) as fetcher:

                await asyncio.to_thread(start)
                pages = [fetcher.get({host.url!r} + path, Role.ARTICLE) for path in {paths!r}]
                for result in await asyncio.gather(*pages, return_exceptions=True):
                    if isinstance(result, Exception):
                        print(result)

        asyncio.run(main())
    """


def paths(name, count):
    return [f"/{name}/{number}" for number in range(count)]


def test_the_delay_holds_across_processes(host, together):
    assert together(*(fetching(host, paths(name, 4), delay=0.25) for name in "abc")) == [""] * 3
    assert len(host.visits) == 12
    # A request may leave late on a busy machine, so the whole span is judged, less one gap.
    assert host.visits[-1].at - host.visits[0].at >= 10 * 0.25


@pytest.mark.parametrize("delay", [0, 0.01])
def test_the_concurrency_holds_across_processes(host, together, delay):
    host.seconds_a_page = 0.25
    together(*(fetching(host, paths(name, 4), delay=delay, concurrency=2) for name in "abc"))
    assert len(host.visits) == 12
    assert max(visit.in_flight for visit in host.visits) == 2


def test_a_short_retry_after_is_waited_for_by_every_process(host, together):
    limits = {"delay": 0.2, "concurrency": 1}
    outputs = together(fetching(host, ["/busy/2"], **limits), fetching(host, paths("other", 8), **limits))
    assert outputs == ["", ""]
    refusal = [visit.path for visit in host.visits].index("/busy/2")
    assert host.visits[refusal + 1].at - host.visits[refusal].at >= 2


def test_a_long_retry_after_keeps_later_processes_away(host, together):
    together(fetching(host, ["/busy/3600"], delay=0))
    [output] = together(fetching(host, ["/other"], delay=0))
    assert "asked us to stay away" in output
    assert [visit.path for visit in host.visits] == ["/busy/3600"]


def test_live_runs_go_before_backfills(host, together):
    together(
        fetching(host, paths("backfill", 6), low_priority=True, delay=0.3),
        fetching(host, paths("live", 6), delay=0.3),
    )
    kinds = [visit.path.split("/")[1] for visit in host.visits]
    assert kinds[kinds.index("live") :][:6] == ["live"] * 6
    assert kinds[-1] == "backfill"


def test_the_slot_of_a_machine_that_died_ends_with_its_lease(room):
    now, lease = datetime.now(UTC), timedelta(minutes=1)
    ours = HostLimits("paper.example", new_lease_owner(), 1, timedelta(), lease, low_priority=False)
    with room.store.write(ours.host) as tables:
        assert tables.hosts.request_slot(ours._replace(owner="elsewhere|7@1.0|a"), None, now).granted
        waiting = tables.hosts.request_slot(ours, None, now + lease - timedelta(seconds=1))
        assert not waiting.granted
        assert tables.hosts.request_slot(ours, waiting.slot_id, now + lease).granted
