import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.article.article import read_article
from tests.capture.pages import URL, article, link, page, title

ADVERT = '<div class="slot"><small>Advertisement</small> <b>Rope for sale</b></div>'
FACT = "The wall is two miles long, and was built of granite."


def read_with(between, content=".story-text"):
    config = SectionConfig.model_validate({"url": URL, "filters": {"content": content}})
    return read_article([page(article(1, between))], config)


@pytest.mark.parametrize(
    ("markup", "text", "selector"),
    [
        (ADVERT, "Advertisement Rope for sale", ".slot"),
        ('<div class="inset ad-unit">Rope for sale</div>', "Rope for sale", ".ad-unit"),
        ("<p>Anzeige</p>", "Anzeige", None),
        (f'<ul class="related"><li>{link(2)}</ul>', title(2), ".related"),
        (f"<aside><b>Read more</b><ul><li>{link(2)}</ul></aside>", f"Read more {title(2)}", None),
        (f'<div class="tile"><h3>{link(2)}</h3><p>It passed.</p></div>', f"{title(2)} It passed.", ".tile"),
        (f'{ADVERT}<div class="slot"><p>{FACT}</p></div>', "Advertisement Rope for sale", None),
    ],
)
def test_an_advert_or_a_teaser_box_is_named_and_stays_in_the_text(markup, text, selector):
    story = read_with(markup)
    assert (story.boilerplate.text, story.boilerplate.selector) == (text, selector)
    assert text in story.text.replace("\n", " ")


@pytest.mark.parametrize(
    "markup",
    [
        f'<aside class="sidebar"><h3>The wall</h3><p>{FACT}</p></aside>',
        f'<aside class="related-facts"><p>{FACT} See <a href="/wall">its history</a>.</p></aside>',
        f"<ul><li>{link(2)}<li>{link(3)}</ul>",
        f'<div class="promo"><blockquote><p>{FACT}</p>{link(2)}</blockquote></div>',
        f'<div class="ad-wrapper">{f"<p>{FACT}</p>" * 8}</div>',
        f'<div class="teaser"><p>{FACT}</p></div>',
        f"<p>As reported in {link(2)}, the vote was close.</p>",
        '<div class="advert"><script>show()</script></div>',
    ],
)
def test_the_articles_own_boxes_raise_no_alarm(markup):
    assert read_with(markup).boilerplate is None


def test_what_is_discarded_raises_no_alarm():
    assert read_with(ADVERT, {"css": ".story-text", "discard": ".slot"}).boilerplate is None


def test_what_a_regex_takes_is_looked_at_too():
    rule = {"regex": '<div class="story-text">(.*)</div></main>'}
    assert read_with(ADVERT, rule).boilerplate.selector == ".slot"
    assert read_with(ADVERT, rule | {"discard": ".slot"}).boilerplate is None


WINNERS = '<div class="body"><p>Winners:</p><h3>Retail</h3><ul><li>Acme</li></ul></div>'


@pytest.mark.parametrize("rule", [".body > p", {"xpath": "//div/p"}])
def test_lists_and_subheads_that_a_filter_skips_are_reported(read, rule):
    assert read(WINNERS, content=rule).uncaptured == ("Retail", "Acme")


def test_what_a_regex_skips_is_reported(read):
    markup = WINNERS.replace("Winners:", "These are the winners of the year:")
    assert read(markup, content={"regex": "<p>(.*?)</p>"}).uncaptured == ("Retail", "Acme")


FRAMED = f"""<nav><a href="/">Home</a></nav><article><h1>Prizes given</h1>
<p class="byline">By Harbour Desk</p><p class="standfirst">The jury sat for two days.</p>
<figure><img src="/jury.jpg"><figcaption>The jury at work</figcaption></figure>{WINNERS}
<div class="share"><a href="/share">Share this story with a friend</a></div>
<aside><figure><a href="/b"><img src="/b.jpg"></a><figcaption>Another story</figcaption></figure></aside>
</article><footer><p>All rights reserved by the publisher.</p></footer>"""


def test_a_standfirst_and_caption_outside_the_filter_are_reported(read):
    assert read(FRAMED, content=".body").uncaptured == ("The jury sat for two days.", "The jury at work")


def test_what_is_taken_discarded_or_read_as_a_field_is_not_reported(read):
    story = read(FRAMED, content={"css": ".body", "discard": "figure"}, fields={"summary": ".standfirst"})
    assert story.uncaptured == ()


def test_a_discard_by_regex_does_not_disturb_the_report(read):
    story = read(FRAMED, content={"css": ".body", "discard": {"regex": "<figure>.*?</figure>"}})
    assert story.uncaptured == ("The jury sat for two days.",)
