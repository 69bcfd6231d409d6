"""Derives a few durable CSS selectors from elements to match and elements to avoid.

A set of elements is the bits of an integer, so thousands of selectors are weighed without running them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.locate import select
from airflow_provider_monitor.extract.selectors.durable import Step, Steps

_NEAR_LEVELS = 3
_CONTEXT_STEPS = 16
_SAMPLES = 6
_BARE_TAG_COST = 10.0  # `a` alone is the last resort: it will match whatever the site adds
# A broad selector that is nearly clean comes first. Later, a wanted element outweighs a wrong one.
_PRICES_OF_A_MISTAKE = (4.0, 0.9)
_SHARE_PER_COST = 0.06  # a selector may match this much less, for each point by which it is more durable


class _Option(NamedTuple):
    css: str
    cost: float
    matches: int


def derive_selectors(
    wanted: Sequence[Element], avoid: Iterable[Element], *, limit: int = 10, strict: bool = False
) -> list[str]:
    """At most `limit` selectors that together match `wanted`, the one that adds most first.

    Elements in neither set may match or not. Unless `strict`, a few of `avoid` are let in where that is the
    only way to a wanted one. Some of `wanted` stay unmatched if nothing durable tells them apart.
    """
    if not wanted:
        return []
    pool = _Pool(wanted, avoid)
    chosen: list[_Option] = []
    for price in [float("inf")] if strict else _PRICES_OF_A_MISTAKE:
        while len(chosen) < limit and (option := _best(pool, _union(chosen), price)):
            chosen.append(option)
    return [option.css for option in _without_spares(chosen, pool.wanted)]


def _best(pool: "_Pool", covered: int, price: float) -> _Option | None:
    missing, unspoilt = pool.wanted & ~covered, pool.avoided & ~covered

    def merit(option: _Option) -> tuple[float, int, int]:
        mistakes = (option.matches & unspoilt).bit_count()
        gain = (option.matches & missing).bit_count() - (price * mistakes if mistakes else 0)
        breadth = (option.matches & pool.wanted).bit_count()
        return gain * (1 - _SHARE_PER_COST) ** option.cost, breadth, -len(option.css)

    while best := max(pool.options(missing), key=merit, default=None):
        if merit(best)[0] <= 0:
            return None
        if pool.confirm(best):
            return best
    return None


def _union(options: Iterable[_Option]) -> int:
    matches = 0
    for option in options:
        matches |= option.matches
    return matches


def _without_spares(chosen: list[_Option], wanted: int) -> list[_Option]:
    for option in chosen[::-1]:
        others = [other for other in chosen if other is not option]
        if not option.matches & wanted & ~_union(others):
            chosen = others
    return chosen


class _Pool:
    """The elements in question, and which of them each step of a selector would match."""

    def __init__(self, wanted: Sequence[Element], avoid: Iterable[Element]) -> None:
        self._elements = list(dict.fromkeys([*wanted, *avoid]))
        self._bits = {element: 1 << place for place, element in enumerate(self._elements)}
        self.wanted = (1 << len(set(wanted))) - 1
        self.avoided = (1 << len(self._elements)) - 1 - self.wanted
        self._root = wanted[0].getroottree().getroot()
        self._namer = Steps(self._root, wanted)
        self._steps: dict[Element, list[Step]] = {}
        self._own: dict[str, int] = defaultdict(int)
        self._child_of: dict[str, int] = defaultdict(int)
        self._below: dict[str, int] = defaultdict(int)
        self._options: dict[str, _Option] = {}
        self._sampled = 0
        self._index()

    def options(self, missing: int) -> Iterable[_Option]:
        """The selectors thought of so far, with more for some of the missing elements."""
        places = [place for place, bit in enumerate(f"{missing & ~self._sampled:b}"[::-1]) if bit == "1"]
        for place in places[:: max(1, len(places) // _SAMPLES)]:
            self._sampled |= 1 << place
            for option in self._options_for(self._elements[place]):
                self._options.setdefault(option.css, option)
        self._options = {css: option for css, option in self._options.items() if option.matches & missing}
        return self._options.values()

    def confirm(self, option: _Option) -> bool:
        """Runs the selector, because the bits do not know in which order two ancestors stand."""
        matches = sum(self._bits.get(element, 0) for element in select(option.css, self._root))
        self._options[option.css] = option._replace(matches=matches)
        return matches == option.matches

    def _options_for(self, element: Element) -> Iterator[_Option]:
        ancestors = list(element.iterancestors())
        for own in self._steps_of(element):
            alone = _Option(own.css, 0.0 if own.css == "a" else own.cost, self._own[own.css])
            yield alone._replace(cost=_BARE_TAG_COST) if own.css in ("a", "div", "span", "p") else alone
            yield from self._in_context(alone, ancestors)
            for level, ancestor in enumerate(ancestors[:_NEAR_LEVELS]):
                for near in self._narrowed(alone, ancestor, is_parent=level == 0):
                    yield near
                    yield from self._in_context(near, ancestors[level + 1 :])

    def _narrowed(self, inner: _Option, ancestor: Element, *, is_parent: bool) -> Iterator[_Option]:
        for css, cost in self._steps_of(ancestor):
            below, children = inner.matches & self._below[css], inner.matches & self._child_of[css]
            if css not in ("div", "span"):
                yield _Option(f"{css} {inner.css}", inner.cost + cost, below)
            if is_parent and (children != below or css in ("div", "span")):
                yield _Option(f"{css} > {inner.css}", inner.cost + cost + 0.5, children)

    def _in_context(self, inner: _Option, ancestors: list[Element]) -> Iterator[_Option]:
        if inner.css.count(" ") and not inner.matches & self.avoided:
            return
        steps = (step for ancestor in ancestors for step in self._steps_of(ancestor))
        telling = (step for step in steps if step.css not in ("div", "span"))
        for css, cost in islice(telling, _CONTEXT_STEPS):
            yield _Option(f"{css} {inner.css}", inner.cost + cost, inner.matches & self._below[css])

    def _steps_of(self, element: Element) -> list[Step]:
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
