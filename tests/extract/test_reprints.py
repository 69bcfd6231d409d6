from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.extract.reprints import (
    is_reprint,
    is_traceable,
    keys_of,
    keys_to_seek,
    keys_to_store,
)
from airflow_provider_monitor.model.article import Article
from airflow_provider_monitor.pipeline.articles.documents_and_digests import documents_of
from tests.small_paper import prose


def text(topic, paragraphs=3):
    return prose(topic, paragraphs).replace("<p>", "").replace("</p>", "\n").strip()


def document(body, title, site="one", **more):
    article = Article(
        url="https://example.com/", fetched_at=datetime.now(UTC), title=title, text=body, **more
    )
    return documents_of(article, None, site, f"{site}/news")[0]


def edited(body):
    return " ".join("other" if n % 20 == 19 else word for n, word in enumerate(body.split(" ")))


def with_quotes(own, marks):
    return "\n".join([text(own, 2), *(marks.format(line) for line in text("statement", 5).splitlines())])


def with_figures(first):
    return "\n".join(f"{line} {first + n}" for n, line in enumerate(text("form", 6).splitlines()))


WHOLE = text("wire", 9)
LINES = WHOLE.splitlines()
TITLE, OTHER_TITLE = "Ferry pilot leaves the quay", "Cargo crane reaches its berth"
CHINESE = "".join(chr(0x4E00 + n * 37 % 2000) + "，" * (n % 12 == 11) for n in range(660))


@pytest.mark.parametrize(
    ("whole", "copy"),
    [
        (WHOLE, WHOLE),
        (WHOLE, "\n".join(LINES[:3])),
        (WHOLE, "\n".join(LINES[3:6])),
        (WHOLE, edited(WHOLE)),
        (WHOLE, f"SELWEN (Wire) - {WHOLE.upper()}\n{text('footer', 1)}"),
        (WHOLE.replace("tide", "tide's"), WHOLE.replace("tide", "tide’s")),
        (CHINESE, CHINESE[:240].replace("，", ", ")),
    ],
    ids=["retitled", "first third", "middle third", "edited", "credited", "other quotes", "chinese"],
)
def test_a_copy_and_its_original_find_each_other(whole, copy):
    for first, later in ((whole, copy), (copy, whole)):
        assert keys_to_store(keys_of(first), taken=()) & set(keys_to_seek(keys_of(later)))
        assert is_reprint(document(first, TITLE), document(later, "Wire", site="two"))


@pytest.mark.parametrize(
    ("one", "other", "title"),
    [
        (with_quotes("ours", "“{}”"), with_quotes("theirs", '"{}"'), TITLE),
        (with_quotes("ours", "‘{}’"), with_quotes("theirs", "'{}'"), TITLE),
        (with_quotes("ours", "„{}“"), with_quotes("theirs", "«{}»"), TITLE),
        (with_quotes("ours", "{}"), with_quotes("theirs", "{}"), OTHER_TITLE),
        (with_figures(10), with_figures(20), TITLE),
        (WHOLE, LINES[0], TITLE),
    ],
    ids=["double quotes", "single quotes", "other quotes", "same ending", "other figures", "teaser"],
)
def test_shared_words_alone_make_no_reprint(one, other, title):
    assert not is_reprint(document(one, TITLE), document(other, title, site="two"))


def test_a_short_opening_before_the_same_ending_is_no_reprint():
    ours, theirs = (
        " ".join(text(topic).split()[:28]) + f".\n{text('profile')}" for topic in ("ours", "theirs")
    )
    assert not is_reprint(document(ours, TITLE), document(theirs, OTHER_TITLE, site="two"))


def test_a_notice_under_unrelated_headlines_is_no_reprint():
    notice = text("cookies")
    assert not is_reprint(document(notice, "Mayor resigns"), document(notice, "Storm closes schools", "two"))


def test_titles_with_other_figures_are_other_stories():
    twelve = document(WHOLE, "Ferry returns for 12 days")
    assert not is_reprint(twelve, document(WHOLE, "Ferry returns for 15 days", "two"))
    assert is_reprint(twelve, document(f"{WHOLE} For 12 days.", "Ferry takes 200 a night", "two"))


def test_one_site_must_repeat_nearly_all():
    original, partly = document(WHOLE, TITLE), "\n".join([*LINES[:6], text("new")])
    assert is_reprint(original, document(partly, TITLE, site="two"))
    assert not is_reprint(original, document(partly, TITLE))
    assert is_reprint(original, document(WHOLE, OTHER_TITLE))


def test_only_whole_articles_are_traced():
    assert is_traceable(document(WHOLE, TITLE))
    assert not is_traceable(document(WHOLE, TITLE, flags=("paywalled",)))
    assert not is_traceable(document(f"{WHOLE} […]", TITLE))
    assert not is_traceable(document(LINES[0], TITLE))


def test_keys_are_the_same_in_every_release():
    assert keys_of("The night ferry returns to the quay, at last.") == [135691546203041]
