"""Decides what, inside an article's container, is no part of the article."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import takewhile

from lxml import etree

from airflow_provider_monitor.extract.auto.body_captions import (
    holds_caption,
    is_caption,
    is_credit,
    is_own_figure,
)
from airflow_provider_monitor.extract.auto.body_links import (
    is_link_box,
    is_pointer,
    is_signpost,
    is_teaser_card,
)
from airflow_provider_monitor.extract.auto.body_signals import (
    FLOW_TAGS,
    is_dateline,
    is_furniture,
    is_hidden,
    is_leaf,
    is_player,
    is_widget,
    may_hold_text,
)
from airflow_provider_monitor.extract.auto.body_wording import (
    asks_for_consent,
    is_advert_label,
    is_appeal,
    is_cross_reference,
)
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.names import HEADINGS
from airflow_provider_monitor.extract.text import BLOCK_TAGS, line_of

_LONGEST_LABEL = 30  # characters: "Advertisement", "Share this", "Continue below"
_LONGEST_STAMP = 50
_DEEPEST_LOOK = 30  # boxes; each is read whole, and tags that are never closed nest hundreds deep
_PICTURES_BESIDE = etree.XPath("(. | preceding-sibling::*[1])/descendant-or-self::img")
_LISTS = ("ul", "ol")


@dataclass(frozen=True)
class BoilerplateFilter:
    html: Html
    spine: Container[Element]
    """The article's ordinary paragraphs and all that holds them. No name condemns these."""
    settled: Container[Element] = ()
    """What needs no look."""

    def inside(self, container: Element) -> Iterator[Element]:
        """The outermost pieces of clutter."""
        waiting = [] if container in self.settled else _children(container, in_text=False, depth=0)
        while waiting:
            element, in_text, depth = waiting.pop()
            if element in self.settled:
                continue
            in_text = in_text or _in_sentence(element)
            if self._interrupts_text(element) if in_text else self._is_clutter(element):
                yield element
            elif depth < _DEEPEST_LOOK:
                waiting += _children(element, in_text, depth + (element not in self.spine))

    def above(self, headline: Element, container: Element) -> Iterator[Element]:
        """Breadcrumbs and labels. Of the article, only its picture comes before its headline."""
        for holder in takewhile(
            lambda holder: holder is not container, (headline, *headline.iterancestors())
        ):
            earlier = filter(may_hold_text, holder.itersiblings("*", preceding=True))
            yield from (e for e in earlier if not (e in self.spine or is_caption(e) or holds_caption(e)))

    def _interrupts_text(self, element: Element) -> bool:
        """Inside a sentence, list, table or quotation, `date` and `author` name parts of what is said."""
        if element.tag == "button" and all(_texts_beside(element)):  # a name that opens a card
            return False
        if element.tag in ("div", "section", "aside", "nav", "form", "button") and is_furniture(element):
            return not is_own_figure(element)
        return is_hidden(element) or is_credit(element)

    def _is_clutter(self, element: Element) -> bool:
        if element in self.spine:
            return (element.tag in _LISTS or is_leaf(element)) and self._is_stray_line(
                element, line_of(element)
            )
        if is_hidden(element) or is_credit(element):
            return True
        if is_caption(element):
            return False
        if is_furniture(element):
            return not is_own_figure(element)
        return self._is_stray_text(element) if element.tag in FLOW_TAGS else self._is_stray_box(element)

    def _is_stray_text(self, element: Element) -> bool:
        if element.tag in ("table", "pre"):
            return False
        if element.tag == "blockquote":  # blog engines embed their other posts so
            return is_pointer(element, self.html)
        under, text = element.getnext(), line_of(element)
        if element.tag in HEADINGS and under is not None and under.tag in _LISTS:
            return is_pointer(under, self.html)  # it goes where its list goes
        return (element.tag == "p" and _is_stamp(element, text)) or self._is_stray_line(element, text)

    def _is_stray_line(self, element: Element, text: str) -> bool:
        if is_advert_label(text) or is_cross_reference(text):
            return True
        return is_pointer(element, self.html) or is_appeal(element, text)

    def _is_stray_box(self, box: Element) -> bool:
        if is_teaser_card(box, self.html):
            return True
        if holds_caption(box) or next(box.iter("table", "blockquote"), None) is not None:
            return False
        text = line_of(box)
        if is_player(box) or is_widget(box) or asks_for_consent(box, text):
            return True
        if self._is_stray_line(box, text) or is_link_box(box, text, self.html):
            return True
        if next(box.iter(*HEADINGS), None) is None and is_signpost(box, text):
            return True
        return next(box.iter(*FLOW_TAGS), None) is None and (_is_stamp(box, text) or _is_label(box, text))


def _children(parent: Element, in_text: bool, depth: int) -> list[tuple[Element, bool, int]]:
    """Last first, each with whether it is inside running text."""
    children = list(filter(may_hold_text, parent.iterchildren("*", reversed=True)))
    in_text = in_text or (bool(children) and _is_text(parent))
    return [(child, in_text, depth) for child in children]


def _is_text(element: Element) -> bool:
    """A table that holds the headline or other tables lays out a page."""
    if element.tag == "table":
        return next(element.iterdescendants("table", "h1"), None) is None
    return element.tag in FLOW_TAGS or is_caption(element)


def _in_sentence(element: Element) -> bool:
    """Some sites write paragraphs straight into a `div`, with `br` between them."""
    if element.tag in BLOCK_TAGS:
        return False
    return element.tag in ("b", "strong", "i", "em") or any(_texts_beside(element))


def _texts_beside(element: Element) -> tuple[str, str]:
    earlier = element.getprevious()
    before = next(element.iterancestors()).text if earlier is None else earlier.tail
    return (before or "").strip(), (element.tail or "").strip()


def _is_stamp(element: Element, text: str) -> bool:
    """A time of update, or a clock, would make each reading a new revision."""
    return len(text) <= _LONGEST_STAMP and is_dateline(element)


def _is_label(box: Element, text: str) -> bool:
    """A few loose words. Beside a picture they are its caption."""
    is_initial = len(text) == 1 and text.isupper() and box.tag == "span"
    is_sentence = " " in text and text.endswith(".") and not text.endswith("..")
    return 0 < len(text) < _LONGEST_LABEL and not (is_initial or is_sentence or _PICTURES_BESIDE(box))
