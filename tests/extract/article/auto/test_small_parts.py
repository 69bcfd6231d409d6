# ruff: noqa: E501  (a sample of a page stays on one line)
"""Short parts of an article that look like boilerplate, and the boilerplate that looks like them."""

import pytest

from tests.extract.article.auto.test_layouts import HEAD, MORE, STORY, paragraphs

POINTS = ["Acme wins the contract for the quay", "Work starts before the winter storms"]
LIST = f"<ul>{''.join(f'<li>{point}</li>' for point in POINTS)}</ul>"
COOKIES = "The bakery on the quay sold its last cookie on Monday, and Acme will take over the lease."
FIGURE = '<figure><img src="/a.jpg"><{tag} class="photo-credit">{text}</{tag}></figure>'


def story(above="", first="", among="", last=""):
    text = f"{first}{paragraphs(STORY[:2])}{among}{paragraphs(STORY[2:])}{last}"
    return f'<main><article>{above}{HEAD}<div class="text">{text}</div></article></main>'


@pytest.mark.parametrize(
    ("markup", "lines"),
    [
        (f"<div><p>{COOKIES}</p><button>Share</button></div>", [COOKIES]),
        (f"<p>{COOKIES} <button>Listen</button></p>", [COOKIES]),
        ('<div><img src="/a.jpg"><p class="photo-credit">Acme opens the quay</p></div>', ["Acme opens the quay"]),
        ("<div><p>This video needs your consent to cookies.</p><button>Accept</button></div>", []),
        ("<div><p>We use cookies to show this post.</p><button>Show it</button></div>", []),
        ('<p class="author">Jane Doe, Northport</p>', ["Jane Doe, Northport"]),
        (FIGURE.format(tag="div", text="Jane Doe opens the new quay"), ["Jane Doe opens the new quay"]),
        (FIGURE.format(tag="span", text="The quay at dawn."), ["The quay at dawn."]),
        (FIGURE.format(tag="div", text="Jane Doe for The Harbour Times"), []),
        (FIGURE.format(tag="div", text="Photo courtesy of the harbour board"), []),
    ],
)  # fmt: skip
def test_what_stands_among_the_paragraphs(read, markup, lines):
    assert read(story(among=markup)).text.split("\n") == STORY[:2] + lines + STORY[2:]


@pytest.mark.parametrize(
    ("markup", "lines"),
    [
        (LIST, POINTS),
        (f'<div class="key-points"><h2>Key points</h2>{LIST}</div>', POINTS),
        (f'<div class="key-points">{paragraphs(POINTS)}</div>', POINTS),
        (f'<div class="summary"><p>{MORE[0]}</p></div>', MORE[:1]),
        (f'<div class="related">{LIST}</div>', []),
        ('<ul><li><a href="/a">Council votes on the lighthouse again</a></li><li><a href="/b">Ferry fares rise for the third time</a></li></ul>', []),
        ("<ul><li>News</li><li>Harbour</li></ul>", []),
    ],
)  # fmt: skip
def test_what_stands_above_the_headline(read, markup, lines):
    assert read(story(above=markup)).text.split("\n") == lines + STORY


@pytest.mark.parametrize("line", ["Acme wins", "Northport, by the sea", "Rovers 2 United 1", "<b>Acme wins</b>", "<em>Jane Doe is the harbour master</em>"])  # fmt: skip
@pytest.mark.parametrize("tag", ["p", "div"])
@pytest.mark.parametrize("edge", ["first", "last"])
def test_a_short_line_at_the_edge_is_kept(read, edge, tag, line):
    markup = story(**{edge: f"<p>{line}</p>"}).replace("<p>", f"<{tag}>").replace("</p>", f"</{tag}>")
    lines = read(markup).text.split("\n")
    assert len(lines) == len(STORY) + 1
    assert lines[0 if edge == "first" else -1] in line


def test_each_letter_keeps_its_signature(read):
    names = [f"Jane Doe, Pier {number}" for number in range(len(STORY))]
    letters = (f'<p>{text}</p><p class="author">{name}</p>' for text, name in zip(STORY, names, strict=True))
    text = read(f'<article>{HEAD}<div class="text">{"".join(letters)}</div></article>').text
    assert text.split("\n") == [line for pair in zip(STORY, names, strict=True) for line in pair]
