"""Which heading a headline stands under on the rendered page."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.layout.boxes import bottom, edges, line_up, right
from airflow_provider_monitor.extract.layout.neighbours import Neighbours
from airflow_provider_monitor.extract.layout.reach import Reach, reach_of
from airflow_provider_monitor.extract.layout.tree import is_sidebar, lineage
from airflow_provider_monitor.model.page import Box

_TOP = attrgetter("top")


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
