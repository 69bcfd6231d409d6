"""Processors that an installed package adds."""

import pytest

from tests.small_paper import prose, titles_of

MODULE = """
import os, sys
from airflow_provider_monitor import api

class Words(api.Processor):
    field: str = "words"

    def process(self, article):
        words = len(" ".join([article.text, *article.captions]).split())
        return article.replace(fields={**article.fields, self.field: words, "pid": os.getpid()})

class Harbour(api.Processor):
    def process(self, article):
        if os.environ.get("FAULT") and article.url.endswith("/b"):
            return eval(os.environ["FAULT"])
        return article if "Harbour" in article.title else api.Drop("it is not about the harbour")
"""
ENTRY_POINTS = "[airflow_provider_monitor.processors]\nwords = desk:Words\nharbour = desk:Harbour\n"


@pytest.fixture
def monitor(room, tmp_path):
    """Runs the command with the package installed."""
    (metadata := tmp_path / "packages" / "desk-1.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text("Name: desk\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(ENTRY_POINTS)
    (metadata.parent / "desk.py").write_text(MODULE)
    return lambda *arguments, **more: room.command(*arguments, PYTHONPATH=str(metadata.parent), **more)


def test_processors_enrich_and_drop_and_make_no_revision_by_themselves(room, news, monitor):
    slides = "".join(f"<figure><img src=/{n}.jpg><figcaption>View {n}</figcaption></figure>" for n in "12")
    news.write("/a", body=prose("a"), after=slides)
    news.write("/stars", "Your horoscope")
    news.list({"/a": "Harbour report a", "/stars": "Your horoscope"})
    filters = "filters: {title: li, content: .body, gallery: figure}\n"
    section = news.section("processors: [harbour, {words: {field: length}}]", filters=filters)

    assert monitor("run", section).returncode == monitor("run", section, "--refetch").returncode == 0

    assert [(d["kind"], d["fields"]["length"]) for d in room.documents()] == [
        ("article", 139),
        ("gallery", 139),
    ]
    [link] = news.why("/stars").placements
    assert (link.state, link.reason) == (
        "excluded",
        "dropped by the processor `harbour`: it is not about the harbour",
    )

    monitor("run", news.section("processors: [{words: {field: length}}]", filters=filters))
    assert room.titles() == ["Harbour report a", "Your horoscope"]


@pytest.mark.parametrize(
    "fault",
    [
        "1 / 0",
        "sys.exit()",
        "None",
        "article.replace(fields={'set': {1}})",
        "article.replace(titel='Tide')",
        "article.replace(published='2027-01-01T09:00')",
    ],
)
def test_a_processor_that_fails_turns_the_run_red_and_loses_nothing(room, news, monitor, fault):
    news.list(["/a", "/b"])
    section = news.section("processors: harbour")

    failed = monitor("run", section, FAULT=fault)
    assert (failed.returncode, room.titles()) == (1, titles_of("/a"))
    assert "the processor `harbour` failed" in failed.stderr

    assert monitor("run", section).returncode == 0
    assert room.titles() == titles_of("/a", "/b")


def test_a_false_page_that_a_processor_drops_is_still_tried_again(room, news, monitor):
    news.write("/a", "Allowance spent", body="<p>Kindly call again.</p>")
    news.list({"/a": "Harbour board votes for dredging"})
    monitor("run", news.section("processors: harbour"))
    news.write("/a", "Harbour board votes for dredging", body=prose("a"))

    monitor("run", news.section("processors: harbour"))

    assert room.titles() == ["Harbour board votes for dredging"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [("wrods", "did you mean `words`?"), ("{words: {feild: n}}", "did you mean `field`?")],
)
def test_a_mistyped_processor_is_reported_with_its_line(room, monitor, entry, message):
    checked = monitor("validate", room.section(f"url: https://paper.example/\nprocessors:\n  - {entry}\n"))

    assert "news.yaml:3:" in checked.stdout
    assert message in checked.stdout
