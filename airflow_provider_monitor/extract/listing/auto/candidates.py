"""The links of a listing, each with its features and the region of the page that it is in."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import islice

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.names import name_words
from airflow_provider_monitor.extract.listing.auto.url_features import UrlFeatures
from airflow_provider_monitor.extract.listing.cards.anchor import Anchor
from airflow_provider_monitor.extract.listing.cards.card import Card, Cards
from airflow_provider_monitor.extract.vocabulary.sentences import word_count

_FEWEST_STORIES = 3


class Region(StrEnum):
    CONTENT = "content"
    ARTICLE = "article"
    MENU = "menu"
    FOOTER = "footer"
    ADVERT = "advert"


_BY_TAG = {"nav": Region.MENU, "footer": Region.FOOTER, "article": Region.ARTICLE}
_BY_ROLE = {
    "navigation": Region.MENU,
    "menu": Region.MENU,
    "banner": Region.MENU,
    "contentinfo": Region.FOOTER,
}
_BY_NAME = {
    Region.ADVERT: {"ad", "ads", "advert", "advertisement", "advertising", "sponsored"}
    | {"outbrain", "taboola"},
    Region.MENU: {"nav", "navbar", "navigation", "subnav", "menu", "submenu", "dropdown", "breadcrumb"}
    | {"breadcrumbs", "masthead", "blogroll", "cookie", "consent"},
    Region.FOOTER: {"footer", "foot", "colophon"},
}


class Regions:
    def __init__(self, evident_stories: Sequence[Element]) -> None:
        """A wrapper of most stories is no menu, though it may be called `nav-open` or lack its end tag."""
        held = Counter(ancestor for link in evident_stories for ancestor in link.iterancestors())
        most = max(_FEWEST_STORIES, len(evident_stories) * 0.6)
        self._wrappers = {element for element, count in held.items() if count >= most}
        self._lists = {element for element, count in held.items() if count > 1}
        self._known: dict[Element, Region] = {}

    def of(self, element: Element) -> Region:
        unknown = []
        step: Element | None = element
        while step is not None and step not in self._known:
            unknown.append(step)
            step = step.getparent()
        region = Region.CONTENT if step is None else self._known[step]
        for inner in reversed(unknown):
            region = self._known[inner] = self._within(region, inner)
        return region

    def _within(self, outer: Region, element: Element) -> Region:
        if element in self._wrappers or element.tag in ("html", "body", "main"):
            return Region.CONTENT
        own = _marked_as(element)
        if own is Region.ADVERT and element in self._lists and "sponsored" not in name_words(element):
            own = None  # a grid of stories that makes room for an advert
        if own is Region.ADVERT or outer is Region.CONTENT:
            return own or outer
        return own if outer is Region.ARTICLE and own is Region.MENU else outer


def _marked_as(element: Element) -> Region | None:
    words = name_words(element) | set(element.get("id", "").lower().replace("_", "-").split("-"))
    by_name = next((region for region, names in _BY_NAME.items() if words & names), None)
    if by_name is Region.ADVERT or "sponsored" in element.get("rel", ""):
        return Region.ADVERT
    return _BY_TAG.get(str(element.tag)) or _BY_ROLE.get(element.get("role", "")) or by_name


@dataclass(eq=False)
class Candidate:
    """One appearance of a link. A card's picture, heading and "Read more" count as one."""

    card: Card
    address: UrlFeatures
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
    candidates = [Candidate(card, UrlFeatures.of(card.link.url)) for card in cards]
    evident = [each for each in candidates if each.is_evident and not each.link.is_in_prose]
    publishers = _publishers(UrlFeatures.of(html.url), evident)
    evident = [each for each in evident if publishers is None or each.address.site_name in publishers]
    regions = Regions([candidate.link.element for candidate in evident])
    folders = Counter(folder for candidate in evident for folder in candidate.address.folders)
    for candidate in candidates:
        address = candidate.address
        candidate.region = regions.of(candidate.link.element)
        candidate.is_foreign = publishers is not None and address.site_name not in publishers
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


def _publishers(page: UrlFeatures, evident: list[Candidate]) -> set[str] | None:
    """Whose stories the page lists. None for a press review, whose stories are everybody's."""
    counts = Counter(candidate.address.site_name for candidate in evident)
    if counts[page.site_name] < len(evident) / 4 and len(evident) >= 3:
        return None
    sisters = {site_name for site_name, count in counts.items() if count >= max(5, len(evident) / 4)}
    return {page.site_name, *sisters}


def _first_name(element: Element) -> str:
    return "".join(filter(str.isalpha, element.get("class", "").strip().partition(" ")[0]))
