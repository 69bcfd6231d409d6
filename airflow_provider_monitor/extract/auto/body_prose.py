"""Where an article's words stand in the page's own tree."""

from collections import Counter
from collections.abc import Mapping

from lxml import etree

from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.text import BLOCK_TAGS, clean

Blocks = Mapping[Element, int]
"""Blocks of an article's text, with the number of its characters that each holds."""

_SHORTEST_TRACE = 16  # shorter pieces, such as a name or "Read more", stand in too many places
_PIECES = etree.XPath(
    f"//body//text()[string-length(normalize-space()) >= {_SHORTEST_TRACE}][not(parent::script or parent::style)]"
)


def main_text(root: Element) -> str:
    """Trafilatura is good at telling where the article is, but drops parts of it and glues words."""
    from trafilatura import bare_extraction

    found = bare_extraction(root, fast=True, include_comments=False)  # it works on a copy
    return "".join(found.body.itertext()) if found else ""  # type: ignore[union-attr]


def blocks_with(text: str, root: Element) -> Blocks:
    """The blocks that `text` was taken from."""
    wanted = _squeezed(text)
    blocks: Counter[Element] = Counter()
    for piece in _PIECES(root):
        if (squeezed := _squeezed(piece)) in wanted:
            holder = piece.getparent().getparent() if piece.is_tail else piece.getparent()
            blocks[_block_around(holder)] += len(squeezed)
    return blocks


def summed_up(blocks: Blocks) -> Counter[Element]:
    """How much of the text each element holds, with all that is inside it."""
    prose = Counter(blocks)
    for block, size in blocks.items():
        for ancestor in block.iterancestors():
            prose[ancestor] += size
    return prose


def _block_around(element: Element) -> Element:
    return element if element.tag in BLOCK_TAGS else next(element.iterancestors(*BLOCK_TAGS), element)


def _squeezed(text: str) -> str:
    return clean(text).replace(" ", "")
