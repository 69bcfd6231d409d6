import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.response.needs_browser import RenderReason, render_reason
from airflow_provider_monitor.pipeline.run_kinds.preview import article_in
from airflow_provider_monitor.ui.workbench.matches import matches_on
from tests.extract.gallery.test_detect import (
    FIGURE,
    IN_JSON,
    IN_MARKUP,
    ITEMS,
    NAMES,
    NO_SLIDESHOW,
    SITE,
    box,
    caption,
    each,
    page,
    script,
)

CAPTIONS = list(map(caption, NAMES))
SLIDER = box("gallery", each(FIGURE))


def config(*gallery):
    return SectionConfig(url=SITE, filters={"content": "article", "gallery": gallery})


def captions(markup, *gallery):
    return [slide.caption for slide in article_in([page(markup)], config(*gallery)).slides]


@pytest.mark.parametrize(
    "markup",
    [SLIDER, SLIDER.replace(".jpg", ".svg"), script({"gallery": ITEMS}), SLIDER + script({"gallery": ITEMS})],
    ids=["markup", "drawings", "json", "both"],
)
def test_auto_finds_slides_beside_a_content_filter(markup):
    story = article_in([page(markup)], config("auto"))
    assert (story.extracted_by, [slide.caption for slide in story.slides]) == ("filter", CAPTIONS)
    assert "lighthouse" not in story.text
    assert not captions(markup)


ALL_PAGES = IN_MARKUP | IN_JSON | NO_SLIDESHOW | {"drawings": SLIDER.replace(".jpg", ".svg")}


@pytest.mark.parametrize("markup", ALL_PAGES.values(), ids=ALL_PAGES)
def test_auto_finds_what_a_section_without_filters_finds(markup):
    assert (
        article_in([page(markup)], config("auto")).slides
        == article_in([page(markup)], SectionConfig(url=SITE)).slides
    )


def test_json_that_completes_a_gallery_follows_it_wherever_its_script_is():
    assert captions(script({"gallery": ITEMS}) + box("gallery", each(FIGURE, NAMES[:2])), "auto") == CAPTIONS


def test_a_lone_picture_is_no_gallery():
    assert not captions(each(FIGURE, ["crane"]), "auto")


def test_a_written_filter_keeps_its_reading_and_auto_adds_the_rest_in_page_order():
    essay = box("essay", each(FIGURE.replace("<figure>", '<figure title="Our {name}">'), ["tug", "buoy"]))
    written = {"css": ".essay figure", "caption": {"attr": "title"}}
    assert captions(SLIDER + essay, written, "auto") == [*CAPTIONS, "Our tug", "Our buoy"]


def test_an_empty_gallery_box_asks_for_the_browser_unless_the_slides_are_in_json():
    empty = box("gallery") + '<script src="/app.js"></script>'
    assert render_reason(page(empty), config("auto")) is RenderReason.GALLERY
    assert render_reason(page(empty + script({"gallery": ITEMS})), config("auto")) is None


def test_an_empty_gallery_box_asks_for_the_browser_also_where_the_content_filter_misses():
    markup = (
        f'<p>{"The tide turned at noon. " * 12}</p><div class="gallery"></div><script src="/a.js"></script>'
    )
    missing = SectionConfig(url=SITE, filters={"content": ".gone", "gallery": "auto"})

    assert render_reason(page(markup), missing) is RenderReason.GALLERY


def test_the_workbench_shows_what_auto_matches():
    found = matches_on(page(SLIDER), config("auto"))[-1]
    assert (found.locator, found.number, len(found.positions)) == ("auto", 3, 3)
