"""Looks into a match that holds other matches, as a card without an end tag holds all later cards."""

from collections.abc import Container, Iterator

from lxml import etree

from airflow_provider_monitor.extract.cards.card import Cards
from airflow_provider_monitor.extract.cards.rivals import stories_among
from airflow_provider_monitor.extract.html import Element


def adds_no_story(match: Element, matches: Container[Element], found: Container[str], cards: Cards) -> bool:
    """Whether a large match holds others, and its stories outside those have been found already."""
    if cards.is_small(match) or not any(inner in matches for inner in match.iterdescendants()):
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
