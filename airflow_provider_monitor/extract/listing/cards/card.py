"""Finds the card around a link and the cards in a match, and reads the headline on a card."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import islice, takewhile

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.images import image_of
from airflow_provider_monitor.extract.dom.locate import Match
from airflow_provider_monitor.extract.dom.names import is_beside_title, is_summary, is_title
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import lineage
from airflow_provider_monitor.extract.fields.dates import machine_date
from airflow_provider_monitor.extract.listing.cards.anchor import (
    Anchor,
    PageLinks,
    is_another_story,
    prominence,
    stories_among,
)
from airflow_provider_monitor.extract.listing.cards.title import accessible_name, heading_in, own_title
from airflow_provider_monitor.extract.vocabulary.phrases import holds_date, is_filler
from airflow_provider_monitor.extract.vocabulary.sentences import is_headline_length
from airflow_provider_monitor.model.headline import Headline

WHOLE_PAGE_TAGS = frozenset({"html", "body", "main"})

# Bounds on how far we look around one link. They keep the work linear on any page.
_MAX_LEVELS = 6
_MAX_ELEMENTS = 150

# The usual keys for each part of a story in JSON, best first, in lower case and without underscores.
_JSON_KEYS = {
    "url": ("url", "link", "href", "permalink", "canonicalurl", "weburl", "uri", "path", "@id"),
    "title": ("headline", "title", "name"),
    "subtitle": ("subtitle", "standfirst", "summary", "description", "excerpt"),
    "date": ("datepublished", "publishedat", "published", "pubdate", "date"),
    "image": ("image", "imageurl", "thumbnail", "thumbnailurl"),
}
_INNER_JSON_KEYS = ("rendered", "url", "href", "src", "text")


@dataclass
class HeadlineMatch:
    """One appearance of a story on a listing."""

    headline: Headline
    element: Element | None
    """Its link in the page's tree. None if only a feed, a script or a comment holds it."""


@dataclass
class Card:
    """The element that presents one story, with the story's main link."""

    element: Element
    link: Anchor
    all_links: Sequence[Anchor]
    """Every link in the card that leads to the story."""
    page: "Cards"

    def read(self, zone: str) -> HeadlineMatch:
        """All that the card says of its story. `zone` is for a time that names none."""
        # A card that lacks its end tag holds the later cards, and only what precedes them is its own.
        own = None if self.page.is_small(self.element) else _before_later_cards(self.element)
        parts = [self.element] if own is None else own
        headline = Headline(
            url=self.link.url,
            title=self.title,
            subtitle=self._subtitle(),
            date=_stated_date(parts, zone),
            image=next(filter(None, (image_of(part, self.page.html) for part in parts)), None),
        )
        return HeadlineMatch(headline, self.link.element)

    @cached_property
    def printed_title(self) -> str | None:
        """The title on the card. A heading beats a link's plain text, which may be a caption or a summary."""
        with_text = [link for link in (self.link, *self.all_links) if link.text]
        in_heading = next((link.text for link in with_text if link.heading is not None), None)
        plain = next((link.text for link in with_text), None)
        if in_heading or is_headline_length(plain):
            return in_heading or plain
        if (heading := heading_in(self.element)) is None or heading.find(".//a[@href]") is not None:
            return plain
        return own_title(heading) or plain

    @cached_property
    def title(self) -> str | None:
        """The printed title, or else the text of another link to the story, or else a link's label."""
        labels = filter(None, (accessible_name(link.element) for link in (self.link, *self.all_links)))
        title = self.printed_title or self.page.text_for(self.link.url) or next(labels, None)
        if title or self.link.heading is None:
            return title
        return line_of(self.link.element) or None  # a heading may be only a number or a date

    @property
    def is_dated(self) -> bool:
        texts = islice(self.element.itertext(), _MAX_ELEMENTS)
        return self.element.find(".//time") is not None or any(map(holds_date, map(str, texts)))

    def _subtitle(self) -> str | None:
        inner = list(islice(self.element.iterdescendants("*"), _MAX_ELEMENTS))
        paragraphs = (p for p in inner if p.tag == "p" and not is_beside_title(p) and not is_title(p))
        for text in map(line_of, [*filter(is_summary, inner), *paragraphs]):
            if is_headline_length(text) and not is_filler(text) and not (self.title and self.title in text):
                return text
        return None


class Cards(PageLinks):
    """Finds the cards of one page."""

    def __init__(self, html: Html) -> None:
        super().__init__(html)
        self._small: dict[Element, bool] = {}

    def at(self, match: Element) -> list[Card]:
        """The cards of a match, which may be a card, a link, a part of either, or a list of cards."""
        if own := self.link(match) if match.tag == "a" else None:
            return [self.around(own)]
        if links := list(self.links_in(match)):
            cards = self.among(links, match)
            urls = {card.link.url for card in cards}
            outranked = (link for link in self._stories_of_unclosed(match) if link.url not in urls)
            return [*map(self.around, outranked), *cards]
        above = filter(None, map(self.link, [match, *match.iterancestors("a")]))
        link = next(above, None) or self._link_beside(match)
        return [self.around(link)] if link else []

    def among(self, links: Sequence[Anchor], match: Element) -> list[Card]:
        """The cards of the stories that some links inside a match lead to."""
        stories = stories_among(links)
        if len(stories) > 1 or is_title(match):
            return [self.around(link) for link in stories]
        return [self._card(match, link) for link in stories]

    def around(self, link: Anchor) -> Card:
        """The card of a link: the widest element that holds this story and no other."""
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

    def is_small(self, element: Element) -> bool:
        """Whether it is no larger than a card usually is."""
        if element not in self._small:
            surplus = next(islice(element.iter(), _MAX_ELEMENTS, None), None)
            self._small[element] = surplus is None and element.tag not in WHOLE_PAGE_TAGS
        return self._small[element]

    def _stories_of_unclosed(self, card: Element) -> list[Anchor]:
        """The own stories of a card that holds the later cards, whose longer headlines may outrank them."""
        parts = _before_later_cards(card) or ()
        return stories_among([link for part in parts for link in self.links_in(part) if not link.role])

    def _card(self, element: Element, link: Anchor) -> Card:
        links = islice(self.links_in(element), _MAX_ELEMENTS)
        return Card(element, link, [other for other in links if other.url == link.url], self)

    def _holds_only(self, element: Element, link: Anchor) -> bool:
        return self.is_small(element) and not any(
            other.url != link.url and is_another_story(other, link) for other in self.links_in(element)
        )

    def _link_beside(self, match: Element) -> Anchor | None:
        """The link of a heading that has none: an empty one that covers the card, or a "Read more"."""
        if match.tag in ("a", "article") or match.find(".//a") is not None or not is_title(match):
            return None
        for parent in filter(self.is_small, islice(match.iterancestors(), 3)):
            if stories := stories_among(list(self.links_in(parent))):
                is_alone = len(stories) == 1 and stories[0].heading is None
                return stories[0] if is_alone and heading_in(parent) is match else None
        return None


def json_parts(data: object) -> dict[str, Match]:
    """The URL, title and other parts of a story that a JSON object gives under their usual keys."""
    if not isinstance(data, dict):
        return {}
    values = {key.lower().replace("_", ""): _json_text(value) for key, value in data.items()}
    texts = {part: next(filter(None, map(values.get, keys)), None) for part, keys in _JSON_KEYS.items()}
    own = {part: Match(data=text, source=text) for part, text in texts.items() if text}
    item = data.get("item")  # where a schema.org list keeps each story
    return json_parts({"url": item} if isinstance(item, str) else item) | own


def _json_text(value: object) -> str | None:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = next(filter(None, map(value.get, _INNER_JSON_KEYS)), None)
    return value if isinstance(value, str) else None


def _before_later_cards(card: Element) -> list[Element] | None:
    """What a card holds before the first element with its own tag and class. None if it holds no such one."""
    names = card.get("class")
    if not names and card.tag not in ("a", "article"):
        return None  # a bare `div` may be anything
    for inner in card.iterdescendants(str(card.tag)):
        if inner.get("class") == names:
            path = takewhile(lambda step: step is not card, lineage(inner))
            return [part for step in path for part in step.itersiblings("*", preceding=True)][::-1]
    return None


def _stated_date(parts: list[Element], zone: str) -> datetime | None:
    stamps = (
        element.get("datetime") or (element.get("itemprop") == "datePublished" and element.get("content"))
        for part in parts
        for element in part.iter("time", "meta")
    )
    return next(filter(None, (machine_date(stamp, zone) for stamp in stamps if stamp)), None)
