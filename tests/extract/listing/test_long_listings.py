"""Work is counted in function calls, which do not depend on how busy the machine is."""

import cProfile
import pstats
from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.listing.listing import Listing
from airflow_provider_monitor.model.page import BOX_ATTRIBUTE, Page

URL = "https://news.example.com/"
HEADINGS = {"selector": "h2", "extractors": {"name": "INNER_TEXT"}}


def box(top, height):
    return f'{BOX_ATTRIBUTE}="0 {top} 600 {height}"'


def flat(number):
    return (
        f'<a href="/news/plan-{1000 + number}" {box(number * 30 + 10, 20)}>Council votes on plan {number}</a>'
    )


def card(number):
    return f"<article {box(number * 30 + 10, 20)}><h3>{flat(number)}</h3></article>"


def calls(size, story, rules, rendered):
    rows = "".join(f"<h2 {box(n * 30, 10)}>Ward {n}</h2>" * (n % 4 == 0) + story(n) for n in range(size))
    markup = f"<main {box(0, size * 30)}>{rows}</main>"
    page = Page(URL, markup.encode(), datetime(2027, 1, 2, tzinfo=UTC), rendered=rendered)
    listing, profile = Listing(page, SectionConfig(url=URL, **rules)), cProfile.Profile()
    assert len(profile.runcall(listing.headlines, grouped=True)) == size
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("story", [flat, card])
@pytest.mark.parametrize(
    ("rules", "rendered"),
    [
        ({}, False),
        ({"filters": {"title": "main"}}, False),
        ({"filters": {"title": {"regex": "<main.*</main>", "url": "a", "title": "a"}}}, False),
        ({"filters": {"title": "a"}, "groups": HEADINGS}, False),
        ({"filters": {"title": "a"}, "groups": HEADINGS}, True),
    ],
)
def test_four_times_the_links_take_four_times_the_work(story, rules, rendered):
    calls(4, story, rules, rendered)  # imports and caches
    assert calls(320, story, rules, rendered) < 4.3 * calls(80, story, rules, rendered)
