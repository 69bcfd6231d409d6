"""Odd pages take work in proportion to their size. It is counted in function calls where it can be."""

import cProfile
import json
import pstats
import random
import time
import unicodedata
from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.article.metadata.structured_data import StructuredData
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.text import clean
from airflow_provider_monitor.extract.gallery.detect_json import json_slideshows
from airflow_provider_monitor.extract.listing.listing import Listing, merge_headlines
from airflow_provider_monitor.model.page import Page

URL = "https://news.example.com/"
DIV = '<div class="card"><h3><a href="/news/plan-1{0:03}">Council votes on plan {0}</a></h3>'
LINK = '<a class="card" href="/news/plan-1{0:03}"><div><h3>Council votes on plan {0}</h3>'


def page(markup):
    return Page(URL, markup.encode(), datetime(2027, 1, 2, tzinfo=UTC))


def headlines(markup, title):
    config = SectionConfig(url=URL, filters={"title": title})
    return list(merge_headlines(Listing(page(markup), config).headlines()).values())


def growth(read):
    """How many times the work it takes to read four times as much."""

    def calls(size):
        profile = cProfile.Profile()
        assert len(profile.runcall(read, size)) == size
        return pstats.Stats(profile).total_calls

    calls(4)  # imports and caches
    return calls(800) / calls(200)


def test_stacked_marks_are_normalised_as_any_text_is():
    letters = "ae\u1e69" + "\u0301\u0316\u0323\u0344\u0f73\u0f71\u093e\u034f\u0b47\u0b3e" * 9
    chance = random.Random(1)
    for text in ("".join(chance.choices(letters, k=200)) for _ in range(200)):
        assert clean(text) == unicodedata.normalize("NFC", text)


def test_half_a_million_stacked_marks_do_not_take_minutes():
    start = time.process_time()
    assert clean("a" + "\u0301\u0316" * 250_000) == "á" + "\u0316" * 250_000 + "\u0301" * 249_999
    assert time.process_time() - start < 20


@pytest.mark.parametrize(
    ("card", "title"),
    [
        (DIV, ".card"),
        (DIV, {"css": ".card", "url": "a"}),
        (LINK, ".card"),
        (LINK, {"css": ".card", "url": "a"}),
    ],
)
def test_unclosed_cards(card, title):
    assert growth(lambda size: headlines("".join(map(card.format, range(size))), title)) < 5


def test_an_unclosed_card_keeps_a_story_that_the_card_around_it_passes_over():
    cards = [DIV.format(number) for number in range(100)]
    cards[5] = '<div class="card"><a href="/obituary">Ann Lee</a>'
    assert f"{URL}obituary" in [headline.url for headline in headlines("".join(cards), ".card")]


def test_an_unclosed_card_has_its_own_picture_and_not_a_later_one():
    cards = [LINK.format(number) + f'<img src="/{number}.jpg">' * (number % 2) for number in range(100)]
    assert [headline.image for headline in headlines("".join(cards), ".card")[:2]] == [None, f"{URL}1.jpg"]


def test_a_graph_of_many_references():
    def authors(size):
        people = [{"@id": f"#{number}", "name": f"Ann Lee {number}"} for number in range(size)]
        article = {"@type": "NewsArticle", "author": [{"@id": person["@id"]} for person in people]}
        script = f'<script type="application/ld+json">{json.dumps({"@graph": [article, *people]})}</script>'
        return list(StructuredData(Html(page(script))).texts("author"))

    assert growth(authors) < 5


def test_many_attributes_that_hold_slides():
    def shows(size):
        slides = json.dumps([{"caption": f"Caption {n}", "url": f"/{n}.jpg"} for n in range(3)])
        return list(json_slideshows(Html(page(f"<div data-x='{slides}'>Some text</div>" * size))))

    assert growth(shows) < 5
