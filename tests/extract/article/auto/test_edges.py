# ruff: noqa: E501  (a sample of a page stays on one line)
"""Parts of an article that stand at the edge of its text, or are folded away or oddly named."""

import pytest

from tests.extract.article.auto.test_layouts import HEAD, MORE, STORY, paragraphs

LONG = " ".join(MORE[:3])
ADVERT = '<div class="ad">Advertisement</div>'
TEASERS = "".join(
    f'<li><a href="/{n}">Council votes on the lighthouse for the {n}th time</a></li>' for n in "4567"
)
READ_ALSO = '<p>Read also: <a href="/vote">Council votes on the lighthouse again</a></p>'
FACTS = f"<aside><h3>The survey</h3>{paragraphs(MORE[:2])}</aside>"


def story(inside="", after=""):
    return f'<main><article>{HEAD}<div class="text">{paragraphs(STORY)}{inside}</div>{after}</article></main>'


@pytest.mark.parametrize(
    ("markup", "ending"),
    [
        (story(after=f'{ADVERT}<div class="rest"><p>{LONG}</p></div>'), [LONG]),
        (story(after=f'<div><p>{LONG} Ask <a href="/who">the mayor</a>.</p></div>'), [f"{LONG} Ask the mayor."]),
        (story(after=f'<ul>{TEASERS}</ul><div class="rest">{paragraphs(MORE[:2])}</div>'), MORE[:2]),
        (story(after=f'<div class="text cookie-law">{paragraphs(MORE[:3])}</div>'), MORE[:3]),
        (story(f'{READ_ALSO}<p>The owner, <a href="/acme">Acme</a>, agreed.</p>'), ["The owner, Acme, agreed."]),
        (story(f"{READ_ALSO}<blockquote><p>{MORE[0]}</p></blockquote>"), MORE[:1]),
        (story('<div><table><tr><td><a href="/a">Acme</a></td><td>won again</td></tr></table></div>'), ["Acme won again"]),
        (story(after=f'<section><ol><li>{MORE[0]} <a href="#r1">↩</a></li></ol></section>'), [f"{MORE[0]} ↩"]),
        (story(FACTS), ["The survey", *MORE[:2]]),
        (story(after=FACTS), ["The survey", *MORE[:2]]),
        (story("<div><table><tr><td>Acme</td><td>12</td></tr></table></div>"), ["Acme 12"]),
        (
            story('<div><blockquote><p>Well done, Acme <a href="https://t.test/1">t.test/1</a></p></blockquote></div>'),
            ["Well done, Acme t.test/1"],
        ),
        (story(after="<div><em>Correction: It is Acme.</em></div>"), ["Correction: It is Acme."]),
        (story().replace("</main>", f"{ADVERT}<article>{paragraphs(MORE)}</article></main>"), MORE),
        (
            f"<main>{HEAD}<div>{paragraphs(STORY)}</div>"
            '<figure><img src="/a.jpg"><figcaption>The quay at dawn.</figcaption></figure></main>',
            ["The quay at dawn."],
        ),
    ],
)  # fmt: skip
def test_the_end_of_an_article_is_kept(read, markup, ending):
    assert read(markup).text.split("\n") == STORY + ending


def test_a_closing_box_with_a_link_to_another_story_is_no_fact_box(read):
    assert read(story(f"<aside><h3>Elsewhere</h3><ul>{TEASERS}</ul></aside>")).text.split("\n") == STORY


def test_a_closing_table_of_teasers_is_dropped(read):
    cells = (
        f'<td><a href="/{n}">Council votes on the lighthouse again</a><br>{MORE[n]}</td>' for n in range(3)
    )
    rows = "".join(f"<tr>{cell}</tr>" for cell in cells)
    text = paragraphs(f"{LONG} {line}" for line in STORY)
    assert read(story(f"{text}<div><table>{rows}</table></div>")).text.endswith(f"{LONG} {STORY[-1]}")


@pytest.mark.parametrize("name", ["share-price", "social-affairs", "comment-piece", "follow-up"])
def test_a_name_does_not_condemn_a_paragraph_with_a_link(read, name):
    inset = f'<div class="{name}"><p>{LONG} So says <a href="https://gov.test/">a report</a>.</p></div>'
    assert f"{LONG} So says a report." in read(story(inset + paragraphs(MORE[3:]))).text.split("\n")


@pytest.mark.parametrize(
    ("inset", "line"),
    [
        (f"<blockquote><p>{LONG}</p><footer>Jane Doe, Acme</footer></blockquote>", "Jane Doe, Acme"),
        ("<div><div><time>2001</time> Acme buys the old quay</div></div>", "2001 Acme buys the old quay"),
        ("<p>3 May 2026, 10:05: the ferry hits the quay</p>", "3 May 2026, 10:05: the ferry hits the quay"),
        (
            '<figure><img src="/a.jpg"><button>Show</button><figcaption hidden>The quay.</figcaption></figure>',
            "The quay.",
        ),
        (
            '<figure><img src="/a.jpg"><figcaption>The quay. <a rel="author" href="/jo">Jo</a></figcaption></figure>',
            "The quay. Jo",
        ),
    ],
)  # fmt: skip
def test_a_short_line_among_the_paragraphs_is_kept(read, inset, line):
    assert line in read(story(inset + paragraphs(MORE[3:]))).text.split("\n")


def test_an_interview_keeps_its_first_question(read):
    turns = "".join(
        f"<div>And then, {n}?</div><div class=answer><p>{text}</p></div>" for n, text in enumerate(STORY)
    )
    assert read(f"<article>{HEAD}<div>{turns}</div></article>").text.split("\n")[:2] == [
        "And then, 0?",
        STORY[0],
    ]


def test_an_accordion_is_unfolded(read):
    fold = f'<h3><button aria-expanded="false">Who surveys?</button></h3><div hidden><p>{MORE[0]}</p></div>'
    text = read(story(f"<div>{fold}</div>{paragraphs(MORE[1:])}")).text
    assert text.split("\n") == [*STORY, "Who surveys?", *MORE]


def test_the_folded_end_of_a_paragraph_is_kept(read):
    folded = f'<p>{MORE[5]} <span style="display: none">{LONG}</span></p><button>Read more</button>'
    assert read(story(folded)).text.split("\n") == [*STORY, f"{MORE[5]} {LONG}"]


@pytest.mark.parametrize(
    ("link", "is_kept"), [("?post={0}#p{0}", True), ("#p{0}", True), ("/news/{0}", False)]
)
def test_posts_beside_a_live_blogs_introduction_are_kept_unless_they_lead_away(read, link, is_kept):
    posts = "".join(
        f'<article><time>1{n}:00</time><h2><a href="{link.format(n)}">News {n}</a></h2><p>{text}</p></article>'
        for n, text in enumerate(MORE)
    )
    lines = read(story().replace("</main>", f"<div>{posts}</div></main>")).text.split("\n")
    assert [line for line in lines if line in STORY + MORE] == STORY + MORE * is_kept
    assert ("News 3" in lines) == is_kept
