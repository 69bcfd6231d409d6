"""Follows an article from one box into the next: past an advert, or into its paid part."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from airflow_provider_monitor.extract.article.auto.blocks import BlockGroup, Penalty
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.names import first_class
from airflow_provider_monitor.extract.dom.roles import FLOW_TAGS, is_boilerplate, may_hold_text
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import lineage

# In bytes.
LONGEST_NOTICE = 900
_LONGEST_TEASER = 350
_SHORTEST_SIBLING = 60

_NEAR = 3  # levels from a paragraph up to the box that stands beside the other group's
_FAR = 6
_MOST_BETWEEN = 30  # elements
_WIDEST_GAP = 150  # characters between two groups, outside paragraphs: the label of an advert, a teaser


def with_siblings(best: BlockGroup, groups: Sequence[BlockGroup]) -> list[BlockGroup]:
    """`best`, then the groups that continue it or lead up to it."""
    chosen, at = _Chosen(best), groups.index(best)
    for group in groups[at + 1 :]:
        if chosen.may_add(group) and chosen.continues_in(group):
            chosen.add(group)
    for group in reversed(groups[:at]):
        if chosen.may_add(group) and (chosen.continues_in(group) or chosen.opens_with(group)):
            chosen.add(group)
    return chosen.groups


class _Chosen:
    """The groups that are taken for the article so far."""

    def __init__(self, best: BlockGroup) -> None:
        self.groups: list[BlockGroup] = []
        self._best = best
        self._pieces: set[str] = set()
        self._styles: set[tuple[object, str]] = set()
        self._boxes: set[Element] = set()
        self._surroundings: set[Element] = set()
        self.add(best)

    def add(self, group: BlockGroup) -> None:
        self.groups.append(group)
        self._pieces |= group.pieces
        for block in group.blocks:
            self._styles.add((block.tag, first_class(block)))
            self._boxes.update((block, *_boxes_around(block, 1)))
            self._surroundings.update(_boxes_around(block, _NEAR + 1))

    def may_add(self, group: BlockGroup) -> bool:
        if group.size < _SHORTEST_SIBLING or group.pieces <= self._pieces:  # a copy for another screen size
            return False
        is_same_article = group.headline_index == self._best.headline_index
        is_trusted = group.penalty <= max(self._best.penalty, Penalty.SLIGHT)
        return (is_same_article and is_trusted) or self._has_same_template(group)

    def continues_in(self, group: BlockGroup) -> bool:
        """Whether it is more of the same text. The less it looks like an article, the nearer it must be."""
        row = self._longest_row(group)
        is_around = not self._surroundings.isdisjoint(_boxes_around(group.first, _FAR))
        if self._has_same_template(group) or (row > 1 and group.size > LONGEST_NOTICE and is_around):
            return True
        is_long = len(group.blocks) == row == 1 and group.size > _LONGEST_TEASER
        return (row > 1 or (is_long and group.penalty <= self._best.penalty)) and self._touches(group)

    def opens_with(self, group: BlockGroup) -> bool:
        """Whether it is the article's opening, which often has a style of its own."""
        return group.size > _LONGEST_TEASER and group.penalty is Penalty.NONE and self._touches(group)

    def _has_same_template(self, group: BlockGroup) -> bool:
        """Whether it is long and the article's own template made it, whatever its boxes are named."""
        is_alike = group.template == self._best.template
        return is_alike and group.size > LONGEST_NOTICE and group.headline_index <= 0

    def _longest_row(self, group: BlockGroup) -> int:
        """The most paragraphs in the article's own style that one box has. A `br` also ends a paragraph."""
        rows = Counter(b.getparent() for b in group.blocks if (b.tag, first_class(b)) in self._styles)
        breaks = (len(block.findall("br")) // 2 for block in group.blocks if block.tag not in FLOW_TAGS)
        return max([*rows.values(), *breaks], default=0)

    def _touches(self, group: BlockGroup) -> bool:
        if group.first in self._surroundings or not self._boxes.isdisjoint(_boxes_around(group.first, _NEAR)):
            return True
        ends = {self._best, self.groups[-1]}
        return any(_leads_to(end.last, group.first) or _leads_to(group.last, end.first) for end in ends)


def _boxes_around(block: Element, levels: int) -> Iterator[Element]:
    """Its nearest ancestors, without those that hold the whole page."""
    return (box for box in islice(block.iterancestors(), levels) if box.tag not in ("body", "html"))


def _leads_to(end: Element, start: Element) -> bool:
    """Whether `start` follows `end` with little text between them."""
    around_start = list(islice(lineage(start), _NEAR + 1))
    following = (later for box in islice(lineage(end), _NEAR + 1) for later in box.itersiblings("*"))
    gap = 0
    for element in islice(filter(may_hold_text, following), _MOST_BETWEEN):
        if element in around_start:
            return True
        if element.tag not in FLOW_TAGS and element.tag != "figure" and not is_boilerplate(element):
            gap += len(line_of(element, set(element.iter("p"))))
        if gap > _WIDEST_GAP:
            break
    return False
