"""Numbers a rendered listing's columns in reading order, and compares boxes on the screen.

Each block is split on its own, so a row of three cards and a row of two both start at column 1.
A block that holds several columns raises the numbers of the blocks after it.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import inf

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.roles import runs_right_to_left
from airflow_provider_monitor.extract.dom.tree import holders, lineage, story_counts
from airflow_provider_monitor.model.page import Box

TOLERANCE = 2  # pixels: boxes are rounded, and borders overlap

_Spans = dict[Element, tuple[int, int]]
"""The left and right edge of each child of a block, mirrored on a right-to-left page."""


def columns_of(links: Sequence[Element], html: Html) -> dict[Element, int]:
    """The column of each visible link, from 1."""
    links = [link for link in links if html.box(link)]
    held = holders(links)
    widths: dict[Element, int] = {}
    offsets: dict[Element, int] = {}
    shared = (block for block, stories in story_counts(held).items() if stories > 1)
    for block in sorted(shared, key=lambda each: -(html.position(each) or 0)):  # children before parents
        spans = _spans(block, held, html)
        columns = _side_by_side(spans)
        ends = list(columns.values())
        before = [0, *accumulate(widths.get(column, 1) for column in columns)]
        for child, (start, _) in spans.items():
            offsets[child] = before[bisect_right(ends, start + TOLERANCE)]
        shown = (child for child in spans if _is_on_page(child, html))  # a carousel is longer than the page
        widths[block] = max((offsets[child] + widths.get(child, 1) for child in shown), default=1)
    return {link: 1 + sum(offsets.get(element, 0) for element in lineage(link)) for link in links}


def right(box: Box) -> int:
    return box.left + box.width


def bottom(box: Box) -> int:
    return box.top + box.height


def edges(box: Box) -> tuple[int, int]:
    return box.left, right(box)


def share_a_row(one: Box, other: Box) -> bool:
    return min(bottom(one), bottom(other)) - max(one.top, other.top) > TOLERANCE


def share_a_column(one: Box, other: Box) -> bool:
    return min(right(one), right(other)) - max(one.left, other.left) > TOLERANCE


def have_same_edges(one: Box, other: Box) -> bool:
    return abs(one.left - other.left) <= TOLERANCE and abs(right(one) - right(other)) <= TOLERANCE


def _spans(block: Element, held: dict[Element, list[Element]], html: Html) -> _Spans:
    children = (child for child in block if child in held)
    boxes = {child: box for child in children if (box := html.box(child)) and box.width > TOLERANCE}
    sides = {child: edges(box) for child, box in boxes.items()}
    if _overlap(list(boxes.values())):  # a block extends behind a float, and only its text makes way
        for child in boxes:
            texts = [box for link in held[child] if (box := html.box(link))]
            sides[child] = min(box.left for box in texts), max(right(box) for box in texts)
    mirrored = runs_right_to_left(block)
    return {child: (-end, -start) for child, (start, end) in sides.items()} if mirrored else sides


def _overlap(boxes: list[Box]) -> bool:
    by_top = sorted(boxes, key=lambda box: box.top)
    return any(share_a_row(one, other) and share_a_column(one, other) for one, other in pairwise(by_top))


def _side_by_side(spans: _Spans) -> dict[Element, int]:
    """The most children that fit side by side, each with the edge at which it ends."""
    columns, last_end = {}, -inf
    for child, (start, end) in sorted(spans.items(), key=lambda item: item[1][1]):
        if end - start > TOLERANCE and start + TOLERANCE >= last_end:
            columns[child] = last_end = end
    return columns


def _is_on_page(element: Element, html: Html) -> bool:
    box, page = html.box(element), html.box(html.root)
    return not box or not page or share_a_column(box, page)
