"""Finds the headings on a listing that name a group of stories, and the stories under each."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from math import inf

from airflow_provider_monitor.capture.draft.page_name import title_parts
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.names import (
    HEADINGS,
    first_class,
    is_beside_title,
    is_named,
    is_title,
    names_of,
)
from airflow_provider_monitor.extract.dom.roles import is_invisible, is_sidebar, may_hold_text
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import holders, is_within, lineage, walk
from airflow_provider_monitor.extract.listing.cards.card import HeadlineMatch
from airflow_provider_monitor.extract.vocabulary import class_names as names
from airflow_provider_monitor.extract.vocabulary.controls import MORE_LABEL, NEXT_LABEL
from airflow_provider_monitor.extract.vocabulary.phrases import holds_date, is_advert_label, is_filler

_MAX_NAME_LENGTH = 50
_MAX_INTRODUCTION = 500  # characters between a heading and its stories
_MAX_LINKS = 2  # beside a heading, such as "See all"; more are a menu or a strip of topics
_ENOUGH_EVIDENCE = 3  # with a point for being one of several that a template made
_NO_GROUPS_IN = ("nav", "footer")
_MOST_OF_A_PAGE = 0.6
_ADVERT_OR_DAY = re.compile(r"advert\w*|\d[\d.]* \w+\W*\d*|\w+ \d\d?\W*\d*", re.IGNORECASE)
_HEADER_NAME = re.compile(r"\b(?:head(?:er|ing)?|hd|tit\w*|\w*title|caption)\b")
_CONTROL_NAME = names.name_pattern(names.ADVERTS, names.PROMOTIONS, names.MENUS, names.TOOLS, names.OFFERS)
_OPEN_TAB = names.name_pattern("active|cur(?:rent)?|selected|on")
_TYPED_IN = ".//textarea | .//input[contains('text email search', @type)]"  # also with no type

Template = tuple[object, str]
Kind = tuple[Template, Template]


@dataclass(eq=False)
class GroupHeading:
    element: Element
    """The element whose text is the group's name."""
    header: Element
    """The widest element that holds the name and no story."""
    block: Element
    """The parent of the header and of the stories' boxes."""
    rank: int
    evidence: int
    """Two points if little stands between it and its stories, one if it is a title, one if it comes first."""
    links: list[Element] = field(default_factory=list)
    """The links of the stories under it, with those of the groups inside it."""

    @property
    def name(self) -> str:
        return line_of(self.element)

    @property
    def kind(self) -> Kind:
        """What the headings that one template makes have in common."""
        return template(self.element), template(self.header)

    @property
    def row(self) -> list[Element]:
        """It and the like headings in its header. Only the screen shows which stories are under which."""
        tag, classes = self.element.tag, self.element.get("class")
        alike = (
            each for each in self.header.iter(*HEADINGS) if (each.tag, each.get("class")) == (tag, classes)
        )
        return list(alike) or [self.element]


def template(element: Element) -> Template:
    return element.tag, first_class(element)


def group_headings(html: Html, matches: Sequence[HeadlineMatch]) -> list[GroupHeading]:
    """The headings of two or more stories, an outer one before those inside its block."""
    return _HeadingFinder(html, matches).headings()


class _HeadingFinder:
    def __init__(self, html: Html, matches: Sequence[HeadlineMatch]) -> None:
        self._html = html
        self._urls = {match.element: match.headline.url for match in matches if match.element is not None}
        self._titles = {match.headline.title for match in matches}
        self._held = holders(self._urls)
        self._stories = Counter({box: self._count(links) for box, links in self._held.items()})
        self._first_link = min(self._urls, key=self._position, default=None)
        self._page_names = set(map(str.casefold, title_parts(html)))

    def headings(self) -> list[GroupHeading]:
        blocks = walk([self._html.root], skip=lambda box: self._stories[box] < 2 or box.tag in _NO_GROUPS_IN)
        if not (found := [heading for block in blocks for heading in self._headings_in(block)]):
            return []
        names_by_kind = Counter(kind for kind, _ in {(heading.kind, heading.name) for heading in found})
        repeated, kickers = {kind for kind, count in names_by_kind.items() if count > 1}, self._kickers(found)
        found = [each for each in found if each.evidence + (each.kind in repeated) >= _ENOUGH_EVIDENCE]
        found = [each for each in found if template(each.element) not in kickers]
        self._add_links(found, repeated)
        found = [each for each in found if self._count(each.links) > 1]
        return [each for each in found if not self._names_the_page(each, found)]

    def _headings_in(self, block: Element) -> Iterator[GroupHeading]:
        """The heading, if any, in each run of the block's children that stands before stories."""
        runs = [list(run) for _, run in groupby(block.iterchildren("*"), self._held.__contains__)]
        for run in runs[:-1]:
            if run[0] not in self._held:
                shown = [box for box in run if not _is_unseen(box) and line_of(box)]
                if heading := self._heading_among(shown, block, is_first=run is runs[0]):
                    yield heading

    def _heading_among(self, boxes: list[Element], block: Element, *, is_first: bool) -> GroupHeading | None:
        """The last title in the boxes, or else a plain line."""
        for place, header in reversed(list(enumerate(boxes))):
            title = _title_in(header)
            if title is None and len(boxes) == 1 and _is_plain_line(header):
                title = header
            if title is None or _is_control(title):
                continue
            name, is_marked = _without_links_beside(title), is_title(title)
            if (
                not self._is_name(name)
                or header.tag == "article"
                or any(box.xpath(_TYPED_IN) for box in boxes[place:])
            ):
                return None
            if any(_is_open_tab(each) for each in lineage(name) if is_within(each, header)):
                return None  # the block holds the stories of the other tabs too
            # The links in a box that is named as a header are its menu, and not what it heads.
            between = boxes[place + (is_marked and _is_header(header)) :]
            evidence = 2 * _holds_only(name, between) + is_marked + (is_first and place == 0)
            return GroupHeading(name, header, block, _rank(title), evidence)
        return None

    def _is_name(self, element: Element) -> bool:
        text = line_of(element)
        if not 1 < len(text) <= _MAX_NAME_LENGTH or text in self._titles or not any(map(str.isalpha, text)):
            return False
        is_strip = len(element.findall(".//a")) > _MAX_LINKS
        return not (is_strip or is_advert_label(text) or _ADVERT_OR_DAY.fullmatch(text) or holds_date(text))

    def _kickers(self, found: list[GroupHeading]) -> set[Template]:
        """The templates that mostly label a single story. Over a story with related links, they still do."""
        headings = Counter(template(heading.element) for heading in found)
        on_cards = Counter[Template]()
        for element in self._html.root.iter(*{str(tag) for tag, _ in headings}):
            if (kind := template(element)) in headings and (kind[1] or kind[0] in HEADINGS):
                is_title_of_story = element in self._held or line_of(element) in self._titles
                on_cards[kind] += self._is_on_a_card(element) and not is_title_of_story
        return {kind for kind, count in on_cards.items() if count > headings[kind]}

    def _other_headings(self) -> Iterator[Element]:
        """The headings of anything but a story, whether or not they name a group."""
        for element in self._html.root.iter(*HEADINGS):
            if not self._is_on_a_card(element) and element not in self._held and self._is_name(element):
                yield element

    def _add_links(self, found: list[GroupHeading], repeated: set[Kind]) -> None:
        """Gives each heading its block's stories, up to the next heading of its block or of its rank."""
        ranks = {each: _rank(each) for each in self._other_headings()} | {h.element: h.rank for h in found}
        in_order, blocks = sorted(ranks, key=self._position), {each.element: each.block for each in found}
        headings_in = Counter(blocks.values())
        for heading in found:
            later = in_order[bisect(in_order, self._position(heading.header), key=self._position) :]
            ends = (
                self._position(each)
                for each in later
                if (blocks.get(each) is heading.block or ranks[each] <= heading.rank)
                and not is_within(each, heading.header)
            )
            # The blocks of one template are each about their heading, whatever other headings they hold.
            has_whole_block = heading.kind in repeated and headings_in[heading.block] == 1
            heading.links = list(
                self._links_after(heading.header, inf if has_whole_block else next(ends, inf))
            )

    def _links_after(self, header: Element, end: float) -> Iterator[Element]:
        """The links in the boxes after a header, up to a position or to a sidebar beside the first box."""
        for place, box in enumerate(filter(self._held.__contains__, header.itersiblings("*"))):
            if self._position(box) > end or (place and is_sidebar(box)):
                return
            yield from (link for link in self._held[box] if self._position(link) < end)

    def _names_the_page(self, heading: GroupHeading, found: list[GroupHeading]) -> bool:
        """Whether it is in the page's title, is an `h1` at the top, or stands over the main list."""
        is_first, name = self._first_link in heading.links, heading.name.casefold()
        if name in self._page_names or (is_first and heading.rank == 1):
            return True
        if self._count(heading.links) <= _MOST_OF_A_PAGE * self._stories[self._html.root]:
            return False
        is_alone = set(heading.links).issuperset(link for other in found for link in other.links)
        return is_first or is_alone or any(name in part for part in self._page_names)

    def _is_on_a_card(self, element: Element) -> bool:
        return self._stories[next(box for box in lineage(element) if box in self._held)] == 1

    def _count(self, links: list[Element]) -> int:
        return len({self._urls[link] for link in links})

    def _position(self, element: Element) -> int:
        return self._html.position(element) or 0


def _rank(title: Element) -> int:
    """1 for `h1`, 2 for `h2` and so on. A title with another tag ranks last."""
    return HEADINGS.index(title.tag) + 1 if title.tag in HEADINGS else len(HEADINGS) + 1


def _is_unseen(element: Element) -> bool:
    return not may_hold_text(element) or element.tag == "select" or is_invisible(element)


def _is_header(element: Element) -> bool:
    return (
        element.tag in ("header", "legend", "caption", "th", "dt")
        or is_title(element)
        or bool(_HEADER_NAME.search(names_of(element)))
    )


def _is_open_tab(element: Element) -> bool:
    return element.get("role") == "tab" or is_named(element, _OPEN_TAB)


def _is_control(element: Element) -> bool:
    """Whether it is a button, an advert's label or a "See all" link."""
    text = line_of(element)
    is_labelled = MORE_LABEL.fullmatch(text) or NEXT_LABEL.fullmatch(text) or is_filler(text)
    return element.tag not in HEADINGS and bool(is_labelled or is_named(element, _CONTROL_NAME))


def _title_in(box: Element) -> Element | None:
    """Its first heading, or else the innermost of the first elements that are named as one."""
    shown = [element for element in walk([box], skip=_is_unseen) if _is_header(element) and line_of(element)]
    if not shown or any(element.tag in HEADINGS for element in shown):
        return next((element for element in shown if element.tag in HEADINGS), None)
    title = shown[0]
    for inner in shown[1:]:
        if title in inner.iterancestors() and line_of(title).startswith(line_of(inner)):
            title = inner
    return title


def _is_plain_line(box: Element) -> bool:
    """Whether it is one piece of text, and no link, date or byline."""
    pieces = [text for text in box.itertext() if str(text).strip()]
    parts = list(box.iter("*"))
    return len(pieces) == 1 and not any(
        part.tag in ("a", "button", "p", "label") or is_beside_title(part) for part in parts
    )


def _without_links_beside(title: Element) -> Element:
    """The title's first part, if the rest is links: "Sport" in "Sport | Rowing | See all"."""
    while not (title.text or "").strip():
        parts = [part for part in title.iterchildren("*") if not _is_unseen(part) and line_of(part)]
        if not parts or not _has_links_beside(title, parts[0]):
            break
        title = parts[0]
    return title


def _has_links_beside(title: Element, first: Element) -> bool:
    links = [link for link in title.iter("a", "button") if line_of(link)]
    return any(not line_of(title).startswith(line_of(link)) for link in links) and not any(
        map(str.isalpha, first.tail or "")
    )


def _holds_only(name: Element, boxes: list[Element]) -> bool:
    """Whether the boxes have nothing else for the name to be about, such as a menu, a text or an advert."""
    shown = list(walk(boxes, skip=_is_unseen))
    own = {*lineage(name), *name.iter()}
    beside = [each for each in shown if each.tag == "a" and each not in own]
    links = {each.get("href") or each for each in beside}
    topics = {each.get("href") for each in beside if line_of(each) and not _is_control(each)}
    length = sum(len(line_of(box)) for box in boxes)
    is_teaser = any(each.tag == "img" for each in shown) and length > _MAX_NAME_LENGTH
    return len(links) <= _MAX_LINKS and len(topics) < 2 and length <= _MAX_INTRODUCTION and not is_teaser
