"""Tells a story's main link from those that go with it, and from the links of other stories."""

from collections.abc import Iterable, Sequence
from itertools import islice

from airflow_provider_monitor.extract.cards.link import Anchor
from airflow_provider_monitor.extract.cards.names import name_words
from airflow_provider_monitor.extract.cards.title import label_of
from airflow_provider_monitor.extract.cards.wording import is_headline_length
from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.names import HEADINGS

_TEMPLATE_LEVELS = 6


def stories_among(links: Sequence[Anchor]) -> list[Anchor]:
    """The main link and any that lead to further stories, one for each URL, in page order."""
    if len(links) < 2:
        return list(links)
    main = max(links, key=prominence)
    chosen = {main.url: main}
    for link in sorted(links, key=prominence, reverse=True):
        if link.url not in chosen and is_rival(link, main):
            chosen[link.url] = link
    return [link for link in links if chosen.get(link.url) is link]


def prominence(link: Anchor) -> tuple[bool, ...]:
    is_long = is_headline_length(link.text)
    is_headed = link.heading is not None
    return (
        link.side_role is None,
        not link.is_in_prose,
        is_headed and is_long,
        link.heading is not None and link.heading.tag in HEADINGS[:4],
        is_long,
        is_headed,
        link.text is None and label_of(link.element) is not None,
    )


def is_rival(other: Anchor, main: Anchor) -> bool:
    """Whether `other` leads to a story of its own. When in doubt it does: a lost story costs more."""
    if other.side_role not in (None, main.side_role) or (other.is_in_prose and not main.is_in_prose):
        return False
    return is_headline_length(other.text) or _are_peers(other, main)


def _are_peers(short: Anchor, main: Anchor) -> bool:
    """Whether a link with few words has the place or the address of a story like `main`."""
    parent, mains_parent = short.element.getparent(), main.element.getparent()
    is_deep_like_main = short.shape == main.shape and len(short.shape) > 2  # kickers lead to `/world`
    if parent is None or mains_parent is None:
        return False
    if parent is mains_parent:
        return is_deep_like_main or (short.shape == main.shape and not is_headline_length(main.text))
    if _tags(short.element.iterancestors()) == _tags(main.element.iterancestors()):
        return parent.tag == "li" or name_words(parent) == name_words(mains_parent) or is_deep_like_main
    return (is_deep_like_main and parent.tag == "li") or (
        short.shape == main.shape and short.heading is not None
    )


def _tags(ancestors: Iterable[Element]) -> list[object]:
    return [ancestor.tag for ancestor in islice(ancestors, _TEMPLATE_LEVELS)]
