"""Cuts a page's text into blocks, and sorts the blocks into groups by the template that made them."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from string import digits
from typing import NamedTuple

from lxml import etree
from propcache.api import cached_property

from airflow_provider_monitor.extract.article.auto.boilerplate import PERMALINK
from airflow_provider_monitor.extract.article.auto.marks import FOREIGN, marks_of
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.names import HEADINGS, first_class
from airflow_provider_monitor.extract.dom.roles import FLOW_TAGS, has_tag
from airflow_provider_monitor.extract.dom.text import BLOCK_TAGS, UNREAD_TAGS, is_shown, line_of
from airflow_provider_monitor.extract.dom.tree import Inherited, lineage, parent_of

# A list is one block, and so is a table unless it lays out the page.
_OWNERS = BLOCK_TAGS - {"br", "button", "li", "dd", "dt", "tr", "tbody", "thead", "tfoot"}
_UNREAD = UNREAD_TAGS | {"head"}
_FEWEST_CARDS = 3
_LABEL = 30  # bytes; so much of each block is not counted as prose, or many labels would add up to an article


@dataclass(eq=False)
class Block:
    """The text that an element holds outside its inner blocks."""

    element: Element
    start: int
    end: int = 0
    """Where its prose starts and ends in the page's text, in bytes."""
    size: int = 0
    """In bytes, which makes scripts with one character for a word comparable with alphabets."""
    linked: int = 0
    """How much of that is in links."""
    pieces: list[str] = field(default_factory=list)
    links: dict[Element, int] = field(default_factory=dict)
    """How much of the text is in each link."""
    inlines: dict[Element, int] = field(default_factory=dict)
    """How much of it is directly in each inner element."""

    def add(self, piece: str, at: int, holder: Element, link: Element | None) -> int:
        """Adds a piece of text that stands at this place in the page, and returns where it ends."""
        size = len((" ".join(piece.split()) if "  " in piece else piece).encode())
        if size > _LABEL > self.size:  # a stray word may stand far from the element's prose
            self.start = at
        if size > _LABEL or self.size < _LABEL:
            self.end = at + size
        self.size += size
        self.pieces.append(piece)
        if link is not None:
            self.linked += size
            self.links[link] = self.links.get(link, 0) + size
        if holder is not self.element:
            self.inlines[holder] = self.inlines.get(holder, 0) + size
        return at + size

    @cached_property
    def text(self) -> str:
        return " ".join(" ".join(self.pieces).split())

    @property
    def prose(self) -> int:
        return max(0, self.size - self.linked - _LABEL)

    @property
    def box(self) -> Element:
        """The box that it is a paragraph of, or that holds it as loose text."""
        return parent_of(self.element) if self.element.tag in FLOW_TAGS else self.element

    @property
    def style(self) -> tuple[object, str]:
        return self.element.tag, first_class(self.element)

    @cached_property
    def holder(self) -> Element:
        """The innermost element with nearly all of the text."""
        return next((inner for inner, size in self.inlines.items() if size > 0.8 * self.size), self.element)


@dataclass(eq=False)
class Group:
    """Blocks of prose that one template made. Adverts may split a body into boxes, but those are alike."""

    template: tuple[str, ...]
    marks: frozenset[str]
    """Those of the boxes around it, except the ones that also hold the headline."""
    story: int
    """0 under the page's headline, -1 above it, and 1 under the headline of a later article."""
    blocks: list[Block] = field(default_factory=list)
    size: int = 0

    @cached_property
    def is_in_cards(self) -> bool:
        """Whether most blocks have a box each, with a link beside the text, as teasers and comments do."""
        boxes = (
            {parent_of(block.element) for block in self.blocks} if len(self.blocks) >= _FEWEST_CARDS else ()
        )
        if len(boxes) < max(_FEWEST_CARDS, len(self.blocks) / 2):
            return False
        held = Counter(holder for box in boxes for holder in lineage(box))
        cards = (box for box, count in held.items() if count == 1 and held[parent_of(box)] > 1)
        in_text = {link for block in self.blocks for link in block.links}
        return 2 * sum(not in_text.issuperset(card.iter("a")) for card in cards) > len(boxes)


class _Place(NamedTuple):
    path: str
    name: str
    """The nearest class name."""
    marks: frozenset[str]


class Layout:
    """A page's blocks and groups, in page order."""

    def __init__(self, page: ArticlePage) -> None:
        self.page, self.headline = page, page.headline
        self.around_headline = set() if self.headline is None else set(self.headline.iterancestors())
        around = page.html.root.iter if self.headline is None else self.headline.iterancestors
        self.frame = next((box for tag in ("article", "main", "body") for box in around(tag)), page.html.root)
        """The `article`, `main` or `body` that holds the headline."""
        self._has_article = self.headline is not None and self.frame.tag == "article"
        self._places = Inherited(
            _Place("", "", frozenset()), partial(_place_of, self.around_headline, self._has_article)
        )
        self.unread = _menus(page.html.root, self.around_headline)
        """The headline, and the parts of the page that no article is in."""
        if self.headline is not None:
            self.unread.add(self.headline)
        self.blocks, self.headline_at = _read_blocks(page.html.root, self.headline, self.unread)
        self.next_story_at = next((b.start for b in self.blocks if self._is_next_headline(b)), float("inf"))
        self.groups = self._groups()

    def marks_around(self, block: Block) -> frozenset[str]:
        return self._places[block.element].marks

    def _groups(self) -> list[Group]:
        groups, seen = dict[tuple[object, ...], Group](), set[tuple[object, ...]]()
        for block in self.blocks:
            element = block.element
            if block.size <= _LABEL or not (prose := block.prose) or element.tag in HEADINGS:
                continue
            box = self._places[block.box if element.tag in FLOW_TAGS else block.holder]
            story = (block.start >= self.next_story_at) - (block.start < self.headline_at)
            key = ((box.path, box.name), box.marks, story)
            group = groups.get(key) or groups.setdefault(key, Group(*key))
            group.blocks.append(block)
            if (copy := (group, *block.pieces)) not in seen:  # a notice that is repeated counts once
                seen.add(copy)
                group.size += prose
        for group in groups.values():
            if "caption" in group.marks and len(group.blocks) > 2 and len({b.box for b in group.blocks}) == 1:
                group.marks -= {"caption"}  # so many paragraphs are no caption, whatever their box is named
        return list(groups.values())

    def _is_next_headline(self, block: Block) -> bool:
        """Whether it starts the next article of an endless page, which marks up each headline alike."""
        heading, headline = block.element, self.headline
        if heading.tag != "h1" or headline is None or block.start < self.headline_at:
            return False
        return (
            heading.getparent() is not headline.getparent()
            and not (self._has_article and self.frame in heading.iterancestors())
            and self._places[heading].path == self._places[headline].path
            and self._places[heading].name == self._places[headline].name
            and line_of(heading) != line_of(headline)
        )


def _place_of(around_headline: set[Element], has_article: bool, outer: _Place, element: Element) -> _Place:
    marks, tag = outer.marks, element.tag
    if element not in around_headline:
        if own := marks_of(element):  # a name outside it says nothing against a marked body
            marks = own | (marks & {"another article", "hidden"} if "marked body" in own else marks)
        if tag == "article" and has_article and "/article" not in outer.path:
            if _is_live_post(element) and FOREIGN.isdisjoint(marks):
                marks |= {"marked body"}
            elif not _has_only_paragraphs(element):
                marks |= {"another article"}
    return _Place(f"{outer.path}/{tag!s}", first_class(element).rstrip(digits) or outer.name, marks)


def _is_live_post(article: Element) -> bool:
    """Whether it says so, or has a time and a heading that links to a place in this page."""
    if "liveBlogUpdate" in article.get("itemprop", ""):
        return True
    heading = next(article.iter(*HEADINGS[1:]), None)
    link = None if heading is None else heading.find(".//a")
    return link is not None and bool(PERMALINK.match(link.get("href", ""))) and has_tag(article, "time")


def _has_only_paragraphs(article: Element) -> bool:
    """Whether it has no headline, date or link of its own, and so continues the story."""
    return len(article) > 1 and all(child.tag == "p" for child in article.iterchildren("*"))


def _menus(root: Element, around_headline: set[Element]) -> set[Element]:
    """The menus, the footer, and all that stands before the headline's `main`. That is half of a page."""
    # A `nav` that is never closed holds the article.
    menus = {nav for nav in root.iter("nav") if not has_tag(nav, "p", "br")}
    menus.update(root.iterfind("body/footer"))
    for main in (box for box in around_headline if box.tag == "main"):
        menus.update(earlier for box in lineage(main) for earlier in box.itersiblings(preceding=True))
    return menus - around_headline


def _read_blocks(root: Element, headline: Element | None, unread: set[Element]) -> tuple[list[Block], int]:
    """The blocks without the headline, and where the headline stands. This is the one pass over the page."""
    blocks: dict[Element, Block] = {}
    inside, link, at, headline_at = [(root, root)], None, 0, 0
    events = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    for event, node in events:
        if event == "start":
            tag = node.tag
            is_owner = tag in _OWNERS or (tag == "td" and _is_layout_cell(node))
            inside.append((node, node if is_owner else inside[-1][1]))
            if node in unread or (tag in _UNREAD and not is_shown(node)):
                headline_at = at if node is headline else headline_at
                events.skip_subtree()
                continue
            if tag == "a" and node.get("href") is not None:
                link = node
            text = node.text
        else:
            if event == "end":
                inside.pop()
                link = None if node is link else link
            text = node.tail
        if text and not text.isspace():
            holder, owner = inside[-1]
            at = (blocks.get(owner) or blocks.setdefault(owner, Block(owner, at))).add(text, at, holder, link)
    return sorted(blocks.values(), key=lambda block: block.start), headline_at


def _is_layout_cell(cell: Element) -> bool:
    is_alone = cell.getnext() is None and cell.getprevious() is None
    return is_alone or next(cell.iterdescendants("br", "p", "div", "table", "h1"), None) is not None
