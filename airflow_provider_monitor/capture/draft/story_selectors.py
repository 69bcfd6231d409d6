"""Derives the selectors for a listing's stories: for all of them, and as few as will do."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from urllib.parse import unquote, urlsplit

from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.names import HEADINGS
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import holders
from airflow_provider_monitor.extract.listing.cards.anchor import Anchor
from airflow_provider_monitor.extract.selectors.derive import (
    CandidateSelector,
    SelectorIndex,
    matched_by,
    root_of,
    without_redundant,
)
from airflow_provider_monitor.extract.selectors.stable_names import (
    ROLE_WORDS,
    ElementNamer,
    SelectorPart,
    all_words_in,
)
from airflow_provider_monitor.model.urls import url_key

_LAST_PENALTY = 0.3  # three wrong links are better than a lost story
_WRONG_PER_SELECTOR = 0.004  # as a share of the stories, for each selector that there is already
_LONG_LIST = 6  # selectors
# On the scale of `SelectorPart.cost`.
_COST_OF_A_SELECTOR = 8.0
_COST_OF_A_WEAK_PART = 4.0  # so that it is used only where no other will do
# These would take whatever the site adds, and would go on matching after any redesign.
_ANY_LINK = re.compile(r'(?:(?:div|span|p|ul|li|>) )*a(?:\[href[*^]="[-/]"\])?')

_NAME = re.compile(r'[.#]([\w-]+)$|\[(?!href)[^"]*"(.*)"\]$')
_NOT_ABOUT_STORIES = re.compile(
    r"passw\w+|pwd|forgot\w*|log(?:in|on|out)|sign(?:in|up)|register|account|subscri(?:be|ption)|newsletter"
    r"|cookies?|consent|share|sharing|tool(?:s|bar|tip)?|button|btn|search|print|cart|\w*comments"
    r"|ads?|advert\w*|analytics|track(?:ing)?|gtm"
)
_NEVER_A_TOPIC = ROLE_WORDS | frozenset(
    """most read more recent trending link links video videos photo photos blog opinion podcast
    with from""".split()  # noqa: SIM905
)
_SHORTEST_TOPIC = 4  # letters


def story_selectors(stories: Sequence[Anchor], avoid: Iterable[Element], listing_url: str) -> list[str]:
    """Selectors that together match the stories' links, and few of `avoid`.

    There is no limit to their number. A story stays unmatched only if it would bring many wrong links.
    """
    if not stories:
        return []
    index = SelectorIndex([link.element for link in stories], avoid, _StoryNamer(stories, listing_url))
    appearances: dict[str, int] = defaultdict(int)
    for link in stories:
        appearances[url_key(link.url)] |= index.bits([link.element])
    chosen = index.cover()
    while best := index.best_addition(chosen, _unmatched(appearances.values(), chosen), _LAST_PENALTY):
        chosen.append(best)
    chosen = without_redundant(chosen, index.wanted)
    while fewer := _merged(index, chosen):
        chosen = fewer
    return [each.css for each in chosen]


def _unmatched(stories: Iterable[int], chosen: list[CandidateSelector]) -> int:
    """The links of the stories that are matched nowhere on the page."""
    covered = matched_by(chosen)
    return sum(links for links in stories if not links & covered)


def _merged(index: SelectorIndex, chosen: list[CandidateSelector]) -> list[CandidateSelector] | None:
    """The same stories with one general selector in place of several. None if that lets in too much."""
    covered = matched_by(chosen) & index.wanted
    # The longer the list, the more wrong links it is worth to shorten it.
    per_selector = _WRONG_PER_SELECTOR * min(len(chosen), _LONG_LIST) * index.wanted.bit_count()
    shares = [covered & ~matched_by(other for other in chosen if other is not each) for each in chosen]

    def cost(selectors: list[CandidateSelector]) -> float:
        wrong = (matched_by(selectors) & index.avoided).bit_count()
        return wrong + per_selector * sum(1 + each.cost / _COST_OF_A_SELECTOR for each in selectors)

    trials = (
        (general, without_redundant([general, *chosen], covered))
        for general in index.candidates(covered)
        if sum(not share & ~general.matches for share in shares) > 1 and not _ANY_LINK.fullmatch(general.css)
    )
    shorter = [(general, trial) for general, trial in trials if len(trial) < len(chosen)]
    for general, trial in sorted(shorter, key=lambda pair: cost(pair[1])):
        if cost(trial) >= cost(chosen):
            break
        if index.confirm(general):
            return trial
    return None


class _StoryNamer(ElementNamer):
    """Leaves out the names that give today's topic, or that belong to something other than stories.

    A topic is known in any language, because its word recurs in the stories that are under the name.
    """

    def __init__(self, stories: Sequence[Anchor], listing_url: str) -> None:
        links = [link.element for link in stories]
        super().__init__(root_of(links[0]), links)
        self._own_words = _NEVER_A_TOPIC.union(_plain(listing_url).split())
        self._text = {a.element: _plain(f"{a.text or ''} {urlsplit(a.url).path}") for a in stories}
        held = holders(links)
        boxes: dict[str, list[Element]] = defaultdict(list)
        for holder in held:
            for name in filter(None, map(_name_in, super().of(holder))):
                boxes[name].append(holder)
        under = {name: {link for box in boxes[name] for link in held[box]} for name in boxes}
        self._unfit = {name for name in boxes if self._is_unfit(name, under[name])}
        # Such a box may be a regular column or this week's special, so any other name is better.
        self._in_headings = {name for name in boxes if self._repeats_heading(name, boxes[name])}

    def of(self, element: Element) -> list[SelectorPart]:
        parts = (part for part in super().of(element) if _name_in(part) not in self._unfit)
        return [part._replace(cost=part.cost + _COST_OF_A_WEAK_PART * self._is_weak(part)) for part in parts]

    def _is_weak(self, part: SelectorPart) -> bool:
        if name := _name_in(part):
            return part.is_presentational or name in self._in_headings
        return part.css in ("div", "span", "p")

    def _is_unfit(self, name: str, links: set[Element]) -> bool:
        is_minor = 2 * len(links) <= len(self._text)  # a page may list nothing but newsletters
        return (is_minor and any(map(_NOT_ABOUT_STORIES.fullmatch, all_words_in(name)))) or any(
            2 * sum(f" {word}" in self._text[link] for link in links) >= len(links)
            for word in self._possible_topics(name)
        )

    def _repeats_heading(self, name: str, boxes: list[Element]) -> bool:
        """Whether only one box has the name, and its heading has a word of the name."""
        heading = next(boxes[0].iter(*HEADINGS), None) if len(boxes) == 1 else None
        text = "" if heading is None else _plain(line_of(heading))
        return any(f" {word}" in text for word in self._possible_topics(name))

    def _possible_topics(self, name: str) -> list[str]:
        words = all_words_in(name)
        return [word for word in words if len(word) >= _SHORTEST_TOPIC and word not in self._own_words]


def _name_in(part: SelectorPart) -> str:
    """The class, id or attribute value in a part. Empty for a tag or a form of URL."""
    found = _NAME.search(part.css)
    return (found[1] or found[2]) if found else ""


def _plain(text: str) -> str:
    """Its words as a class name would spell them, each after a space."""
    letters = unicodedata.normalize("NFKD", unquote(text)).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z]+", " ", f" {letters}")
