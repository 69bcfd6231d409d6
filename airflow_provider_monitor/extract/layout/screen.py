"""Which heading a headline stands under on the rendered page.

A heading's own box says little, as it may be no wider than its text. It reaches across the block that it
shares with headlines, short of whatever stands beside it, and down to the end of its column.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.layout.page_order import is_sidebar
from airflow_provider_monitor.extract.layout.tree import holders, lineage
from airflow_provider_monitor.model.page import Box

SLACK = 2  # pixels: boxes are rounded, and borders overlap

_NOWHERE = Box(0, 0, 0, 0)


@dataclass(frozen=True)
class _Reach:
    heading: Element
    top: int
    left: int
    right: int
    block: Element
    """The nearest element that holds both the heading and headlines under it."""
    column: Element | None
    """The nearest element around the block that has others beside it."""


def headings_above(
    links: Sequence[Element], headings: Sequence[Element], html: Html
) -> dict[Element, Element]:
    """For each visible link, the nearest visible heading that reaches it."""
    links = [link for link in links if html.box(link)]
    headings = [heading for heading in headings if _can_be_read(html.box(heading))]
    screen = _Screen(links, headings, html)
    reaches = [screen.reach(heading) for heading in headings]
    return {link: reach.heading for link in links if (reach := screen.nearest(link, reaches))}


def right(box: Box) -> int:
    return box.left + box.width


def bottom(box: Box) -> int:
    return box.top + box.height


def share_a_row(one: Box, other: Box) -> bool:
    return min(bottom(one), bottom(other)) - max(one.top, other.top) > SLACK


def share_a_lane(one: Box, other: Box) -> bool:
    return min(right(one), right(other)) - max(one.left, other.left) > SLACK


def _line_up(one: Box, other: Box) -> bool:
    return abs(one.left - other.left) <= SLACK and abs(right(one) - right(other)) <= SLACK


def _can_be_read(box: Box | None) -> bool:
    """Headings for screen readers are shrunk to a pixel, or moved off the page."""
    return box is not None and min(box.width, box.height) > 1 and right(box) > 0 and bottom(box) > 0


class _Screen:
    def __init__(self, links: Sequence[Element], headings: Sequence[Element], html: Html) -> None:
        self._html = html
        self._links = holders(links)
        self._headings = holders(headings)

    def reach(self, heading: Element) -> _Reach:
        box = self._box(heading)
        block, (start, end) = heading, (box.left, right(box))
        for parent in heading.iterancestors():
            if is_sidebar(block) or self._has_links_under(block, box):
                break
            if bounds := self._bounds(block, parent):
                block, (start, end) = parent, bounds
                break
            outer = self._html.box(block := parent) or box
            start, end = min(start, outer.left), max(end, right(outer))
        column = next(filter(self._is_column, lineage(block)), None)
        return _Reach(heading, box.top, start, end, block, column)

    def nearest(self, link: Element, reaches: Sequence[_Reach]) -> _Reach | None:
        """A heading in the link's own column comes first: a floated sidebar lies under the page's too."""
        around = set(lineage(link))
        reaching = (reach for reach in reaches if self._reaches(reach, self._box(link), around))
        return max(
            reaching,
            key=lambda reach: (
                reach.heading in around,
                reach.column in around,
                reach.top,
                -reach.right + reach.left,
            ),
            default=None,
        )

    def _reaches(self, reach: _Reach, link: Box, around: set[Element]) -> bool:
        x, y = link.left + link.width / 2, link.top + link.height / 2
        if y < reach.top:
            return False
        if reach.block in around:
            block = self._box(reach.block)
            x = min(max(x, block.left), right(block))  # a carousel runs out of its block
        return reach.left <= x <= reach.right and (
            reach.column is None or self._goes_on(reach.column, around)
        )

    def _goes_on(self, column: Element, around: set[Element]) -> bool:
        """Whether the link is in the column, or in a later row's cell that continues it."""
        if column in around:
            return True
        return not is_sidebar(column) and any(_line_up(self._box(column), self._box(each)) for each in around)

    def _bounds(self, element: Element, parent: Element) -> tuple[int, int] | None:
        """The room that its siblings leave to an element, if they leave it less than the parent's width."""
        box, outer = self._box(element), self._box(parent)
        under = [self._box(each) for each in self._siblings(element) if self._has_links_under(each, box)]
        if box.width < outer.width / 1.2 and any(_line_up(box, other) for other in under):
            return box.left, right(box)  # a cell of a grid, as wide as the cards under it
        # With nothing under it, a heading is the label of the headlines at its side.
        heads_a_column = any(share_a_lane(box, other) for other in under)
        beside = [
            other
            for sibling in self._siblings(element)
            if share_a_row(box, other := self._box(sibling)) and not share_a_lane(box, other)
            if heads_a_column or sibling in self._headings
        ]
        return self._room(box, outer, beside, parent) if beside else None

    def _room(self, box: Box, outer: Box, beside: Sequence[Box], parent: Element) -> tuple[int, int]:
        """Text runs on from where it starts, so the gap between two headings belongs to the earlier one."""
        start = max((right(other) for other in beside if other.left < box.left), default=None)
        end = min((other.left for other in beside if other.left > box.left), default=None)
        if runs_right_to_left(parent):
            return outer.left if start is None else start, right(outer if end is None else box)
        return (outer if start is None else box).left, right(outer) if end is None else end

    def _is_column(self, element: Element) -> bool:
        box = self._box(element)
        beside = (share_a_row(box, self._box(sibling)) for sibling in self._siblings(element))
        return is_sidebar(element) or (element in self._links and any(beside))

    def _has_links_under(self, element: Element, box: Box) -> bool:
        return any(self._box(link).top >= bottom(box) - SLACK for link in self._links.get(element, ()))

    def _siblings(self, element: Element) -> Iterator[Element]:
        """Only those with headlines or headings count. A picture or a button makes no column."""
        for sibling in (*element.itersiblings(preceding=True), *element.itersiblings()):
            if sibling in self._links or sibling in self._headings:
                yield sibling

    def _box(self, element: Element) -> Box:
        return self._html.box(element) or _NOWHERE


def runs_right_to_left(element: Element) -> bool:
    return next(filter(None, (each.get("dir") for each in lineage(element))), "").lower() == "rtl"
