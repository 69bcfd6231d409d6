"""What belongs to an article but stands outside its body's container: the standfirst and captions."""

from collections.abc import Iterable, Iterator

from airflow_provider_monitor.extract.auto.body_links import is_appeal, is_pointer, is_teaser
from airflow_provider_monitor.extract.auto.body_signals import (
    TEXTLESS_TAGS,
    is_caption,
    is_dateline,
    is_furniture,
    is_hidden,
    is_leaf,
    is_named_standfirst,
)
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.text import line_of

# In bytes, which makes scripts with one character for a word comparable with alphabets.
_SENTENCE = 80
_SUBTITLE = 30


def parts_above(core: Element, headline: Element | None, html: Html) -> Iterator[Element]:
    """Captions from the article's top on, and text from its headline on."""
    frame = _frame(core, headline)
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
    frame = _frame(core, headline)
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
            if (element := self._waiting.pop()).tag not in TEXTLESS_TAGS and (len(element) or element.text):
                yield element

    def enter(self, element: Element) -> None:
        self._waiting += element.iterchildren("*", reversed=True)


def _frame(core: Element, headline: Element | None) -> Element:
    """The element that holds the whole article, with its header."""
    holders = [core, *core.iterancestors()]
    if headline is None:
        return next((holder for holder in holders if holder.tag == "article"), core)
    around_headline = set(headline.iterancestors())
    shared = [holder for holder in holders if holder in around_headline]
    return next((holder for holder in shared[:4] if holder.tag == "article"), shared[0])


def _way_up(core: Element, frame: Element) -> list[Element]:
    holders = [core, *core.iterancestors()]
    return holders[: holders.index(frame)]


def _is_apart(element: Element, html: Html) -> bool:
    if element.tag in ("aside", "details") or is_furniture(element) or is_hidden(element):
        return True
    if element.tag == "a":
        return next(element.iterancestors("figure"), None) is None
    return is_teaser(element, html) and element.find(".//figcaption") is None


def _is_standfirst(element: Element, html: Html) -> bool:
    if not is_leaf(element):
        return False
    size = len(line_of(element).encode())
    is_marked = (
        element.tag == "h2" or is_named_standfirst(element) or is_named_standfirst(element.getparent())
    )
    if size < (_SUBTITLE if is_marked else _SENTENCE):
        return False
    return not (
        is_dateline(element)
        or is_pointer(element, html)
        or is_appeal(element)
        or any(map(is_caption, element.iterdescendants("*")))
    )
