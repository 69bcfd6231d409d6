"""Decides what, inside an article's container, is no part of the article."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass

from airflow_provider_monitor.extract.auto.body_links import is_appeal, is_pointer, is_teaser
from airflow_provider_monitor.extract.auto.body_signals import (
    HEADINGS,
    TEXTLESS_TAGS,
    has_picture,
    is_caption,
    is_dateline,
    is_furniture,
    is_hidden,
    is_leaf,
    is_player,
    is_widget,
)
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.text import BLOCK_TAGS, line_of

_FLOW_TAGS = frozenset({"p", "ul", "ol", "dl", "blockquote", "table", "pre", *HEADINGS})
_LONGEST_LABEL = 30  # characters: "Advertisement", "Share this", "Continue below"


@dataclass(frozen=True)
class Clutter:
    html: Html
    prose: Counter[Element]
    """How much of the article's known text each element holds."""
    spine: Container[Element]
    """The article's ordinary paragraphs and all that holds them. No name or link condemns these."""
    settled: Container[Element] = ()
    """What needs no look."""

    def inside(self, container: Element) -> Iterator[Element]:
        """The outermost pieces of clutter."""
        if container in self.settled:
            return
        in_text = _is_text(container)
        waiting = [(child, in_text) for child in container.iterchildren("*", reversed=True)]
        while waiting:
            element, in_text = waiting.pop()
            if element in self.settled or element.tag in TEXTLESS_TAGS or not (len(element) or element.text):
                continue
            in_text = in_text or _in_sentence(element)
            if self._interrupts_text(element) if in_text else self._is_clutter(element):
                yield element
            else:
                in_text = in_text or _is_text(element)
                waiting += ((child, in_text) for child in element.iterchildren("*", reversed=True))

    def _interrupts_text(self, element: Element) -> bool:
        """Inside a sentence, list, table or quotation, `date` and `author` name parts of what is said."""
        if self.prose[element]:
            return False
        is_box = element.tag in ("div", "section", "aside", "nav", "form")
        return element.tag == "button" or is_hidden(element) or (is_box and is_furniture(element))

    def _is_clutter(self, element: Element) -> bool:
        if element in self.spine and element.tag not in _FLOW_TAGS:
            return is_leaf(element) and is_pointer(element, self.html)
        if is_hidden(element) and not self.prose[element]:
            return True
        if is_caption(element):
            return False
        if element not in self.spine and is_furniture(element):
            return True
        return self._is_stray_text(element) if element.tag in _FLOW_TAGS else self._is_stray_box(element)

    def _is_stray_text(self, element: Element) -> bool:
        if element.tag in ("blockquote", "table", "pre"):
            return False
        if element.tag in HEADINGS and (under := element.getnext()) is not None and under.tag in ("ul", "ol"):
            return is_pointer(under, self.html)
        is_odd = element not in self.spine
        return (
            is_pointer(element, self.html)
            or is_appeal(element)
            or (is_odd and element.tag == "p" and is_dateline(element))
        )

    def _is_stray_box(self, box: Element) -> bool:
        if is_teaser(box, self.html):
            return True
        if any(map(is_caption, box.iter("*"))):
            return False
        if is_player(box) or is_widget(box) or is_appeal(box):
            return True
        if box.find(".//table") is None and is_pointer(box, self.html):
            return True
        if self.prose[box] or next(box.iter(*_FLOW_TAGS), None) is not None:
            return False
        return (
            len(line_of(box)) < _LONGEST_LABEL
            and not has_picture(box.getparent() if box.getparent() not in self.spine else box)
        ) or is_dateline(box)


def _is_text(element: Element) -> bool:
    """A table that holds paragraphs or other tables lays out a page."""
    if element.tag == "table":
        return next(element.iterdescendants("table", "h1"), None) is None
    return element.tag in _FLOW_TAGS or is_caption(element)


def _in_sentence(element: Element) -> bool:
    """Some sites write paragraphs straight into a `div`, with `br` between them."""
    if element.tag in BLOCK_TAGS:
        return False
    if element.tag in ("b", "strong", "i", "em"):
        return True
    before, parent = element.getprevious(), element.getparent()
    beside = (element.tail, parent.text if before is None else before.tail)
    return any(text and not text.isspace() for text in beside)
