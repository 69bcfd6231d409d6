"""Finds the card of a link, and the cards in a match."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain, islice, takewhile

from lxml import etree

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.images import image_of
from airflow_provider_monitor.extract.dom.locate import destination_of
from airflow_provider_monitor.extract.dom.names import (
    is_beside_title,
    is_summary,
    is_title,
)
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.fields.dates import machine_date
from airflow_provider_monitor.extract.listing.cards.anchor import Anchor, is_rival, prominence, stories_among
from airflow_provider_monitor.extract.listing.cards.title import heading_in, label_of, own_title
from airflow_provider_monitor.extract.vocabulary.phrases import holds_date, is_filler
from airflow_provider_monitor.extract.vocabulary.sentences import is_headline_length
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.urls import url_key

# Bounds on how far we look around one link. They keep the work linear on any page.
_MAX_LEVELS = 6
_MAX_ELEMENTS = 150
_MAX_TWINS = 8
_NEVER_A_CARD = frozenset({"html", "body", "main"})

_MOST_NESTED_BY_DESIGN = 8  # as the levels of a menu are


@dataclass
class Card:
    element: Element
    link: Anchor
    twins: Sequence[Anchor]
    """Every link in the card that leads to the story."""
    page: "Cards"

    @cached_property
    def printed_title(self) -> str | None:
        """The title on the card. A heading beats a link's plain text, which may be a caption or a summary."""
        worded = [link for link in (self.link, *self.twins) if link.text]
        headed = next((link.text for link in worded if link.heading is not None), None)
        plain = next((link.text for link in worded), None)
        if headed or is_headline_length(plain):
            return headed or plain
        return self._unlinked_heading() or plain

    @cached_property
    def title(self) -> str | None:
        labels = filter(None, (label_of(link.element) for link in (self.link, *self.twins)))
        title = self.printed_title or self.page.text_for(self.link.url) or next(labels, None)
        if title or self.link.heading is None:
            return title
        return line_of(self.link.element) or None  # a heading may be only a number or a date

    @property
    def subtitle(self) -> str | None:
        inner = list(islice(self.element.iterdescendants("*"), _MAX_ELEMENTS))
        paragraphs = (p for p in inner if p.tag == "p" and not is_beside_title(p) and not is_title(p))
        texts = map(line_of, [*filter(is_summary, inner), *paragraphs])
        return next((text for text in texts if self._is_subtitle(text)), None)

    @cached_property
    def parts(self) -> list[Element]:
        """The card's element. If that lacks its end tag and holds the later cards, what precedes them."""
        later = None if self.page.is_small(self.element) else _next_card_in(self.element)
        return [self.element] if later is None else _parts_before(later, self.element)

    @property
    def is_dated(self) -> bool:
        texts = islice(self.element.itertext(), _MAX_ELEMENTS)
        return self.element.find(".//time") is not None or any(map(holds_date, map(str, texts)))

    def _is_subtitle(self, text: str) -> bool:
        return is_headline_length(text) and not is_filler(text) and (self.title or "\n") not in text

    def _unlinked_heading(self) -> str | None:
        heading = heading_in(self.element)
        if heading is None or heading.find(".//a[@href]") is not None:
            return None
        return own_title(heading)


class Cards:
    """Finds the links and cards of one page, and remembers what it has worked out."""

    def __init__(self, html: Html) -> None:
        self._html = html
        self._own_keys = {url_key(url) for url in (html.url, html.page.requested_url) if url}
        self._links: dict[Element, Anchor | None] = {}
        self._small: dict[Element, bool] = {}

    def leads_away(self, url: str) -> bool:
        return url_key(url) not in self._own_keys

    def link(self, element: Element) -> Anchor | None:
        """None unless the element leads to another web page."""
        if element not in self._links:
            url = self._html.resolve(destination_of(element))
            self._links[element] = Anchor(element, url) if url and self.leads_away(url) else None
        return self._links[element]

    def links_in(self, element: Element) -> Iterator[Anchor]:
        return filter(None, map(self.link, element.iter("a", "area")))

    def text_for(self, url: str) -> str | None:
        """The words of the first link to `url` that has any."""
        return next((link.text for link in self.links_to(url)[:_MAX_TWINS] if link.text), None)

    def links_to(self, url: str) -> list[Anchor]:
        return self._by_url.get(url, [])

    def at(self, match: Element) -> list[Card]:
        """The stories of a match, which may be a card, a link, a part of either, or a list of cards."""
        if own := self.link(match) if match.tag == "a" else None:
            return [self.around(own)]
        if links := list(self.links_in(match)):
            cards = self.among(links, match)
            urls = {card.link.url for card in cards}
            return [
                self.around(link) for link in self._unclosed_stories(match) if link.url not in urls
            ] + cards
        link = self._link_above(match) or (self._link_beside(match) if match.find(".//a") is None else None)
        return [self.around(link)] if link else []

    def among(self, links: Sequence[Anchor], match: Element) -> list[Card]:
        """The stories that some links inside a match lead to."""
        stories = stories_among(links)
        if len(stories) > 1 or is_title(match):
            return [self.around(link) for link in stories]
        return [self._card(match, link) for link in stories]

    def around(self, link: Anchor) -> Card:
        """The widest element that holds this story and no other."""
        element = link.element
        for parent in islice(element.iterancestors(), _MAX_LEVELS):
            if element.tag == "article" or not self._holds_only(parent, link):
                break
            element = parent
        return self._card(element, link)

    def distinct(self, element: Element) -> list[Card]:
        """A card for every link below the element. Of its links to one page, a card keeps the main one."""
        cards: dict[tuple[Element, str], Card] = {}
        for card in map(self.around, self.links_in(element)):
            known = cards.setdefault((card.element, card.link.url), card)
            if known is not card and prominence(card.link) > prominence(known.link):
                cards[card.element, card.link.url] = card
        return list(cards.values())

    def unlinked(self, element: Element, url: str) -> Card:
        """A card whose address stands in an attribute or a script, and not in a link."""
        return Card(element, Anchor(element, url), (), self)

    def is_small(self, element: Element) -> bool:
        """Whether it is no larger than a card usually is."""
        if element not in self._small:
            surplus = next(islice(element.iter(), _MAX_ELEMENTS, None), None)
            self._small[element] = surplus is None and element.tag not in _NEVER_A_CARD
        return self._small[element]

    @cached_property
    def _by_url(self) -> dict[str, list[Anchor]]:
        links = defaultdict(list)
        for link in self.links_in(self._html.root):
            links[link.url].append(link)
        return links

    def _unclosed_stories(self, card: Element) -> list[Anchor]:
        """Those of a card that holds the later cards, whose longer headlines would outrank its own."""
        later = _next_card_in(card)
        parts = [] if later is None else _parts_before(later, card)
        return stories_among([link for part in parts for link in self.links_in(part) if not link.side_role])

    def _card(self, element: Element, link: Anchor) -> Card:
        twins = [other for other in islice(self.links_in(element), _MAX_ELEMENTS) if other.url == link.url]
        return Card(element, link, twins, self)

    def _holds_only(self, element: Element, link: Anchor) -> bool:
        return self.is_small(element) and not any(
            other.url != link.url and is_rival(other, link) for other in self.links_in(element)
        )

    def _link_above(self, match: Element) -> Anchor | None:
        return next(filter(None, map(self.link, [match, *match.iterancestors("a")])), None)

    def _link_beside(self, match: Element) -> Anchor | None:
        """A heading's link may be an empty one that covers the card, or a "Read more" below it."""
        if match.tag in ("a", "article") or not is_title(match):
            return None
        for parent in filter(self.is_small, islice(match.iterancestors(), 3)):
            if stories := stories_among(list(self.links_in(parent))):
                is_alone = len(stories) == 1 and stories[0].heading is None
                return stories[0] if is_alone and heading_in(parent) is match else None
        return None


def _next_card_in(card: Element) -> Element | None:
    """The first element inside with the card's own tag and class. A bare `div` may be anything."""
    names = card.get("class")
    if not names and card.tag not in ("a", "article"):
        return None
    return next((inner for inner in card.iterdescendants(str(card.tag)) if inner.get("class") == names), None)


def _parts_before(inner: Element, card: Element) -> list[Element]:
    path = takewhile(lambda step: step is not card, chain([inner], inner.iterancestors()))
    return [part for step in path for part in step.itersiblings("*", preceding=True)][::-1]


def adds_no_story(match: Element, matches: Container[Element], found: Container[str], cards: Cards) -> bool:
    """Whether a match lies in many others, and its stories outside those it holds are found already."""
    around = (outer for outer in match.iterancestors() if outer in matches)
    if cards.is_small(match) or next(islice(around, _MOST_NESTED_BY_DESIGN, None), None) is None:
        return False
    stories = stories_among(list(filter(None, map(cards.link, _own_links(match, matches)))))
    return bool(stories) and all(link.url in found for link in stories)


def _own_links(match: Element, matches: Container[Element]) -> Iterator[Element]:
    walk = etree.iterwalk(match, events=("start",))
    for _, element in walk:
        if element in matches and element is not match:
            walk.skip_subtree()
        elif element.tag in ("a", "area"):
            yield element


def headline_of(card: Card, html: Html, zone: str) -> Headline:
    return Headline(
        url=card.link.url,
        title=card.title,
        subtitle=card.subtitle,
        date=_stated_date(card, zone),
        image=next(filter(None, (image_of(part, html) for part in card.parts)), None),
    )


def _stated_date(card: Card, zone: str) -> datetime | None:
    elements = (element for part in card.parts for element in part.iter("time", "meta"))
    stamps = (element.get("datetime") or _published(element) for element in elements)
    return next(filter(None, (machine_date(stamp, zone) for stamp in stamps if stamp)), None)


def _published(element: Element) -> str | None:
    return element.get("content") if element.get("itemprop") == "datePublished" else None


@dataclass
class HeadlineMatch:
    """One appearance of a story on a listing."""

    headline: Headline
    element: Element | None
    """Its link in the page's tree. None if only a script or a comment holds it."""
