from types import SimpleNamespace

import pytest
from airflow.sdk.observability import stats

from airflow_provider_monitor.hooks import settings
from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.operators.maintenance import BrokenConfigOperator
from airflow_provider_monitor.operators.stages import FetchListingOperator


@pytest.mark.parametrize("is_config_broken", [True, False])
def test_health_is_sent_as_broken_even_if_the_store_cannot_be_opened(
    room, tmp_path, monkeypatch, is_config_broken
):
    path, sent = room.section("url: https://paper.example/"), []
    monkeypatch.setenv("MONITOR_STORE", f"sqlite:///{tmp_path}")
    monkeypatch.setattr(settings, "adopt", lambda _: None)  # or later tests would ask Airflow for connections
    monkeypatch.setattr(stats, "gauge", lambda *gauge, tags: sent.append((*gauge, tags)))
    task = (
        BrokenConfigOperator(task_id="check", path=path, issues=["unknown key"])
        if is_config_broken
        else FetchListingOperator(task_id="poll", section=path)
    )
    run = SimpleNamespace(conf={}, run_type="manual")

    with pytest.raises(MonitorError, match="store"):
        task.execute({"run_id": "first", "dag_run": run, "params": {}, "dag": SimpleNamespace()})

    assert sent == [("monitor.health", 2, {"site": "paper", "section": "paper/news"})]
