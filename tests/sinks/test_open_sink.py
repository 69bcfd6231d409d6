import shutil
import subprocess
import sys

import pytest

from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.model.errors import ConfigError
from tests.delivery import FILTERS, publish

PROJECT = """
[project]
name = "tally-sink"
version = "1"

[project.entry-points."airflow_provider_monitor.sinks"]
tally = "tally_sink:Tally"
bent = "tally_sink:Missing"

[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
"""
MODULE = """
from pathlib import Path

from airflow_provider_monitor.config.deployment import connection
from airflow_provider_monitor.config.emit import SinkOptions


class Tally(SinkOptions):
    folder: str
    width: int = 4
    connection: str | None = None

    def open(self, section):
        return TallySink(self)


class TallySink:
    def __init__(self, options):
        self.options, self.id = options, f"tally:{options.folder}"

    def write(self, batch):
        if self.options.connection:
            raise KeyError(connection(self.options.connection).password)
        Path(self.options.folder, batch.name).write_text(f"{len(batch.items):0{self.options.width}}")
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with the package, built as a wheel and unpacked as an installer does."""
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site-packages")
    (source / "pyproject.toml").write_text(PROJECT)
    (source / "tally_sink.py").write_text(MODULE)
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True)
    shutil.unpack_archive(next(source.glob("dist/*.whl")), target, "zip")
    return str(target)


def test_a_package_adds_a_sink_whose_errors_show_no_secret(room, site, connect, installed, tmp_path):
    connect("vault", password="opens-the-vault-77")
    (tmp_path / "out").mkdir()
    sinks = f"[{{tally: {{folder: {tmp_path}/out, width: 3}}}}, {{tally: {{folder: x, connection: vault}}}}]"
    path = room.section(f"url: {publish(site, 'one', 'two')}\n{FILTERS}emit: {sinks}")
    ran = room.command("run", path, PYTHONPATH=installed)
    assert [file.read_text() for file in (tmp_path / "out").iterdir()] == ["002"]
    assert "The sink tally:x failed: KeyError: '***'" in ran.stderr


def test_its_options_are_checked_with_file_and_line(room, installed):
    path = room.section("""\
        url: https://paper.example/
        emit:
          - tally:
              foldr: out
              width: wide
          - taly: {}
          - bent: {}
    """)
    ran = room.command("validate", path, PYTHONPATH=installed)
    assert ran.returncode == 2
    for expected in (
        ":3: `emit.tally.folder`: is required",
        ":4: `emit.tally.foldr`: unknown key `foldr`; did you mean `folder`?",
        ":5: `emit.tally.width`: should be a valid integer",
        ":6: `emit.taly`: unknown key `taly`; did you mean `tally`?",
        ":7: `emit.bent`: the package of this sink cannot be loaded",
    ):
        assert f"{path}{expected}" in ran.stdout + ran.stderr


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("emit: [{jsonl: 's3://key:hush-hush@bucket/news'}]", "put the login in a connection"),
        ("emit: [{atom: 'ftp://desk:hush-hush@files.example/'}]", "put the login in a connection"),
        ("emit: [{webhook: 'https://desk.example/hush-hush'}]", "the id of an Airflow connection"),
        ("fetch: {proxy: 'http://desk:hush-hush@proxy.example'}", "connection"),
        ("feed: https://desk:hush-hush@paper.example/feed", "put the login in a connection"),
        ("# was https://desk:hush-hush@paper.example/", "put the login in a connection"),
        ("emit: [{jsonl: a, atom: b}]", "several sinks"),
        ("emit: [{groups: top}]", "needs a place"),
        ("emit: [{jsnl: a}]", "did you mean `jsonl`"),
        ("emit: [{webhook: {connection: a, batchsize: 1}}]", "did you mean `batch_size`"),
        ("emit: [{opensearch: {connection: a, index: A/b}}]", "lower-case"),
    ],
)
def test_a_wrong_entry_is_explained_and_a_secret_is_not_quoted(room, line, hint):
    with pytest.raises(ConfigError, match=f"news.yaml:2: .*{hint}") as raised:
        load_section(room.section(f"url: https://paper.example/\n{line}"))
    assert "hush" not in str(raised.value)


def test_opening_sinks_loads_no_client():
    code = """if True:
        import pathlib, sys
        from airflow_provider_monitor.config.loader import parse_section
        from airflow_provider_monitor.config.settings import Settings
        from airflow_provider_monitor.sinks.base import open_sink
        sinks = "[{jsonl: 's3://a@b'}, {atom: a}, {webhook: a}, {opensearch: a}]"
        section = parse_section(f"url: https://paper.example/\\nemit: {sinks}", pathlib.Path("a/b.yaml"))
        assert len([open_sink(each, section, Settings.at(pathlib.Path())) for each in section.emit]) == 4
        print(*{"aiohttp", "airflow", "botocore", "fsspec", "s3fs"} & sys.modules.keys())
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
