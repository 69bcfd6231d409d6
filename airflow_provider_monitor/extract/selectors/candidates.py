"""The selectors that could match some elements of a page, and what each of them matches.

A set of elements is the bits of an integer, so thousands of selectors are weighed without running them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.selectors.stable_names import ElementNamer, SelectorPart

_NEAR_LEVELS = 3
_CONTEXT_STEPS = 16
_SAMPLES = 6
_BARE_TAG_COST = 10.0  # `a` alone is the last resort: it will match whatever the site adds
_ANYWHERE_COST = 4.0  # a form of address alone also matches in menus and footers


class Option(NamedTuple):
    css: str
    cost: float
    matches: int


def _cost_alone(step: SelectorPart) -> float:
    if step.css in ("a", "div", "span", "p"):
        return _BARE_TAG_COST
    return step.cost + _ANYWHERE_COST * ("[href" in step.css)


def union(options: Iterable[Option]) -> int:
    matches = 0
    for option in options:
        matches |= option.matches
    return matches


class Pool:
    """The elements in question, and which of them each step of a selector would match."""

    def __init__(self, wanted: Sequence[Element], avoid: Iterable[Element], namer: ElementNamer) -> None:
        self._elements = list(dict.fromkeys([*wanted, *avoid]))
        self._bits = {element: 1 << place for place, element in enumerate(self._elements)}
        self.wanted = (1 << len(set(wanted))) - 1
        self.avoided = (1 << len(self._elements)) - 1 - self.wanted
        self._root = wanted[0].getroottree().getroot()
        self._namer = namer
        self._steps: dict[Element, list[SelectorPart]] = {}
        self._own: dict[str, int] = defaultdict(int)
        self._child_of: dict[str, int] = defaultdict(int)
        self._below: dict[str, int] = defaultdict(int)
        self._options: dict[str, Option] = {}
        self._sampled = 0
        self._index()

    def bits(self, elements: Iterable[Element]) -> int:
        return sum({self._bits.get(element, 0) for element in elements})

    def options(self, missing: int) -> list[Option]:
        """The selectors that match a missing element. Each call thinks of more, for a few of them."""
        places = [place for place, bit in enumerate(f"{missing & ~self._sampled:b}"[::-1]) if bit == "1"]
        for place in places[:: max(1, len(places) // _SAMPLES)]:
            self._sampled |= 1 << place
            for option in self._options_for(self._elements[place]):
                self._options.setdefault(option.css, option)
        return [option for option in self._options.values() if option.matches & missing]

    def confirm(self, option: Option) -> bool:
        """Runs the selector, because the bits do not know in which order two ancestors stand."""
        matches = self.bits(select(option.css, self._root))
        self._options[option.css] = option._replace(matches=matches)
        return matches == option.matches

    def _options_for(self, element: Element) -> Iterator[Option]:
        ancestors = list(element.iterancestors())
        for own in self._steps_of(element):
            alone = Option(own.css, 0.0 if own.css == "a" else own.cost, self._own[own.css])
            yield alone._replace(cost=_cost_alone(own))
            yield from self._in_context(alone, ancestors)
            for level, ancestor in enumerate(ancestors[:_NEAR_LEVELS]):
                for near in self._narrowed(alone, ancestor, is_parent=level == 0):
                    yield near
                    yield from self._in_context(near, ancestors[level + 1 :])

    def _narrowed(self, inner: Option, ancestor: Element, *, is_parent: bool) -> Iterator[Option]:
        for css, cost in self._steps_of(ancestor):
            below, children = inner.matches & self._below[css], inner.matches & self._child_of[css]
            if css not in ("div", "span"):
                yield Option(f"{css} {inner.css}", inner.cost + cost, below)
            if is_parent and (children != below or css in ("div", "span")):
                yield Option(f"{css} > {inner.css}", inner.cost + cost + 0.5, children)

    def _in_context(self, inner: Option, ancestors: list[Element]) -> Iterator[Option]:
        if inner.css.count(" ") and not inner.matches & self.avoided:
            return
        steps = (step for ancestor in ancestors for step in self._steps_of(ancestor))
        telling = (step for step in steps if step.css not in ("div", "span"))
        for css, cost in islice(telling, _CONTEXT_STEPS):
            yield Option(f"{css} {inner.css}", inner.cost + cost, inner.matches & self._below[css])

    def _steps_of(self, element: Element) -> list[SelectorPart]:
        if element not in self._steps:
            self._steps[element] = self._namer.of(element)
        return self._steps[element]

    def _index(self) -> None:
        below: dict[Element | None, int] = defaultdict(int)
        children: dict[Element | None, int] = defaultdict(int)
        for element in reversed(list(self._root.iter("*"))):  # children before their parents
            own, inner, direct = self._bits.get(element, 0), below.pop(element, 0), children.pop(element, 0)
            if own or inner:
                below[element.getparent()] |= own | inner
                children[element.getparent()] |= own
                for step in self._steps_of(element):
                    self._own[step.css] |= own
                    self._child_of[step.css] |= direct
                    self._below[step.css] |= inner
