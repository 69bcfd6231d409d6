"""Compares boxes on the screen, and numbers a rendered listing's columns in reading order.

Each block is split on its own, so a row of three cards and a row of two both start at column 1.
A block that holds several columns pushes on the numbers of the blocks after it.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.roles import runs_right_to_left
from airflow_provider_monitor.extract.dom.tree import holders, lineage, story_counts
from airflow_provider_monitor.model.page import Box

SLACK = 2  # pixels: boxes are rounded, and borders overlap

NOWHERE = Box(0, 0, 0, 0)


def right(box: Box) -> int:
    return box.left + box.width


def bottom(box: Box) -> int:
    return box.top + box.height


def edges(box: Box) -> tuple[int, int]:
    return box.left, right(box)


def share_a_row(one: Box, other: Box) -> bool:
    return min(bottom(one), bottom(other)) - max(one.top, other.top) > SLACK


def share_a_lane(one: Box, other: Box) -> bool:
    return min(right(one), right(other)) - max(one.left, other.left) > SLACK


def line_up(one: Box, other: Box) -> bool:
    return abs(one.left - other.left) <= SLACK and abs(right(one) - right(other)) <= SLACK


class _Span(NamedTuple):
    """Left and right edge, mirrored on a right-to-left page."""

    start: int
    end: int


def columns_of(links: Sequence[Element], html: Html) -> dict[Element, int]:
    """The column of each visible link, from 1."""
    links = [link for link in links if html.box(link)]
    held = holders(links)
    widths: dict[Element, int] = {}
    offsets: dict[Element, int] = {}
    shared = (block for block, stories in story_counts(held).items() if stories > 1)
    for block in sorted(shared, key=lambda each: -(html.position(each) or 0)):  # children before parents
        spans = _spans(block, held, html)
        lanes = _lanes(spans)
        ends = [spans[lane].end for lane in lanes]
        before = [0, *accumulate(widths.get(lane, 1) for lane in lanes)]
        offsets |= {child: before[bisect_right(ends, span.start + SLACK)] for child, span in spans.items()}
        shown = (child for child in spans if _is_on_page(child, html))  # a carousel is longer than the page
        widths[block] = max((offsets[child] + widths.get(child, 1) for child in shown), default=1)
    return {link: 1 + sum(offsets.get(element, 0) for element in lineage(link)) for link in links}


def _spans(block: Element, held: dict[Element, list[Element]], html: Html) -> dict[Element, _Span]:
    boxes = {
        child: box for child in block if child in held and (box := html.box(child)) and box.width > SLACK
    }
    sides = {child: edges(box) for child, box in boxes.items()}
    if _overlap(list(boxes.values())):  # blocks run on behind a float, and only their text makes way for it
        for child in boxes:
            texts = [box for link in held[child] if (box := html.box(link))]
            sides[child] = min(box.left for box in texts), max(right(box) for box in texts)
    mirrored = runs_right_to_left(block)
    return {
        child: _Span(-end, -start) if mirrored else _Span(start, end) for child, (start, end) in sides.items()
    }


def _overlap(boxes: list[Box]) -> bool:
    by_top = sorted(boxes, key=lambda box: box.top)
    return any(share_a_row(one, other) and share_a_lane(one, other) for one, other in pairwise(by_top))


def _lanes(spans: dict[Element, _Span]) -> list[Element]:
    """The most children that fit side by side."""
    lanes: list[Element] = []
    for child in sorted(spans, key=lambda each: spans[each].end):
        start, end = spans[child]
        if end - start > SLACK and (not lanes or start + SLACK >= spans[lanes[-1]].end):
            lanes.append(child)
    return lanes


def _is_on_page(element: Element, html: Html) -> bool:
    box, page = html.box(element), html.box(html.root)
    return not box or not page or share_a_lane(box, page)
