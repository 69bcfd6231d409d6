"""Moves through a page's tree: down from an element, up from it, and what contains what."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Set
from itertools import chain
from typing import TypeVar

from airflow_provider_monitor.extract.dom.html import Element

_Test = Callable[[Element], object]
_Value = TypeVar("_Value")


def walk(roots: Iterable[Element], skip: _Test | None = None, stop: _Test | None = None) -> Iterator[Element]:
    """The roots and their descendants, lazily and in page order.

    An element that passes `skip` is left out with its descendants. Of one that passes `stop`, only the
    descendants are left out.
    """
    waiting = list(roots)[::-1]
    while waiting:
        element = waiting.pop()
        if not (skip and skip(element)):
            yield element
            if len(element) and not (stop and stop(element)):
                waiting += element.iterchildren("*", reversed=True)


def outermost(roots: Iterable[Element], test: _Test, skip: _Test | None = None) -> Iterator[Element]:
    """The elements of a `walk` that pass the test and are inside no other that does."""
    found = None
    for element in walk(roots, skip, stop=lambda element: element is found):
        if test(element):
            yield (found := element)


def parent_of(element: Element) -> Element:
    """Its parent. The root stands for its own."""
    parent = element.getparent()
    return element if parent is None else parent


def lineage(element: Element) -> Iterator[Element]:
    """The element, then its ancestors from the nearest."""
    return chain((element,), element.iterancestors())


def is_within(element: Element, container: Element) -> bool:
    """Whether the element is the container or is inside it."""
    return container in lineage(element)


def is_within_any(element: Element, containers: Set[Element | None]) -> bool:
    return not containers.isdisjoint(lineage(element))


def with_ancestors(elements: Iterable[Element]) -> set[Element]:
    """The elements, and everything that contains one of them."""
    found: set[Element] = set()
    for element in elements:
        while element not in found:
            found.add(element)
            element = parent_of(element)
    return found


def common_ancestor(elements: Collection[Element]) -> Element:
    """The innermost element that is or contains each of the elements."""
    first, *others = elements
    path = list(lineage(first))
    levels = {ancestor: level for level, ancestor in enumerate(path)}
    return path[max((levels[next(filter(levels.__contains__, lineage(e)))] for e in others), default=0)]


def holders(elements: Iterable[Element]) -> dict[Element, list[Element]]:
    """Everything that is or contains one of the elements, with those that it holds."""
    held = defaultdict(list)
    for element in elements:
        for holder in lineage(element):
            held[holder].append(element)
    return dict(held)


def story_counts(held: dict[Element, list[Element]]) -> Counter[Element]:
    """How many addresses each of the `holders` of links leads to. A card may link to its story twice."""
    return Counter({holder: len({a.get("href") or a for a in links}) for holder, links in held.items()})


class Inherited(dict[Element, _Value]):
    """A value for each element, which `derive` works out from its parent's value on first use."""

    def __init__(self, above_root: _Value, derive: Callable[[_Value, Element], _Value]) -> None:
        self._above_root, self._derive = above_root, derive

    def __missing__(self, element: Element) -> _Value:
        unknown = [element]
        while (parent := unknown[-1].getparent()) is not None and parent not in self:
            unknown.append(parent)
        value = self._above_root if parent is None else self[parent]
        for inner in reversed(unknown):
            value = self[inner] = self._derive(value, inner)
        return value
