"""The blocks in and around an article's paragraphs, each with what stands around it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Literal, NamedTuple

from airflow_provider_monitor.extract.article.auto.blocks import Block, Layout
from airflow_provider_monitor.extract.article.auto.boilerplate import MOSTLY, SHORTEST_HEADLINE, is_internal
from airflow_provider_monitor.extract.article.auto.marks import FOREIGN, marks_of
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.tree import (
    Inherited,
    common_ancestor,
    lineage,
    parent_of,
    with_ancestors,
)

Zone = Literal["before", "among", "after"]
"""Where a block stands to the article's paragraphs."""

_LARGEST_BOX = 700  # bytes: a card, a form or an author's note
_LEVELS = 8  # around a block; tags that are never closed nest hundreds deep
_ARTICLE_REACH = 4  # levels; an `article` further up holds the whole page


@dataclass(slots=True)
class Totals:
    """The sums over the blocks in an element."""

    blocks: int = 0
    size: int = 0
    linked: int = 0
    has_teaser: bool = False
    """Whether one of them is a headline that leads to another page of the site."""


@dataclass(slots=True)
class Candidate:
    """A block that may be the article's."""

    block: Block
    zone: Zone
    is_paragraph: bool
    marks: frozenset[str]
    """Its own and those of its insets. A name on a box that holds paragraphs says nothing against them."""
    insets: list[Element]
    """Its element and the boxes around it, as far as they hold none of the paragraphs."""
    box: Element
    """The largest of those that is still small."""
    in_box: Totals
    in_inset: Totals
    leading_away: float
    """The share of its text that is in links to the site's other pages."""
    following: Block | None


class _Place(NamedTuple):
    is_in_frame: bool
    is_in_text_box: bool
    marks: frozenset[str]


class Surroundings:
    """The part of a page that holds an article's headline and its known paragraphs."""

    def __init__(self, layout: Layout, paragraphs: Sequence[Block]) -> None:
        self.layout, self.html = layout, layout.page.html
        self.paragraphs = set(paragraphs)
        self.first = min(paragraphs, key=lambda block: block.start)
        self.last = max(paragraphs, key=lambda block: block.end)
        self.styles = {block.style for block in paragraphs}
        self.boxes = {block.box for block in paragraphs}
        self.rows = {parent_of(block.element) for block in paragraphs}
        self.text_box = common_ancestor(self.boxes)
        self.frame = _frame_of(self.text_box, layout.headline)
        self._holders = with_ancestors(self.boxes) | layout.around_headline
        self._places = Inherited(
            _Place(False, False, frozenset()), partial(_place_of, self._holders, self.frame, self.text_box)
        )

    def candidates(self) -> Iterator[Candidate]:
        """In page order."""
        blocks = list(filter(self._may_count, self._in_frame()))
        totals = defaultdict[Element, Totals](Totals)
        measured = [self._measured(block, totals) for block in blocks]
        for block, following, (insets, leading_away) in zip(
            blocks, [*blocks[1:], None], measured, strict=False
        ):
            box = next((box for box in reversed(insets) if totals[box].size <= _LARGEST_BOX), block.element)
            yield Candidate(
                block=block,
                zone=self._zone_of(block),
                is_paragraph=block in self.paragraphs,
                marks=self._places[block.holder].marks,
                insets=insets,
                box=box,
                in_box=totals[box],
                in_inset=totals[insets[-1] if insets else box],
                leading_away=leading_away,
                following=following,
            )

    def is_in_text_box(self, block: Block) -> bool:
        return self._places[block.element].is_in_text_box

    def is_above_headline(self, block: Block) -> bool:
        return block.start < self.layout.headline_at <= self.first.start

    def _measured(self, block: Block, totals: dict[Element, Totals]) -> tuple[list[Element], float]:
        """The block's insets, to whose totals it is added, and the share of it that leads to other pages."""
        insets, box = list[Element](), block.element
        while box not in self._holders and len(insets) < _LEVELS:
            insets.append(box)
            box = parent_of(box)
        away = sum(size for link, size in block.links.items() if is_internal(link, self.html))
        is_teaser = away >= max(SHORTEST_HEADLINE, MOSTLY * block.size) and block.pieces[-1].strip() != "."
        for total in map(totals.__getitem__, insets or [block.element]):
            total.blocks += 1
            total.size += block.size
            total.linked += block.linked
            total.has_teaser |= is_teaser
        return insets, away / block.size

    def _zone_of(self, block: Block) -> Zone:
        if block.start < self.first.start:
            return "before"
        return "after" if block.start >= self.last.end else "among"

    def _in_frame(self) -> list[Block]:
        """The frame's blocks, up to the next story of an endless page. They stand together in the page."""
        blocks, at = self.layout.blocks, self.layout.blocks.index(self.first)
        end = max(self.layout.next_story_at, self.last.end)

        def is_near(block: Block) -> bool:
            return block.start < end and (
                block.element in self._holders or self._places[block.element].is_in_frame
            )

        near = [*list(takewhile(is_near, reversed(blocks[:at])))[::-1], *takewhile(is_near, blocks[at:])]
        return [block for block in near if self._places[block.element].is_in_frame]

    def _may_count(self, block: Block) -> bool:
        """Whether it needs a verdict. Little but captions does above the headline, or in comments."""
        marks = self._places[block.holder].marks
        if block in self.paragraphs or "caption" in marks:
            return True
        if marks == {"author"} and self.is_in_text_box(block):
            return True
        if self.is_above_headline(block):
            is_in_article = self.frame.tag in ("article", "main") or self.frame is parent_of(block.element)
            return "figure" in marks or (is_in_article and not marks.isdisjoint(("list", "standfirst")))
        return block.start < self.last.end or marks & FOREIGN <= {"aside"}


def _place_of(
    holders: set[Element], frame: Element, text_box: Element, outer: _Place, element: Element
) -> _Place:
    if element in holders:
        return _Place(
            outer.is_in_frame or element is frame, outer.is_in_text_box or element is text_box, frozenset()
        )
    marks = marks_of(element) if outer.is_in_frame else None
    return _Place(True, outer.is_in_text_box, outer.marks | marks) if marks else outer


def _frame_of(text_box: Element, headline: Element | None) -> Element:
    """The element that holds the whole article, with its header."""
    inner = text_box if text_box.tag == "article" else parent_of(text_box)
    shared = list(lineage(inner if headline is None else common_ancestor([inner, headline])))
    return next((box for box in shared[:_ARTICLE_REACH] if box.tag == "article"), shared[0])
