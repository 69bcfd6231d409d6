"""Finds the heading that each headline stands under on a rendered page.

A heading's own box says little, as it may be no wider than its text. It reaches across the block that it
shares with headlines, short of whatever stands beside it, and down to the end of its column.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from heapq import nlargest
from operator import attrgetter

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.roles import is_sidebar, runs_right_to_left
from airflow_provider_monitor.extract.dom.tree import holders, lineage
from airflow_provider_monitor.extract.listing.groups.columns import (
    NOWHERE,
    SLACK,
    bottom,
    edges,
    line_up,
    right,
    share_a_lane,
    share_a_row,
)
from airflow_provider_monitor.model.page import Box

_TOP = attrgetter("top")


class Neighbours:
    """Only siblings with headlines or headings count. A picture or a button makes no column."""

    def __init__(self, links: Sequence[Element], headings: Sequence[Element], html: Html) -> None:
        self._html = html
        self._headed = holders(headings)
        self._last_link_top = {holder: max(map(self._top, held)) for holder, held in holders(links).items()}
        self._rows_in = cache(self._rows)
        self._lowest_in = cache(self._lowest)

    def box(self, element: Element) -> Box:
        return self._html.box(element) or NOWHERE

    def has_links(self, element: Element) -> bool:
        return element in self._last_link_top

    def has_heading(self, element: Element) -> bool:
        return element in self._headed

    def has_links_under(self, element: Element, box: Box) -> bool:
        return self.has_links(element) and self._last_link_top[element] >= bottom(box) - SLACK

    def beside(self, block: Element) -> set[Element]:
        """The siblings that share a row with a block that is or holds a heading."""
        parent = block.getparent()
        return set() if parent is None else self._rows_in(parent)[block]

    def under(self, block: Element, parent: Element) -> list[Box]:
        """A box for each width and place in which a sibling has links below the block."""
        others = (sibling for sibling in self._lowest_in(parent) if sibling is not block)
        return [self.box(sibling) for sibling in others if self.has_links_under(sibling, self.box(block))]

    def _rows(self, parent: Element) -> dict[Element, set[Element]]:
        """Of two boxes in one row, one starts within the height of the other."""
        children = sorted((c for c in parent if self.has_links(c) or self.has_heading(c)), key=self._top)
        headed = list(filter(self.has_heading, children))
        rows = defaultdict(set)
        for child in children:
            box = self.box(child)
            for other in self._starting_within(box, children if self.has_heading(child) else headed):
                if other is not child and share_a_row(box, self.box(other)):
                    rows[child].add(other)
                    rows[other].add(child)
        return rows

    def _starting_within(self, box: Box, by_top: list[Element]) -> list[Element]:
        first, last = (bisect_left(by_top, y, key=self._top) for y in (box.top, bottom(box)))
        return by_top[first:last]

    def _lowest(self, parent: Element) -> list[Element]:
        """Two for each pair of edges, since one of them may be the block that asks."""
        lanes = defaultdict(list)
        for child in filter(self.has_links, parent):
            lanes[edges(self.box(child))].append(child)
        return [c for lane in lanes.values() for c in nlargest(2, lane, key=self._last_link_top.__getitem__)]

    def _top(self, element: Element) -> int:
        return self.box(element).top


@dataclass(frozen=True)
class Reach:
    heading: Element
    top: int
    left: int
    right: int
    block: Element
    """The nearest element that holds both the heading and headlines under it."""
    column: Element | None
    """The nearest element around the block that has others beside it."""


def reach_of(heading: Element, page: Neighbours) -> Reach:
    box = page.box(heading)
    block, (start, end) = heading, edges(box)
    for parent in heading.iterancestors():
        if is_sidebar(block) or page.has_links_under(block, box):
            break
        bounds, block = _bounds(block, parent, page), parent
        if bounds:
            start, end = bounds
            break
        outer = page.box(parent)
        if outer is not NOWHERE:
            start, end = min(start, outer.left), max(end, right(outer))
    column = next((each for each in lineage(block) if _is_column(each, page)), None)
    return Reach(heading, box.top, start, end, block, column)


def _bounds(block: Element, parent: Element, page: Neighbours) -> tuple[int, int] | None:
    """The room that its siblings leave to a block, if they leave it less than the parent's width."""
    box, outer, under = page.box(block), page.box(parent), page.under(block, parent)
    if box.width < outer.width / 1.2 and any(line_up(box, other) for other in under):
        return edges(box)  # a cell of a grid, as wide as the cards under it
    # With nothing under it, a heading is the label of the headlines at its side.
    heads_a_column = any(share_a_lane(box, other) for other in under)
    rivals = (page.box(each) for each in page.beside(block) if heads_a_column or page.has_heading(each))
    beside = [other for other in rivals if not share_a_lane(box, other)]
    return _room(box, outer, beside, parent) if beside else None


def _room(box: Box, outer: Box, beside: Sequence[Box], parent: Element) -> tuple[int, int]:
    """Text runs on from where it starts, so the gap between two headings belongs to the earlier one."""
    start = max((right(other) for other in beside if other.left < box.left), default=None)
    end = min((other.left for other in beside if other.left > box.left), default=None)
    if runs_right_to_left(parent):
        return outer.left if start is None else start, right(outer if end is None else box)
    return (outer if start is None else box).left, right(outer) if end is None else end


def _is_column(element: Element, page: Neighbours) -> bool:
    return is_sidebar(element) or (page.has_links(element) and bool(page.beside(element)))


def headings_above(
    links: Sequence[Element], headings: Sequence[Element], html: Html
) -> dict[Element, Element]:
    """For each visible link, the nearest visible heading that reaches it."""
    links = [link for link in links if html.box(link)]
    headings = [heading for heading in headings if _can_be_read(html.box(heading))]
    screen = _Screen(headings, Neighbours(links, headings, html))
    return {link: reach.heading for link in links if (reach := screen.nearest(link))}


def _can_be_read(box: Box | None) -> bool:
    """Headings for screen readers are shrunk to a pixel, or moved off the page."""
    return box is not None and min(box.width, box.height) > 1 and right(box) > 0 and bottom(box) > 0


class _Screen:
    """Reaches that differ only in their height make a stack, and a link asks one reach of each stack."""

    def __init__(self, headings: Sequence[Element], page: Neighbours) -> None:
        self._box = page.box
        self._order = {heading: place for place, heading in enumerate(headings)}
        self._stacks: dict[Element | None, dict[object, list[Reach]]] = defaultdict(dict)
        for reach in sorted((reach_of(heading, page) for heading in reversed(headings)), key=_TOP):
            for scope in {None, reach.column, reach.block, reach.heading}:  # None is the whole page
                self._stacks[scope].setdefault(self._outline(reach), []).append(reach)

    def nearest(self, link: Element) -> Reach | None:
        """A heading in the link's own column comes first: a floated sidebar lies under the page's too."""
        around, box = set(lineage(link)), self._box(link)
        x, y = box.left + box.width / 2, box.top + box.height / 2

        def nearness(reach: Reach) -> tuple[int, ...]:
            is_own = reach.heading in around, reach.column in around
            return *is_own, reach.top, reach.left - reach.right, -self._order[reach.heading]

        reaching = (reach for reach in self._last_above(y, around) if self._reaches(reach, x, around))
        return max(reaching, key=nearness, default=None)

    def _outline(self, reach: Reach) -> object:
        column = None if reach.column is None else (edges(self._box(reach.column)), is_sidebar(reach.column))
        return reach.left, reach.right, column

    def _last_above(self, y: float, around: set[Element]) -> Iterator[Reach]:
        for scope in (None, *around):
            for stack in self._stacks.get(scope, {}).values():
                if above := bisect_right(stack, y, key=_TOP):
                    yield stack[above - 1]

    def _reaches(self, reach: Reach, x: float, around: set[Element]) -> bool:
        if reach.block in around:
            block = self._box(reach.block)
            x = min(max(x, block.left), right(block))  # a carousel runs out of its block
        is_across = reach.left <= x <= reach.right
        return is_across and (reach.column is None or self._goes_on(reach.column, around))

    def _goes_on(self, column: Element, around: set[Element]) -> bool:
        """Whether the link is in the column, or in a later row's cell that continues it."""
        if column in around:
            return True
        return not is_sidebar(column) and any(line_up(self._box(column), self._box(each)) for each in around)
