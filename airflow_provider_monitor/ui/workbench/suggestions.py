"""Selectors for an element that was clicked."""

from itertools import islice
from typing import NamedTuple

from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.locate import select
from airflow_provider_monitor.extract.selectors.derive import derive_selectors
from airflow_provider_monitor.extract.selectors.durable import Steps
from airflow_provider_monitor.model.errors import UsageError

_LEVELS = 4  # a click lands on a word, and may mean its heading, its card or the whole body


class Suggestion(NamedTuple):
    css: str
    positions: list[int]


def suggestions_for(html: Html, position: int) -> list[Suggestion]:
    """For the element and those around it, innermost first: a selector for it and all that are like it."""
    clicked = next(islice(html.root.iter(), position, None), None) if position >= 0 else None
    if not isinstance(clicked, Element):
        raise UsageError("The page has no such element.")
    steps, everything = Steps(html.root, []), list(html.root.iter("*"))
    found: dict[str, list[int]] = {}
    for element in islice((clicked, *clicked.iterancestors()), _LEVELS):
        kind = _kind(element, steps)
        alike = [other for other in html.root.iter(str(element.tag)) if _kind(other, steps) == kind]
        for css in derive_selectors(alike, everything, limit=1):
            if element in (matched := select(css, html.root)):
                found[css] = [html.position(each) or 0 for each in matched]
    return [Suggestion(*pair) for pair in found.items()]


def _kind(element: Element, steps: Steps) -> list[str]:
    """Its most telling name. One that has only its tag is known by where it stands."""
    path = []
    for holder in islice((element, *element.iterancestors()), _LEVELS):
        path.append(str(holder.tag))
        if names := steps.of(holder)[1:]:
            return [*path, min(names, key=lambda step: step.cost).css]
    return path
