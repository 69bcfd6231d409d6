"""Derives the selectors for a listing's stories: for all of them, and as few as will do."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from airflow_provider_monitor.extract.cards.link import Anchor
from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.selectors.derive import (
    PRICES_OF_A_MISTAKE,
    best_addition,
    without_spares,
)
from airflow_provider_monitor.extract.selectors.pool import Option, Pool, union
from airflow_provider_monitor.extract.selectors.story_steps import StorySteps
from airflow_provider_monitor.model.urls import url_key

_LAST_PRICE = 0.3  # three stray links are better than a lost story
_STRAYS_PER_SELECTOR = 0.004  # as a share of the stories, for each selector that there is already
_LONG_LIST = 6
_COST_OF_A_SELECTOR = 8.0  # on the scale of `Step.cost`
# These would take whatever the site adds, and would go on matching after any redesign.
_ANY_LINK = re.compile(r'(?:(?:div|span|p|ul|li|>) )*a(?:\[href[*^]="[-/]"\])?')


def story_selectors(stories: Sequence[Anchor], avoid: Iterable[Element], listing_url: str) -> list[str]:
    """Selectors that together match the stories' links, and few of `avoid`.

    There is no limit to their number. A story stays unmatched only if it would bring many stray links.
    """
    if not stories:
        return []
    pool = Pool([link.element for link in stories], avoid, StorySteps(stories, listing_url))
    appearances: dict[str, int] = defaultdict(int)
    for link in stories:
        appearances[url_key(link.url)] |= pool.bits([link.element])
    chosen: list[Option] = []
    for price in PRICES_OF_A_MISTAKE:
        while option := best_addition(pool, chosen, pool.wanted, price):
            chosen.append(option)
    while option := best_addition(pool, chosen, _unmatched(appearances.values(), chosen), _LAST_PRICE):
        chosen.append(option)
    chosen = without_spares(chosen, pool.wanted)
    while fewer := _merged(pool, chosen):
        chosen = fewer
    return [option.css for option in chosen]


def _unmatched(stories: Iterable[int], chosen: list[Option]) -> int:
    """The links of the stories that are matched nowhere on the page."""
    covered = union(chosen)
    return sum(links for links in stories if not links & covered)


def _merged(pool: Pool, chosen: list[Option]) -> list[Option] | None:
    """The same stories with one general selector in place of several. None if that lets in too much."""
    covered = union(chosen) & pool.wanted
    # The longer the list, the more stray links it is worth to shorten it.
    price = _STRAYS_PER_SELECTOR * min(len(chosen), _LONG_LIST) * pool.wanted.bit_count()
    shares = [covered & ~union(other for other in chosen if other is not option) for option in chosen]

    def burden(options: list[Option]) -> float:
        strays = (union(options) & pool.avoided).bit_count()
        return strays + price * sum(1 + option.cost / _COST_OF_A_SELECTOR for option in options)

    trials = (
        (option, without_spares([option, *chosen], covered))
        for option in pool.options(covered)
        if sum(not share & ~option.matches for share in shares) > 1 and not _ANY_LINK.fullmatch(option.css)
    )
    shorter = [(option, trial) for option, trial in trials if len(trial) < len(chosen)]
    for option, trial in sorted(shorter, key=lambda pair: burden(pair[1])):
        if burden(trial) >= burden(chosen):
            break
        if pool.confirm(option):
            return trial
    return None
