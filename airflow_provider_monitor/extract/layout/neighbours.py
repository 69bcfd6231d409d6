"""What stands beside and under a heading's block. Each parent is surveyed once, however many it holds."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from heapq import nlargest

from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.layout.boxes import NOWHERE, SLACK, bottom, edges, share_a_row
from airflow_provider_monitor.extract.layout.tree import holders
from airflow_provider_monitor.model.page import Box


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
