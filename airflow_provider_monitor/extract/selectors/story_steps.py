"""The names by which a listing's stories may be selected."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from airflow_provider_monitor.extract.cards.link import Anchor
from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.names import HEADINGS
from airflow_provider_monitor.extract.selectors.durable import ROLE_WORDS, Step, Steps, words_of
from airflow_provider_monitor.extract.text import line_of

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


class StorySteps(Steps):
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

    def of(self, element: Element) -> list[Step]:
        steps = (step for step in super().of(element) if _name_in(step) not in self._unfit)
        return [step._replace(cost=step.cost + _SURCHARGE * self._is_weak(step)) for step in steps]

    def _is_weak(self, step: Step) -> bool:
        if name := _name_in(step):
            return step.is_about_looks or name in self._subjects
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


def _name_in(step: Step) -> str:
    """Empty for a tag or an address."""
    found = _NAME.search(step.css)
    return (found[1] or found[2]) if found else ""


def _plain(text: str) -> str:
    """Its words as a class name would spell them, each after a space."""
    letters = unicodedata.normalize("NFKD", unquote(text)).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z]+", " ", f" {letters}")
