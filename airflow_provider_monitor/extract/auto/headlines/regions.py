"""The parts of a page that hold something other than its stories."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from airflow_provider_monitor.extract.cards.names import name_words
from airflow_provider_monitor.extract.html import Element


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
_FEWEST_STORIES = 3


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
