"""What contains what, and what the markup says of a block's place."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from airflow_provider_monitor.extract.html import Element

_SIDE_TAGS = frozenset({"aside", "nav", "footer"})
_SIDEBAR_NAME = re.compile(r"(^|\s)(sidebar|complementary)(\s|$)", re.IGNORECASE)
_COLUMN_TAGS = frozenset({"section", "td"})
_COLUMN_NAME = re.compile(r"(?<![a-z])(col(umn)?|left|right|side(bar)?|rail|widget)(?![a-z])", re.IGNORECASE)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def lineage(element: Element) -> Iterator[Element]:
    """The element, then its ancestors from the nearest."""
    yield element
    yield from element.iterancestors()


def is_within(element: Element, container: Element) -> bool:
    return container in lineage(element)


def holders(elements: Iterable[Element]) -> dict[Element, list[Element]]:
    """Everything that is or contains one of the elements, with those that it holds."""
    held = defaultdict(list)
    for element in elements:
        for holder in lineage(element):
            held[holder].append(element)
    return dict(held)


def story_counts(held: dict[Element, list[Element]]) -> Counter[Element]:
    """For the `holders` of links. A card may link to its story twice, by picture and by title."""
    return Counter({holder: len({a.get("href") or a for a in links}) for holder, links in held.items()})


def is_sidebar(element: Element) -> bool:
    return element.tag in _SIDE_TAGS or bool(_SIDEBAR_NAME.search(_names(element)))


def is_marked_column(element: Element) -> bool:
    return element.tag in _COLUMN_TAGS or bool(_COLUMN_NAME.search(_names(element)))


def is_marked_hidden(element: Element) -> bool:
    is_hidden = element.tag == "template" or element.get("hidden") is not None
    return is_hidden or bool(_HIDING_STYLE.search(element.get("style", "")))


def runs_right_to_left(element: Element) -> bool:
    return next(filter(None, (each.get("dir") for each in lineage(element))), "").lower() == "rtl"


def _names(element: Element) -> str:
    return " ".join(element.get(attribute, "") for attribute in ("class", "id", "role"))
