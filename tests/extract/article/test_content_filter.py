import subprocess
import sys

import pytest
from lxml import etree

from airflow_provider_monitor.config.filters import ContentFilter
from airflow_provider_monitor.extract.article.content_filter import filtered_lines
from airflow_provider_monitor.model.page import Role

BODY = """<main><div class="body"><!-- start --><p>The quay reopened.</p>
<div class="ad"><p>Buy a boat</p></div><p>Acme paid.</p><!-- end --></div></main>"""
CLEAN = "The quay reopened.\nAcme paid."


def test_the_first_filter_with_text_wins(read):
    story = read(
        '<div class="empty"> </div><p class="a">One</p><p class="b">Two</p>', content=[".empty", ".a", ".b"]
    )
    assert (story.text, story.extracted_by) == ("One", "filter")


def test_nested_matches_are_read_once(read):
    assert read("<div>One<div>Two</div></div><div>Three</div>", content="div").text == "One\nTwo\nThree"


def test_a_json_filter_keeps_paragraphs(read):
    markup = '<script>window.state = {"story": {"parts": ["One.\\nTwo.", "Acme <b>wins</b>"]}}</script>'
    assert read(markup, content={"json": "story.parts"}).text == "One.\nTwo.\nAcme wins"


@pytest.mark.parametrize(
    "target", [{"css": ".body"}, {"css": ".body p"}, {"regex": "<!-- start -->(.*?)<!-- end -->"}]
)
@pytest.mark.parametrize(
    "discard",
    [
        ".ad",
        "div",
        {"xpath": "//div[@class='ad']"},
        {"xpath": ".//div[@class='ad']"},
        {"xpath": "//div[@class='ad']/p/text()"},
        {"regex": '<div class="ad">.*?</div>'},
    ],
)
def test_any_locator_discards_from_any_filter(read, target, discard):
    story = read(BODY, content={**target, "discard": [discard]})
    assert (story.text, story.uncaptured) == (CLEAN, ())


def test_a_discard_may_name_what_stands_around_the_body(read):
    assert read(BODY, content={"css": ".body", "discard": "main .ad"}).text == CLEAN


def test_reading_leaves_the_shared_tree_alone(page, read):
    html = page(BODY)
    before = etree.tostring(html.root)
    read(html, content={"css": ".body", "discard": ".ad"})
    read(html)
    assert etree.tostring(html.root) == before


def test_a_page_that_no_filter_fits_is_read_automatically(page, read):
    markup = "<article><p>The harbour board met on Monday.</p></article>"
    story = read(markup, content=".gone")
    assert (story.text, story.extracted_by) == ("The harbour board met on Monday.", "auto")
    assert filtered_lines(page(markup), [ContentFilter(css=".gone")]) == []


@pytest.mark.parametrize(
    "markup", ["", '<div id="app"></div><script>start()</script>', "<frameset></frameset>"]
)
def test_a_page_without_text_is_partial(read, markup):
    story = read(markup)
    assert (story.text, story.flags) == ("", ("partial",))


def test_later_pages_are_appended_without_what_each_repeats(page, read):
    def part(text, role):
        return page(f"<div><p>Standfirst.</p>{text}<p>Sign-off.</p></div>", role=role)

    story = read(
        part("<p>One.</p><p>Yes.</p>", Role.ARTICLE),
        part("<p>Slide.</p>", Role.SLIDE),
        part("<p>Two.</p><p>Yes.</p><p>Acme.</p>", Role.CONTINUATION),
        content="div",
    )
    assert story.text.split() == ["Standfirst.", "One.", "Yes.", "Sign-off.", "Two.", "Yes.", "Acme."]


def test_an_empty_later_page_makes_the_article_partial(page, read):
    story = read("<p>One.</p>", page("", role=Role.CONTINUATION), content="p")
    assert (story.text, story.flags) == ("One.", ("partial",))


def test_a_filtered_page_with_ordinary_metadata_imports_nothing_heavy():
    program = """
import datetime, sys
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.article.article import read_article
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.model.page import Page
body = b'<h1>Quay</h1><time datetime="2027-01-02T09:30">today</time><p>One.</p>'
page = Page("https://news.example.com/a", body, datetime.datetime(2027, 1, 2, 12, tzinfo=datetime.UTC))
config = SectionConfig.model_validate({"url": page.url, "filters": {"content": "p"}})
print(read_article([Html(page)], config).published.hour, *{"dateparser"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["9"]
