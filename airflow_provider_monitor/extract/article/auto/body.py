"""Finds an article's body on a page that no content filter describes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from airflow_provider_monitor.extract.article.auto.blocks import Block, Layout
from airflow_provider_monitor.extract.article.auto.boilerplate import interrupts_text
from airflow_provider_monitor.extract.article.auto.marks import NEUTRAL
from airflow_provider_monitor.extract.article.auto.model import Weights, log_odds, shipped_weights
from airflow_provider_monitor.extract.article.auto.paragraphs import Paragraphs
from airflow_provider_monitor.extract.article.auto.surroundings import Surroundings
from airflow_provider_monitor.extract.article.auto.verdicts import Verdicts
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.text import clean, lines_of
from airflow_provider_monitor.extract.dom.tree import (
    Inherited,
    is_within,
    lineage,
    outermost,
    with_ancestors,
)

# A large first letter may be set outside its paragraph.
_LOOSE_INITIAL = re.compile(r"^([A-Z])\n(?=[a-z])", re.MULTILINE)
_LEAST_LOSS = 900  # bytes


@dataclass(frozen=True)
class Body:
    """Where an article's text is in its page."""

    containers: tuple[Element, ...] = ()
    """In page order, none inside another: a standfirst, a caption, the box of paragraphs."""
    skipped: tuple[Element, ...] = ()
    """The elements inside the containers that are no part of the article."""
    is_in_doubt: bool = False
    """Whether more plain prose under the headline was passed over than taken, or some is only in scripts."""

    def lines(self) -> list[str]:
        skipped = set(self.skipped)
        lines = [line for container in self.containers for line in lines_of(container, skipped)]
        return _LOOSE_INITIAL.sub(r"\1", "\n".join(lines)).split("\n") if lines else []


def find_body(page: ArticlePage) -> Body:
    """The page's body, which is empty if the page has no text."""
    layout, weights = Layout(page), shipped_weights()
    return body_of(Paragraphs(layout).blocks(weights), layout, weights)


def body_around(known: Sequence[Element], page: ArticlePage) -> Body:
    """The body that some elements are a part of."""
    layout, taken = Layout(page), set(known)
    is_taken = Inherited(False, lambda outer, element: outer or element in taken)
    return body_of([block for block in layout.blocks if is_taken[block.holder]], layout, shipped_weights())


def paragraphs_with(text: str, page: ArticlePage) -> list[Element]:
    """The blocks of the largest group that `text` was taken from."""
    groups = (g for g in Layout(page).groups if any(clean(max(b.pieces, key=len)) in text for b in g.blocks))
    group = max(groups, key=lambda group: group.size, default=None)
    return [block.element for block in group.blocks] if group else []


def body_of(paragraphs: Sequence[Block], layout: Layout, weights: Weights) -> Body:
    """The body that these paragraphs are a part of."""
    if not paragraphs:
        return Body()
    around = Surroundings(layout, paragraphs)
    kept = [
        each.block
        for each, verdict in Verdicts(around)
        if (verdict if isinstance(verdict, bool) else log_odds(verdict, weights[each.zone]) > 0)
    ]
    passed_over = sum(block.prose for block in _plain_prose(around).difference(kept))
    is_in_doubt = passed_over > max(_LEAST_LOSS, sum(block.size for block in kept))
    return Body(*_containers_and_skipped(kept, around), is_in_doubt)


def _plain_prose(around: Surroundings) -> set[Block]:
    """The blocks under the headline, in its `main` or `article`, that nothing marks as not the article's."""
    layout = around.layout
    frame = next((box for box in layout.around_headline if box.tag == "main"), layout.frame)
    if layout.headline is None or frame.tag == "body":
        return set()
    plain = (g for g in layout.groups if not g.story and g.marks <= NEUTRAL - {"aside"})
    return {block for g in plain if is_within(g.blocks[0].element, frame) for block in g.blocks}


def _containers_and_skipped(
    kept: list[Block], around: Surroundings
) -> tuple[tuple[Element, ...], tuple[Element, ...]]:
    """The elements that give these blocks and no others. The box of the paragraphs is one, if it can be."""
    layout, own = around.layout, {block.element for block in kept}
    inlines = [inner for block in kept for inner in block.inlines]
    around_blocks, holding = with_ancestors(own), with_ancestors([*own, *inlines])
    dropped = {block.element for block in layout.blocks} - own
    # An element cannot lose its own text and keep its inner blocks, so those become the containers.
    boxes = {around.text_box} - with_ancestors(dropped & holding) | own
    containers = tuple(outermost([around.frame], boxes.__contains__, skip=lambda each: each not in holding))
    unwanted = with_ancestors(dropped | layout.unread) - holding
    skipped = outermost(containers, unwanted.__contains__, lambda e: e not in holding and e not in unwanted)
    in_lines = (e for inner in inlines for e in takewhile(lambda e: e not in around_blocks, lineage(inner)))
    return containers, (*skipped, *filter(interrupts_text, dict.fromkeys(in_lines)))
