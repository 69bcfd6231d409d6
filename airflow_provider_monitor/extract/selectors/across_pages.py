"""Derives selectors that hold on several pages at once."""

from collections.abc import Iterable, Sequence
from copy import deepcopy

from airflow_provider_monitor.extract.html import Element, parse_markup
from airflow_provider_monitor.extract.selectors.derive import derive_selectors
from airflow_provider_monitor.extract.selectors.durable import Steps


def derive_across(wanted: Sequence[Element], avoid: Iterable[Element], *, limit: int = 4) -> list[str]:
    """As a strict `derive_selectors`, for elements of any number of pages."""
    if not wanted:
        return []
    avoided = list(avoid)
    forest, copy_of = parse_markup("<body>"), dict[Element, Element]()
    for root in dict.fromkeys(map(root_of, [*wanted, *avoided])):
        forest.append(copied := deepcopy(root))
        copy_of.update(zip(root.iter(), copied.iter(), strict=True))
    copies = [copy_of[element] for element in wanted]
    return derive_selectors(copies, (copy_of[element] for element in avoided), limit=limit, strict=True)


def own_names(elements: Sequence[Element], *, by_looks: bool = True) -> list[str]:
    """The selectors that name one of a page's elements without its ancestors, the most durable first."""
    if not elements:
        return []
    namer = Steps(root_of(elements[0]), ())
    steps = sorted((step for element in elements for step in namer.of(element)), key=lambda step: step.cost)
    return list(dict.fromkeys(step.css for step in steps if by_looks or not step.is_about_looks))


def outside(elements: Iterable[Element], root: Element) -> list[Element]:
    """All of a page that is not one of the elements or inside one."""
    inside = {part for element in elements for part in element.iter("*")}
    return [element for element in root.iter("*") if element not in inside]


def root_of(element: Element) -> Element:
    return element.getroottree().getroot()
