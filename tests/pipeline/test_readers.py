"""Many articles are read in several processes, and give what one thread gives."""

import asyncio
import multiprocessing
import os
import signal
import subprocess
import time
from multiprocessing.connection import Connection

import psutil
import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.pipeline.articles import examination
from airflow_provider_monitor.pipeline.readers import Readers
from tests.newsroom import MONITOR
from tests.small_paper import article, title_of, titles_of

CONFIG = SectionConfig.model_validate({"url": "https://paper.example/"})
MANY = [f"/{number}" for number in range(60)]
FORK = multiprocessing.get_context("fork")

pytestmark = pytest.mark.skipif(os.cpu_count() < 2, reason="one core gets no second process")


def process_id(_):
    return os.getpid()


def test_a_few_pages_start_no_process():
    with Readers(CONFIG, pages=10) as readers:
        assert readers.submit(process_id).result() == os.getpid()


def test_readers_start_in_a_daemon_and_end_when_it_is_killed():
    def work_like_celery(pipe):
        with Readers(CONFIG, pages=1000) as readers:
            pipe.send(readers.submit(process_id).result())
            time.sleep(60)

    ours, theirs = FORK.Pipe()
    task = FORK.Process(target=work_like_celery, args=(theirs,), daemon=True)
    task.start()
    assert ours.poll(30)
    readers = psutil.Process(task.pid).children()
    assert ours.recv() in [reader.pid for reader in readers]
    task.kill()
    task.join()
    _, alive = psutil.wait_procs(readers, timeout=5)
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


def test_a_killed_reader_fails_the_stage_and_costs_no_article(room, news, monkeypatch):
    news.list(MANY)
    path = news.section()
    with monkeypatch.context() as short_of_memory:
        short_of_memory.setattr(examination, "obstacle", lambda _: os.kill(os.getpid(), signal.SIGKILL))
        with pytest.raises(MonitorError, match="a process that reads pages was killed"):
            room.run(path)
    room.run(path)
    assert room.titles() == titles_of(*MANY)


def die_slowly(_):
    time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_reader_killed_while_calls_are_cancelled_leaves_no_process():
    async def give_up_on_the_last(readers):
        calls = [asyncio.create_task(readers.call(die_slowly)) for _ in range(20)]
        await asyncio.sleep(0.05)
        calls[-1].cancel()
        await asyncio.gather(*calls[:-1])

    with pytest.raises(MonitorError, match="was killed"), Readers(CONFIG, pages=1000) as readers:
        asyncio.run(give_up_on_the_last(readers))
    assert multiprocessing.active_children() == []


def die_while_answering(_):
    def write_half(connection, data, *_):
        os.write(connection.fileno(), data[: len(data) // 2])
        os.kill(os.getpid(), signal.SIGKILL)

    Connection._send = write_half


def test_a_reader_killed_halfway_through_an_answer_is_not_waited_for():
    with pytest.raises(MonitorError, match="was killed"), Readers(CONFIG, pages=1000) as readers:
        readers.submit(die_while_answering).result(timeout=10)


class FussyError(Exception):
    def __init__(self, what, where):
        super().__init__(f"{what} at {where}")


def test_an_exception_that_does_not_unpickle_costs_only_its_own_article(room, news, monkeypatch):
    def trip(html):
        if html.url.endswith("/0"):
            raise FussyError("a knot", "the top")

    monkeypatch.setattr(examination, "obstacle", trip)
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
