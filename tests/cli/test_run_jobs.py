"""`monitor run` on a folder with several sites."""

import json
import os
import signal
import subprocess
import threading
from contextlib import ExitStack, contextmanager

import psutil
import pytest

from airflow_provider_monitor.cli.run_jobs import _first_free
from tests.newsroom import MONITOR
from tests.rendering import Site
from tests.small_paper import SmallPaper, titles_of


@pytest.fixture
def held(room):
    """Two sites. Their listings are answered once `go` is set, and `asked` is passed when both wait."""
    asked, go = threading.Barrier(3, timeout=120), threading.Event()
    with ExitStack() as stack:
        for name in "ab":
            site = stack.enter_context(Site())
            news = SmallPaper(site, room)
            news.list([f"/{name}"])
            room.section(f"url: {news.base}/\nfilters: {{title: li, content: .body}}", f"{name}/news")
            _hold_listing(site, asked, go)
        stack.callback(go.set)
        yield asked, go


def _hold_listing(site, asked, go):
    class Holding(site.RequestHandlerClass):
        def do_GET(self):  # noqa: N802
            if self.path == "/" and not go.is_set():
                asked.wait()
                go.wait()
            super().do_GET()

    site.RequestHandlerClass = Holding


@contextmanager
def running(room):
    command, pipe = [MONITOR, "run", room.configs, "--json"], subprocess.PIPE
    options = {"stdout": pipe, "stderr": pipe, "text": True, "start_new_session": True}
    with subprocess.Popen(command, env=room.environment, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_sites_run_at_once_and_a_killed_one_breaks_alone(room, held):
    asked, go = held
    with running(room) as process:
        asked.wait()
        min(psutil.Process(process.pid).children(), key=lambda child: child.pid).kill()
        go.set()
        output, errors = process.communicate(timeout=120)
    summaries = [json.loads(line) for line in output.splitlines()]
    assert [(each["section"], each["delivered"]) for each in summaries] == [("a/news", 0), ("b/news", 1)]
    assert (process.returncode, room.titles()) == (1, titles_of("/b"))
    assert errors.startswith("a/news: broken: its process ended (Killed)")


def test_ctrl_c_ends_every_worker_quietly(room, held):
    with running(room) as process:
        held[0].wait()
        workers = psutil.Process(process.pid).children()
        os.killpg(process.pid, signal.SIGINT)
        output, errors = process.communicate(timeout=120)
    assert (process.returncode, output, errors.strip()) == (130, "", "")
    assert not any(worker.is_running() for worker in workers)


@pytest.mark.parametrize(("running", "first"), [([], 1), ([0], 3), ([0, 4], None)])
def test_a_section_waits_for_earlier_ones_of_its_site_or_host(running, first):
    shared = [{"a", "one"}, {"b", "one"}, {"b", "two"}, {"c", "three"}, {"c", "four"}]
    assert _first_free([1, 2, 3], running, shared) == first
