"""Articles are read in other processes, and a page that stops one fails alone."""

import asyncio
import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from multiprocessing.connection import Connection

import psutil
import pytest

from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.pipeline import process_pool
from airflow_provider_monitor.pipeline.articles import inspection
from airflow_provider_monitor.pipeline.articles.downloader import ArticleDownloader
from airflow_provider_monitor.pipeline.process_pool import ProcessPool, WorkerStartError
from tests.newsroom import MONITOR
from tests.small_paper import article, title_of, titles_of

CONFIG = SectionConfig.model_validate({"url": "https://paper.example/"})
MANY = [f"/{number}" for number in range(60)]
FORK = multiprocessing.get_context("fork")


def process_id(_):
    return os.getpid()


def die(_):
    os.kill(os.getpid(), signal.SIGKILL)


def die_once(config, mark):
    if not mark.exists():
        mark.touch()
        die(config)
    return config.url


def spin(_):
    re.fullmatch("(a+)+b", "a" * 99)  # holds the interpreter's lock throughout


def fill_memory(_):
    held = b"x" * 400_000_000
    time.sleep(60)
    return len(held)


def freeze(_):
    os.kill(os.getpid(), signal.SIGSTOP)


def wait_for_a_core(_):
    time.sleep(1)
    return "read"


@pytest.mark.parametrize(
    ("work", "limits", "cause"),
    [
        (spin, {"CPU_SECONDS": 5}, "more than 5 s of CPU time"),
        (fill_memory, {"MEMORY_MEGABYTES": 300}, "more than 300 MB of memory"),
        (freeze, {"IDLE_SECONDS": 2}, "no progress for 2 s"),
        (die, {}, r"ended \(Killed"),
    ],
)
def test_a_call_that_is_stopped_fails_alone(monkeypatch, work, limits, cause):
    for name, limit in limits.items():
        monkeypatch.setattr(process_pool, name, limit)
    with ProcessPool(CONFIG) as processes:
        first, odd, last = map(processes.submit, (process_id, work, process_id))
        with pytest.raises(ExtractionError, match=cause):
            odd.result(timeout=120)
        processes = {first.result(), last.result()}
        assert len(processes - {os.getpid()}) == 2
    assert not any(map(psutil.pid_exists, processes))


def test_time_without_a_core_does_not_count(monkeypatch):
    monkeypatch.setattr(process_pool, "CPU_SECONDS", 0.3)
    with ProcessPool(CONFIG) as processes:
        assert processes.submit(wait_for_a_core).result() == "read"


def test_a_call_whose_process_is_killed_once_is_answered(tmp_path):
    with ProcessPool(CONFIG) as processes:
        assert processes.submit(die_once, tmp_path / "mark").result() == CONFIG.url


def test_no_page_is_blamed_if_no_process_can_start(monkeypatch):
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    with ProcessPool(CONFIG) as processes, pytest.raises(WorkerStartError, match="could be started"):
        processes.submit(die).result()


@pytest.mark.parametrize("is_replaced", [False, True])
def test_processes_start_in_a_daemon_and_end_when_it_is_killed(tmp_path, is_replaced):
    def work_like_celery(pipe):
        with ProcessPool(CONFIG, pages=1000) as processes:
            if is_replaced:
                processes.submit(die_once, tmp_path / "mark").result()
            pipe.send(processes.submit(process_id).result())
            time.sleep(60)

    ours, theirs = FORK.Pipe()
    task = FORK.Process(target=work_like_celery, args=(theirs,), daemon=True)
    task.start()
    assert ours.poll(30)
    processes = psutil.Process(task.pid).children()
    assert ours.recv() in [reader.pid for reader in processes]
    task.kill()
    task.join()
    _, alive = psutil.wait_procs(processes, timeout=5)
    assert [reader for reader in alive if reader.status() != psutil.STATUS_ZOMBIE] == []


def test_odd_articles_among_many_fare_as_they_do_alone(room, news):
    news.write("/long", after='<a href="/long?page=2">2</a>')
    news.write("/long?page=2", "Harbour report long", body="<p>The second half.</p>")
    news.site.add("/gone", "<html><body><h1>Page not found</h1></body></html>")
    news.site.add("/file", "%PDF-1.7")
    news.list([*MANY, "/long", "/gone", "/file"])
    room.run(news.section())
    assert room.titles() == titles_of(*MANY, "/long")
    assert room.documents(title="Harbour report long")[0]["text"].endswith("The second half.")
    assert news.why("/gone").reason.startswith("soft 404")
    assert news.why("/file").state == "quarantined"


def test_a_replay_of_many_reads_each_with_the_new_filter(room, news):
    news.list(MANY)
    room.run(news.section())
    room.run(news.section(filters="filters: {title: [li.story], content: [h1]}\n"), replay=True)
    assert sorted(document["text"] for document in room.documents(revision=2)) == titles_of(*MANY)


def test_a_killed_reader_costs_no_article(room, news, monkeypatch):
    news.list(MANY)
    monkeypatch.setattr(inspection, "block_page_of", die)  # in the forks, and not in their replacements
    room.run(news.section())
    assert room.titles() == titles_of(*MANY)


def test_a_page_that_takes_too_long_fails_alone_in_a_small_run(room, news, monkeypatch):
    news.list(["/a", "/odd", "/b"])
    monkeypatch.setattr(process_pool, "CPU_SECONDS", 5)
    monkeypatch.setattr(inspection, "block_page_of", lambda html: html.url.endswith("/odd") and spin(html))
    room.run(news.section())
    assert room.titles() == titles_of("/a", "/b")
    assert news.why("/odd").reason == "reading the page took more than 5 s of CPU time"


def test_the_stage_parses_no_page_of_a_long_article(room, news):
    async def read(config, processes):
        async with Fetcher(config) as fetcher:
            return await ArticleDownloader(config, fetcher, processes).read(f"{news.base}/long")

    news.write("/long", after='<a href="/long?page=2">2</a>')
    news.write("/long?page=2", "Harbour report long", body="<p>The second half.</p>")
    config = load_section(news.section())
    with ProcessPool(config) as processes:
        processes.start()
        long = asyncio.run(read(config, processes))
    assert ["root" in vars(html) for html in long.pages] == [False, False]


def die_slowly(_):
    time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_reader_killed_while_calls_are_cancelled_leaves_no_process():
    async def give_up_on_the_last(processes):
        calls = [asyncio.create_task(processes.call(die_slowly)) for _ in range(20)]
        await asyncio.sleep(0.05)
        calls[-1].cancel()
        await asyncio.gather(*calls[:-1])

    before = psutil.Process().children()
    with pytest.raises(ExtractionError, match="Killed"), ProcessPool(CONFIG, pages=1000) as processes:
        asyncio.run(give_up_on_the_last(processes))
    assert psutil.Process().children() == before


def die_while_answering(_):
    def write_half(connection, data, *_):
        os.write(connection.fileno(), data[: len(data) // 2])
        os.kill(os.getpid(), signal.SIGKILL)

    Connection._send = write_half


def test_a_reader_killed_halfway_through_an_answer_is_not_waited_for():
    with pytest.raises(ExtractionError, match="Killed"), ProcessPool(CONFIG, pages=1000) as processes:
        processes.submit(die_while_answering).result(timeout=60)


class FussyError(Exception):
    def __init__(self, what, where):
        super().__init__(f"{what} at {where}")


def test_an_exception_that_does_not_unpickle_costs_only_its_own_article(room, news, monkeypatch):
    def trip(html):
        if html.url.endswith("/0"):
            raise FussyError("a knot", "the top")

    monkeypatch.setattr(inspection, "block_page_of", trip)
    news.list(MANY)
    room.run(news.section())
    assert room.titles() == titles_of(*MANY[1:])
    assert news.why("/0").reason == "reading the page failed with FussyError('a knot at the top')"


@pytest.mark.parametrize(("send", "stop"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_a_stopped_command_leaves_no_reader_and_costs_no_article(room, news, send, stop):
    news.list(MANY)
    news.site.add(MANY[20], article(title_of(MANY[20])), delay=1)
    path = news.section()
    command = psutil.Popen(
        [MONITOR, "run", path], env=room.environment, start_new_session=True, stderr=subprocess.PIPE
    )
    while MANY[20] not in news.site.paths() and command.poll() is None:
        time.sleep(0.01)
    assert command.children()
    send(command.pid, stop)
    assert b"Traceback" not in command.communicate(timeout=30)[1]  # it ends when no reader holds the pipe
    room.run(path)
    assert room.titles() == titles_of(*MANY)
