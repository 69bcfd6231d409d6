"""Pages whose data holds more of the article than their markup."""

import json

import pytest

from tests.extract.article.auto.test_layouts import HEAD, MORE, STORY, paragraphs

TITLE = "Quay needs repair"
WHOLE = STORY + MORE


def declaring(body, shown):
    data = json.dumps({"@type": "NewsArticle", "articleBody": body})
    return f'<script type="application/ld+json">{data}</script><article>{HEAD}{paragraphs(shown)}</article>'


def embedding(story, shown=WHOLE[:1]):
    data = json.dumps({"props": {"pageProps": {"story": story}}})
    script = f'<script id="__NEXT_DATA__" type="application/json">{data}</script>'
    return f"<article>{HEAD}{paragraphs(shown)}</article>{script}"


@pytest.mark.parametrize("shown", [WHOLE[:9], WHOLE[3:], WHOLE[:4] + WHOLE[7:], WHOLE[:5]])
@pytest.mark.parametrize("body", ["\n".join(WHOLE), paragraphs(WHOLE), " ".join(WHOLE)])
def test_what_the_page_lacks_of_its_declared_body_is_put_in_its_place(read, body, shown):
    story = read(declaring(body, shown))
    assert (story.text.replace("\n", " "), story.flags) == (" ".join(WHOLE), ())


def test_what_only_the_page_shows_is_kept_too(read):
    own = "Globex would not say whether it will bid for any of the work."
    assert read(declaring("\n".join(WHOLE), [own, *WHOLE[:9]])).text.split("\n") == [own, *WHOLE]


def test_a_lost_quotation_keeps_its_marks(read):
    whole = [f"“{line}”" for line in WHOLE]
    assert read(declaring(" ".join(whole), whole[::2])).text.split("\n") == whole


@pytest.mark.parametrize("name", ["“Acme”", ""])
def test_a_declared_body_that_differs_in_details_adds_nothing(read, name):
    body = "\n".join(line.replace("Acme", name) for line in WHOLE) + "\nSign up for our newsletter."
    assert read(declaring(body, WHOLE)).text.split("\n") == WHOLE


@pytest.mark.parametrize(
    "data",
    [
        {"title": TITLE, "body": paragraphs(WHOLE)},
        {"headline": TITLE, "paragraphs": WHOLE},
        {"title": {"rendered": TITLE}, "content": {"rendered": paragraphs(WHOLE)}},
        {"title": TITLE, "blocks": [{"type": "p", "children": [{"text": line}]} for line in WHOLE]},
    ],
)
def test_a_body_in_a_sites_own_json_is_taken_and_flagged(read, data):
    story = read(embedding(data))
    assert (story.text.split("\n"), story.flags) == (WHOLE, ("partial",))


@pytest.mark.parametrize(
    "data", [{"title": TITLE, "body": paragraphs(STORY)}, {"title": "Ferry fares rise", "body": MORE}]
)
def test_json_with_the_same_text_or_another_story_changes_nothing(read, data):
    story = read(embedding(data, STORY))
    assert (story.text.split("\n"), story.flags) == (STORY, ())
