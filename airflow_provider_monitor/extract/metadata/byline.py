"""The part of a page where an article's time and authors are printed."""

from collections.abc import Iterator
from itertools import islice

from airflow_provider_monitor.extract.html import Element

_REACH = 150  # elements; share bars and pictures stand between a headline and its byline
_ELSEWHERE = frozenset({"nav", "aside", "script", "style", "svg", "form", "figure"})
_COMMENTS = ("comment", "related")


def near_headline(root: Element, headline: Element | None) -> Iterator[Element]:
    """What follows the headline, then what shares a header with it. The masthead's clock is in neither."""
    if headline is None:
        yield from (element for article in islice(root.iter("article"), 1) for element in _inside(article))
        return
    yield from islice(_following(headline), _REACH)
    holders = headline.xpath("ancestor::article[1] | parent::*[not(self::body)] | ../parent::header")
    yield from (element for holder in holders[:1] for element in _inside(holder))


def _following(headline: Element) -> Iterator[Element]:
    for holder in (headline, *headline.iterancestors()):
        if holder.tag == "article":
            return
        for sibling in holder.itersiblings("*"):
            yield from _inside(sibling)


def _inside(element: Element) -> Iterator[Element]:
    waiting = [element]
    while waiting:
        element = waiting.pop()
        if not _is_elsewhere(element):
            yield element
            waiting += element.iterchildren("*", reversed=True)


def _is_elsewhere(element: Element) -> bool:
    return element.tag in _ELSEWHERE or element.get("class", element.get("id", "")).startswith(_COMMENTS)
