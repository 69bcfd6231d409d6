"""Finds the heading that each headline is under on a rendered page.

A heading's own box says little, as it may be no wider than its text. Its area is as wide as the block that
it shares with headlines, without whatever is beside it, and extends down to the end of its column.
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
    TOLERANCE,
    bottom,
    edges,
    have_same_edges,
    right,
    share_a_column,
    share_a_row,
)
from airflow_provider_monitor.model.page import Box

_NO_BOX = Box(0, 0, 0, 0)
_TOP = attrgetter("top")


def headings_above(
    links: Sequence[Element], headings: Sequence[Element], html: Html
) -> dict[Element, Element]:
    """For each visible link, the nearest visible heading whose area covers it."""
    links = [link for link in links if html.box(link)]
    headings = [heading for heading in headings if _is_legible(html.box(heading))]
    index = _AreaIndex(headings, _Layout(links, headings, html))
    return {link: area.heading for link in links if (area := index.nearest(link))}


def _is_legible(box: Box | None) -> bool:
    """Whether it can be seen. Headings for screen readers are shrunk to a pixel, or moved off the page."""
    return box is not None and min(box.width, box.height) > 1 and right(box) > 0 and bottom(box) > 0


class _Layout:
    """Finds a block's siblings on the screen. Only those with headlines or headings count, not pictures."""

    def __init__(self, links: Sequence[Element], headings: Sequence[Element], html: Html) -> None:
        self._html = html
        self._with_heading = holders(headings)
        self._last_link_top = {holder: max(map(self._top, held)) for holder, held in holders(links).items()}
        self._rows_in = cache(self._rows)
        self._lowest_in = cache(self._lowest)

    def box(self, element: Element) -> Box:
        return self._html.box(element) or _NO_BOX

    def has_links(self, element: Element) -> bool:
        return element in self._last_link_top

    def has_heading(self, element: Element) -> bool:
        return element in self._with_heading

    def has_links_under(self, element: Element, box: Box) -> bool:
        return self.has_links(element) and self._last_link_top[element] >= bottom(box) - TOLERANCE

    def beside(self, block: Element) -> set[Element]:
        """The siblings that share a row with a block that is or holds a heading."""
        parent = block.getparent()
        return set() if parent is None else self._rows_in(parent)[block]

    def under(self, block: Element, parent: Element) -> list[Box]:
        """A box for each width and place in which a sibling has links below the block."""
        others = (sibling for sibling in self._lowest_in(parent) if sibling is not block)
        return [self.box(sibling) for sibling in others if self.has_links_under(sibling, self.box(block))]

    def _rows(self, parent: Element) -> dict[Element, set[Element]]:
        """For each child, those in its row. Of two in a row, one starts within the other's height."""
        children = sorted((c for c in parent if self.has_links(c) or self.has_heading(c)), key=self._top)
        headed = list(filter(self.has_heading, children))
        rows = defaultdict(set)
        for child in children:
            box, others = self.box(child), children if self.has_heading(child) else headed
            first, last = (bisect_left(others, y, key=self._top) for y in (box.top, bottom(box)))
            for other in others[first:last]:
                if other is not child and share_a_row(box, self.box(other)):
                    rows[child].add(other)
                    rows[other].add(child)
        return rows

    def _lowest(self, parent: Element) -> list[Element]:
        """For each pair of edges, the two children with the lowest links. One may be the block that asks."""
        by_edges = defaultdict(list)
        for child in filter(self.has_links, parent):
            by_edges[edges(self.box(child))].append(child)
        return [c for cs in by_edges.values() for c in nlargest(2, cs, key=self._last_link_top.__getitem__)]

    def _top(self, element: Element) -> int:
        return self.box(element).top


@dataclass(frozen=True)
class _HeadingArea:
    """The part of the screen that is under a heading."""

    heading: Element
    top: int
    left: int
    right: int
    block: Element
    """The nearest element that holds both the heading and headlines under it."""
    column: Element | None
    """The nearest element around the block that has others beside it."""


def _area_of(heading: Element, layout: _Layout) -> _HeadingArea:
    box = layout.box(heading)
    block, (start, end) = heading, edges(box)
    for parent in heading.iterancestors():
        if is_sidebar(block) or layout.has_links_under(block, box):
            break
        bounds, block = _bounds(block, parent, layout), parent
        if bounds:
            start, end = bounds
            break
        outer = layout.box(parent)
        if outer is not _NO_BOX:
            start, end = min(start, outer.left), max(end, right(outer))
    columns = (e for e in lineage(block) if is_sidebar(e) or (layout.has_links(e) and layout.beside(e)))
    return _HeadingArea(heading, box.top, start, end, block, next(columns, None))


def _bounds(block: Element, parent: Element, layout: _Layout) -> tuple[int, int] | None:
    """The room that its siblings leave to a block, if they leave it less than the parent's width."""
    box, outer, under = layout.box(block), layout.box(parent), layout.under(block, parent)
    if box.width < outer.width / 1.2 and any(have_same_edges(box, other) for other in under):
        return edges(box)  # a cell of a grid, as wide as the cards under it
    # With nothing under it, a heading is the label of the headlines at its side.
    heads_a_column = any(share_a_column(box, other) for other in under)
    in_row = (layout.box(each) for each in layout.beside(block) if heads_a_column or layout.has_heading(each))
    beside = [other for other in in_row if not share_a_column(box, other)]
    return _room(box, outer, beside, parent) if beside else None


def _room(box: Box, outer: Box, beside: Sequence[Box], parent: Element) -> tuple[int, int]:
    """The left and right edge of a box's room. The gap between two headings belongs to the earlier one."""
    start = max((right(other) for other in beside if other.left < box.left), default=None)
    end = min((other.left for other in beside if other.left > box.left), default=None)
    if runs_right_to_left(parent):
        return outer.left if start is None else start, right(outer if end is None else box)
    return (outer if start is None else box).left, right(outer) if end is None else end


class _AreaIndex:
    """Finds the area that covers a link. Of areas that differ only in their top, it tests just one."""

    def __init__(self, headings: Sequence[Element], layout: _Layout) -> None:
        self._box = layout.box
        self._order = {heading: place for place, heading in enumerate(headings)}
        self._by_scope: dict[Element | None, dict[object, list[_HeadingArea]]] = defaultdict(dict)
        for area in sorted((_area_of(heading, layout) for heading in reversed(headings)), key=_TOP):
            column = None if area.column is None else (edges(self._box(area.column)), is_sidebar(area.column))
            for scope in {None, area.column, area.block, area.heading}:  # None is the whole page
                self._by_scope[scope].setdefault((area.left, area.right, column), []).append(area)

    def nearest(self, link: Element) -> _HeadingArea | None:
        """The nearest area, first in the link's own column: a floated sidebar is in the page's areas too."""
        around, box = set(lineage(link)), self._box(link)
        x, y = box.left + box.width / 2, box.top + box.height / 2

        def nearness(area: _HeadingArea) -> tuple[int, ...]:
            is_own = area.heading in around, area.column in around
            return *is_own, area.top, area.left - area.right, -self._order[area.heading]

        covering = (area for area in self._last_above(y, around) if self._covers(area, x, around))
        return max(covering, key=nearness, default=None)

    def _last_above(self, y: float, around: set[Element]) -> Iterator[_HeadingArea]:
        for scope in (None, *around):
            for areas in self._by_scope.get(scope, {}).values():
                if above := bisect_right(areas, y, key=_TOP):
                    yield areas[above - 1]

    def _covers(self, area: _HeadingArea, x: float, around: set[Element]) -> bool:
        if area.block in around:
            block = self._box(area.block)
            x = min(max(x, block.left), right(block))  # a carousel runs out of its block
        is_across = area.left <= x <= area.right
        return is_across and (area.column is None or self._continues(area.column, around))

    def _continues(self, column: Element, around: set[Element]) -> bool:
        """Whether the link is in the column, or in a later row's cell that continues it."""
        lined_up = (have_same_edges(self._box(column), self._box(each)) for each in around)
        return column in around or (not is_sidebar(column) and any(lined_up))
