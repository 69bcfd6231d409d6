"""The links of a listing, each with what is known about it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from airflow_provider_monitor.extract.auto.headlines.addresses import Address
from airflow_provider_monitor.extract.auto.headlines.regions import Region, Regions
from airflow_provider_monitor.extract.cards.card import Card, Cards
from airflow_provider_monitor.extract.cards.link import Anchor
from airflow_provider_monitor.extract.cards.wording import word_count
from airflow_provider_monitor.extract.html import Element, Html


@dataclass(eq=False)
class Candidate:
    """One appearance of a link. A card's picture, heading and "Read more" count as one."""

    card: Card
    address: Address
    region: Region = Region.CONTENT
    is_foreign: bool = False
    is_folder: bool = False
    """Other links lead to stories below its address."""
    is_echo: bool = False
    """It has no words of its own, and the title beside it belongs to another link."""
    is_label: bool = False
    """Its words stand on many cards."""

    @property
    def link(self) -> Anchor:
        return self.card.link

    @cached_property
    def words(self) -> float:
        return word_count(self.card.title or "")

    @property
    def is_evident(self) -> bool:
        """Whether both its words and its address are a story's."""
        return self.words >= 5 and (self.address.is_numbered or self.address.slug_words >= 4)

    @cached_property
    def template(self) -> tuple[object, ...]:
        """What the links of one list have in common."""
        path = [self.link.element, *islice(self.link.element.iterancestors(), 4)]
        return self.region, *(step.tag for step in path), *map(_first_name, path[:1] + path[2:4])


def candidates_of(html: Html) -> list[Candidate]:
    cards = Cards(html).distinct(html.root)
    candidates = [Candidate(card, Address.of(card.link.url)) for card in cards]
    evident = [each for each in candidates if each.is_evident and not each.link.is_in_prose]
    publishers = _publishers(Address.of(html.url), evident)
    evident = [each for each in evident if publishers is None or each.address.publisher in publishers]
    regions = Regions([candidate.link.element for candidate in evident])
    folders = Counter(folder for candidate in evident for folder in candidate.address.folders)
    for candidate in candidates:
        address = candidate.address
        candidate.region = regions.of(candidate.link.element)
        candidate.is_foreign = publishers is not None and address.publisher not in publishers
        candidate.is_folder = "id=" not in address.query and folders[address.host, address.path] > 0
    _mark_borrowed_words(candidates)
    return candidates


def _mark_borrowed_words(candidates: list[Candidate]) -> None:
    texts = Counter(candidate.link.text for candidate in candidates)
    owners = {candidate.link.text: candidate.link.url for candidate in candidates if candidate.link.text}
    for candidate in candidates:
        title, link = candidate.card.title or "", candidate.link
        candidate.is_echo = title != link.text and owners.get(title, link.url) != link.url
        candidate.is_label = texts[title] > 2 and candidate.words < 5


def _publishers(page: Address, evident: list[Candidate]) -> set[str] | None:
    """Whose stories the page lists. None for a press review, whose stories are everybody's."""
    counts = Counter(candidate.address.publisher for candidate in evident)
    if counts[page.publisher] < len(evident) / 4 and len(evident) >= 3:
        return None
    sisters = {publisher for publisher, count in counts.items() if count >= max(5, len(evident) / 4)}
    return {page.publisher, *sisters}


def _first_name(element: Element) -> str:
    return "".join(filter(str.isalpha, element.get("class", "").strip().partition(" ")[0]))
