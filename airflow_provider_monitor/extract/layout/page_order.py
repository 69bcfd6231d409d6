"""Which heading a headline follows, where there are no boxes to go by."""

from collections import Counter
from collections.abc import Sequence

from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.layout.tree import (
    holders,
    is_marked_column,
    is_marked_hidden,
    is_sidebar,
    is_within,
    story_counts,
)


def headings_before(
    links: Sequence[Element], headings: Sequence[Element], html: Html
) -> dict[Element, Element]:
    """For each link, the last heading before it whose box it is in."""
    linked, stories = set(links), story_counts(holders(links))
    boxes = {heading: _box_of(heading, stories) for heading in headings}
    found: dict[Element, Element] = {}
    open_headings: list[Element] = []
    for element in sorted({*headings, *links}, key=lambda each: html.position(each) or 0):
        while open_headings and not is_within(element, boxes[open_headings[-1]]):
            open_headings.pop()
        if element in boxes:
            open_headings.append(element)
        if open_headings and element in linked:
            found[element] = open_headings[-1]
    return found


def _box_of(heading: Element, stories: Counter[Element]) -> Element:
    """The block whose end is the end of the heading's group."""
    for block in heading.iterancestors():
        others = stories[block] - stories[heading]
        # One link beside a heading may be its "see all", so that alone does not make a box.
        if others > 1 or is_sidebar(block) or is_marked_hidden(block) or (others and is_marked_column(block)):
            return block
    return heading.getroottree().getroot()
