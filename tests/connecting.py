"""Fixtures for tests that use connections."""

import json

import pytest

from airflow_provider_monitor.config import deployment
from airflow_provider_monitor.sinks import retrying_client
from tests.delivery import Receiver


@pytest.fixture(autouse=True)
def _plain_and_brisk(monkeypatch):
    monkeypatch.setattr(deployment, "_current", deployment.Deployment())  # an operator may have run here
    monkeypatch.setattr(retrying_client, "PAUSES", (0.01, 0.01))


@pytest.fixture
def connect(monkeypatch, room):
    """Defines a connection, for this process and for `room.command`."""

    def define(id_, **parts):
        variable = f"AIRFLOW_CONN_{id_.upper()}"
        room.environment[variable] = json.dumps({"conn_type": "http"} | parts)
        monkeypatch.setenv(variable, room.environment[variable])

    return define


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver
