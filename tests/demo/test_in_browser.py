import pytest
from playwright.sync_api import expect, sync_playwright

from airflow_provider_monitor.demo.stories import Feature
from airflow_provider_monitor.fetch.chromium import find_chromium


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        chromium = playwright.chromium
        yield chromium.launch(executable_path=find_chromium(chromium.executable_path)).new_page()


@pytest.mark.parametrize("redesigned", [False, True])
def test_javascript_builds_the_culture_section(paper, base_url, configs, get, tab, redesigned):
    if redesigned:
        paper.redesign()
    assert b"<article" not in get("/culture/").body
    tab.goto(f"{base_url}/culture/")
    tab.click("text=Load more" if redesigned else configs["culture"].pagination.more)
    expect(tab.locator("article h3")).to_have_text([story.title for story in paper.listed("culture", 2)])
    assert tab.locator(configs["culture"].filters.title[0].css).count() == (0 if redesigned else 16)


def test_the_slider_gives_one_caption_for_each_click(paper, base_url, configs, get, tab):
    story, slider = paper.publish("culture", Feature.CLICK_SLIDER), configs["culture"].filters.gallery[-1]
    assert story.captions[1] not in get(story.path).body.decode()
    tab.goto(base_url + story.path)
    for caption in story.captions[1:]:
        tab.click(slider.click)
        expect(tab.locator(slider.css)).to_have_text(caption)
    expect(tab.locator(slider.click)).to_be_disabled()


@pytest.mark.parametrize("redesigned", [False, True])
def test_front_page_stories_stand_under_their_headings(paper, base_url, tab, redesigned):
    if redesigned:
        paper.redesign()
    tab.goto(base_url)
    headings = [(heading.bounding_box(), heading.inner_text()) for heading in tab.locator("h2").all()]
    for story in paper.listed("front"):
        link = tab.locator(f'h3 a[href="{story.path}"]').bounding_box()
        above = [
            (box["y"], text)
            for box, text in headings
            if box["y"] < link["y"] and box["x"] <= link["x"] < box["x"] + box["width"]
        ]
        assert max(above)[1] == story.group
