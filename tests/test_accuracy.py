"""The accuracy scorer, on a corpus of two pages of our own."""

import gzip
import json
from datetime import datetime

import pytest

from benchmarks import accuracy, scoring
from tests.capture import pages

SITE = "https://news.example.com"
LINKS = [{"url": SITE + pages.path(number), "title": pages.title(number)} for number in range(8)]
STORY = {"url": LINKS[1]["url"], "title": pages.title(1), "text": "\n".join(pages.paragraphs(1))}


def save(file, body):
    file.write_bytes(gzip.compress(pages.page(body).page.body))


@pytest.fixture
def corpus(tmp_path):
    for kind, body, labels in (
        ("listings", pages.cards(range(8)), {"url": pages.URL, "links": LINKS, "optional": []}),
        ("articles", pages.article(1), STORY),
    ):
        (tmp_path / kind).mkdir()
        (tmp_path / kind / "truth.json").write_text(json.dumps({"harbour": labels}))
        save(tmp_path / kind / "harbour.html.gz", body)
    return tmp_path


@pytest.fixture
def score(corpus, capsys):
    def run(*options, only=("articles",)):
        status = accuracy.main([str(corpus), "--record", str(corpus / "record"), "--only", *only, *options])
        return status, capsys.readouterr().out

    return run


def test_the_record_has_a_line_a_page_and_keeps_the_kinds_not_run(corpus, score):
    assert score("--update", only=["listings"])[0] == score("--update")[0] == 0

    lines = [line.split("\t") for line in (corpus / "record").read_text().splitlines()]
    assert [(kind, id_, f1) for kind, id_, _, f1, *_ in lines] == [
        ("articles", "harbour", "f1=1"),
        ("listings", "harbour", "f1=1"),
    ]


def test_only_a_changed_page_is_reported(corpus, score):
    score("--update")
    assert score()[0] == 0

    save(corpus / "articles/harbour.html.gz", pages.article(1).replace("narrow", "wide"))
    status, printed = score()
    assert status == 1
    assert "articles harbour: output changed, f1 1.0000 -> 0.9" in printed


def test_pages_are_read_at_a_fixed_time(corpus, score):
    score("--dump", str(corpus / "dump"))

    [document] = json.loads((corpus / "dump/articles/harbour.json").read_text())["records"]
    assert datetime.fromisoformat(document["fetched_at"]) == datetime.fromisoformat(accuracy.SAVED_AT)


@pytest.mark.parametrize(
    ("spoil", "report"),
    [(lambda file: file.unlink(), "missing"), (lambda file: file.write_text("not gzip"), "crashed")],
)
def test_a_page_that_fails_is_never_recorded(corpus, score, spoil, report):
    spoil(corpus / "articles/harbour.html.gz")

    status, printed = score("--update")
    assert (status, (corpus / "record").exists()) == (1, False)
    assert f"articles harbour: {report}" in printed


def test_a_folder_that_is_no_corpus_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        accuracy.main([str(tmp_path)])
    assert "is no corpus" in capsys.readouterr().err


def test_optional_links_are_neither_hits_nor_strays():
    labels = {"links": LINKS[:4], "optional": [LINKS[4]["url"]]}
    found = [LINKS[0], LINKS[1] | {"title": "Read more"}, LINKS[4], LINKS[5]]

    assert scoring.listing(labels, found) == {"f1": 4 / 7, "precision": 2 / 3, "recall": 0.5, "titles": 0.5}


def test_a_story_in_no_group_is_not_misplaced():
    labels = {"links": LINKS[:4], "groups": [["Sport"], [None], ["Sport"], ["Sport"]]}
    pockets = [{"title": "SPORT"}, None, None, {"title": "Weather"}]
    found = [link | {"pocket": pocket} for link, pocket in zip(LINKS, pockets, strict=False)]

    assert scoring.groups(labels, found) == {"right": 0.5, "misplaced": 0.25}
