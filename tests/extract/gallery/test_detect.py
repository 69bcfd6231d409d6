import json
from datetime import UTC, datetime
from html import escape

import pytest

from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.gallery.caption_lines import with_slides
from airflow_provider_monitor.extract.gallery.gallery import find_slides, find_slideshows, slides_and_prose
from airflow_provider_monitor.model.article import Article
from airflow_provider_monitor.model.page import Page

SITE = "https://news.example.com"
NOW = datetime(2027, 1, 2, tzinfo=UTC)
NAMES = ("crane", "quay", "ferry")
PROSE = "<p>" + "The port authority met on Monday to settle who pays for the dredging. " * 5 + "</p>"
FIGURE = '<figure><img src="{src}"><figcaption>{text}</figcaption></figure>'


def caption(name):
    return f"The {name} seen from the lighthouse."


EXPECTED = [(f"{SITE}/{name}.jpg", caption(name)) for name in NAMES]
ITEMS = [{"url": f"/{name}.jpg", "caption": caption(name)} for name in NAMES]


def each(template, names=NAMES):
    return "".join(template.format(src=f"/{name}.jpg", text=caption(name), name=name) for name in names)


def page(markup):
    return Html(
        Page(f"{SITE}/port/dredging", f"<article><h1>Dredging</h1>{PROSE}{markup}</article>".encode(), NOW)
    )


def script(value):
    return f'<script type="application/json">{json.dumps(value)}</script>'


def streamed(value):
    text = f'1:I["chunk"]\n5:["$","div",null,{json.dumps(value)}]\n'
    return "".join(
        f"<script>self.__next_f.push([1,{json.dumps(part)}])</script>" for part in (text[:70], text[70:])
    )


def found(markup):
    html = page(markup)
    return [
        (slide.image, slide.caption)
        for slide in with_slides(
            Article(url=html.url, fetched_at=html.page.fetched_at), *slides_and_prose(html)
        ).slides
    ]


def box(name, *content):
    return f'<div class="{name}">{"".join(content)}</div>'


IMG = '<img src="{src}">'
NOTE = '<p class="caption">{text}</p>'
LIGHTBOX_LINK = '<a href="{src}" data-fancybox data-caption="{text}">' + IMG + "</a>"

IN_MARKUP = {
    "block gallery": f'<figure class="wp-block-gallery has-nested-images">{each(FIGURE)}</figure>',
    "classic gallery": box("gallery", each(f'<div><a href="/?attachment_id=1">{IMG}</a>{NOTE}</div>')),
    "tiled rows": box("tiled-gallery", box("", each(FIGURE, NAMES[:2])), box("", each(FIGURE, NAMES[2:]))),
    "captions in attributes": box("gallery", each('<p><img src="{src}" data-image-caption="{text}"></p>')),
    "slider with thumbnails": box(
        "swiper",
        box("swiper-wrapper", each(box("swiper-slide", '<img data-src="{src}"><p>{text}</p>'))),
        box("strip", each('<p><img src="/t/{name}-x.jpg"></p>')),
    ),
    "looping slider": box("slick-track", each(box("slick-cloned", FIGURE), NAMES[2:]), each(box("", FIGURE))),
    "backgrounds": box("flickity", each('<div style="background: url({src})"><p>{text}</p></div>')),
    "blurred backdrops": box("splide__list", each(box("", IMG, '<img src="{src}?w=20">', NOTE))),
    "captions in their own list": box(
        "slideshow", box("", each(IMG)), box("captions", each("<p>{text}</p>"))
    ),
    "pictures and captions in turn": box("gallery", each(IMG + NOTE)),
    "alternative texts": box("carousel", each('<img src="{src}" alt="{text}">')),
    "lightbox links": each(LIGHTBOX_LINK + PROSE),
    "a page for each slide": box("gallery", each('<p><a href="dredging/{name}">' + IMG + "</a>{text}</p>")),
    "a photo essay": box("essay", each(FIGURE + PROSE)),
    "lightbox template": box("gallery", f"<template>{each(FIGURE)}</template>"),
}

IMAGE_OBJECTS = [{"contentUrl": item["url"], "description": item["caption"]} for item in ITEMS]
GALLERY_BLOCK = {"type": "gallery", "title": "Port", "canonical_url": "/g/1", "content_elements": ITEMS}
TEASERS = [{"title": caption(name), "url": f"/news/{name}", "image": f"/{name}.jpg"} for name in NAMES]

IN_JSON = {
    "linked data": script({"@type": "ImageGallery", "associatedMedia": IMAGE_OBJECTS}),
    "page state": script({"props": {"page-props": {"story": {"photoGallery": {"items": ITEMS}}}}}),
    "story blocks": script({"content_elements": [{"type": "text", "content": "Prose."}, GALLERY_BLOCK]}),
    "pictures that the page does not show": script({"story": {"images": ITEMS}}),
    "streamed state": streamed({"slides": ITEMS}),
    "attribute": f'<div data-gallery="{escape(json.dumps(ITEMS))}"></div>',
}

NO_SLIDESHOW = {
    "inline figures": each(FIGURE + PROSE),
    "a few figures in a row": box("", each(FIGURE)),
    "inline figures that enlarge": each(f"<figure>{LIGHTBOX_LINK}{NOTE}</figure>{PROSE}"),
    "inline figures repeated in linked data": each(FIGURE + PROSE) + script({"image": ITEMS}),
    "linked cards": box("swiper", each('<a href="/news/{name}">' + FIGURE + "</a>")),
    "cards with headlines": box("carousel", each(box("", IMG, '<h3><a href="/{name}">Sold</a></h3>', NOTE))),
    "cards of a sister subdomain": box(
        "carousel", each(box("", IMG, '<h3><a href="//sport.example.com/{name}">Sold</a></h3>', NOTE))
    ),
    "cards with linked pictures": box("slider", each('<p><a href="/{name}">' + IMG + "</a>{text}</p>")),
    "related galleries": box("related", box("gallery", each(FIGURE))),
    "chapters of a long read": box("slides", each(box("slide", IMG, "<h2>{name}</h2>", PROSE * 3))),
    "a menu in JSON": script({"slider": [{"title": name, "image": f"/{name}.jpg"} for name in NAMES]}),
    "logos": box("carousel", each('<img src="{src}" alt="{name} logo">')),
    "teasers in JSON": script({"carousel": TEASERS}),
    "another story's gallery": script({"feed": [{"headline": "Other", "url": "/other", "gallery": ITEMS}]}),
}


@pytest.mark.parametrize("markup", IN_MARKUP.values(), ids=IN_MARKUP)
def test_slideshows_are_found_in_markup(markup):
    assert found(markup) == EXPECTED


@pytest.mark.parametrize("markup", IN_JSON.values(), ids=IN_JSON)
def test_slideshows_are_found_in_json_with_a_filter_that_finds_them_again(markup):
    assert found(markup) == EXPECTED
    [show] = find_slideshows(page(markup))
    assert find_slides([page(markup)], [show.filter]) == show.slides


@pytest.mark.parametrize("markup", NO_SLIDESHOW.values(), ids=NO_SLIDESHOW)
def test_teasers_and_illustrations_make_no_slideshow(markup):
    assert found(markup) == []


def test_a_long_run_of_figures_is_a_vertical_gallery():
    assert len(found(f"<div>{each(FIGURE, [*NAMES, 'tug', 'buoy'])}</div>")) == 5


def test_each_format_gives_its_slide_elements():
    markup = (
        IN_MARKUP["looping slider"] + PROSE + f'<div class="gallery">{each(FIGURE, ["tug", "buoy"])}</div>'
    )
    tags = [[element.tag for element in show.elements] for show in find_slideshows(page(markup))]
    assert tags == [["div"] * 3, ["figure"] * 2]


def test_json_adds_only_the_slides_that_the_markup_lacks():
    items = [item | {"url": f"/originals/{i}.jpg"} for i, item in enumerate(ITEMS[:2])] + ITEMS[2:]
    assert (
        found(f'<div class="gallery">{each(FIGURE, NAMES[:2])}</div>' + script({"slides": items})) == EXPECTED
    )


def test_a_paragraph_stays_in_the_text_when_a_caption_repeats_it():
    html = page(f"<p>{caption('crane')}</p>" + IN_MARKUP["block gallery"])
    story = Article(url=html.url, fetched_at=NOW, text="\n".join(map(caption, ["crane", *NAMES])))
    assert with_slides(story, *slides_and_prose(html)).text == caption("crane")


def test_deep_nesting_does_not_exhaust_the_stack():
    assert found(box("gallery", each("<div>" * 1500 + FIGURE + "</div>" * 1500))) == EXPECTED


@pytest.mark.parametrize("gap", ["", "\n  "])
def test_a_gallery_is_found_in_a_string_that_a_script_parses(gap):
    assert (
        found(f"<script>s = JSON.parse({gap}{json.dumps(json.dumps({'gallery': ITEMS}))})</script>")
        == EXPECTED
    )
