"""Derives the selectors for a listing's stories: for all of them, and as few as will do."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from urllib.parse import unquote, urlsplit

from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.names import HEADINGS
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.listing.cards.anchor import Anchor
from airflow_provider_monitor.extract.selectors.candidates import Option, Pool, union
from airflow_provider_monitor.extract.selectors.derive import (
    PRICES_OF_A_MISTAKE,
    best_addition,
    without_spares,
)
from airflow_provider_monitor.extract.selectors.stable_names import (
    ROLE_WORDS,
    ElementNamer,
    SelectorPart,
    words_of,
)
from airflow_provider_monitor.model.urls import url_key

_NAME = re.compile(r'[.#]([\w-]+)$|\[(?!href)[^"]*"(.*)"\]$')
_UNRELATED = re.compile(
    r"passw\w+|pwd|forgot\w*|log(?:in|on|out)|sign(?:in|up)|register|account|subscri(?:be|ption)|newsletter"
    r"|cookies?|consent|share|sharing|tool(?:s|bar|tip)?|button|btn|search|print|cart|\w*comments"
    r"|ads?|advert\w*|analytics|track(?:ing)?|gtm"
)
_NEVER_A_TOPIC = ROLE_WORDS | frozenset(
    """most read more recent trending link links video videos photo photos blog opinion podcast
    with from""".split()  # noqa: SIM905
)
_SAYS_NOTHING = ("div", "span", "p")
_SHORTEST_TOPIC = 4  # letters
_SURCHARGE = 4.0  # for a step that is used only where no other will do

_LAST_PRICE = 0.3  # three stray links are better than a lost story
_STRAYS_PER_SELECTOR = 0.004  # as a share of the stories, for each selector that there is already
_LONG_LIST = 6
_COST_OF_A_SELECTOR = 8.0  # on the scale of `Step.cost`
# These would take whatever the site adds, and would go on matching after any redesign.
_ANY_LINK = re.compile(r'(?:(?:div|span|p|ul|li|>) )*a(?:\[href[*^]="[-/]"\])?')


class StorySteps(ElementNamer):
    """Leaves out the names that tell today's topic, or that belong to something other than stories.

    A topic is known in any language, because its word recurs in the stories that stand under the name.
    """

    def __init__(self, stories: Sequence[Anchor], listing_url: str) -> None:
        super().__init__(stories[0].element.getroottree().getroot(), [link.element for link in stories])
        self._own_words = _NEVER_A_TOPIC.union(_plain(listing_url).split())
        self._wording = {link: _plain(f"{link.text or ''} {urlsplit(link.url).path}") for link in stories}
        held: dict[Element, list[Anchor]] = defaultdict(list)
        for link in stories:
            for holder in (link.element, *link.element.iterancestors()):
                held[holder].append(link)
        boxes: dict[str, list[Element]] = defaultdict(list)
        for holder in held:
            for step in super().of(holder):
                boxes[_name_in(step)].append(holder)
        boxes.pop("", None)
        under = {name: {link for box in boxes[name] for link in held[box]} for name in boxes}
        self._unfit = {name for name in boxes if self._is_unfit(name, under[name])}
        self._subjects = {name for name in boxes if self._repeats_heading(name, boxes[name])}

    def of(self, element: Element) -> list[SelectorPart]:
        steps = (step for step in super().of(element) if _name_in(step) not in self._unfit)
        return [step._replace(cost=step.cost + _SURCHARGE * self._is_weak(step)) for step in steps]

    def _is_weak(self, step: SelectorPart) -> bool:
        if name := _name_in(step):
            return step.is_presentational or name in self._subjects
        return step.css in _SAYS_NOTHING

    def _is_unfit(self, name: str, links: set[Anchor]) -> bool:
        is_minor = 2 * len(links) <= len(self._wording)  # a page may list nothing but newsletters
        return (is_minor and any(map(_UNRELATED.fullmatch, words_of(name)))) or any(
            2 * sum(f" {word}" in self._wording[link] for link in links) >= len(links)
            for word in self._possible_topics(name)
        )

    def _repeats_heading(self, name: str, boxes: list[Element]) -> bool:
        """Such a box may be a standing column or this week's special, so any other name is better."""
        heading = next(boxes[0].iter(*HEADINGS), None) if len(boxes) == 1 else None
        text = "" if heading is None else _plain(line_of(heading))
        return any(f" {word}" in text for word in self._possible_topics(name))

    def _possible_topics(self, name: str) -> list[str]:
        return [
            word for word in words_of(name) if len(word) >= _SHORTEST_TOPIC and word not in self._own_words
        ]


def _name_in(step: SelectorPart) -> str:
    """Empty for a tag or an address."""
    found = _NAME.search(step.css)
    return (found[1] or found[2]) if found else ""


def _plain(text: str) -> str:
    """Its words as a class name would spell them, each after a space."""
    letters = unicodedata.normalize("NFKD", unquote(text)).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z]+", " ", f" {letters}")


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
