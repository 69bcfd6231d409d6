import re
from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.ui.workbench.picker import outline_of
from airflow_provider_monitor.ui.workbench.worker import JobProcess


def test_a_job_that_never_ends_is_stopped_and_the_next_one_runs():
    worker = JobProcess(seconds=1)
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
