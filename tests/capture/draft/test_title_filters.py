import pytest

from airflow_provider_monitor.capture.draft.title_filters import draft_title_filters
from airflow_provider_monitor.capture.section import capture
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.listing.title_filter import apply_title_filter
from airflow_provider_monitor.model.errors import UsageError
from tests.capture.pages import page

SITE = "https://news.example.com"
CONFIG = SectionConfig(url=SITE)


def front(hero, grid, side):
    def link(n):
        return f'<a href="/{n}-harbour-works-go-on">Harbour works enter week {n}</a>'

    cards = "".join(
        f'<div class="teaser post-{n} css-{hero}x9k"><h3>{link(n)}</h3><a href="/tag/t{n}">Works</a></div>'
        for n in grid
    )
    items = "".join(f"<li>{link(n)}</li>" for n in side)
    return page(f"""<nav><ul><li><a href="/world">World</a><li><a href="/sport">Sport</a></ul></nav>
        <div class="hero"><h1>{link(hero)}</h1></div>{cards}<ul class="most-read">{items}</ul>""")


def numbers(headline_matches):
    return {int(found.headline.title.split()[-1]) for found in headline_matches}


def test_a_draft_still_holds_after_the_stories_have_changed():
    draft = draft_title_filters(front(1, [2, 3, 4], side=[2, 3]), CONFIG)
    assert (draft.coverage, numbers(draft.headline_matches)) == (1, {1, 2, 3, 4})
    assert {each.css for each in draft.filters} == {".hero a", "h3 a", ".most-read a"}
    tomorrow = front(5, [6, 7], side=[8, 9])
    found = (match for each in draft.filters for match in apply_title_filter(each, tomorrow, CONFIG))
    assert numbers(found) == {5, 6, 7, 8, 9}


def test_given_urls_replace_the_automatic_choice():
    wanted = [f"{SITE}/{n}-harbour-works-go-on" for n in (5, 6, 99)]
    draft = draft_title_filters(front(1, [2, 3, 4], side=[5, 6]), CONFIG, wanted)
    assert [each.css for each in draft.filters] == [".most-read a"]
    assert (numbers(draft.headline_matches), draft.coverage) == ({5, 6}, pytest.approx(2 / 3))


def test_a_hint_is_used_as_given_and_its_gaps_are_reported():
    draft = draft_title_filters(front(1, [2, 3], side=[4]), CONFIG, hint=".teaser")
    assert ([each.css for each in draft.filters], numbers(draft.headline_matches)) == ([".teaser"], {2, 3})
    assert draft.coverage == 0.5


def test_a_hint_that_is_no_selector_is_refused():
    with pytest.raises(UsageError, match="is not a CSS selector"):
        capture(SITE, items_selector="div[")


def test_under_two_matches_there_is_no_filter_but_a_reason():
    draft = draft_title_filters(front(1, [], []), CONFIG)
    assert (draft.filters, draft.reason) == ((), "the page links to only one article; a filter needs two")


def test_a_page_of_bare_links_gets_a_filter():
    draft = draft_title_filters(page('<a href="/a">Ferry returns</a> <a href="/b">Budget passes</a>'), CONFIG)
    assert draft.coverage == 1
