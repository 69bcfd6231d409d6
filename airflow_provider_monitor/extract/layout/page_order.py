"""Which heading a headline follows, where there are no boxes to go by."""

import re
from collections.abc import Mapping, Sequence

from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.layout.tree import holders, is_within, lineage, stories_among

_SIDE_TAGS = frozenset({"aside", "nav", "footer"})
_COLUMN_TAGS = frozenset({"section", "td"})
_COLUMN_NAME = re.compile(r"(?<![a-z])(col(umn)?|left|right|side(bar)?|rail|widget)(?![a-z])", re.IGNORECASE)
_SIDEBAR_NAME = re.compile(r"(^|\s)(sidebar|complementary)(\s|$)", re.IGNORECASE)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def headings_before(
    links: Sequence[Element], headings: Sequence[Element], html: Html
) -> dict[Element, Element]:
    """For each link, the last heading before it whose box it is in."""
    held = holders(links)
    boxes = {heading: _box_of(heading, held) for heading in headings}
    found: dict[Element, Element] = {}
    open_headings: list[Element] = []
    for element in sorted({*headings, *links}, key=lambda each: html.position(each) or 0):
        while open_headings and not is_within(element, boxes[open_headings[-1]]):
            open_headings.pop()
        if element in boxes:
            open_headings.append(element)
        if open_headings and element in held.get(element, ()):
            found[element] = open_headings[-1]
    return found


def is_marked_hidden(element: Element) -> bool:
    is_hidden = element.tag == "template" or element.get("hidden") is not None
    return is_hidden or bool(_HIDING_STYLE.search(element.get("style", "")))


def is_sidebar(element: Element) -> bool:
    return element.tag in _SIDE_TAGS or bool(_SIDEBAR_NAME.search(_names(element)))


def _box_of(heading: Element, held: Mapping[Element, list[Element]]) -> Element:
    """The block whose end is the end of the heading's group."""
    own = set(held.get(heading, ()))
    for block in heading.iterancestors():
        stories = stories_among(link for link in held.get(block, ()) if link not in own)
        # One link beside a heading may be its "see all", so that alone does not make a box.
        if stories > 1 or is_sidebar(block) or is_marked_hidden(block) or (stories and _is_column(block)):
            return block
    return [*lineage(heading)][-1]


def _is_column(element: Element) -> bool:
    return element.tag in _COLUMN_TAGS or bool(_COLUMN_NAME.search(_names(element)))


def _names(element: Element) -> str:
    return " ".join(element.get(attribute, "") for attribute in ("class", "id", "role"))
