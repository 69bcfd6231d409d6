import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.config.filters import TitleFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.listing.title_filter import apply_title_filter
from airflow_provider_monitor.model.headline import Pocket
from airflow_provider_monitor.model.page import Page

SITE = "https://news.example.com"
FERRY, BUDGET = "Night ferry returns to the harbour", "Council passes the winter budget"
CARD = f"""
<article class="teaser">
  <a href="/tag/transport">Transport</a>
  <a href="/ferry"><img src="/ferry.jpg" alt="A boat at the quay"></a>
  <h3><a href="/ferry"><span class="kicker">Harbour</span> <b>{FERRY}</b> <span>5 min ago</span></a></h3>
  <p class="summary">The first crossing in two years leaves on Friday.</p>
  <a href="/author/harbour-desk">Harbour Desk</a> <time datetime="2027-01-02T09:30">this morning</time>
  <a href="/ferry/comments">12 comments</a>
</article>"""


def headline_matches(markup, **keys):
    html = Html(Page(f"{SITE}/world/", markup.encode(), datetime(2027, 1, 2, 12, tzinfo=UTC)), "utf-8")
    config = SectionConfig(url=html.url, timezone="Europe/Madrid", language="es")
    return apply_title_filter(TitleFilter.model_validate(keys), html, config)


def found(markup, **keys):
    return [(s.headline.url.removeprefix(SITE), s.headline.title) for s in headline_matches(markup, **keys)]


@pytest.mark.parametrize("css", ["article", "h3", "h3 a", "h3 b", "article, h3"])
def test_the_match_may_be_the_card_the_link_or_a_part_of_it(css):
    [headline_match] = headline_matches(CARD, css=css)
    headline = headline_match.headline
    assert (headline.url, headline.title) == (f"{SITE}/ferry", FERRY)
    assert headline.subtitle == "The first crossing in two years leaves on Friday."
    assert headline.date.isoformat() == "2027-01-02T09:30:00+01:00"
    assert headline.image == f"{SITE}/ferry.jpg"
    assert headline_match.element.getparent().tag == "h3"


@pytest.mark.parametrize(
    "inside",
    [
        f'<a href="/ferry"><h4>Harbour</h4><h2>{FERRY}</h2><p>It leaves on Friday at ten.</p></a>',
        f'<a href="/ferry"><div>Harbour</div><div>{FERRY}</div><div>2 hours ago</div></a>',
        f'<h2>{FERRY}</h2><a href="/ferry">Read more</a>',
        f'<div class="top"><a href="/p">Port</a></div><div class="main"><a href="/ferry">{FERRY}</a></div>',
        f'<a href="/ferry"></a><div><span class="card__title">{FERRY}</span></div>',
        f'<a href="/ferry"><img src="/f.jpg" alt="{FERRY}"></a>',
        f'<a href="/harbour">Harbour</a> <a href="/ferry">{FERRY}</a>',
        f'<h2><a href="/ferry">{FERRY}</a></h2><p>As we said in <a href="/o">our report last year</a>.</p>',
    ],
)
def test_a_card_gives_its_one_story_under_its_own_title(inside):
    assert found(f'<div class="card">{inside}</div>', css=".card") == [("/ferry", FERRY)]


@pytest.mark.parametrize("keys", [{"css": "ul"}, {"css": "ul", "url": "a"}, {"regex": "<ul>(.*?)</ul>"}])
def test_a_match_that_wraps_a_list_gives_every_story(keys):
    markup = (
        f'<ul><li><a href="/ferry">{FERRY}</a><li><a href="/2027/7">Floods</a><li><a href="/b">停电</a></ul>'
    )
    assert found(markup, **keys) == [("/ferry", FERRY), ("/2027/7", "Floods"), ("/b", "停电")]


def test_only_links_to_the_page_itself_and_to_no_web_page_are_dropped():
    targets = [
        "#top",
        "/world/",
        "mailto:desk@example.com",
        "javascript:go()",
        "/tag/x",
        "https://other.example/",
    ]
    markup = "".join(f'<p><a href="{target}">Go</a></p>' for target in targets)
    assert found(markup, css="a") == [("/tag/x", "Go"), ("https://other.example/", "Go")]


def test_a_title_that_looks_like_a_number_is_still_a_title():
    assert found('<h2><a href="/review">1984</a></h2>', css="h2") == [("/review", "1984")]


def test_locators_replace_what_enhance_would_find():
    markup = """<div data-to="/ferry"><h2>Harbour</h2><b>Ferry back</b><i>From Friday</i>
        <u>3 de diciembre de 2026</u><span data-picture="/f.jpg"></span></div>"""
    image = {"css": "span", "attr": "data-picture"}
    [headline_match] = headline_matches(
        markup, css="div", url={"attr": "data-to"}, title="b", subtitle="i", date="u", image=image
    )
    headline = headline_match.headline
    assert (headline.url, headline.title, headline.subtitle) == (f"{SITE}/ferry", "Ferry back", "From Friday")
    assert (str(headline.date.date()), headline.image) == ("2026-12-03", f"{SITE}/f.jpg")


def test_without_enhance_only_the_link_is_read():
    [headline_match] = headline_matches(CARD, css="article", enhance=False)
    assert headline_match.headline.model_dump(exclude_defaults=True).keys() == {"url", "title", "found_by"}


@pytest.mark.parametrize(
    "pattern",
    [
        r'<h3><a href="(?P<url>[^"]+)">(?P<title>.*?)</a>',
        r'<h3><a href="([^"]+)">(.*?)</a>',
        r'<h3><a href="([^"]+)"',
        r'<h3><a href="[^"]+">(.*?)</a>',
        r"<h3>(.*?)</h3>",
        r"<h3>.*?</h3>",
    ],
)
def test_a_regex_finds_the_anchor_that_it_matched(pattern):
    link = '<a href="/f?a=1&amp;b=2">Fish &amp; chips</a>'
    [headline_match] = headline_matches(
        f"<!-- {link} --><nav>{link}</nav><h3>{link}</h3><p>{link}</p>", regex=pattern
    )
    assert (headline_match.headline.url, headline_match.headline.title) == (
        f"{SITE}/f?a=1&b=2",
        "Fish & chips",
    )
    assert headline_match.element.getparent().tag == "h3"


def test_json_objects_are_read_by_their_usual_keys_or_by_locators():
    items = [{"url": "/ferry", "title": FERRY, "short": "Ferry"}, {"link": "/budget", "headline": BUDGET}]
    markup = f'<script>window.state = {json.dumps({"items": items})}</script><a href="/ferry">Ferry</a>'
    assert found(markup, json="items") == [("/ferry", FERRY), ("/budget", BUDGET)]
    assert found(markup, json="items", title={"json": "short"})[0] == ("/ferry", "Ferry")
    assert [
        headline_match.element is None
        for headline_match in headline_matches(markup, json="items[].url || items[].link")
    ] == [False]
    assert headline_matches(markup, json="items")[1].element is None


def test_excluded_headlines_are_returned_with_the_reason():
    markup = '<a href="/sponsored/x">Mattresses</a><a href="/h">Horoscope</a><a href="/f">Ferry</a>'
    headlines = [
        s.headline for s in headline_matches(markup, css="a", exclude=["/sponsored/", "^Horo"], pocket="top")
    ]
    assert [h.excluded for h in headlines] == [
        "`exclude` matched '/sponsored/'",
        "`exclude` matched '^Horo'",
        None,
    ]
    assert headlines[2].pocket == Pocket(key="top")


@pytest.mark.parametrize("keys", [{"css": "ul"}, {"regex": '<a href="(.*?)"'}])
def test_a_very_long_listing_is_read_whole(keys):
    items = "".join(f'<li><a href="/n/{n}">Story {n}</a></li>' for n in range(10_000))
    assert len(set(found(f"<ul>{items}</ul>", **keys))) == 10_000


def test_enhance_does_not_import_dateparser():
    script = f"import runpy, sys; m = runpy.run_path({__file__!r}); m['found'](m['CARD'], css='article'); "
    subprocess.run([sys.executable, "-c", script + "assert 'dateparser' not in sys.modules"], check=True)


def test_deeply_nested_titles_do_no_harm():
    assert found('<a href="/ferry">' + '<span class="title">' * 1500 + FERRY, css="a") == [("/ferry", FERRY)]


@pytest.mark.parametrize("xpath", ["//h2/a/text()", "//h2/a/@href"])
def test_an_xpath_may_give_the_links_text_or_its_address(xpath):
    assert found(f'<h2><a href="/ferry">{FERRY}</a></h2>', xpath=xpath) == [("/ferry", FERRY)]


def test_a_block_with_a_lead_story_keeps_the_short_titles_below_it():
    markup = f'<section><h2><a href="/n/ferry">{FERRY}</a></h2><ul><li><a href="/n/floods">Floods</a></ul>'
    assert found(markup, css="section") == [("/n/ferry", FERRY), ("/n/floods", "Floods")]


def test_every_address_in_one_match_is_a_story_and_none_takes_anothers_title():
    rows = f'<div data-to="/ferry"><b>{FERRY}</b></div><div data-to="/budget"><b>{BUDGET}</b></div>'
    keys = {"css": "main", "url": {"css": "div", "attr": "data-to"}, "title": "b"}
    assert found(f"<main>{rows}</main>", **keys) == [("/ferry", None), ("/budget", None)]


def test_the_parts_of_a_list_that_a_regex_matches_are_read_on_each_card():
    markup = f'<ul><li><a href="/ferry">{FERRY}</a><li><a href="/budget">{BUDGET}</a></ul>'
    assert found(markup, regex="<ul>.*</ul>", url="a", title="a") == [("/ferry", FERRY), ("/budget", BUDGET)]
