"""Decides what, inside an article's container, is no part of the article."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass

from airflow_provider_monitor.extract.auto.body_captions import (
    holds_caption,
    is_caption,
    is_credit,
    is_own_figure,
)
from airflow_provider_monitor.extract.auto.body_links import is_appeal, is_pointer, is_teaser
from airflow_provider_monitor.extract.auto.body_signals import (
    FLOW_TAGS,
    HEADINGS,
    is_dateline,
    is_furniture,
    is_hidden,
    is_leaf,
    is_player,
    is_widget,
    may_hold_text,
)
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.text import BLOCK_TAGS, line_of

_LONGEST_LABEL = 30  # characters: "Advertisement", "Share this", "Continue below"
_LONGEST_STAMP = 50
_ADVERT_LABEL = re.compile(
    r"\W*(?:advert(?:isement)?|anzeige|werbung|publicidade?|publicité|pubblicità|reklama|annonse?)\W*",
    re.IGNORECASE,
)
_SWALLOWED_SHARE = 0.3  # a sign-up box with this much of the article was left unclosed


@dataclass(frozen=True)
class Clutter:
    html: Html
    prose: Counter[Element]
    """How much of the article's known text each element holds."""
    spine: Container[Element]
    """The article's ordinary paragraphs and all that holds them. No name condemns these."""
    settled: Container[Element] = ()
    """What needs no look."""

    def inside(self, container: Element) -> Iterator[Element]:
        """The outermost pieces of clutter."""
        waiting = [] if container in self.settled else _children(container, in_text=False)
        while waiting:
            element, in_text = waiting.pop()
            if element in self.settled:
                continue
            in_text = in_text or _in_sentence(element)
            if self._interrupts_text(element) if in_text else self._is_clutter(element):
                yield element
            else:
                waiting += _children(element, in_text)

    def _interrupts_text(self, element: Element) -> bool:
        """Inside a sentence, list, table or quotation, `date` and `author` name parts of what is said."""
        if self.prose[element]:
            return False
        if element.tag in ("div", "section", "aside", "nav", "form", "button") and is_furniture(element):
            return not is_own_figure(element)
        return is_hidden(element) or is_credit(element)

    def _is_clutter(self, element: Element) -> bool:
        if element in self.spine or self._swallowed_the_rest(element):
            return is_leaf(element) and self._is_stray_line(element)
        if (is_hidden(element) and not self.prose[element]) or is_credit(element):
            return True
        if is_caption(element):
            return False
        if is_furniture(element):
            return not is_own_figure(element)
        return self._is_stray_text(element) if element.tag in FLOW_TAGS else self._is_stray_box(element)

    def _swallowed_the_rest(self, box: Element) -> bool:
        holds_much = self.prose[box] > _SWALLOWED_SHARE * self.prose[self.html.root]
        return holds_much and sum(bool(self.prose[paragraph]) for paragraph in box.findall("p")) >= 3

    def _is_stray_text(self, element: Element) -> bool:
        if element.tag in ("blockquote", "table", "pre"):
            return False
        under = element.getnext()
        if element.tag in HEADINGS and under is not None and under.tag in ("ul", "ol"):
            return is_pointer(under, self.html)  # it goes where its list goes
        return (element.tag == "p" and self._is_stamp(element)) or self._is_stray_line(element)

    def _is_stray_line(self, element: Element) -> bool:
        is_advert = not len(element) and _ADVERT_LABEL.fullmatch(element.text or "")
        return bool(is_advert) or is_pointer(element, self.html) or is_appeal(element)

    def _is_stamp(self, element: Element) -> bool:
        """A time of update, or a clock, would make each reading a new revision."""
        return self.prose[element] <= _LONGEST_STAMP and is_dateline(element)

    def _is_stray_box(self, box: Element) -> bool:
        if is_teaser(box, self.html):
            return True
        if holds_caption(box) or box.find(".//table") is not None:
            return False
        if is_player(box) or is_widget(box) or self._is_stray_line(box):
            return True
        if next(box.iter(*FLOW_TAGS), None) is not None:
            return False
        return self._is_stamp(box) or (not self.prose[box] and _is_label(box))


def _children(parent: Element, in_text: bool) -> list[tuple[Element, bool]]:
    """Last first, each with whether it is inside running text."""
    children = list(filter(may_hold_text, parent.iterchildren("*", reversed=True)))
    in_text = in_text or (bool(children) and _is_text(parent))
    return [(child, in_text) for child in children]


def _is_text(element: Element) -> bool:
    """A table that holds the headline or other tables lays out a page."""
    if element.tag == "table":
        return next(element.iterdescendants("table", "h1"), None) is None
    return element.tag in FLOW_TAGS or is_caption(element)


def _in_sentence(element: Element) -> bool:
    """Some sites write paragraphs straight into a `div`, with `br` between them."""
    if element.tag in BLOCK_TAGS:
        return False
    beside = (element.tail, *element.xpath("preceding-sibling::node()[1][self::text()]"))
    return element.tag in ("b", "strong", "i", "em") or any(text and not text.isspace() for text in beside)


def _is_label(box: Element) -> bool:
    """A few loose words. Beside a picture they are its caption."""
    is_caption_like = box.xpath("(. | preceding-sibling::*[1])/descendant-or-self::img")
    return not is_caption_like and len(line_of(box)) < _LONGEST_LABEL
