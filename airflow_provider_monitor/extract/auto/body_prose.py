"""Where an article's words stand in the page's own tree."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from lxml import etree

from airflow_provider_monitor.extract.auto.body_signals import is_furniture, is_hidden
from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.metadata.claims import Claims
from airflow_provider_monitor.extract.text import BLOCK_TAGS, clean, line_of

Blocks = Mapping[Element, int]
"""Blocks of an article's text, with the number of its characters that each holds."""

# Short pieces, such as a name or "Read more", and the texts of links stand all over a page.
_PIECES = etree.XPath(
    """//text()[string-length(normalize-space()) >= 16]
       [not(parent::script or parent::style or parent::title or ancestor::a[@href] or ancestor::h1)]"""
)
_LONG_PARAGRAPHS = etree.XPath("//p[string-length(normalize-space()) >= 100][not(ancestor::a)]")
_HOLDERS = BLOCK_TAGS | {"td"}
_SHORTEST_RUN = 3  # paragraphs


def find_blocks(claims: Claims, headline: Element | None) -> Blocks:
    """Trafilatura decides, unless it passed over a run of paragraphs far longer than all that it found."""
    root = claims.html.root
    blocks = blocks_with("".join((_main_text(root), *claims.texts("articleBody"))), root)
    run = _longest_run(root, headline)
    if sum(run.values()) > 2 * sum(blocks.values()):
        return {**blocks, **run}
    return blocks or dict.fromkeys(_whole_of_a_tiny_page(root), 1)


def blocks_with(text: str, root: Element) -> Blocks:
    """The blocks that `text` was taken from."""
    wanted = _squeezed(text)
    blocks: Counter[Element] = Counter()
    for piece in _PIECES(root):
        if (squeezed := _squeezed(piece)) and squeezed in wanted:
            blocks[_block_around(piece)] += len(squeezed)
    return blocks


def summed_up(blocks: Blocks) -> Counter[Element]:
    """How much of the text each element holds, with all that is inside it."""
    prose = Counter(blocks)
    for block, size in blocks.items():
        for ancestor in block.iterancestors():
            prose[ancestor] += size
    return prose


def _main_text(root: Element) -> str:
    """Trafilatura is good at telling where the article is, but drops parts of it and glues words."""
    from trafilatura import bare_extraction

    found: Any = bare_extraction(root, fast=True, include_comments=False)  # it works on a copy
    return "".join(found.body.itertext()) if found else ""


def _longest_run(root: Element, headline: Element | None) -> Blocks:
    runs: dict[Element, dict[Element, int]] = {}
    for paragraph in _LONG_PARAGRAPHS(root):
        runs.setdefault(paragraph.getparent(), {})[paragraph] = len(paragraph.text_content().strip())
    own = (run for box, run in runs.items() if len(run) >= _SHORTEST_RUN and _goes_with(box, headline))
    return max(own, key=lambda run: sum(run.values()), default={})


def _goes_with(box: Element, headline: Element | None) -> bool:
    """Comments, cookie notices and the next article of an endless page have long paragraphs too."""
    shared = set() if headline is None else set(headline.iterancestors())
    apart = [e for e in (box, *box.iterancestors()) if e not in shared and e.tag not in ("body", "html")]
    if any(is_furniture(holder) or is_hidden(holder) for holder in apart):
        return False
    frame = next((holder.tag for holder in apart if holder.tag in ("aside", "article")), None)
    return frame is None or (frame == "article" and all(holder.tag != "article" for holder in shared))


def _whole_of_a_tiny_page(root: Element) -> list[Element]:
    frames = (frame for tag in ("article", "main", "body") for frame in root.iter(tag))
    return next(([frame] for frame in frames if line_of(frame)), [])


def _block_around(piece: Any) -> Element:
    holder: Element = piece.getparent().getparent() if piece.is_tail else piece.getparent()
    return holder if holder.tag in _HOLDERS else next(holder.iterancestors(*_HOLDERS), holder)


def _squeezed(text: str) -> str:
    return clean(text).replace(" ", "")
