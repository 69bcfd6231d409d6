"""Sorts a page's text into groups of blocks. A group is the paragraphs that one template has made."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from lxml import etree

from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.names import HEADINGS, first_class
from airflow_provider_monitor.extract.dom.roles import (
    FLOW_TAGS,
    is_boilerplate,
    is_invisible,
    is_unrelated_text,
)
from airflow_provider_monitor.extract.dom.text import BLOCK_TAGS, clean, is_shown, line_of
from airflow_provider_monitor.extract.dom.tree import Inherited, parent_of

_BLOCKS = BLOCK_TAGS | {"td"}
_UNREAD_TAGS = frozenset({"head", "script", "style", "svg"})
_NO_PROSE_TAGS = frozenset({"noscript", "template", "select", "textarea", "iframe", "video", "figcaption"})
_SHORTEST_PIECE = 12  # characters; a name or "Read more" stands all over a page
_UNCOUNTED = 30  # bytes of each block, so that many labels do not add up to an article


class Penalty(IntEnum):
    """How strongly the boxes around a block suggest that it is not the article's."""

    NONE = 0
    SLIGHT = 1
    """A box is hidden, or named for an advert or an offer. An article's paid part often is too."""
    HEAVY = 2
    """A box is named for comments or other stories, or is another article."""
    NO_PROSE = 3


@dataclass(eq=False)
class BlockGroup:
    template: tuple[str, ...]
    penalty: Penalty
    headline_index: int
    """0 under the page's headline, -1 above it, and more under the headlines of later articles."""
    blocks: dict[Element, int] = field(default_factory=dict)
    """The size of each block."""
    pieces: set[str] = field(default_factory=set)
    """Its text nodes."""
    size: int = 0
    """In bytes, which makes scripts with one character for a word comparable with alphabets."""

    @property
    def is_above_headline(self) -> bool:
        return self.headline_index < 0

    @property
    def first(self) -> Element:
        return next(iter(self.blocks))

    @property
    def last(self) -> Element:
        return next(reversed(self.blocks))

    def add(self, block: Element, piece: str) -> None:
        """Adds a piece of a block's text. A piece that is repeated, such as a notice, counts once."""
        before = self.blocks.get(block, 0)
        after = self.blocks[block] = before + (0 if piece in self.pieces else len(piece.encode()))
        self.size += max(after, _UNCOUNTED) - max(before, _UNCOUNTED)
        self.pieces.add(piece)


def block_groups(root: Element, headline: Element | None) -> list[BlockGroup]:
    """The page's groups, in the order in which they start."""
    around_headline = set() if headline is None else set(headline.iterancestors())
    contexts = Inherited(_Context("", root, Penalty.NONE), partial(_context_of, around_headline))
    groups = dict[tuple[object, ...], BlockGroup]()
    index = 0 if headline is None else -1
    for element, piece in _pieces(root, headline, around_headline):
        if not piece:
            index = 0
            continue
        _, block, penalty = contexts[element]
        if block.tag in HEADINGS:
            index += index >= 0 and headline is not None and _is_next_headline(block, headline, contexts)
        elif penalty is not Penalty.NO_PROSE:
            key = (_template_of(block, contexts), Penalty.HEAVY if index > 0 else penalty, index)
            group = groups.get(key) or groups.setdefault(key, BlockGroup(*key))
            group.add(block, piece)
    return list(groups.values())


def without_spaces(text: str) -> str:
    """The text in a form for comparing, since two extractors seldom agree on spaces."""
    return clean(text).replace(" ", "")


def _pieces(root: Element, headline: Element | None, around: set[Element]) -> Iterator[tuple[Element, str]]:
    """The longer texts outside links, each with its element. An empty one marks the headline."""
    events = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    for event, node in events:
        if event == "start" and (node is headline or _is_unread(node)):
            events.skip_subtree()
            if node is headline or node in around:
                yield node, ""
            continue
        text = node.text if event == "start" else node.tail
        if text and len(text) >= _SHORTEST_PIECE and len(piece := " ".join(text.split())) >= _SHORTEST_PIECE:
            yield node if event == "start" else parent_of(node), piece


def _is_unread(element: Element) -> bool:
    return element.tag in _UNREAD_TAGS or (element.tag == "a" and element.get("href") is not None)


class _Context(NamedTuple):
    """What an element's text inherits from the element and its ancestors."""

    path: str
    """The tags from the root down."""
    block: Element
    """The paragraph, list or quotation that the text belongs to."""
    penalty: Penalty


def _context_of(around_headline: set[Element], outer: _Context, element: Element) -> _Context:
    is_item = outer.block.tag in FLOW_TAGS and element.tag in ("li", "dd", "dt")
    is_block = element.tag in _BLOCKS and not is_item and outer.block.tag != "blockquote"
    block = element if is_block else outer.block
    is_frame = element in around_headline or element.tag in ("body", "main")
    is_outermost_article = element.tag == "article" and "/article" not in outer.path
    if is_outermost_article and not is_frame and any(each.tag == "article" for each in around_headline):
        return _Context(f"{outer.path}/another", block, max(outer.penalty, Penalty.HEAVY))
    penalty = outer.penalty
    if element.tag in _NO_PROSE_TAGS and not is_shown(element):
        penalty = Penalty.NO_PROSE
    elif element.tag in _BLOCKS and not is_frame and penalty < Penalty.HEAVY:
        penalty = max(penalty, _penalty_of(element))
    return _Context(f"{outer.path}/{element.tag!s}", block, penalty)


def _penalty_of(box: Element) -> Penalty:
    if box.tag == "aside" or is_unrelated_text(box):
        return Penalty.HEAVY
    return Penalty.SLIGHT if is_boilerplate(box) or is_invisible(box) else Penalty.NONE


def _template_of(block: Element, contexts: Inherited[_Context]) -> tuple[str, ...]:
    """What the blocks of a group share. Adverts may split a body into boxes, but those are alike."""
    box = parent_of(block)
    if block.tag in FLOW_TAGS:
        return contexts[box].path, first_class(box)
    return contexts[block].path, first_class(box), first_class(block)


def _is_next_headline(heading: Element, headline: Element, contexts: Inherited[_Context]) -> bool:
    """Whether it starts the next article of an endless page, which marks up each headline alike."""
    return (
        heading.tag == "h1"
        and heading.getparent() is not headline.getparent()
        and heading.get("class") == headline.get("class")
        and _template_of(heading, contexts) == _template_of(headline, contexts)
        and line_of(heading) != line_of(headline)
    )
