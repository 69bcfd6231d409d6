import json
import os
import subprocess
import sys

import pytest
from sqlalchemy import make_url

from airflow_provider_monitor.config.connection import Connection
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.errors import UsageError
from tests.delivery import FILTERS, publish


@pytest.fixture
def configure(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path))
    for name in [name for name in os.environ if name.startswith(("AIRFLOW__", "AIRFLOW_CONFIG"))]:
        monkeypatch.delenv(name)
    return lambda text: (tmp_path / "airflow.cfg").write_text(f"[monitor]\n{text}\n")


def test_options_come_from_airflows_file_and_variables(configure, monkeypatch, tmp_path):
    configure("home = $AIRFLOW_HOME/news\nstore = postgresql://a:50%%25@db/m\narchive = /from/file")
    monkeypatch.setenv("AIRFLOW__MONITOR__ARCHIVE", "/from/variable")
    settings = Settings.from_environment()
    assert settings == Settings(tmp_path / "news", "postgresql://a:50%25@db/m", "/from/variable")
    assert "postgresql" not in repr(settings)


@pytest.mark.parametrize("text", ["store_conn_id = ledger", "store_cmd = cat url", "store_secret = ledger"])
def test_a_store_that_only_airflow_can_find_is_not_guessed_at(configure, text):
    configure(text)
    with pytest.raises(UsageError, match="airflow monitor"):
        Settings.from_environment()


def test_the_stores_connection_may_be_a_variable_unless_a_backend_comes_first(configure, monkeypatch):
    configure("store_conn_id = ledger")
    monkeypatch.setenv("AIRFLOW_CONN_LEDGER", "postgres://desk:p%40ss%2F+@db:5433/news?sslmode=require")
    url = make_url(Settings.from_environment().store)
    assert url[:6] == ("postgresql", "desk", "p@ss/+", "db", 5433, "news")
    assert url.query == {"sslmode": "require"}
    monkeypatch.setenv("AIRFLOW__SECRETS__BACKEND", "some.Vault")
    with pytest.raises(UsageError, match="secrets backend"):
        Settings.from_environment()


def test_a_variable_that_overrides_the_dags_store_is_pointed_out(configure, monkeypatch, caplog):
    configure("store_conn_id = ledger")
    monkeypatch.setenv("MONITOR_STORE", "sqlite:///own.db")
    assert Settings.from_environment().store == "sqlite:///own.db"
    assert "MONITOR_STORE overrides" in caplog.text


def test_a_shell_that_lacks_the_tasks_variables_is_stopped(configure, tmp_path):
    Settings(tmp_path / "monitor", "postgresql://db/news", "").update_store_marker()
    with pytest.raises(UsageError, match="no setting here names"):
        Settings.from_environment()
    Settings.at(tmp_path / "monitor").update_store_marker()
    assert Settings.from_environment() == Settings.at(tmp_path / "monitor")


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("https://:key@desk.example/in/box", "https://desk.example/in/box"),
        ("http://desk.example:8443/https", "https://desk.example:8443/"),
        ("http://https://u:p@desk.example:8443", "https://desk.example:8443/"),
        ("http://https%3A%2F%2Fdesk.example", "https://desk.example/"),
        ("http://[::1]:81", "http://[::1]:81/"),
        ('{"host": "https://desk.example/in?k=1", "port": 444}', "https://desk.example:444/in?k=1"),
        ('{"conn_type": "generic", "host": "desk.example"}', "https://desk.example/"),
    ],
)
def test_airflows_spellings_of_an_address(text, url):
    assert Connection.parse("desk", text).web_url == url


@pytest.mark.parametrize("text", ["hush", "{hush", "http://a:hush", '{"host": "http://a:hush@b"}', "{}"])
def test_a_malformed_connection_is_named_but_not_quoted(text):
    with pytest.raises(UsageError, match="the connection `desk`") as raised:
        Connection.parse("desk", text).web_url  # noqa: B018
    assert "hush" not in str(raised.value)


def test_airflow_monitor_uses_the_options_and_connections_that_airflow_keeps(configure, room, site, tmp_path):
    def airflow(*arguments):
        command = [sys.executable, "-m", "airflow", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=300)

    configure(f"home = {room.home}\nstore_cmd = echo sqlite:///{tmp_path}/told.db")
    stored = {"conn_type": "http", "host": site.add(""), "extra": {"headers": {"X-Key": "kept-in-airflow-1"}}}
    assert airflow("db", "migrate").returncode == 0
    assert airflow("connections", "add", "paper", "--conn-json", json.dumps(stored)).returncode == 0
    path = room.section(f"url: {publish(site, 'one')}\n{FILTERS}fetch: {{connection: paper}}")

    ran = airflow("monitor", "run", "--json", path)
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.startswith("{"), ran.stdout  # none of Airflow's log lines
    assert json.loads(ran.stdout)["documents"] == 1
    assert dict(site.requests)["/one"]["X-Key"] == "kept-in-airflow-1"
    assert [file.name for file in tmp_path.rglob("*.db") if file.stem != "airflow"] == ["told.db"]
    assert "no section of the site" in airflow("monitor", "backfill", "paper", "--since", "2026-01-01").stderr
