"""A drafted group is a heading of stories, and no story gets a heading that is about something else."""

import pytest

from airflow_provider_monitor.capture.draft.draft import SectionDraft
from airflow_provider_monitor.extract.listing.listing import Listing
from tests.capture.pages import URL, cards, link, page, title

TOPICS = "".join(f'<a href="/tag/t{number}/">Topic {number}</a>' for number in range(6))
SEARCH = '<form><input name="q"><button>Go</button></form>'
A, B, C = (cards(range(start, start + 3)) for start in (0, 3, 6))


def with_kickers(numbers, related=()):
    more = "".join(f"<h3>{link(number)}</h3>" for number in related)
    items = (
        f'<div class="tile"><h4 class="slug">Desk {"abcdefghi"[n]}</h4><h3>{link(n)}</h3>{more}</div>'
        for n in numbers
    )
    return "".join(items)


# A page of nine stories, and the group of each three.
PAGES = {
    "one headed box": (f'{A}{B}<div class="rail"><h2>Opinion</h2>{C}</div>', [None, None, "Opinion"]),
    "plain lines": (
        f'{A}<div class="box"><div class="caps">Quay</div>{B}</div>'
        f'<div class="box"><div class="caps">Town</div>{C}</div>',
        [None, "Quay", "Town"],
    ),
    "blocks with no name": (
        f'<div>{A}</div><div><h2 class="bar">Quay</h2>{B}</div><div><h2 class="bar">Town</h2>{C}</div>',
        [None, "Quay", "Town"],
    ),
    "a box after each heading": (
        f"<div>{A}</div><h2>Quay</h2><div>{B}</div><h2>Town</h2><div>{C}</div>",
        [None, "Quay", "Town"],
    ),
    "links beside the name": (
        f'{A}{B}<div class="rail"><h2><a href="/quay/">Quay</a> <a href="/all/">See all</a></h2>{C}</div>',
        [None, None, "Quay"],
    ),
    "a search box": (
        f'<div><div><h2>Find a story</h2>{SEARCH}</div>{A}{B}</div><div class="rail"><h2>Town</h2>{C}</div>',
        [None, None, "Town"],
    ),
    "a strip of topics": (
        f'<div><div><h2>In the news</h2>{TOPICS}</div>{A}{B}</div><div class="rail"><h2>Town</h2>{C}</div>',
        [None, None, "Town"],
    ),
    "a strip of two topics": (
        '<div><div><h2>In the news</h2><a href="/t/a">Ferry</a> <a href="/t/b">Tax</a></div>'
        f'{A}</div><div>{B}</div><div class="rail"><h2>Town</h2>{C}</div>',
        [None, None, "Town"],
    ),
    "the page's name": (
        f'<main><h2>Harbour</h2>{A}{B}</main><div class="rail"><h2>Town</h2>{C}</div>',
        [None, None, "Town"],
    ),
    "a heading for screen readers": (
        f'{A}{B}<div class="rail"><h2 class="sr-only">Feed</h2>{C}</div>',
        [None] * 3,
    ),
    "tabs": (
        f'{A}<div><div class="head"><h2 class="active">Quay</h2><h2>Town</h2></div>{B}{C}</div>',
        [None] * 3,
    ),
    "a number": (f'{A}{B}<div class="rail"><h2>116</h2>{C}</div>', [None] * 3),
    "kickers": (with_kickers([0], [1, 2]) + with_kickers([3], [4]) + with_kickers(range(5, 9)), [None] * 3),
}


@pytest.mark.parametrize(("body", "expected"), PAGES.values(), ids=PAGES)
def test_each_story_gets_its_group_without_a_browser(body, expected):
    html = page(body, head="<title>Harbour | The Courier</title>")
    draft = SectionDraft.from_listing(URL, html, None)
    config = draft.config.model_copy(update={"groups": tuple(draft.groups)})
    given = {
        each.title: each.pocket and each.pocket.title
        for each in Listing(html.page, config).headlines(grouped=True)
    }
    assert given == {title(number): expected[number // 3] for number in range(9)}
    assert all(group.children for group in draft.groups)
