"""Finds the elements that hold an article: the box of its paragraphs, its standfirst and its captions."""

from collections.abc import Collection, Iterator
from itertools import takewhile

from airflow_provider_monitor.extract.article.auto.boilerplate import is_appeal, is_link_line, is_teaser_card
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.names import is_named
from airflow_provider_monitor.extract.dom.roles import (
    FLOW_TAGS,
    is_boilerplate,
    is_dateline,
    is_invisible,
    is_leaf,
    is_player,
    may_hold_text,
)
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import common_ancestor, lineage, outermost, parent_of
from airflow_provider_monitor.extract.gallery.captions import (
    holds_caption,
    is_caption,
    is_credit,
    is_own_figure,
)
from airflow_provider_monitor.extract.vocabulary.class_names import STANDFIRSTS, name_pattern
from airflow_provider_monitor.extract.vocabulary.sentences import ends_a_sentence

_NO_BOXES = FLOW_TAGS | {"tbody", "tr"}
_ARTICLE_REACH = 4  # levels; an `article` further up holds the whole page

_STANDFIRST_NAMES = name_pattern(STANDFIRSTS)
# The shortest standfirsts, in bytes. The less that marks one, the more it looks like a byline or a label.
_SHORTEST_NAMED = 15
_SHORTEST_SENTENCE = 40
_SHORTEST_UNMARKED = 80


def box_around(blocks: Collection[Element]) -> Element:
    """The innermost box that holds all the blocks."""
    return next(box for box in lineage(common_ancestor(blocks)) if box.tag not in _NO_BOXES)


def text_box_of(paragraphs: Collection[Element], html: Html) -> Element:
    """The box around the paragraphs, or its parent if the text continues there."""
    box = box_around(paragraphs)
    if box.tag == "article" or parent_of(box).tag in ("html", "body"):
        return box
    later = (block for block in box.itersiblings(*FLOW_TAGS) if not is_boilerplate(block) and line_of(block))
    return box if all(is_link_line(block, html) for block in later) else parent_of(box)


def frame_of(text_box: Element, headline: Element | None) -> Element:
    """The element that holds the whole article, with its header."""
    if headline is None:
        return next((box for box in lineage(text_box) if box.tag == "article"), text_box)
    shared = list(lineage(common_ancestor([text_box, parent_of(headline)])))
    return next((box for box in shared[:_ARTICLE_REACH] if box.tag == "article"), shared[0])


def parts_above(text_box: Element, headline: Element | None, html: Html) -> Iterator[Element]:
    """The captions from the top of the article on, and the standfirst below its headline."""
    frame = frame_of(text_box, headline)
    around_headline = set() if headline is None else set(lineage(headline))
    is_below_headline = frame not in around_headline

    def is_skipped(element: Element) -> bool:
        if element in around_headline:
            return not may_hold_text(element)
        is_site_header = frame.tag == "body" and not is_below_headline
        return is_site_header or _is_foreign(element, html)

    def is_part(element: Element) -> bool:
        if element in around_headline:
            return element is headline
        return is_caption(element) or (is_below_headline and _is_standfirst(element, html))

    above = [e for box in _path_up(text_box, frame) for e in box.itersiblings("*", preceding=True)]
    for part in outermost(reversed(above), is_part, is_skipped):
        if part is headline:
            is_below_headline = True
        else:
            yield part


def captions_below(text_box: Element, headline: Element | None, html: Html) -> Iterator[Element]:
    """The captions after the text. There are none unless an `article` element marks where it ends."""
    frame = frame_of(text_box, headline)
    boxes = _path_up(text_box, frame) if frame.tag == "article" else ()
    below = (e for box in boxes for e in box.itersiblings("*") if e.find(".//figcaption") is not None)
    return outermost(below, lambda e: e.tag == "figcaption" and is_caption(e), lambda e: _is_foreign(e, html))


def _path_up(text_box: Element, frame: Element) -> Iterator[Element]:
    return takewhile(lambda box: box is not frame, lineage(text_box))


def _is_foreign(element: Element, html: Html) -> bool:
    """Whether nothing in it can be the article's standfirst or one of its captions."""
    if not may_hold_text(element):
        return True
    if is_caption(element):
        return False
    if element.tag == "details" or is_invisible(element) or is_credit(element):
        return True
    if element.tag == "aside" or is_boilerplate(element):
        return not is_own_figure(element)
    if is_player(element) and not holds_caption(element):
        return True
    if element.tag == "a":
        return not is_own_figure(element) and next(element.iterancestors("figure"), None) is None
    return is_teaser_card(element, html) and element.find(".//figcaption") is None


def _is_standfirst(element: Element, html: Html) -> bool:
    if not is_leaf(element) or len((text := line_of(element)).encode()) < _shortest_standfirst(element, text):
        return False
    is_label = is_dateline(element) or is_link_line(element, html) or is_appeal(element, text)
    return not is_label and not holds_caption(element)


def _shortest_standfirst(element: Element, text: str) -> int:
    if is_named(element, _STANDFIRST_NAMES) or is_named(parent_of(element), _STANDFIRST_NAMES):
        return _SHORTEST_NAMED
    return _SHORTEST_SENTENCE if element.tag == "h2" or ends_a_sentence(text) else _SHORTEST_UNMARKED
