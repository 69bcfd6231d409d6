"""A host's limits hold over separate processes, which share nothing but the store."""

import asyncio
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest
from sqlalchemy import event

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.fetch import fetcher, host_queue, robots
from airflow_provider_monitor.fetch.http import HttpClient
from airflow_provider_monitor.fetch.throttle import HostThrottle
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.store.tables.hosts import StoredRobots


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
        self.robots_requests, self.robots_status = 0, 200


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host = self.server
        is_busy = self.path.startswith("/busy/") and self.path not in [visit.path for visit in host.visits]
        if self.path == "/robots.txt":
            host.robots_requests += 1
            time.sleep(host.seconds_a_page)
        else:
            host.in_flight.add(self)
            host.visits.append(Visit(time.monotonic(), self.path, len(host.in_flight)))
            time.sleep(host.seconds_a_page)
            host.in_flight.remove(self)
        self.send_response(429 if is_busy else host.robots_status if self.path == "/robots.txt" else 200)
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
    # The server may note a request late on a busy machine, so the whole span is judged, less one gap.
    assert host.visits[-1].at - host.visits[0].at >= 10 * 0.25


@pytest.mark.parametrize("delay", [0, 0.01])
def test_the_concurrency_holds_across_processes(host, together, delay):
    host.seconds_a_page = 0.25
    together(*(fetching(host, paths(name, 4), delay=delay, concurrency=2) for name in "abc"))
    assert len(host.visits) == 12
    assert max(visit.in_flight for visit in host.visits) == 2
    assert host.robots_requests == 1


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


def get_together(host, room, count=1, **fetch):
    """The page or the error that each of several fetchers gets."""

    async def get():
        async with fetcher.Fetcher(SectionConfig(url=host.url, fetch=fetch), room.store) as client:
            return await client.get(f"{host.url}/a", Role.ARTICLE)

    async def get_all():
        return await asyncio.gather(*(get() for _ in range(count)), return_exceptions=True)

    return asyncio.run(get_all())


def test_a_request_that_is_slow_to_leave_holds_back_the_next(host, room, monkeypatch):
    get_together(host, room, delay=0)
    request, lateness, left_at = HttpClient.request, [0, 0.5], []

    async def request_late(*arguments):
        await asyncio.sleep(lateness.pop())
        left_at.append(time.time())
        return await request(*arguments)

    monkeypatch.setattr(HttpClient, "request", request_late)
    get_together(host, room, 2, delay=0.3)
    assert left_at[1] - left_at[0] >= 0.3


def test_those_who_wait_for_robots_txt_share_its_failure(host, room, monkeypatch):
    monkeypatch.setattr(fetcher, "_RETRY_SECONDS", ())
    host.robots_status, host.seconds_a_page = 500, 1
    errors = get_together(host, room, 4, delay=0)
    assert all("robots.txt cannot be read: HTTP 500" in str(error) for error in errors)
    assert (host.robots_requests, host.visits) == (1, [])


def test_robots_txt_is_taken_over_from_a_machine_that_died(host, room):
    dead = StoredRobots(owner="elsewhere|7@1.0|a", leased_until=datetime.now(UTC) + timedelta(seconds=0.3))
    with room.store.write(host.url) as tables:
        tables.hosts.save_robots(host.url, dead)
    assert get_together(host, room, delay=0)[0].status == 200
    assert datetime.now(UTC) > dead.leased_until


def test_a_request_to_an_idle_host_takes_two_statements(host, room):
    get_together(host, room, delay=0.01)
    room.let_pass(seconds=1)
    statements = []
    event.listen(room.store.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    get_together(host, room, delay=60)  # a request that lasts for half the delay takes a third
    assert [each.split()[0] for each in statements if each != "BEGIN IMMEDIATE"] == ["UPDATE", "UPDATE"]


@pytest.fixture
def short_leases(monkeypatch):
    for module in (host_queue, robots):
        monkeypatch.setattr(module, "LEASE_SECONDS", 1)
        monkeypatch.setattr(module, "RENEWAL_SECONDS", 0.2)


def test_a_slow_robots_txt_is_still_downloaded_once(host, room, short_leases):
    host.seconds_a_page = 1.8
    assert [page.status for page in get_together(host, room, 2, delay=0)] == [200, 200]
    assert host.robots_requests == 1


def test_a_long_request_keeps_its_slot(room, short_leases):
    limits, steps = SectionConfig(url="http://a.test", fetch={"delay": 0.01, "concurrency": 1}).fetch, []

    async def hold(after, seconds):
        await asyncio.sleep(after)
        throttle = HostThrottle(room.store, limits)
        async with throttle.slot("a.test"):
            steps.append("in")
            await asyncio.sleep(seconds)
            steps.append("out")
        await throttle.close()

    async def both():
        await asyncio.gather(hold(0, 1.8), hold(0.1, 0))

    asyncio.run(both())
    assert steps == ["in", "out", "in", "out"]
