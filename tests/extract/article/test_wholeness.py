import json

import pytest

LINES = [
    f"The harbour board heard on day {day} that the northern quay needs new piles before the winter storms."
    for day in range(12)
]
HEAD = "<title>Quay needs repair</title><h1>Quay needs repair</h1>"


def paragraphs(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


PAGE = f"""<article>{HEAD}<div class="lead">{paragraphs(LINES[:2])}</div>
<div class="rest">{paragraphs(LINES[2:])}</div></article>"""


@pytest.mark.parametrize(
    "rule", [".lead", {"regex": '"lead">(.*?)</div>'}, {"xpath": "(//p)[position() < 3]"}]
)
def test_a_filter_that_misses_most_of_the_body_is_obeyed_but_flagged(read, rule):
    story = read(PAGE, content=rule)
    assert (story.text.split("\n"), story.flags) == (LINES[:2], ("partial",))
    assert story.uncaptured == tuple(LINES[2:])


@pytest.mark.parametrize("discard", [".rest", {"regex": '(?s)<div class="rest">.*?</div>'}])
@pytest.mark.parametrize("css", [".lead", "article div"])
def test_what_a_filter_discards_is_not_missing(read, css, discard):
    story = read(PAGE, content={"css": css, "discard": [discard]})
    assert (story.text.split("\n"), story.flags) == (LINES[:2], ())


def test_comments_beside_a_filters_text_are_not_missing(read):
    assert read(PAGE.replace("rest", "comments"), content=".lead").flags == ()


@pytest.mark.parametrize("name", ["sidebar", "related", "comments"])
def test_a_marked_body_is_read_whatever_its_box_is_named(read, name):
    body = f'<div class="{name}"><span itemprop="articleBody">{"<br><br>".join(LINES[6:])}</span></div>'
    story = read(f"<article>{HEAD}<div>{paragraphs(LINES[:6])}</div>{body}</article>")
    assert (story.text.split("\n"), story.flags) == (LINES, ())


@pytest.mark.parametrize(("words", "flags"), [(220, ()), (900, ("partial",))])
def test_a_text_far_below_the_stated_word_count_is_flagged(read, words, flags):
    stated = json.dumps({"@type": "NewsArticle", "wordCount": words})
    assert read(f'<script type="application/ld+json">{stated}</script>{PAGE}').flags == flags
