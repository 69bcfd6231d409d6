import socket

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import make_url, text

from airflow_provider_monitor.model.errors import StoreError, UsageError
from airflow_provider_monitor.store import schema
from airflow_provider_monitor.store import store as database
from airflow_provider_monitor.store.store import Store
from tests.postgres import free_port

PASSWORD = "open-sesame"


def revisions(store):
    with store.connection() as db:
        return db.scalars(text(f"SELECT version_num FROM {schema.VERSION_TABLE}")).all()


def test_the_migrations_build_the_schema(room):
    options = {
        "version_table": schema.VERSION_TABLE,
        "include_name": lambda name, *_: not (name or "").startswith(schema.SEARCH_PREFIX),
    }
    with room.store.connection() as db:
        assert compare_metadata(MigrationContext.configure(db, opts=options), schema.metadata) == []
    assert revisions(room.store) == [schema.REVISION]


def test_many_processes_may_open_a_new_store_at_once(room, together):
    opener = "from airflow_provider_monitor.store import migrations; start(); Store.open(store_url).close()"
    together(*[opener] * 8)
    assert revisions(Store(room.settings.store)) == [schema.REVISION]


def test_a_store_from_a_newer_release_is_refused_and_left_alone(room):
    with room.store.transaction("test") as db:
        db.execute(text(f"UPDATE {schema.VERSION_TABLE} SET version_num = '9999'"))
    result = room.command("status")
    assert result.returncode == 1
    assert "format 9999, which a newer release wrote; upgrade" in result.stderr
    assert revisions(room.store) == ["9999"]


def test_a_reader_creates_no_store(room):
    for _ in range(2):
        with pytest.raises(UsageError, match="there is no store at"):
            Store.open(room.settings.store, create=False)


@pytest.mark.parametrize("login", [f"monitor:{PASSWORD}@{{}}", f"monitor@{{}}?password={PASSWORD}"])
def test_a_store_that_is_down_is_named_without_its_password(room, login):
    place = f"127.0.0.1:{free_port()}/news"
    result = room.command("status", MONITOR_STORE=f"postgresql://{login.format(place)}")
    assert result.returncode == 1
    assert f"{place} failed" in result.stderr
    assert "Connection refused" in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert PASSWORD not in result.stderr


def test_a_wrong_password_is_reported_and_not_shown(room, postgres):
    url = make_url(room.settings.store).set(password=PASSWORD).render_as_string(hide_password=False)
    result = room.command("status", MONITOR_STORE=url)
    assert result.returncode == 1
    assert "password authentication failed" in result.stderr
    assert PASSWORD not in result.stderr


def test_a_server_that_never_answers_is_given_up_on(monkeypatch):
    monkeypatch.setitem(database._POSTGRESQL_DEFAULTS, "connect_timeout", "2")
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(StoreError, match="timeout expired"):
        Store.open(f"postgresql://monitor@127.0.0.1:{silent.getsockname()[1]}/news")


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        (PASSWORD, "not a SQL URL"),
        (f"mysql://monitor:{PASSWORD}@127.0.0.1/news", "SQLite or PostgreSQL"),
        (f"postgresql://monitor:x@{PASSWORD}@127.0.0.1/news", "%40"),
        (f"postgresql+typo://monitor:{PASSWORD}@127.0.0.1/news", "must start with postgresql://"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(url, advice):
    with pytest.raises(UsageError, match=advice) as refusal:
        Store(url)
    assert PASSWORD not in str(refusal.value)


def test_a_writer_that_falls_silent_loses_its_lock(room, postgres, monkeypatch):
    monkeypatch.setattr("airflow_provider_monitor.store.tables.base.BUSY_SECONDS", 1)
    silent = room.store.transaction("paper")
    silent.__enter__()
    with room.store.transaction("paper") as db:
        assert db.scalar(text("SELECT 1")) == 1
    with pytest.raises(StoreError):
        silent.__exit__(None, None, None)


def test_a_store_goes_on_after_the_server_dropped_its_connections(room, postgres):
    before = revisions(room.store)
    postgres.execute(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'monitor'"
    )
    assert revisions(room.store) == before
