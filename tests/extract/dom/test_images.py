from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.images import image_of
from airflow_provider_monitor.extract.dom.locate import Match
from airflow_provider_monitor.model.page import Page

SITE = "https://news.example.com"
PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACw="


def page(markup=""):
    return Html(Page(f"{SITE}/a", f"<main>{markup}</main>".encode(), datetime(2027, 1, 2, tzinfo=UTC)))


def picture(markup):
    html = page(markup)
    return image_of(html.root.find(".//main"), html)


@pytest.mark.parametrize(
    "markup",
    [
        '<img src="/quay.jpg">',
        '<figure><img src="/blur.gif" data-src="/quay.jpg"></figure>',
        '<img src="/tiny.jpg" data-lazy-src="/quay.jpg">',
        '<img src="/tiny.jpg" data-original="/quay.jpg">',
        '<img data-flickity-lazyload="/quay.jpg">',
        '<img data-lazy="true" src="/quay.jpg">',
        '<img src="/s.jpg" srcset="/m.jpg 600w, /quay.jpg 1200w,/s.jpg 300w">',
        '<img srcset="/s.jpg, /quay.jpg 2x, /m.jpg 1.5x">',
        f'<img src="{PIXEL}" srcset="{PIXEL}" data-srcset="/s.jpg 300w, /quay.jpg 900w">',
        f'<picture><source srcset="/quay.jpg"><img src="{PIXEL}"></picture>',
        '<img src="/tiny.jpg"><noscript><img src="/quay.jpg"></noscript>',
        '<img src="/img/placeholder-16x9.jpg"><noscript>&lt;img src="/quay.jpg"&gt;</noscript>',
        """<div style="color: red; background-image: url('/quay.jpg')"></div>""",
        '<div data-bg="/quay.jpg"></div>',
        '<img src="/count" width="1" height="1"><img src="/quay.jpg">',
        '<img src="/icons/zoom.svg"><img src="/quay.jpg">',
        '<a href="/quay.jpg">Enlarge</a>',
        '<video poster="/quay.jpg"><source data-src="/quay.mp4"></video>',
        '<amp-img src="/quay.jpg"></amp-img>',
    ],
)
def test_the_real_picture_is_found(markup):
    assert picture(markup) == f"{SITE}/quay.jpg"


def test_commas_inside_a_srcset_address_do_not_end_it():
    markup = '<img srcset="/w_300,c_fill/quay.jpg 300w, /w_900,c_fill/quay.jpg 900w">'
    assert picture(markup) == f"{SITE}/w_900,c_fill/quay.jpg"


@pytest.mark.parametrize(
    "markup",
    [f'<img src="{PIXEL}">', '<img src="/spacer.gif">', '<img src="javascript:void(0)">',
     '<img src="{{url}}">', '<a href="/story">Story</a>', '<iframe data-src="/player/1"></iframe>', "<img>"],
)  # fmt: skip
def test_a_placeholder_is_no_picture(markup):
    assert picture(markup) is None


@pytest.mark.parametrize(
    "match",
    [
        Match(text="/quay.jpg"),
        Match(text="/s.jpg 1x, /quay.jpg 2x"),
        Match(text="background: url(/quay.jpg) no-repeat"),
        Match(source='<img data-src="/quay.jpg">'),
        Match(data={"url": "/gallery/3", "renditions": {"wide": {"href": "/quay.jpg"}}}),
    ],
)
def test_a_match_may_name_its_picture_in_any_form(match):
    assert image_of(match, page()) == f"{SITE}/quay.jpg"


def test_words_are_not_taken_for_an_address():
    assert image_of(Match(text="No picture yet"), page()) is None
