"""Single tasks, in Airflow's own task runner. The tests share one worker, and each has its own site."""

import json
import os
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.live_airflow import SHIPPED_DAGS, until
from tests.newsroom import Newsroom
from tests.small_paper import SmallPaper, titles_of

BEFORE_EMIT = ("fetch_listing", "filter_titles", "fetch_articles", "filter_content", "dedup")

BY_HAND = """
import os
from datetime import timedelta
from airflow.sdk import DAG, BaseOperator
from airflow_provider_monitor.operators import *

def section(site):
    return f"{os.environ['MONITOR_CONFIGS']}/{site}/news.yaml"

with DAG("joined"):
    fetch = FetchArticlesOperator(task_id="fetch", section=section("joined"))
    [BaseOperator(task_id="tips"), FetchListingOperator(task_id="poll", section=section("joined"))] >> fetch

with DAG("chained"):
    poll = FetchListingOperator(task_id="poll", section=section("down"))
    poll >> CheckHealthOperator(task_id="check", section=section("other"))

with DAG("hurried"):
    FetchListingOperator(task_id="poll", section=section("hurried"), execution_timeout=timedelta(seconds=1))
"""


class Worker:
    def __init__(self, process, answers):
        self._process, self._answers = process, answers

    def start(self, dag, task, **options):
        print(json.dumps({"dag": dag, "task": task, **options}), file=self._process.stdin, flush=True)
        return int(self._answers.readline())

    def result(self):
        done = json.loads(self._answers.readline())
        sent = dict(done.pop("sent"))
        return SimpleNamespace(**done, sent=sent, state=sent["state"]["state"])

    def run(self, dag, task, **options):
        self.start(dag, task, **options)
        return self.result()


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = Newsroom(tmp_path_factory.mktemp("tasks"))
    yield room
    room.close()


@pytest.fixture(scope="module")
def worker(room, tmp_path_factory):
    home = tmp_path_factory.mktemp("airflow")
    (home / "dags").mkdir()
    shutil.copy(SHIPPED_DAGS / "monitor_sections.py", home / "dags")
    (home / "dags" / "by_hand.py").write_text(BY_HAND)
    environment = room.environment | {"AIRFLOW_HOME": str(home), "MONITOR_CONFIGS": str(room.configs)}
    environment["AIRFLOW__WORKERS__MIN_HEARTBEAT_INTERVAL"] = "1"  # it may take so long to see a task end
    ours, theirs = os.pipe()
    command = [sys.executable, "-m", "tests.airflow.worker", str(theirs)]
    options = {"cwd": SHIPPED_DAGS.parent, "env": environment, "pass_fds": [theirs], "text": True}
    with os.fdopen(ours) as answers, subprocess.Popen(command, stdin=subprocess.PIPE, **options) as process:
        os.close(theirs)
        yield Worker(process, answers)


@pytest.fixture
def paper(site, room):
    paper = SmallPaper(site, room)
    paper.list(["/a", "/b"])
    return paper


def test_an_empty_poll_only_skips_and_imports_only_its_dag_file(worker, paper, room):
    room.run(paper.section(name="quiet/news"))

    poll = worker.run("monitor.quiet.news", "fetch_listing")

    assert poll.sent.keys() - {"heartbeat"} == {"run", "skip-downstream", "state"}
    assert set(poll.sent["skip-downstream"]["tasks"]) == {*BEFORE_EMIT[1:], "emit", "check_health"}
    assert poll.state == "success"
    assert [name for name in poll.imported if not name.endswith("monitor_sections")] == []


def test_an_empty_poll_does_not_skip_a_task_that_another_one_feeds(worker, paper, room):
    room.run(paper.section(name="joined/news"))

    poll = worker.run("joined", "poll", file="by_hand.py")

    assert (poll.state, poll.sent["listings"]["count"]) == ("success", 1)
    assert "skip-downstream" not in poll.sent
    assert "/sections/joined/news/run" in poll.sent["_link_RunPageLink"]


def test_a_broken_section_is_not_left_to_the_health_check_of_another(worker, paper):
    paper.section(at="/missing", name="down/news")

    assert worker.run("chained", "poll", file="by_hand.py").state == "failed"


def test_a_killed_emit_leaves_its_event_to_the_next_try_and_a_cleared_one_sends_none(worker, paper, room):
    paper.section(name="killed/news")
    for task in BEFORE_EMIT:
        worker.run("monitor.killed.news", task)

    killed = worker.run("monitor.killed.news", "emit", kill_at="counts")
    assert killed.state == "failed"
    assert sorted(document["title"] for document in room.documents(site="killed")) == titles_of("/a", "/b")

    [event] = worker.run("monitor.killed.news", "emit", try_number=2).sent["state"]["outlet_events"]
    assert event["extra"]["resumed"]
    assert worker.run("monitor.killed.news", "emit", try_number=3).state == "skipped"


def test_sigterm_fails_the_task_at_once_and_the_next_try_carries_on(worker, paper, site):
    paper.section(name="stopped/news")
    site.answers["/b"].delay = 20
    for task in BEFORE_EMIT[:2]:
        worker.run("monitor.stopped.news", task)
    pid = worker.start("monitor.stopped.news", "fetch_articles")
    until(lambda: "/b" in site.paths(), "the slow request")
    site.answers["/b"].delay = 0

    os.kill(pid, signal.SIGTERM)

    assert worker.result().state == "failed"
    again = worker.run("monitor.stopped.news", "fetch_articles", try_number=2)
    assert f"{paper.base}/b" in again.sent["articles"]["urls"]


def test_an_execution_timeout_fails_the_task_by_that_name(worker, paper, site):
    paper.section(name="hurried/news")
    site.answers["/"].delay = 20

    poll = worker.run("hurried", "poll", file="by_hand.py")

    assert poll.state == "failed"
    assert "AirflowTaskTimeout" in poll.log


def test_a_task_that_an_edit_made_needless_still_runs_until_the_next_parse(worker, paper):
    paper.section(name="edited/news")

    for task in ("assign_groups", "filter_gallery"):
        assert worker.run("monitor.edited.news", task).state == "success"


def test_a_file_that_broke_since_the_last_parse_fails_its_poll_with_one_line(worker, room):
    room.section("url: [\n", "typo/news")

    poll = worker.run("monitor.typo.news", "fetch_listing")

    assert poll.state == "failed"
    assert f"until its file is mended. {room.configs}/typo/news.yaml:1: is not valid YAML" in poll.log


def test_braces_in_a_headline_or_a_config_stay_text(worker, paper):
    paper.list({"/a": "Harbour {{ 6 * 7 }} {% if"}, at="/braces")
    paper.section("name: '{{ 6 * 7 }} {% if'", at="/braces", name="braces/news")

    tasks = [worker.run("monitor.braces.news", task) for task in BEFORE_EMIT[:2]]

    assert [task.state for task in tasks] == ["success", "success"]
    assert not any("rtif" in task.sent for task in tasks)  # no field was rendered


def test_a_task_fails_if_its_store_lacks_what_the_tasks_before_it_did(worker, paper):
    paper.section(name="apart/news")

    task = worker.run("monitor.apart.news", "filter_titles", counts={"pages": 1})

    assert task.state == "failed"
    assert "lacks what this run's earlier tasks stored" in task.log
