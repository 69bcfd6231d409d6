"""The manual's examples are run, so they cannot go stale."""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from airflow_provider_monitor.cli.app import app
from airflow_provider_monitor.config.alert_files import AlertFile
from airflow_provider_monitor.config.loader import parse_section
from airflow_provider_monitor.model.document import Document

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language, pages=PAGES):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [pytest.param(text, id=page.name) for page in pages for text in fence.findall(page.read_text())]


def test_the_config_reference_is_what_the_models_say():
    maker = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))

    assert maker["PAGE"].read_text() == maker["reference"](), "run `make docs`"


@pytest.mark.parametrize("text", examples("yaml"))
def test_configs_are_valid(text):
    if re.search("(?m)^query:", text):
        assert AlertFile("acme", Path("acme.yaml"), text).load().query
    else:
        assert parse_section(text, Path("example/world.yaml"), "url: https://news.example.com/").url


@pytest.mark.parametrize("text", examples("sh"))
def test_commands_take_the_arguments_shown(text):
    commands = typer.main.get_command(app).commands
    for line in text.replace("\\\n", " ").splitlines():
        if found := re.match(r"(?:\.venv/bin/)?monitor (.*?)(?: [>|#].*)?$", line):
            name, *arguments = shlex.split(found[1])
            command = commands[name]
            if hasattr(command, "commands"):
                command = command.commands[arguments.pop(0)]
            assert command.make_context(name, arguments)


def test_dags_build(tmp_path):
    sources = [example.values[0] for example in examples("python", [ROOT / "docs" / "operators.md"])]
    script = "import json, sys\nfor source in json.load(sys.stdin): exec(source, {})"
    environment = os.environ | {"AIRFLOW_HOME": str(tmp_path)}

    done = subprocess.run(
        [sys.executable, "-c", script], input=json.dumps(sources), text=True, cwd=ROOT, env=environment
    )

    assert (len(sources), done.returncode) == (3, 0)


def test_the_document_example_has_exactly_the_real_keys():
    [example] = examples("json", [ROOT / "docs" / "documents.md"])
    shown = json.loads(example.values[0])

    assert Document.model_validate(shown).model_dump(mode="json") == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!http)([^)\s]+)\)", page.read_text())
    ):
        target = page.parent / file if file else page
        assert target.exists(), file
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
