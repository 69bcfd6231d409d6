"""The links of a listing, each with its features and the region of the page that it is in."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import islice

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.names import first_class, name_words, says
from airflow_provider_monitor.extract.dom.tree import Inherited, lineage
from airflow_provider_monitor.extract.listing.auto.url_features import UrlFeatures
from airflow_provider_monitor.extract.listing.cards.anchor import Anchor
from airflow_provider_monitor.extract.listing.cards.card import WHOLE_PAGE_TAGS, Card, Cards
from airflow_provider_monitor.extract.vocabulary.class_names import (
    AD_NETWORKS,
    ADVERTS,
    FOOTERS,
    MENUS,
    name_pattern,
)
from airflow_provider_monitor.extract.vocabulary.sentences import word_count


class Region(StrEnum):
    """The kind of place on a page."""

    CONTENT = "content"
    ARTICLE = "article"
    MENU = "menu"
    FOOTER = "footer"
    ADVERT = "advert"


_BY_TAG = {"nav": Region.MENU, "footer": Region.FOOTER, "article": Region.ARTICLE}
_BY_ROLE = {"contentinfo": Region.FOOTER} | dict.fromkeys(("navigation", "menu", "banner"), Region.MENU)
_BY_NAME = {
    Region.ADVERT: name_pattern(ADVERTS, AD_NETWORKS),
    Region.MENU: name_pattern(MENUS, "navbar|subnav|submenu|dropdown|masthead|blogroll|cookie|consent"),
    Region.FOOTER: name_pattern(FOOTERS, "foot|colophon"),
}
_FEWEST_IN_A_WRAPPER = 3  # stories


@dataclass(eq=False)
class Candidate:
    """One appearance of a link that may be a story. A card's picture, heading and "Read more" are one."""

    card: Card
    url: UrlFeatures
    region: Region = Region.CONTENT
    is_on_another_site: bool = False
    is_folder: bool = False
    """Whether other links lead to stories below its URL."""
    borrows_title: bool = False
    """Whether it has no text of its own, and the title beside it belongs to another link."""
    is_label: bool = False
    """Whether its text is short, and is on many cards."""

    @property
    def link(self) -> Anchor:
        return self.card.link

    @cached_property
    def words(self) -> float:
        """The number of words in its title."""
        return word_count(self.card.title or "")

    @property
    def is_obvious(self) -> bool:
        """Whether both its title and its URL are like a story's."""
        return self.words >= 5 and self.url.is_like_a_story

    @cached_property
    def template(self) -> tuple[object, ...]:
        """The region, and the tags and classes around the link. The links of one list share it."""
        path = list(islice(lineage(self.link.element), 5))
        classes = ("".join(filter(str.isalpha, first_class(step))) for step in path[:1] + path[2:4])
        return self.region, *(step.tag for step in path), *classes


def candidates_of(html: Html) -> list[Candidate]:
    """One for each link of the page, in page order."""
    candidates = [Candidate(card, UrlFeatures.of(card.link.url)) for card in Cards(html).distinct(html.root)]
    obvious = [each for each in candidates if each.is_obvious and not each.link.is_in_prose]
    sites = _own_sites(UrlFeatures.of(html.url), obvious)
    obvious = [each for each in obvious if sites is None or each.url.site_name in sites]
    regions = page_regions([each.link.element for each in obvious])
    folders = {folder for each in obvious for folder in each.url.folders}
    text_counts = Counter(each.link.text for each in candidates)
    url_by_text = {each.link.text: each.link.url for each in candidates if each.link.text}
    for each in candidates:
        title, link, url = each.card.title or "", each.link, each.url
        each.region = regions[link.element]
        each.is_on_another_site = sites is not None and url.site_name not in sites
        each.is_folder = "id=" not in url.query and (url.host, url.path) in folders
        each.borrows_title = title != link.text and url_by_text.get(title, link.url) != link.url
        each.is_label = text_counts[title] > 2 and each.words < 5
    return candidates


def page_regions(story_links: Sequence[Element]) -> Inherited[Region]:
    """The region of each element, on a page where these links surely lead to stories."""
    stories_in = Counter(ancestor for link in story_links for ancestor in link.iterancestors())
    most = max(_FEWEST_IN_A_WRAPPER, len(story_links) * 0.6)

    def region(outer: Region, element: Element) -> Region:
        # A wrapper of most stories is no menu, though it may be called `nav-open` or lack its end tag.
        if stories_in[element] >= most or element.tag in WHOLE_PAGE_TAGS:
            return Region.CONTENT
        own = _marked_as(element)
        if own is Region.ADVERT and stories_in[element] > 1 and "sponsored" not in name_words(element):
            own = None  # a grid of stories that makes room for an advert
        if own is Region.ADVERT or outer is Region.CONTENT:
            return own or outer
        return own if outer is Region.ARTICLE and own is Region.MENU else outer

    return Inherited(Region.CONTENT, region)


def _marked_as(element: Element) -> Region | None:
    id_words = element.get("id", "").lower().replace("_", "-").split("-")
    words = " ".join([*sorted(name_words(element)), *filter(str.isalpha, id_words)])
    by_name = next((region for region, names in _BY_NAME.items() if says(words, names)), None)
    if by_name is Region.ADVERT or "sponsored" in element.get("rel", ""):
        return Region.ADVERT
    return _BY_TAG.get(str(element.tag)) or _BY_ROLE.get(element.get("role", "")) or by_name


def _own_sites(page: UrlFeatures, obvious: list[Candidate]) -> set[str] | None:
    """The names of the page's site and its sister sites. None for a press review, which links to any site."""
    counts = Counter(candidate.url.site_name for candidate in obvious)
    if counts[page.site_name] < len(obvious) / 4 and len(obvious) >= 3:
        return None
    return {page.site_name, *(name for name, count in counts.items() if count >= max(5, len(obvious) / 4))}
