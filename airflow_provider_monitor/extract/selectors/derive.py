"""Derives a few stable CSS selectors that match some elements and avoid others, on one page or several."""

from collections.abc import Iterable, Sequence
from copy import deepcopy

from airflow_provider_monitor.extract.dom.html import Element, parse_markup
from airflow_provider_monitor.extract.selectors.candidates import Option, Pool, union
from airflow_provider_monitor.extract.selectors.stable_names import ElementNamer

# A broad selector that is nearly clean comes first. Later, a wanted element outweighs a wrong one.
PRICES_OF_A_MISTAKE = (4.0, 0.9)
_SHARE_PER_COST = 0.06  # a selector may match this much less, for each point by which it is more durable


def derive_selectors(
    wanted: Sequence[Element], avoid: Iterable[Element], *, limit: int = 10, strict: bool = False
) -> list[str]:
    """At most `limit` selectors that together match `wanted`, the one that adds most first.

    Elements in neither set may match or not. Unless `strict`, a few of `avoid` are let in where that is the
    only way to a wanted one. Some of `wanted` stay unmatched if nothing durable tells them apart.
    """
    if not wanted:
        return []
    pool = Pool(wanted, avoid, ElementNamer(wanted[0].getroottree().getroot(), wanted))
    chosen: list[Option] = []
    for price in [float("inf")] if strict else PRICES_OF_A_MISTAKE:
        while len(chosen) < limit and (option := best_addition(pool, chosen, pool.wanted, price)):
            chosen.append(option)
    return [option.css for option in without_spares(chosen, pool.wanted)]


def best_addition(pool: Pool, chosen: list[Option], wanted: int, price: float) -> Option | None:
    """The selector that adds most of `wanted`, less `price` for each avoided element. None if none gains."""
    covered = union(chosen)
    missing, unspoilt = wanted & ~covered, pool.avoided & ~covered

    def merit(option: Option) -> tuple[float, int, int]:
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


def without_spares(chosen: list[Option], wanted: int) -> list[Option]:
    for option in chosen[::-1]:
        others = [other for other in chosen if other is not option]
        if not option.matches & wanted & ~union(others):
            chosen = others
    return chosen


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


def own_names(elements: Sequence[Element], *, presentational: bool = True) -> list[str]:
    """The selectors that name one of a page's elements without its ancestors, the most durable first."""
    if not elements:
        return []
    namer = ElementNamer(root_of(elements[0]), ())
    steps = sorted((step for element in elements for step in namer.of(element)), key=lambda step: step.cost)
    return list(dict.fromkeys(step.css for step in steps if presentational or not step.is_presentational))


def outside(elements: Iterable[Element], root: Element) -> list[Element]:
    """All of a page that is not one of the elements or inside one."""
    inside = {part for element in elements for part in element.iter("*")}
    return [element for element in root.iter("*") if element not in inside]


def root_of(element: Element) -> Element:
    return element.getroottree().getroot()
