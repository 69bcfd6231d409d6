from pathlib import Path

import pytest

from airflow_provider_monitor.cli.init import dag_files
from airflow_provider_monitor.config.loader import load_fleet

DAGS = Path(__file__).parents[2] / "dags"


def contents(folder):
    return {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("name", "text"), dag_files(Path("../section_configs")).items(), ids=lambda v: v[:24]
)
def test_the_repositorys_dag_files_are_what_init_writes(name, text):
    assert (DAGS / name).read_text() == text, "edit cli/starter, remove the file and run `monitor init dags`"


def test_the_first_section_is_valid_and_paused(room, tmp_path):
    assert room.command("init", tmp_path / "dags").returncode == 0
    [section] = load_fleet([tmp_path / "section_configs"]).sections
    assert section.paused


def test_nothing_is_overwritten_or_added_to_a_fleet_of_your_own(room, tmp_path):
    home = tmp_path / "airflow"
    own = {"dags/monitor_sections.py": "# mine\n", "section_configs/paper/news.yaml": "url: mine\n"}
    for name, text in own.items():
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(text)
    assert "kept " in room.command("init", home / "dags").stdout
    found = contents(home)
    assert own.items() <= found.items()
    assert found.keys() - own.keys() == {"dags/monitor_config_errors.py", "dags/monitor_maintenance.py"}


def test_configs_may_live_inside_the_dag_folder(room, tmp_path):
    room.command("init", tmp_path / "dags", "--configs", tmp_path / "dags" / "sites")
    assert 'Path(__file__).parent / "sites"' in (tmp_path / "dags" / "monitor_sections.py").read_text()
    assert (tmp_path / "dags" / "sites" / "example" / "news.yaml").exists()


def test_a_folder_that_cannot_be_made_is_named(room, tmp_path):
    (tmp_path / "dags").touch()
    result = room.command("init", tmp_path / "dags")
    assert (result.returncode, f"cannot write {tmp_path / 'dags'}" in result.stderr) == (2, True)
