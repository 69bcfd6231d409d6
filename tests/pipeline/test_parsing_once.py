"""Each stage does its own work, and a page is parsed no more often than it must be."""

import os

import pytest

from airflow_provider_monitor.extract.dom import html
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.runner import run_stage
from tests.small_paper import article, prose, titles_of

MANY = [f"/story-{n:02}x" for n in range(40)]


@pytest.fixture
def parsed(monkeypatch, tmp_path):
    """Counts the whole pages that this process and its forks have parsed since the last call."""
    log, parse = tmp_path / "parsed", html.parse_markup

    def noting(markup):
        if markup[:5] in ("<html", b"<html"):
            with log.open("a") as file:
                print(os.getpid(), file=file)
        return parse(markup)

    def count():
        lines = log.read_text().split() if log.exists() else []
        log.unlink(missing_ok=True)
        return len(lines)

    monkeypatch.setattr(html, "parse_markup", noting)
    return count


def publish(news, *last):
    for path in MANY:
        news.write(path, body=prose(path))
    news.list([*MANY, *last], more="<h2>top</h2>")


def test_a_listing_is_parsed_once_and_articles_are_extracted_by_filter_content(room, news, parsed):
    publish(news)
    run = room.start(
        news.section(
            "groups: [{selector: main, children: true, extractors: {name: h2}}]\nfetch: {concurrency: 1}"
        )
    )
    counts = {}

    for stage in Stage:
        run_stage(run, stage)
        counts[stage] = parsed()

    assert 20 <= counts.pop(Stage.FETCH) < 25
    assert {stage: count for stage, count in counts.items() if count} == {Stage.LISTING: 1, Stage.CONTENT: 40}
    assert {document["pocket"]["key"] for document in room.documents()} == {"top"}


def test_a_poll_from_before_an_edit_is_filtered_again(room, news):
    news.list(["/a", "/quiz"])
    run_stage(room.start(news.section()), Stage.LISTING)
    news.list(["/b"])

    room.run(news.section(filters="filters: {title: {css: li.story, exclude: quiz}, content: .body}\n"))

    assert room.titles() == titles_of("/a", "/b")


@pytest.mark.parametrize(("markup", "runs"), [('href="/long?page=2"', 1), ('HREF = "/long?page=2"', 2)])
def test_a_second_page_is_never_lost_in_a_long_run(room, news, markup, runs):
    news.write("/long", body=prose("first"), after=f"<a {markup}>2</a>")
    news.write("/long?page=2", body=prose("second"))
    publish(news, "/long")

    for _ in range(runs):
        assert not room.documents(url=f"{news.base}/long")
        room.run(news.section())

    [document] = room.documents(url=f"{news.base}/long")
    assert len(document["text"].split("\n")) == 6


def test_a_wordy_block_page_in_a_long_run_is_not_delivered(room, news, site):
    terms = (
        "<p>We and our partners use cookies to store and read information, for adverts and for measuring.</p>"
    )
    site.add("/walled", article("Before you continue", terms * 4, after="<button>Accept all</button>"))
    publish(news, "/walled")

    first, second = room.run(news.section()), room.run(news.section())
    assert first.reports[Stage.CONTENT].counts["to be fetched again"] == 1
    assert second.reports[Stage.FETCH].counts == {"failed": 1}
    news.write("/walled", body=prose("walled"))
    room.run(news.section())

    assert room.titles() == titles_of(*MANY, "/walled")
