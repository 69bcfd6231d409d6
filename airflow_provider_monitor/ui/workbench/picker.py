"""The element picker: a stored page as inert markup, and selectors for a clicked element.

None of the page's markup is passed on. The outline is written anew from a fixed list of tags, with escaped
text and no attribute of the page's, so it has nothing that could run or make a request.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lxml import etree
from markupsafe import Markup, escape

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.dom.text import BLOCK_TAGS
from airflow_provider_monitor.extract.selectors.derive import derive_selectors
from airflow_provider_monitor.extract.selectors.stable_names import ElementNamer
from airflow_provider_monitor.model.errors import UsageError

_KEPT_TAGS = frozenset("b blockquote em figcaption figure h1 h2 h3 h4 h5 h6 i small strong".split())  # noqa: SIM905
_SKIPPED_TAGS = frozenset(
    {"head", "script", "style", "template", "svg", "iframe", "object", "select", "noscript"}
)
_LEVELS = 4  # a click lands on a word, and may mean its heading, its card or the whole body


class Suggestion(NamedTuple):
    css: str
    positions: list[int]


def outline_of(html: Html) -> Markup:
    """The page as inert markup, in which each element has its position."""
    return Markup("".join(_pieces(html)))


def suggestions_for(html: Html, position: int) -> list[Suggestion]:
    """For the element and those around it, innermost first: a selector for it and all that are like it."""
    clicked = next(islice(html.root.iter(), position, None), None) if position >= 0 else None
    if not isinstance(clicked, Element):
        raise UsageError("The page has no such element.")
    steps, everything = ElementNamer(html.root, []), list(html.root.iter("*"))
    found: dict[str, list[int]] = {}
    for element in islice((clicked, *clicked.iterancestors()), _LEVELS):
        kind = _kind(element, steps)
        alike = [other for other in html.root.iter(str(element.tag)) if _kind(other, steps) == kind]
        for css in derive_selectors(alike, everything, limit=1):
            if element in (matched := select(css, html.root)):
                found[css] = [html.position(each) or 0 for each in matched]
    return [Suggestion(*pair) for pair in found.items()]


def _pieces(html: Html) -> Iterator[str]:
    events = etree.iterwalk(html.root, events=("start", "end", "comment", "pi"))
    for event, element in events:
        if event != "start":
            yield f"</{_tag(element)}>" if event == "end" and element.tag not in _SKIPPED_TAGS else ""
            yield escape(element.tail or "")
        elif element.tag in _SKIPPED_TAGS:
            events.skip_subtree()
        else:
            yield f'<{_tag(element)} data-n="{html.position(element)}" data-tag="{escape(element.tag)}">'
            yield escape(element.get("alt") or "picture" if element.tag == "img" else element.text or "")


def _tag(element: Element) -> str:
    """The tag to write. Browsers move `p`, `a`, `li` and table parts, so those become plain boxes."""
    return str(element.tag) if element.tag in _KEPT_TAGS else "div" if element.tag in BLOCK_TAGS else "span"


def _kind(element: Element, steps: ElementNamer) -> list[str]:
    """What similar elements share: the tags up to the nearest named ancestor, and its best name."""
    path = []
    for ancestor in islice((element, *element.iterancestors()), _LEVELS):
        path.append(str(ancestor.tag))
        if names := steps.of(ancestor)[1:]:
            return [*path, min(names, key=lambda step: step.cost).css]
    return path
