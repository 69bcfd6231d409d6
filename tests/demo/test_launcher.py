import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
from sqlalchemy import create_engine, text

from airflow_provider_monitor.demo.launcher import LocalAirflow
from airflow_provider_monitor.demo.sqlite_sessions import session_maker
from airflow_provider_monitor.model.errors import MonitorError


def test_a_shell_that_sources_the_file_reaches_this_airflow_and_no_other(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW__DATABASE__SQL_ALCHEMY_CONN", "sqlite:///another.db")
    home = tmp_path / "the desk's $HOME"
    airflow = LocalAirflow(home, tmp_path / "dags", 8081, {"MONITOR_HOME": str(tmp_path)})

    printed = subprocess.check_output(["sh", "-c", '. "$0" && env', airflow.write_shell_file()], text=True)

    assert {
        f"AIRFLOW_HOME={home}",
        f"AIRFLOW__CORE__DAGS_FOLDER={tmp_path / 'dags'}",
        f"MONITOR_HOME={tmp_path}",
    } <= set(printed.splitlines())
    assert "another.db" not in printed


def test_a_savepoint_holds_the_write_lock_and_commits_nothing(tmp_path):
    file = tmp_path / "airflow.db"
    with closing(sqlite3.connect(file, timeout=0)) as scheduler:
        scheduler.executescript("PRAGMA journal_mode=WAL; CREATE TABLE runs (day)")
        with session_maker(create_engine(f"sqlite:///{file}"))() as session:
            for _ in range(2):
                with session.begin_nested():
                    session.execute(text("SELECT * FROM runs")).all()
                    with pytest.raises(sqlite3.OperationalError, match="locked"):
                        scheduler.executescript("INSERT INTO runs VALUES (0)")
                    session.execute(text("INSERT INTO runs VALUES (1)"))
            assert scheduler.execute("SELECT * FROM runs").fetchall() == []
            session.commit()
        assert scheduler.execute("SELECT * FROM runs").fetchall() == [(1,), (1,)]


def test_a_component_is_restarted_without_its_old_workers_until_it_keeps_dying(tmp_path, monkeypatch):
    program = tmp_path / "python"
    program.write_text(
        "#!/bin/sh\n[ -e $0.pid ] && echo no room && exit 1\nsleep 99 &\necho $! > $0.pid\nsleep 2"
    )
    program.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(program))
    airflow = LocalAirflow(tmp_path, tmp_path, 8081)
    airflow.start_component("scheduler")
    restarts = airflow.restarts()

    assert "scheduler died and was started again" in next(restarts)
    assert not psutil.pid_exists(int((tmp_path / "python.pid").read_text()))
    with pytest.raises(MonitorError, match="no room"):
        list(restarts)
