"""A page's prose, sorted into runs: the paragraphs that one template has made."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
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
from airflow_provider_monitor.extract.dom.text import BLOCK_TAGS, clean, line_of

_SHORTEST_PIECE = 12  # characters; a name or "Read more" stands all over a page
_BLOCKS = BLOCK_TAGS | {"td"}
_UNREAD_TAGS = frozenset({"head", "script", "style", "svg"})
_NO_PROSE = frozenset({"noscript", "template", "select", "textarea", "iframe", "video", "figcaption"})
_LABEL = 30  # bytes; this much of any block says nothing for it


class Penalty(IntEnum):
    """What the boxes around a block say against it."""

    NONE = 0
    SLIGHT = 1
    """It is hidden, or named for an advert or an offer. So is an article's paid part."""
    GRAVE = 2
    """It is named for comments or other stories, or is in another article."""
    NO_PROSE = 3


class _Place(NamedTuple):
    path: str
    """The tags from the root down."""
    block: Element
    """The paragraph, list or quotation that text in this place belongs to."""
    doubt: Penalty


@dataclass(eq=False)
class BlockGroup:
    template: tuple[str, ...]
    doubt: Penalty
    story: int
    """0 under the page's headline, -1 above it, and more under those of later stories."""
    blocks: dict[Element, int] = field(default_factory=dict)
    """With the size of each."""
    pieces: set[str] = field(default_factory=set)
    size: int = 0
    """In bytes, which makes scripts with one character for a word comparable with alphabets."""

    @property
    def is_above_headline(self) -> bool:
        return self.story < 0

    @property
    def first(self) -> Element:
        return next(iter(self.blocks))

    @property
    def last(self) -> Element:
        return next(reversed(self.blocks))

    def add(self, block: Element, piece: str) -> None:
        """What is printed again and again, such as a notice, counts once."""
        before = self.blocks.get(block, 0)
        after = self.blocks[block] = before + (0 if piece in self.pieces else len(piece.encode()))
        self.size += max(after, _LABEL) - max(before, _LABEL)
        self.pieces.add(piece)

    def is_mostly_in(self, text: str) -> bool:
        """`text` is `squeezed`."""
        pieces = list(map(squeezed, self.pieces))
        return 2 * sum(len(piece) for piece in pieces if piece in text) > sum(map(len, pieces))


def block_groups(root: Element, headline: Element | None) -> list[BlockGroup]:
    """In the order in which they start."""
    places, runs = _Places(root, headline), dict[tuple[object, ...], BlockGroup]()
    story = -1 if headline is not None else 0
    for holder, piece in _pieces(root, headline):
        if not piece:
            story = 0
            continue
        _, block, doubt = places[holder]
        if block.tag in HEADINGS:
            story += story >= 0 and headline is not None and _heads_another_story(block, headline, places)
        elif doubt is not Penalty.NO_PROSE:
            key = (_template_of(block, places), Penalty.GRAVE if story > 0 else doubt, story)
            run = runs.get(key) or runs.setdefault(key, BlockGroup(*key))
            run.add(block, piece)
    return list(runs.values())


def _pieces(root: Element, headline: Element | None) -> Iterator[tuple[Element, str]]:
    """The longer texts outside links, each with its element. An empty one marks the headline."""
    around = () if headline is None else set(headline.iterancestors())
    walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    for event, node in walk:
        if event == "start" and (node is headline or _is_unread(node)):
            walk.skip_subtree()
            if node is headline or node in around:
                yield node, ""
            continue
        text = node.text if event == "start" else node.tail
        if text and len(text) >= _SHORTEST_PIECE and len(piece := " ".join(text.split())) >= _SHORTEST_PIECE:
            yield node if event == "start" else next(node.iterancestors()), piece


def _is_unread(element: Element) -> bool:
    return element.tag in _UNREAD_TAGS or (element.tag == "a" and element.get("href") is not None)


def _heads_another_story(heading: Element, headline: Element, places: "_Places") -> bool:
    """An endless page sets the next story's headline just as it set this one's."""
    if heading.tag != "h1" or heading.getparent() is headline.getparent():
        return False
    is_alike = _template_of(heading, places) == _template_of(headline, places)
    return (
        is_alike and heading.get("class") == headline.get("class") and line_of(heading) != line_of(headline)
    )


def squeezed(text: str) -> str:
    """Without spaces, on which two readings of a page seldom agree."""
    return clean(text).replace(" ", "")


def _template_of(block: Element, places: "_Places") -> tuple[str, ...]:
    """Adverts may split a body into several boxes, but those are alike and lie equally deep."""
    box = next(block.iterancestors(), block)
    if block.tag in FLOW_TAGS:
        return places[box].path, first_class(box)
    return places[block].path, first_class(box), first_class(block)


class _Places(dict[Element, _Place]):
    """Each element's place, worked out from its parent's when it is first asked for."""

    def __init__(self, root: Element, headline: Element | None) -> None:
        super().__init__({root: _Place("", root, Penalty.NONE)})
        self._around_headline = set() if headline is None else set(headline.iterancestors())
        self._is_in_article = any(holder.tag == "article" for holder in self._around_headline)

    def __missing__(self, element: Element) -> _Place:
        unknown = [element]
        while (parent := next(unknown[-1].iterancestors())) not in self:
            unknown.append(parent)
        place = self[parent]
        for inner in reversed(unknown):
            place = self[inner] = self._place_in(place, inner)
        return place

    def _place_in(self, outer: _Place, element: Element) -> _Place:
        is_list = outer.block.tag in FLOW_TAGS and element.tag in ("li", "dd", "dt")
        is_quoted = outer.block.tag == "blockquote"
        block = element if element.tag in _BLOCKS and not (is_list or is_quoted) else outer.block
        step = "another" if self._is_another_article(element, outer) else element.tag
        return _Place(f"{outer.path}/{step!s}", block, max(outer.doubt, self._doubt(element, outer)))

    def _is_another_article(self, element: Element, outer: _Place) -> bool:
        is_outermost = element.tag == "article" and "/article" not in outer.path
        return is_outermost and self._is_in_article and element not in self._around_headline

    def _doubt(self, element: Element, outer: _Place) -> Penalty:
        if element.tag in _NO_PROSE:
            return Penalty.NO_PROSE
        is_frame = element in self._around_headline or element.tag in ("body", "main")
        if is_frame or outer.doubt is Penalty.GRAVE or element.tag not in _BLOCKS:
            return Penalty.NONE
        if self._is_another_article(element, outer) or element.tag == "aside" or is_unrelated_text(element):
            return Penalty.GRAVE
        return Penalty.SLIGHT if is_boilerplate(element) or is_invisible(element) else Penalty.NONE
