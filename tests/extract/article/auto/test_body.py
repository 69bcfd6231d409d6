import json
from dataclasses import replace

import pytest

from airflow_provider_monitor.extract.article.auto.body import find_body
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.html import Html

SENTENCES = [
    f"The harbour board heard on {day} that the northern quay needs new piles before the first winter storms."
    for day in ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
]


def paragraphs(sentences):
    return "".join(f"<p>{sentence}</p>" for sentence in sentences)


def article(inside="", above="", below=""):
    return f"""<title>Quay needs repair</title><body><nav><a href="/">Home</a></nav>
    <article><h1>Quay needs repair</h1>{above}
    <div class="text">{paragraphs(SENTENCES[:3])}{inside}{paragraphs(SENTENCES[3:])}</div>{below}</article>
    <footer><p>All rights reserved by the publisher of this newspaper.</p></footer>"""


@pytest.mark.parametrize(
    ("markup", "lines"),
    [
        ("<h3>Retail</h3><ul><li>Acme</li><li>Globex</li></ul>", ["Retail", "Acme", "Globex"]),
        ('<table><tr><td class="date">May</td><td>Acme</td></tr></table>', ["May Acme"]),
        ('<h2 id="share-price">Shares fall</h2>', ["Shares fall"]),
        ('<h2><a href="https://acme.test/">Acme Crane</a></h2>', ["Acme Crane"]),
        (
            '<p><a href="/b">The board had warned of this in its report</a>.</p>',
            ["The board had warned of this in its report."],
        ),
        ('<p>It said so on <a href="https://t.test/">Telegram</a>.</p>', ["It said so on Telegram."]),
        ('<p>"Sign up for it," <a href="/b">it</a> said.</p>', ['"Sign up for it," it said.']),
        ("<p>Related costs rose.</p>", ["Related costs rose."]),
        ("<div>He said no!</div>", ["He said no!"]),
        ("<div>“Who pays?”</div>", ["“Who pays?”"]),
        ("<div>他拒绝了。</div>", ["他拒绝了。"]),
        ("<div><span>A</span><p>cme built the quay.</p></div>", ["Acme built the quay."]),
        ('<p>Said <span class="author">the clerk</span>.</p>', ["Said the clerk."]),
        ("<blockquote><p>We will pay.</p><footer>Acme</footer></blockquote>", ["We will pay.", "Acme"]),
        ("<aside><h4>Facts</h4><p>Acme built the quay.</p></aside>", ["Facts", "Acme built the quay."]),
        (
            '<button><figure><img src="/q.jpg"><figcaption>Acme crane</figcaption></figure></button>',
            ["Acme crane"],
        ),
        (
            '<div><img src="/q.jpg">' + '<div class="caption">Acme crane</div>' * 2 + "</div>",
            ["Acme crane"],
        ),
    ],
)
def test_the_articles_own_parts_are_kept_in_order(read, markup, lines):
    assert read(article(markup)).text.split("\n") == [*SENTENCES[:3], *lines, *SENTENCES[3:]]


@pytest.mark.parametrize(
    "markup",
    [
        '<div class="adSlot">Boats at half price, this week only, in all our yards</div>',
        "<p>Advertisement</p>",
        "<div>Loading player...</div>",
        '<ul><li><a href="https://sport.example.com/b">Rowers win the cup</a></ul>',
        '<p>Read also: <a href="/b">Ferry fares rise for the third year</a></p>',
        '<h3>More</h3><ul><li><a href="/b">Ferry fares rise</a></li><li><a href="/c">New pier</a></li></ul>',
        '<div><h3><a href="/b">Ferry fares rise</a></h3><p>Islanders will pay more from May.</p></div>',
        '<div><p>Get the morning briefing every day.</p><input type="email"></div>',
        '<p><em>Sign up for <a href="/mail">our newsletter</a> and miss nothing.</em></p>',
        "<div>Updated 2 January 2027, 12:03</div>",
        '<span class="sr-only">Skip</span>',
        "<p>Lesen Sie auch:</p>",
        '<p>À lire aussi : <a href="https://sister.test/b">Le bac coûtera plus cher en mai</a></p>',
        '<p>Tides at your fingertips. Download our <a href="https://store.test/">app</a> today.</p>',
        "<div><p>This video needs your consent to cookies from its host.</p><button>Allow</button></div>",
        '<div><a href="#after">Go past the post that is embedded at this place</a></div>',
        '<blockquote><p><a href="/b">Ferry fares rise for the third year</a></p></blockquote>',
        '<figure><img src="/q.jpg"><figcaption>Photo: Harbour Desk</figcaption></figure>',
    ],
)
def test_boilerplate_between_paragraphs_is_left_out(read, markup):
    assert read(article(markup)).text.split("\n") == SENTENCES


def test_only_links_to_the_sites_own_domains_are_left_out(read):
    links = '<ul><li><a href="https://sport.daily.co.uk/b">Rowers win the cup</a></ul>'
    edition = '<link rel="alternate" hreflang="en-gb" href="https://www.daily.co.uk/a">'
    assert "Rowers" not in read(edition + article(links)).text
    assert "Rowers" in read(article(links)).text


def test_two_sites_with_the_same_subdomain_are_not_one_site(page):
    markup = article('<ul><li><a href="https://sport.rival.com/b">The full report</a></ul>')
    html = Html(replace(page(markup).page, url="https://sport.daily.com/a"))
    assert "The full report" in find_body(ArticlePage(html)).lines()


def test_the_standfirst_and_first_caption_are_kept_but_not_the_byline(read):
    above = """<p class="dek">Piles are rotten</p><p class="byline">By Harbour Desk</p>
    <figure><img src="/blur.gif" data-src="/quay.jpg"><figcaption>Acme crane</figcaption></figure>"""
    story = read(article(above=above))
    assert story.text.split("\n") == ["Piles are rotten", "Acme crane", *SENTENCES]
    assert story.image == "https://news.example.com/quay.jpg"


def test_comments_are_left_out_however_long(read):
    comments = paragraphs(f"Reader {n} thinks that {SENTENCES[0].swapcase()}" for n in range(30))
    assert read(article(below=f'<section id="comments">{comments}</section>')).text.split("\n") == SENTENCES


def test_a_body_in_several_boxes_is_read_whole(read):
    boxes = (
        f'<div class="sidebar-grid"><div class="text">{paragraphs(part)}</div></div>'
        for part in (SENTENCES[:4], SENTENCES[4:])
    )
    assert read(f"<article><h1>Quay</h1>{''.join(boxes)}</article>").text.split("\n") == SENTENCES


def test_an_unclosed_box_does_not_take_the_article_with_it(read):
    markup = f'<article><h1>Quay</h1>{paragraphs(SENTENCES[:3])}<div class="cta">{paragraphs(SENTENCES[3:])}'
    assert read(markup).text.split("\n") == SENTENCES


def test_paragraphs_made_of_line_breaks_are_read(read):
    markup = f'<table><tr><td><a href="/">Home</a></td><td>{"<br><br>".join(SENTENCES)}</td></tr></table>'
    assert read(markup).text.split("\n") == SENTENCES


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<h1>A long headline on a short story</h1><p>One.</p><a rel="next" href="/a?p=2">Next</a>', "One."),
        (
            "<div>Deal with Acme<h3>Next</h3><p><span>G</span>lobex buys <nobr>Init-Tech</nobr></p></div>",
            "Deal with Acme\nNext\nGlobex buys Init-Tech",
        ),
        ("<p>Nord&shy;bank and Glo&#8203;bex&nbsp;AG</p>", "Nordbank and Globex AG"),
        ('<figure><img src="/quay.jpg"><figcaption>Acme crane</figcaption></figure>', "Acme crane"),
    ],
)
def test_tiny_pages_lose_nothing(read, markup, text):
    assert read(markup).text == text


def test_a_body_that_only_a_script_would_show_is_read_from_json_ld(read):
    stated = json.dumps({"@type": "NewsArticle", "articleBody": "\n".join(SENTENCES)})
    markup = f'<script type="application/ld+json">{stated}</script><div id="app"></div>'
    assert read(markup).text.split("\n") == SENTENCES


def test_the_body_names_its_containers_and_what_it_skips(page):
    html = page(article('<div class="ad">Boats</div>', above='<p class="dek">Piles are rotten</p>'))
    body = find_body(ArticlePage(html))
    assert [element.get("class") for element in body.containers] == ["dek", "text"]
    assert [element.get("class") for element in body.skipped] == ["ad"]


def test_a_slideshows_captions_move_out_of_the_text(read):
    captions = ["The quay in spring", "The quay in summer", "The quay in autumn"]
    slides = (
        f'<figure><img src="/{n}.jpg"><figcaption>{text}</figcaption></figure>'
        for n, text in enumerate(captions)
    )
    story = read(article(f'<div class="gallery">{"".join(slides)}</div>'))
    assert (story.captions, story.text.split("\n")) == (captions, SENTENCES)


@pytest.mark.parametrize(
    ("markup", "line"),
    [
        ("She was the head of <em>Reuters</em>", "She was the head of Reuters"),
        ("The crane fell on Monday. <em>Reuters</em>", "The crane fell on Monday."),
    ],
)
def test_an_agency_that_ends_a_sentence_is_no_credit(read, markup, line):
    assert line in read(article(f"<p>{markup}</p>")).text.split("\n")
