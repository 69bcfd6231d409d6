import asyncio
import subprocess
import sys
import time
from contextlib import aclosing, suppress
from pathlib import Path

import psutil
import pytest

from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.fetch.browser import Browser
from airflow_provider_monitor.fetch.credentials import Credentials
from airflow_provider_monitor.model.errors import FetchError
from airflow_provider_monitor.model.page import Role
from tests.rendering import LoopbackGuard, Site, reading, shows, texts

ROOT = Path(__file__).parents[2]


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def started():
    """The processes that the test has started so far."""
    earlier = set(psutil.Process().children(recursive=True))
    return lambda: set(psutil.Process().children(recursive=True)) - earlier


def survivors(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    end = time.monotonic() + 15
    while (alive := list(filter(is_alive, processes))) and time.monotonic() < end:
        time.sleep(0.05)
    return alive


def test_pages_that_hang_time_out_alone_and_nothing_is_left(site, started):
    site.add("/stalled.js", delay=30)
    pages = [
        (site.add("/stalled", "<script src=/stalled.js></script>"), None),
        (site.add("/loop", "<body><script>setTimeout(() => { for (;;); }, 20)</script>"), None),
        (site.add("/empty", "<p>Nothing</p>"), ".teaser"),
        (site.add("/fine", "<p>Fine</p>"), None),
    ]

    async def outcome(browser, url, wait_for):
        try:
            async with browser.open(url, Role.ARTICLE, shows("p"), wait_for) as tab:
                return texts(tab.page, "p")[0]
        except FetchError as error:
            return str(error)

    async def visit():
        async with aclosing(Browser(Fetch(timeout=5), LoopbackGuard(), Credentials())) as browser:
            outcomes = await asyncio.gather(*(outcome(browser, *page) for page in pages))
            return outcomes, await outcome(browser, *pages[-1]), started()

    outcomes, afterwards, processes = asyncio.run(visit())
    assert outcomes[0] == "the page did not load within 5 s"
    assert outcomes[1].endswith("within 5 s")
    assert outcomes[2:] == ["`.teaser` did not appear within 5 s", "Fine"]
    assert afterwards == "Fine"
    assert processes
    assert not survivors(processes)


@pytest.mark.parametrize("victim", ["--remote-debugging-pipe", "run-driver"])
def test_the_browser_starts_again_after_a_crash(site, started, victim):
    url = site.add("/", "<p>Fine</p>")

    async def crash(tab):
        processes = started()
        min((each for each in processes if victim in each.cmdline()), key=psutil.Process.create_time).kill()
        with pytest.raises(FetchError):
            await tab.scroll()
        return processes

    with reading(timeout=10) as reader:
        processes = reader.use(url, crash)
        assert texts(reader.render(url), "p") == ["Fine"]
    assert not survivors(processes | started())


def test_a_cancellation_during_the_launch_leaves_nothing(site, started):
    async def visit():
        async with (
            aclosing(Browser(Fetch(), LoopbackGuard(), Credentials())) as browser,
            browser.open(site.add("/"), Role.ARTICLE, bool),
        ):
            await asyncio.sleep(60)

    async def cancel():
        task = asyncio.create_task(visit())
        while not started():
            await asyncio.sleep(0.01)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(cancel())
    assert not survivors(started())


def test_a_kill_leaves_nothing(site):
    program = f"""from tests.rendering import *
with reading() as reader:
    reader.render("{site.add("/", "<p>Fine</p>")}"); print(flush=True); time.sleep(60)"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, cwd=ROOT) as child:
        child.stdout.readline()
        processes = psutil.Process(child.pid).children(recursive=True)
        child.kill()
    assert processes
    assert not survivors(processes)


def test_playwright_is_not_imported_until_a_page_is_opened():
    program = """import asyncio, sys
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.fetch.fetcher import Fetcher
async def main():
    async with Fetcher(SectionConfig(url="http://127.0.0.1/")): pass
asyncio.run(main())
sys.exit("playwright" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=False).returncode == 0
