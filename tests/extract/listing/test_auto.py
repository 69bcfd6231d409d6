from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.listing.auto.classify import Explanation, find_headlines
from airflow_provider_monitor.model.page import Page

SITE = "https://news.example.com"
CONFIG = SectionConfig(url=SITE)
MENU = (
    '<nav><a href="/world">World</a><a href="/sport">Sport</a><a href="/guide">A guide to all we do</a></nav>'
)
FRONT = f"""<body class="nav-open">{MENU}
<div class="hero"><h1><a href="/news/mayor-resigns">Mayor resigns</a></h1></div>
<article><h2><a href="/news/night-ferry-returns">Night ferry returns to the harbour</a></h2>
  <a href="/tag/boats">Boats</a> <a href="/author/harbour-desk">Harbour Desk</a></article>
<article><h2><a href="/news/winter-budget-passes">Council passes the winter budget</a></h2>
  <p>It follows <a href="/files/plan">a plan drawn up last spring</a> by the treasury.</p></article>
<div class="ad"><a href="/offers/best-mattress-of-the-year">The best mattress of the year is here</a></div>
<aside><ul><li><a href="/news/bridge-shut-for-repairs">Old bridge is shut for a month of repairs</a>
  <li><a href="/news/floods">Floods</a>
  <li><a href="/news/school-wins-chess-cup">Hill school wins the county chess cup</a></ul></aside>
<a href="/page/2">Older stories from this section</a>
<footer><a href="/how-we-use-your-data">How we use your data</a></footer>"""


def page(markup, site=SITE):
    return Html(Page(f"{site}/", markup.encode(), datetime(2027, 1, 2, tzinfo=UTC)), "utf-8")


def titles(markup):
    return [each.headline.title for each in find_headlines(page(markup), CONFIG)]


def test_hero_grid_and_side_list_are_found_with_their_short_titles():
    assert titles(FRONT) == [
        "Mayor resigns",
        "Night ferry returns to the harbour",
        "Council passes the winter budget",
        "Old bridge is shut for a month of repairs",
        "Floods",
        "Hill school wins the county chess cup",
    ]


def test_every_other_link_has_its_reason():
    explanation = Explanation(page(FRONT), CONFIG)
    assert {link.url.removeprefix(SITE): link.reason for link in explanation.left_out} == {
        "/world": "in a menu",
        "/sport": "in a menu",
        "/guide": "in a menu",
        "/tag/boats": "a tag or category",
        "/author/harbour-desk": "an author's page",
        "/files/plan": "a link within running text",
        "/offers/best-mattress-of-the-year": "an advert",
        "/page/2": "pagination",
        "/how-we-use-your-data": "in the footer",
    }
    assert explanation.segmenters[f"{SITE}/news/night-ferry-returns"] == "semantic"
    assert explanation.segmenters[f"{SITE}/news/floods"] == "list"


@pytest.mark.parametrize(
    "words",
    [
        ["Ferry returns", "Budget passes"],
        ["夜间渡轮恢复运营", "预算通过"],
        ["عودة العبارة", "إقرار الميزانية"],
    ],
)
@pytest.mark.parametrize("item", ["{}", "<p>{}</p>", "<h2>{}</h2>"])
def test_a_small_page_of_plain_links_is_a_listing(words, item):
    links = (f'<a href="/{name}">{text}</a> ' for name, text in zip("ab", words, strict=True))
    assert titles(MENU + "".join(map(item.format, links))) == words


def test_an_empty_shell_has_no_headlines():
    shell = '<div id="app"></div><div><a href="/arts">Arts</a> <a href="/food">Food</a></div>'
    assert titles(MENU + shell) == []


def test_a_press_review_may_link_to_other_sites():
    links = (
        f'<li><a href="https://paper{n}.example/2027/01/02/x">Paper {n} reports on the ferry</a>'
        for n in range(4)
    )
    assert len(titles("".join(links))) == 4


def test_a_story_shown_twice_is_seen_twice():
    again = '<ol><li><a href="/news/night-ferry-returns">Night ferry returns to the harbour</a></ol>'
    assert titles(FRONT + again).count("Night ferry returns to the harbour") == 2


def test_a_masthead_is_not_taken_for_a_small_pages_stories():
    masthead = '<header><a href="/w">World news</a><a href="/s">Sport news</a></header>'
    stories = '<p><a href="/a">Ferry back</a><p><a href="/b">Bus late</a>'
    assert titles(masthead + stories) == ["Ferry back", "Bus late"]


@pytest.mark.parametrize(
    ("site", "other", "reasons"),
    [
        ("news.example.com", "sport.example.com", []),
        ("www.example.com", "example.co.uk", []),
        ("www.example.com", "sport.example.web.id", []),
        ("sport.daily.com", "sport.rival.com", ["on another site"]),
        ("daily.web.id", "rival.web.id", ["on another site"]),
        ("daily.blogspot.com", "rival.blogspot.com", ["on another site"]),
    ],
)
def test_a_site_is_known_by_the_name_before_its_public_suffix(site, other, reasons):
    own = "".join(f'<li><a href="/news/{1000 + n}">Council votes on plan {n}</a>' for n in range(4))
    link = f'<li><a href="https://{other}/news/2000">Night ferry returns to the harbour</a>'
    explanation = Explanation(page(own + link, f"https://{site}"), CONFIG)
    assert [link.reason for link in explanation.left_out] == reasons


@pytest.mark.parametrize("name", ["ad", "adverts", "advertorial", "taboola"])
def test_an_advert_has_the_same_names_as_in_an_article(name):
    assert titles(FRONT.replace('class="ad"', f'class="{name}"')) == titles(FRONT)


@pytest.mark.parametrize(
    ("link", "prose"),
    [
        ("Ferry back", "The harbour office is closed for repairs until the spring."),
        ("渡轮复航", "港口办公室因维修关闭至明年春天。"),
    ],
)
def test_a_single_plain_link_is_a_story_only_on_a_page_with_no_other_text(link, prose):
    markup = f'<div><a href="/a">{link}</a></div>'
    assert (titles(markup), titles(f"{markup}<p>{prose}</p>")) == ([link], [])
