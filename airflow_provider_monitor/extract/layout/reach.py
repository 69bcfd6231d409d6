"""How far a heading reaches on the screen.

A heading's own box says little, as it may be no wider than its text. It reaches across the block that it
shares with headlines, short of whatever stands beside it, and down to the end of its column.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.layout.boxes import NOWHERE, edges, line_up, right, share_a_lane
from airflow_provider_monitor.extract.layout.neighbours import Neighbours
from airflow_provider_monitor.extract.layout.tree import is_sidebar, lineage, runs_right_to_left
from airflow_provider_monitor.model.page import Box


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
