"""The shipped configs, run on the pages that they were written for."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from airflow_provider_monitor.config.loader import load_fleet
from airflow_provider_monitor.demo.stories import SECTIONS, Feature
from airflow_provider_monitor.extract.article.article import read_article
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import locate, select
from airflow_provider_monitor.extract.gallery.gallery import read_gallery
from airflow_provider_monitor.extract.listing.title_filter import apply_title_filter, exclusion
from airflow_provider_monitor.model.page import Role


def headlines(config, html):
    return [
        (headline_match.headline.url, headline_match.headline.title)
        for title_filter in config.filters.title
        for headline_match in apply_title_filter(title_filter, html, config)
        if not exclusion(title_filter.exclude, headline_match.headline)
    ]


def test_the_repositorys_configs_are_the_shipped_ones():
    fleet = load_fleet([Path(__file__).parents[2] / "section_configs" / "demo"])
    assert {section.id for section in fleet.sections} == {f"demo/{name}" for name in ("front", *SECTIONS)}


@pytest.mark.parametrize("section", ["front", "local", "business", "sport"])
def test_title_filters_find_the_listed_stories_and_no_advert(paper, base_url, configs, read, section):
    html = read(configs[section].url[0].removeprefix(base_url))
    found = headlines(configs[section], html)
    while following := select("a[rel=next]", html.root):
        html = read(following[0].get("href"))
        found += headlines(configs[section], html)
    assert "/sponsored/" in html.source
    assert found == [(base_url + story.path, story.title) for story in paper.listed(section, pages=99)]


@pytest.mark.parametrize("section", SECTIONS)
def test_title_filters_read_the_archive_too(paper, base_url, configs, read, section):
    day = date(2027, 1, 10)
    html = read(configs[section].backfill.url.format(date=day).removeprefix(base_url))
    expected = [(base_url + story.path, story.title) for story in paper.stories(section, day)]
    assert headlines(configs[section], html) == expected != []


def test_business_blocks_contain_their_groups(paper, configs, read):
    blocks = select(configs["business"].groups[0].selector, read("/business/").root)
    groups = {link.get("href"): block[0].text for block in blocks for link in select("h3 a", block)}
    assert {story.path: story.group for story in paper.listed("business")}.items() <= groups.items()


@pytest.mark.parametrize("section", ["front", *SECTIONS])
@pytest.mark.parametrize("feature", [feature for feature in Feature if feature is not Feature.CLICK_SLIDER])
def test_an_article_is_read_as_it_was_written(paper, base_url, configs, get, read, section, feature):
    written = paper.publish("local" if section == "front" else section, feature)
    pages = [read(written.path)]
    continuations = [get(link.get("href")) for link in select("a[rel=next]", pages[0].root)]
    pages += [Html(replace(page, role=Role.CONTINUATION)) for page in continuations]
    story = read_gallery(read_article(pages, configs[section]), pages, configs[section])
    assert (story.title, story.published, story.text) == (written.title, written.published, written.text)
    slides = [(slide.image.removeprefix(base_url), slide.caption, slide.credit) for slide in story.slides]
    assert slides == list(written.slides)
    assert ("paywalled" in story.flags) == (feature is Feature.PAYWALL)


def test_no_filter_survives_the_redesign(paper, configs, read):
    paths = ["/", *(f"/archive/{section}/2027/01/14/" for section in SECTIONS)]
    paths += [paper.publish("culture", feature).path for feature in Feature]
    filters = [
        each for c in configs.values() for each in (*c.filters.title, *c.filters.content, *c.filters.gallery)
    ]

    def matching():
        pages = [read(path) for path in paths]
        return [each for each in filters if any(locate(each, html) for html in pages)]

    assert matching() == filters
    paper.redesign()
    assert matching() == []
