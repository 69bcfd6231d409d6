"""Follows an article from one box into the next: past an advert, or into its paid part."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from airflow_provider_monitor.extract.article.auto.blocks import BlockGroup, Penalty
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.names import first_class
from airflow_provider_monitor.extract.dom.roles import FLOW_TAGS, is_boilerplate, may_hold_text
from airflow_provider_monitor.extract.dom.text import line_of

# In bytes.
_SHORTEST_SEQUEL = 60
_LONGEST_TEASER = 350
LONGEST_NOTICE = 900

_NEAR = 3  # levels from a paragraph up to the box that stands beside the other run's
_FAR = 6
_MOST_BETWEEN = 30  # elements
_WIDEST_GAP = 150  # characters between the two, outside paragraphs: the label of an advert, a teaser


def with_siblings(best: BlockGroup, runs: Sequence[BlockGroup]) -> list[BlockGroup]:
    """`best`, then the runs that carry it on or lead up to it."""
    article, at = _Article(best), runs.index(best)
    for run in runs[at + 1 :]:
        if article.may_take(run) and article.goes_on_in(run):
            article.take(run)
    for run in reversed(runs[:at]):
        if article.may_take(run) and (article.goes_on_in(run) or article.opens_with(run)):
            article.take(run)
    return article.runs


class _Article:
    def __init__(self, best: BlockGroup) -> None:
        self.runs: list[BlockGroup] = []
        self._best = best
        self._pieces: set[str] = set()
        self._styles: set[tuple[object, ...]] = set()
        self._boxes: set[Element] = set()
        self._surroundings: set[Element] = set()
        self.take(best)

    def take(self, run: BlockGroup) -> None:
        self.runs.append(run)
        self._pieces |= run.pieces
        for block in run.blocks:
            self._styles.add(_style_of(block))
            self._boxes.update((block, *_holders(block, 1)))
            self._surroundings.update(_holders(block, _NEAR + 1))

    def may_take(self, run: BlockGroup) -> bool:
        if run.size < _SHORTEST_SEQUEL or run.pieces <= self._pieces:  # a copy for another size of screen
            return False
        is_fair = run.story == self._best.story and run.doubt <= max(self._best.doubt, Penalty.SLIGHT)
        return is_fair or self._is_twin(run)

    def goes_on_in(self, run: BlockGroup) -> bool:
        """The less a run looks like an article, the closer it must stand."""
        row = self._longest_row(run)
        is_around = not self._surroundings.isdisjoint(_holders(run.first, _FAR))
        if self._is_twin(run) or (row > 1 and run.size > LONGEST_NOTICE and is_around):
            return True
        is_long_paragraph = len(run.blocks) == row == 1 and run.size > _LONGEST_TEASER
        return (row > 1 or (is_long_paragraph and run.doubt <= self._best.doubt)) and self._touches(run)

    def opens_with(self, run: BlockGroup) -> bool:
        """An opening is often set in another style."""
        return run.size > _LONGEST_TEASER and run.doubt is Penalty.NONE and self._touches(run)

    def _is_twin(self, run: BlockGroup) -> bool:
        """The article's own template made it, whatever a box around it is named."""
        return run.template == self._best.template and run.size > LONGEST_NOTICE and run.story <= 0

    def _longest_row(self, run: BlockGroup) -> int:
        """The most paragraphs in the article's own style that one box has. Line breaks make them too."""
        rows = Counter(block.getparent() for block in run.blocks if _style_of(block) in self._styles)
        breaks = (len(block.findall("br")) // 2 for block in run.blocks if block.tag not in FLOW_TAGS)
        return max([*rows.values(), *breaks], default=0)

    def _touches(self, run: BlockGroup) -> bool:
        if run.first in self._surroundings or not self._boxes.isdisjoint(_holders(run.first, _NEAR)):
            return True
        ends = {self._best, self.runs[-1]}
        return any(_leads_to(end.last, run.first) or _leads_to(run.last, end.first) for end in ends)


def _holders(block: Element, levels: int) -> Iterator[Element]:
    """All of a page lies in its `body`, so that says nothing."""
    return (box for box in islice(block.iterancestors(), levels) if box.tag not in ("body", "html"))


def _style_of(block: Element) -> tuple[object, ...]:
    return block.tag, first_class(block)


def _leads_to(end: Element, start: Element) -> bool:
    way_down = [start, *islice(start.iterancestors(), _NEAR)]
    gap = 0
    for element in islice(_after(end), _MOST_BETWEEN):
        if element in way_down:
            return True
        if element.tag not in FLOW_TAGS and element.tag != "figure" and not is_boilerplate(element):
            gap += len(line_of(element, set(element.iter("p"))))
        if gap > _WIDEST_GAP:
            break
    return False


def _after(block: Element) -> Iterator[Element]:
    for holder in (block, *islice(block.iterancestors(), _NEAR)):
        yield from filter(may_hold_text, holder.itersiblings("*"))
