"""Derives a few stable CSS selectors that match some elements and avoid others, on one page or several."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from functools import cache
from itertools import islice
from math import inf
from typing import NamedTuple

from airflow_provider_monitor.extract.dom.html import Element, parse_markup
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.selectors.stable_names import ElementNamer, SelectorPart

# What a wrong match costs, in wanted elements, in each round. So nearly exact selectors are chosen first.
_WRONG_MATCH_PENALTIES = (4.0, 0.9)
_SHARE_PER_COST = 0.06  # a selector may match this much less, for each point by which it is more stable
_BARE_TAG_COST = 10.0  # `a` alone is the last resort: it will match whatever the site adds
_BARE_HREF_COST = 4.0  # a form of URL alone also matches in menus and footers
_GENERIC_TAGS = ("div", "span")

# Bounds on the number of candidates.
_NEAR_ANCESTORS = 3
_CONTEXT_PARTS = 16
_SAMPLES = 6


def derive_selectors(
    wanted: Sequence[Element], avoid: Iterable[Element], *, limit: int = 10, strict: bool = False
) -> list[str]:
    """At most `limit` selectors that together match `wanted`, the one that adds most first.

    Elements in neither set may match or not. Unless `strict`, a few of `avoid` are let in where that is the
    only way to a wanted one. Some of `wanted` stay unmatched if no stable name tells them apart.
    """
    if not wanted:
        return []
    index = SelectorIndex(wanted, avoid, ElementNamer(root_of(wanted[0]), wanted))
    return [each.css for each in without_redundant(index.cover(limit, strict=strict), index.wanted)]


def derive_selector(wanted: Sequence[Element], avoid: Iterable[Element]) -> str | None:
    """The one selector that matches most of `wanted` and none of `avoid`."""
    return next(iter(derive_selectors(wanted, avoid, limit=1, strict=True)), None)


def derive_across(wanted: Sequence[Element], avoid: Iterable[Element], *, limit: int = 4) -> list[str]:
    """As a strict `derive_selectors`, for elements of any number of pages."""
    if not wanted:
        return []
    avoided = list(avoid)
    all_pages, copy_of = parse_markup("<body>"), dict[Element, Element]()
    for root in dict.fromkeys(map(root_of, [*wanted, *avoided])):
        all_pages.append(copied := deepcopy(root))
        copy_of.update(zip(root.iter(), copied.iter(), strict=True))
    copies = [copy_of[element] for element in wanted]
    return derive_selectors(copies, (copy_of[element] for element in avoided), limit=limit, strict=True)


def own_names(elements: Sequence[Element], *, presentational: bool = True, tags: bool = True) -> list[str]:
    """The selectors that name one of a page's elements without its ancestors, the most stable first."""
    if not elements:
        return []
    namer = ElementNamer(root_of(elements[0]), ())
    parts = sorted((part for element in elements for part in namer.of(element)), key=lambda part: part.cost)
    names = dict.fromkeys(part.css for part in parts if presentational or not part.is_presentational)
    return [css for css in names if tags or not css.isalnum()]


def outside(elements: Iterable[Element], root: Element) -> list[Element]:
    """All of a page that is not one of the elements or inside one."""
    inside = {part for element in elements for part in element.iter("*")}
    return [element for element in root.iter("*") if element not in inside]


def root_of(element: Element) -> Element:
    return element.getroottree().getroot()


class CandidateSelector(NamedTuple):
    css: str
    cost: float
    """On the scale of `SelectorPart.cost`."""
    matches: int
    """The elements that it matches, as bits of a `SelectorIndex`."""


def matched_by(selectors: Iterable[CandidateSelector]) -> int:
    """The bits of the elements that any of the selectors matches."""
    matches = 0
    for selector in selectors:
        matches |= selector.matches
    return matches


def without_redundant(chosen: list[CandidateSelector], wanted: int) -> list[CandidateSelector]:
    """The selectors without those that add none of `wanted` to the others. Later ones go first."""
    for selector in chosen[::-1]:
        others = [other for other in chosen if other is not selector]
        if not selector.matches & wanted & ~matched_by(others):
            chosen = others
    return chosen


class SelectorIndex:
    """Makes candidate selectors for the wanted elements of a page, and knows what each of them matches.

    A set of elements is the bits of an integer, so thousands of selectors are compared without running them.
    """

    def __init__(self, wanted: Sequence[Element], avoid: Iterable[Element], namer: ElementNamer) -> None:
        self._elements = list(dict.fromkeys([*wanted, *avoid]))
        self._bits = {element: 1 << place for place, element in enumerate(self._elements)}
        self.wanted = (1 << len(set(wanted))) - 1
        self.avoided = (1 << len(self._elements)) - 1 - self.wanted
        self._root = root_of(wanted[0])
        self._parts_of = cache(namer.of)
        # For each part: the elements that it matches, their children, and their descendants.
        self._own: dict[str, int] = defaultdict(int)
        self._child_of: dict[str, int] = defaultdict(int)
        self._below: dict[str, int] = defaultdict(int)
        self._candidates: dict[str, CandidateSelector] = {}
        self._sampled = 0
        self._build()

    def bits(self, elements: Iterable[Element]) -> int:
        return sum({self._bits.get(element, 0) for element in elements})

    def cover(self, limit: float = inf, *, strict: bool = False) -> list[CandidateSelector]:
        """Selectors for the wanted elements, chosen one by one for as long as one gains."""
        chosen: list[CandidateSelector] = []
        for penalty in [inf] if strict else _WRONG_MATCH_PENALTIES:
            while len(chosen) < limit and (best := self.best_addition(chosen, self.wanted, penalty)):
                chosen.append(best)
        return chosen

    def best_addition(
        self, chosen: list[CandidateSelector], wanted: int, penalty: float
    ) -> CandidateSelector | None:
        """The selector that adds most of `wanted`, less `penalty` for each wrong match, if any gains."""
        covered = matched_by(chosen)
        missing, still_avoided = wanted & ~covered, self.avoided & ~covered

        def score(selector: CandidateSelector) -> tuple[float, int, int]:
            wrong = (selector.matches & still_avoided).bit_count()
            gain = (selector.matches & missing).bit_count() - (penalty * wrong if wrong else 0)
            breadth = (selector.matches & self.wanted).bit_count()
            return gain * (1 - _SHARE_PER_COST) ** selector.cost, breadth, -len(selector.css)

        while (best := max(self.candidates(missing), key=score, default=None)) and score(best)[0] > 0:
            if self.confirm(best):
                return best
        return None

    def candidates(self, missing: int) -> list[CandidateSelector]:
        """The selectors that match a missing element. Each call makes more, from a few of those elements."""
        places = [place for place, bit in enumerate(f"{missing & ~self._sampled:b}"[::-1]) if bit == "1"]
        for place in places[:: max(1, len(places) // _SAMPLES)]:
            self._sampled |= 1 << place
            for selector in self._candidates_for(self._elements[place]):
                self._candidates.setdefault(selector.css, selector)
        return [selector for selector in self._candidates.values() if selector.matches & missing]

    def confirm(self, selector: CandidateSelector) -> bool:
        """Runs the selector, corrects its bits and says if they were right. They ignore ancestors' order."""
        matches = self.bits(select(selector.css, self._root))
        self._candidates[selector.css] = selector._replace(matches=matches)
        return matches == selector.matches

    def _candidates_for(self, element: Element) -> Iterator[CandidateSelector]:
        ancestors = list(element.iterancestors())
        for own in self._parts_of(element):
            alone = CandidateSelector(own.css, 0.0 if own.css == "a" else own.cost, self._own[own.css])
            yield alone._replace(cost=_cost_alone(own))
            yield from self._in_context(alone, ancestors)
            for level, ancestor in enumerate(ancestors[:_NEAR_ANCESTORS]):
                for near in self._narrowed(alone, ancestor, is_parent=level == 0):
                    yield near
                    yield from self._in_context(near, ancestors[level + 1 :])

    def _narrowed(
        self, inner: CandidateSelector, ancestor: Element, *, is_parent: bool
    ) -> Iterator[CandidateSelector]:
        for css, cost in self._parts_of(ancestor):
            below, children = inner.matches & self._below[css], inner.matches & self._child_of[css]
            if css not in _GENERIC_TAGS:
                yield CandidateSelector(f"{css} {inner.css}", inner.cost + cost, below)
            if is_parent and (children != below or css in _GENERIC_TAGS):
                yield CandidateSelector(f"{css} > {inner.css}", inner.cost + cost + 0.5, children)

    def _in_context(self, inner: CandidateSelector, ancestors: list[Element]) -> Iterator[CandidateSelector]:
        if " " in inner.css and not inner.matches & self.avoided:
            return
        parts = (part for each in ancestors for part in self._parts_of(each) if part.css not in _GENERIC_TAGS)
        for css, cost in islice(parts, _CONTEXT_PARTS):
            yield CandidateSelector(f"{css} {inner.css}", inner.cost + cost, inner.matches & self._below[css])

    def _build(self) -> None:
        below: dict[Element | None, int] = defaultdict(int)
        children: dict[Element | None, int] = defaultdict(int)
        for element in reversed(list(self._root.iter("*"))):  # children before their parents
            own, inner, direct = self._bits.get(element, 0), below.pop(element, 0), children.pop(element, 0)
            if own or inner:
                below[element.getparent()] |= own | inner
                children[element.getparent()] |= own
                for part in self._parts_of(element):
                    self._own[part.css] |= own
                    self._child_of[part.css] |= direct
                    self._below[part.css] |= inner


def _cost_alone(part: SelectorPart) -> float:
    if part.css in ("a", "p", *_GENERIC_TAGS):
        return _BARE_TAG_COST
    return part.cost + _BARE_HREF_COST * ("[href" in part.css)
