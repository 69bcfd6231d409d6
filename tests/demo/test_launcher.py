import subprocess

from airflow_provider_monitor.demo.launcher import LocalAirflow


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
