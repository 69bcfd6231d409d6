import re
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.ui.highlight import excerpt
from airflow_provider_monitor.ui.workbench.picker import outline_of
from airflow_provider_monitor.ui.workbench.worker import Worker


def test_the_plugin_loads_neither_the_web_app_nor_the_store(tmp_path):
    code = "import sys, airflow_provider_monitor.plugin; print(*sys.modules)"
    environment = {"AIRFLOW_HOME": str(tmp_path)}
    loaded = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split()
    assert "fastapi" not in loaded
    assert {name for name in loaded if re.match(r"airflow_provider_monitor\.(ui\.|store|extract)", name)} == {
        "airflow_provider_monitor.ui.mounting",
    }


def test_a_job_that_never_ends_is_stopped_and_the_next_one_runs():
    worker = Worker(seconds=1)
    with pytest.raises(ExtractionError, match="did not finish within 1 s"):
        worker.run(re.findall, "(a+)+b", "a" * 99)
    assert worker.run(re.findall, "a", "banana") == ["a"] * 3


def test_an_outline_keeps_the_text_and_nothing_that_acts():
    markup = b"""<p onclick="go()">One<!-- note --> two<script>go()</script> three
        <a href="/x">&lt;four&gt;</a>
        <img src="/x" alt='"><b>five'><x"y>six</x"y>"""
    outline = outline_of(Html(Page("https://paper.example/", markup, datetime(2027, 1, 2, tzinfo=UTC))))
    assert outline.striptags() == 'One two three <four> "><b>fivesix'
    assert all(re.fullmatch(r'</(div|span)>|<(div|span) data-n="\d+" data-tag="[^"]+">', tag)
               for tag in re.findall("<[^>]*>", outline))  # fmt: skip


def test_an_excerpt_shows_the_word_wherever_it_stands():
    shown = excerpt("Calm seas. " * 100 + "A <b> Gale came. " + "Calm again. " * 100, ["gale"])
    assert "A &lt;b&gt; <mark>Gale</mark> came" in shown
    assert shown.startswith("… ")
    assert shown.endswith(" …")
