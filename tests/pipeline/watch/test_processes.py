import json
from queue import SimpleQueue

import psutil

from airflow_provider_monitor.config import deployment
from airflow_provider_monitor.config.connection import Connection
from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.pipeline.watch import processes
from airflow_provider_monitor.pipeline.watch.processes import WatchProcesses
from tests.live_airflow import until


def test_checks_get_logins_from_the_caller_and_outlive_their_process(news, monkeypatch):
    class WithLogin(deployment.Deployment):
        def connection(self, id_):
            extra = {"headers": {"X-Key": "open-sesame"}}
            return Connection.parse(id_, json.dumps({"conn_type": "http", "host": news.base, "extra": extra}))

    monkeypatch.setattr(deployment, "_current", WithLogin())
    monkeypatch.setattr(processes, "_RESTART_SECONDS", 0)
    news.list(["/a"])
    section = load_section(path := news.section("watch: 10s\nfetch: {connection: paper}"))
    news.room.run(path)
    news.list(["/b", "/a"])
    news.requests()
    others, reasons = set(psutil.Process().children()), SimpleQueue()

    def started():
        return [each for each in psutil.Process().children() if each not in others]

    with WatchProcesses(lambda: news.room.settings).watching(
        section.id, section.config_digest(), reasons.put
    ):
        [first] = until(started, "the process")
        first.kill()
        assert reasons.get(timeout=60) == "it lists new stories"

    assert news.site.requests[-1][1]["X-Key"] == "open-sesame"
    until(lambda: not started(), "the idle process to end")
