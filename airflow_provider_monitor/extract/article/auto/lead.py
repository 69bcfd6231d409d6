"""What belongs to an article but stands outside its body's container: the standfirst and captions."""

import re
from collections.abc import Iterable, Iterator

from airflow_provider_monitor.extract.article.auto.boilerplate import is_pointer, is_teaser_card
from airflow_provider_monitor.extract.article.auto.container import frame_of
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.names import is_named
from airflow_provider_monitor.extract.dom.roles import (
    is_boilerplate,
    is_dateline,
    is_invisible,
    is_leaf,
    is_player,
    may_hold_text,
)
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.gallery.captions import (
    holds_caption,
    is_caption,
    is_credit,
    is_own_figure,
)
from airflow_provider_monitor.extract.vocabulary.phrases import is_appeal
from airflow_provider_monitor.extract.vocabulary.sentences import ends_a_sentence

_STANDFIRST_NAMES = re.compile(
    r"\b(?:stand ?first|lead|lede|dek|deck|intro\w*|sub ?(?:title|head\w*|line)|summary|excerpt|abstract"
    r"|description|perex|chapo|chapeau|ingress|vorspann|entradilla|sommario|strapline)\b"
)
# In bytes, which makes scripts with one character for a word comparable with alphabets.
_SHORTEST_MARKED = 15
_SHORTEST_SENTENCE = 40
_SHORTEST_UNMARKED = 80


def parts_above(core: Element, headline: Element | None, html: Html) -> Iterator[Element]:
    """Captions from the article's top on, and text from its headline on."""
    frame = frame_of(core, headline)
    around_headline = set() if headline is None else {headline, *headline.iterancestors()}
    is_below_headline = frame not in around_headline
    above = [e for holder in _way_up(core, frame) for e in holder.itersiblings("*", preceding=True)]
    walk = _Walk(reversed(above))
    for element in walk:
        if element is headline:
            is_below_headline = True
        elif element in around_headline:
            walk.enter(element)
        elif is_caption(element):
            if is_below_headline or frame.tag != "body":
                yield element
        elif not _is_apart(element, html):
            if is_below_headline and _is_standfirst(element, html):
                yield element
            else:
                walk.enter(element)


def captions_below(core: Element, headline: Element | None, html: Html) -> Iterator[Element]:
    """Only an `article` element tells where an article ends."""
    frame = frame_of(core, headline)
    holders = _way_up(core, frame) if frame.tag == "article" else []
    below = (e for holder in holders for e in holder.itersiblings("*") if e.find(".//figcaption") is not None)
    walk = _Walk(below)
    for element in walk:
        if element.tag == "figcaption" and is_caption(element):
            yield element
        elif not _is_apart(element, html):
            walk.enter(element)


class _Walk:
    """Goes through elements in page order, and into those that it is told to enter."""

    def __init__(self, elements: Iterable[Element]) -> None:
        self._waiting = list(elements)[::-1]

    def __iter__(self) -> Iterator[Element]:
        while self._waiting:
            if may_hold_text(element := self._waiting.pop()):
                yield element

    def enter(self, element: Element) -> None:
        self._waiting += element.iterchildren("*", reversed=True)


def _way_up(core: Element, frame: Element) -> list[Element]:
    holders = [core, *core.iterancestors()]
    return holders[: holders.index(frame)]


def _is_apart(element: Element, html: Html) -> bool:
    if element.tag == "details" or is_invisible(element) or is_credit(element):
        return True
    if element.tag == "aside" or is_boilerplate(element):
        return not is_own_figure(element)
    if is_player(element) and not holds_caption(element):
        return True
    if element.tag == "a":
        return not is_own_figure(element) and next(element.iterancestors("figure"), None) is None
    return element.find(".//figcaption") is None and is_teaser_card(element, html)


def _is_standfirst(element: Element, html: Html) -> bool:
    if not is_leaf(element) or len((text := line_of(element)).encode()) < _shortest(element, text):
        return False
    return not (
        is_dateline(element)
        or is_pointer(element, html)
        or is_appeal(element, text)
        or holds_caption(element)
    )


def _shortest(element: Element, text: str) -> int:
    """The less that marks a line as the story's, the longer it must be to be no byline or label."""
    named = (element, next(element.iterancestors(), element))
    if any(is_named(part, _STANDFIRST_NAMES) for part in named):
        return _SHORTEST_MARKED
    return _SHORTEST_SENTENCE if element.tag == "h2" or ends_a_sentence(text) else _SHORTEST_UNMARKED
