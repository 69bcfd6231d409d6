import logging
from collections import Counter
from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.operators.task_log import TaskLog
from airflow_provider_monitor.pipeline.run import StageReport

NOW = datetime(2027, 1, 2, tzinfo=UTC)
URL = "https://news.example.com/night-ferry"


@pytest.fixture
def log(caplog):
    caplog.set_level(logging.INFO, __name__)
    return TaskLog(logging.getLogger(__name__))


def test_only_a_link_that_is_held_up_is_called_waiting(log, caplog):
    link = Link("example/world", URL, Headline(url=URL, title="Night ferry returns"), NOW)

    log.done(link.with_events("fetched"))
    log.done(link.failed("HTTP 503", NOW))

    assert caplog.messages == [f"fetched: {URL}", f"[waiting] HTTP 503: {URL}"]


def test_the_summary_counts_one_in_the_singular(log, caplog):
    log.summarise(StageReport(Counter(articles=2, galleries=1, new=1)))

    assert caplog.messages == ["Summary: 2 articles, 1 gallery, 1 new"]
