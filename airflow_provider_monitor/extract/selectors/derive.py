"""Derives a few durable CSS selectors from elements to match and elements to avoid."""

from collections.abc import Iterable, Sequence

from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.selectors.durable import Steps
from airflow_provider_monitor.extract.selectors.pool import Option, Pool, union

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
    pool = Pool(wanted, avoid, Steps(wanted[0].getroottree().getroot(), wanted))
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
