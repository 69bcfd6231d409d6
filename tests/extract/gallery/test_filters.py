import json
from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.gallery.caption_lines import with_slides
from airflow_provider_monitor.extract.gallery.gallery import find_slides, read_gallery
from airflow_provider_monitor.model.article import Article, Slide
from airflow_provider_monitor.model.page import Page

SITE = "https://news.example.com"
NOW = datetime(2027, 1, 2, tzinfo=UTC)
CRANE = Slide(image=f"{SITE}/crane.jpg", caption="The new crane at dawn.", credit="Harbour Desk")


def page(markup):
    return Html(Page(f"{SITE}/a", f"<body>{markup}".encode(), NOW))


def config(*filters):
    return SectionConfig(url=SITE, filters={"gallery": filters})


def slides(markup, *filters):
    pages = [markup] if isinstance(markup, str) else markup
    return find_slides(list(map(page, pages)), config(*filters).filters.gallery)


def captions(markup, *filters):
    return [slide.caption for slide in slides(markup, *filters)]


def figure(name, caption=None, classes=""):
    inside = f'<img src="/{name}.jpg"><figcaption>{caption or name}</figcaption>'
    return f'<figure class="{classes}">{inside}</figure>'


def story(*lines, **values):
    return Article(url=f"{SITE}/a", fetched_at=NOW, text="\n".join(lines), **values)


@pytest.mark.parametrize(
    "inside",
    [
        '<figcaption>The new crane at dawn. <span class="credit">Harbour Desk</span></figcaption>',
        '<figcaption><i class="count">2</i>The new crane at dawn.<button>More</button></figcaption>'
        '<p class="photoCredit">Harbour Desk</p>',
        '<p class="caption-credit">2/9 The new crane at dawn. <i class="credit">Harbour Desk</i></p>',
        '<p>Photo 2 of 9</p><p>The new crane at dawn.</p><p class="copyright">Harbour Desk</p>',
        '<a data-caption="&lt;p&gt;The new crane at dawn.&lt;/p&gt;" data-credit="Harbour Desk">Enlarge</a>',
    ],
)
def test_picture_caption_and_credit_are_found_without_locators(inside):
    assert slides(f'<li><img src="/blur.gif" data-src="/crane.jpg">{inside}</li>', "li") == [CRANE]


@pytest.mark.parametrize(
    ("inside", "caption", "credit"),
    [
        ("A crane. <span>© Harbour Desk</span>", "A crane.", "© Harbour Desk"),
        ("A crane.<br>Photo: Harbour Desk", "A crane.", "Photo: Harbour Desk"),
        ("<p>A crane.</p><p>Harbour Desk/Reuters</p>", "A crane.", "Harbour Desk/Reuters"),
        ("The offices of <a>Reuters</a>", "The offices of Reuters", None),
        ("Photo: The crane that Acme sold on Monday.", "Photo: The crane that Acme sold on Monday.", None),
        ("3/4 of the fleet is in port.", "3/4 of the fleet is in port.", None),
    ],
)
def test_an_unnamed_credit_is_set_apart_only_when_it_is_plainly_one(inside, caption, credit):
    [slide] = slides(figure("crane", inside), "figure")
    assert (slide.caption, slide.credit) == (caption, credit)


@pytest.mark.parametrize(
    "rule",
    [
        {"css": "li", "image": {"attr": "data-big"}, "caption": "p", "credit": "i"},
        {"xpath": "//li", "image": {"xpath": "@data-big"}, "caption": {"xpath": "p/text()"}, "credit": "i"},
        {"regex": r'<li data-big="(?P<image>.*?)"><p>(?P<caption>.*?)<i>(?P<credit>.*?)</i>'},
        {"json": "album.items"},
        {"json": "album.items", "image": {"json": "photo.url"}, "caption": {"json": "caption.html"}},
    ],
)
def test_every_kind_of_locator_reads_slides(rule):
    item = {
        "photo": {"url": "/crane.jpg"},
        "caption": {"html": f"<p>{CRANE.caption}</p>"},
        "credit": CRANE.credit,
    }
    markup = f"""<li data-big="/crane.jpg"><p>The new crane at dawn.<i>Harbour Desk</i></p></li>
        <script>window.state = {json.dumps({"album": {"items": [item]}})};</script>"""
    assert slides(markup, rule) == [CRANE]


def test_a_long_caption_without_spaces_is_no_credit():
    text = "港の新しいクレーンは月曜日の夜明けに北側の岸壁へ到着し、来月から稼働する予定だと市は発表した"
    assert captions(figure("crane", f'<span class="credit">{text}</span>'), "figure") == [text]


def test_a_regex_without_groups_is_read_as_markup():
    assert captions(figure("crane") + figure("quay"), {"regex": "<figure.*?</figure>"}) == ["crane", "quay"]


def test_a_regex_reads_the_strings_of_a_script():
    markup = r"<script>show([{src: '\/crane.jpg', text: 'Acme\'s caf\u00e9'}])</script>"
    found = slides(markup, {"regex": r"src: '(?P<image>.*?)', text: '(?P<caption>.*?)'}"})
    assert found == [Slide(image=CRANE.image, caption="Acme's café")]


def test_curled_quotes_do_not_make_a_caption_another():
    found = with_slides(story("Acme’s crane"), [CRANE.replace(caption=f"Acme{mark}s crane") for mark in "'‘"])
    assert (found.text, found.captions) == ("", ["Acme's crane"])


def test_all_formats_apply_in_page_order():
    data = json.dumps({"slides": [{"src": "/buoy.jpg", "caption": "buoy"}]})
    markup = f"""{figure("crane", classes="tall")}<script>{data}</script><b data-x="/tug.jpg">tug</b>
        {figure("quay", classes="wide")}{figure("ferry", classes="tall")}"""
    filters = ".wide", {"regex": r'<b data-x="(?P<image>.*?)">(?P<caption>.*?)<'}, ".tall", {"json": "slides"}
    assert captions(markup, *filters) == ["crane", "buoy", "tug", "quay", "ferry"]


def test_later_pages_add_their_slides():
    states = [figure("crane"), figure("crane") + figure("quay"), figure("ferry"), figure("crane")]
    assert captions(states, "figure") == ["crane", "quay", "ferry"]


@pytest.mark.parametrize("clone", ["slick-cloned", "swiper-slide-duplicate", "splide__slide--clone"])
def test_clones_neither_repeat_nor_reorder_slides(clone):
    real = figure("crane", classes="swiper-slide-duplicate-next") + figure("quay")
    markup = figure("quay", classes=clone) + real + figure("crane", classes=clone)
    assert captions(markup, "figure") == ["crane", "quay"]


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        ("/crane.jpg", "/crane-300x200.jpg", 1),
        ("/crane.jpg?w=300", "/crane.webp?w=900&quality=80", 1),
        ("/w_300,c_fill/crane.jpg", "/w_900/crane.jpg", 1),
        ("/thumbs/crane.jpg", "/large/crane.jpg", 1),
        ("/media/crane.jpg", "/resize?url=%2Fmedia%2Fcrane.jpg&w=640", 1),
        ("/crane-1.jpg", "/crane-2.jpg", 2),
        ("/17/large.jpg", "/18/large.jpg", 2),
        ("/picture?id=1", "/picture?id=2", 2),
        ("/img_1201.jpg", "/img_1202.jpg", 2),
    ],
)
def test_one_caption_makes_one_slide_only_for_one_picture(one, other, count):
    markup = "".join(f'<li><img src="{image}">The crane</li>' for image in (one, other))
    assert len(slides(markup, "li")) == count


def test_one_picture_under_two_captions_loses_neither():
    assert captions(figure("crane", "At dawn") + figure("crane", "Sold to Acme"), "figure") == [
        "At dawn",
        "Sold to Acme",
    ]


def test_copies_of_a_slide_complete_each_other():
    copies = [
        CRANE.replace(caption="The new crane…", credit=None),
        CRANE.replace(caption=None),
        CRANE.replace(credit=None),
    ]
    assert with_slides(story(slides=copies[:1]), copies[1:]).slides == (CRANE,)


def test_slides_without_any_caption_make_no_gallery():
    assert with_slides(story("Prose."), [CRANE.replace(caption=None)]) == story("Prose.")


@pytest.mark.parametrize(
    "lines",
    [
        ["The new crane at dawn."],
        ["2/9", "The new crane at dawn.", "Harbour Desk"],
        ["2The new crane at dawn. (Photo: Harbour Desk)"],
        ["2The new crane at dawn. Harbour"],
        ["The new crane", "at dawn.Harbour Desk"],
    ],
)
def test_captions_leave_the_text_with_their_credits(lines):
    found = with_slides(story("Before.", *lines, "After.", uncaptured=(*lines, "Aside.")), [CRANE])
    assert (found.text, found.uncaptured) == ("Before.\nAfter.", ("Aside.",))


def test_prose_that_quotes_a_caption_or_names_its_author_stays():
    before = story("The new crane at dawn. It is sold.", "The new crane", "Harbour Desk")
    assert with_slides(before, [CRANE]).text == before.text


def test_a_paragraph_stays_when_a_caption_repeats_it():
    html = page(f"<p>Acme buys.</p><p>More.</p>{figure('crane', 'Acme buys.')}")
    found = read_gallery(story("Acme buys.", "More.", "Acme buys."), [html], config("figure"))
    assert (found.text, found.captions) == ("Acme buys.\nMore.", ["Acme buys."])


def test_a_story_of_captions_alone_is_whole():
    assert with_slides(story(flags=("partial", "paywalled")), [CRANE]).flags == ("paywalled",)


def test_a_story_that_is_partial_for_another_reason_stays_so():
    once = with_slides(story(CRANE.caption, flags=("partial",)), [CRANE])
    assert once.flags == ("partial",)
    assert with_slides(once, [CRANE]) == once
