from pathlib import Path

import pytest

from airflow_provider_monitor.capture.yaml_edit.edit import edited
from airflow_provider_monitor.config.filters import TitleFilter
from airflow_provider_monitor.config.loader import parse_section

URL = "url: https://news.example.com/  # día a día\n"
NEW = TitleFilter(css=".new a", exclude=("/ads/",))


def edit(text, changes, site=""):
    return edited(parse_section(URL + text, Path("site/news.yaml"), site), changes).source.removeprefix(URL)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "filters:\n  title:\n    # cards\n    - regex: 'a'  # old\n      exclude: [/ads/]\n# end\n",
            "filters:\n  title:\n    # cards\n    - css: .new a  # old\n      exclude: [/ads/]\n# end\n",
        ),
        (
            "filters:\n  title:\n  - exclude: /ads/\n    regex: |\n      a\n      b\n\nname: x",
            "filters:\n  title:\n  - exclude: /ads/\n    css: .new a\n\nname: x\n",
        ),
        (
            "filters: {title: [{regex: a, exclude: [/ads/]}]}  # short\n",
            "filters: {title: [{css: .new a, exclude: [/ads/]}]}  # short\n",
        ),
        (
            "filters:\n  title:\n    regex: a  # alone\n    exclude: /ads/\n",
            "filters:\n  title:\n    css: .new a  # alone\n    exclude: /ads/\n",
        ),
    ],
)
def test_only_the_changed_value_is_written_anew(before, after):
    assert edit(before, {("filters", "title"): [NEW]}) == after


def test_items_come_and_go_around_one_that_stays():
    text = "filters:\n  title:\n    - .gone\n    - css: .too\n      enhance: false\n    - .kept  # mine\n"
    rules = [NEW, TitleFilter(css=".kept"), TitleFilter(css=".last")]
    assert edit(text, {("filters", "title"): rules}) == (
        "filters:\n  title:\n    - css: .new a\n      exclude: ['/ads/']\n"
        "    - .kept  # mine\n    - css: .last\n"
    )


@pytest.mark.parametrize("own", ["", "filters: {}\n", "filters:\n    content: .body\n"])
def test_a_list_of_the_site_is_repeated_with_its_comments(own):
    site = "filters:\n  title:\n    - css: .old  # shared\n      exclude: [/ads/]\n"
    assert "- css: .new a  # shared\n" in edit(own, {("filters", "title"): [NEW]}, site)


def test_a_key_of_the_site_is_turned_off_by_null():
    assert edit("", {("fetch", "wait_for"): None}, "fetch: {wait_for: .x}") == "fetch:\n  wait_for: null\n"


def test_a_value_that_shares_an_anchor_keeps_its_meaning():
    section = parse_section(
        URL + "filters:\n  title: &both [.old]\n  content: *both\n", Path("site/news.yaml")
    )
    filters = edited(section, {("filters", "title"): [NEW]}).filters
    assert (filters.title, filters.content[0].css) == ((NEW,), ".old")
