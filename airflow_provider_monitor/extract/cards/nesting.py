"""Looks into a match that holds other matches, as a card without an end tag holds all later cards."""

from collections.abc import Container, Iterator
from itertools import islice

from lxml import etree

from airflow_provider_monitor.extract.cards.card import Cards
from airflow_provider_monitor.extract.cards.rivals import stories_among
from airflow_provider_monitor.extract.html import Element

_MOST_NESTED_BY_DESIGN = 8  # as the levels of a menu are


def adds_no_story(match: Element, matches: Container[Element], found: Container[str], cards: Cards) -> bool:
    """Whether a match lies in many others, and its stories outside those it holds are found already."""
    around = (outer for outer in match.iterancestors() if outer in matches)
    if cards.is_small(match) or next(islice(around, _MOST_NESTED_BY_DESIGN, None), None) is None:
        return False
    stories = stories_among(list(filter(None, map(cards.link, _own_links(match, matches)))))
    return bool(stories) and all(link.url in found for link in stories)


def _own_links(match: Element, matches: Container[Element]) -> Iterator[Element]:
    walk = etree.iterwalk(match, events=("start",))
    for _, element in walk:
        if element in matches and element is not match:
            walk.skip_subtree()
        elif element.tag in ("a", "area"):
            yield element
