"""Finds an article's slides: those that its gallery filters match, and those detected automatically.

Every caller goes through `_slides_on`. A section without filters is read as if it had the filter `auto`.
"""

import heapq
import math
from collections.abc import Iterable, Sequence
from copy import copy
from itertools import chain

from airflow_provider_monitor.config.filters import GalleryFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import Match, locate
from airflow_provider_monitor.extract.dom.tree import is_within_any
from airflow_provider_monitor.extract.gallery.caption_lines import prose_beside, with_slides
from airflow_provider_monitor.extract.gallery.detect_json import json_slideshows
from airflow_provider_monitor.extract.gallery.detect_markup import markup_slideshows, template_slideshows
from airflow_provider_monitor.extract.gallery.slide import (
    SlideMatch,
    Slideshow,
    caption_key,
    distinct,
    is_clone,
    read_slide,
)
from airflow_provider_monitor.model.article import Article, Slide

_AUTO = (GalleryFilter(auto=True),)


def read_gallery(article: Article, pages: Sequence[Html], config: SectionConfig) -> Article:
    """The article with the slides that the section's gallery filters find."""
    slides, prose = slides_and_prose(*pages, filters=config.filters.gallery) if pages else ([], [])
    return with_slides(article, slides, prose) if slides else article.replace(may_have_gallery=False)


def slides_and_prose(
    first: Html, *later: Html, filters: Sequence[GalleryFilter] = _AUTO
) -> tuple[list[Slide], list[str]]:
    """The slides on the pages, and the paragraphs of the first page that a caption repeats."""
    on_first = _slides_on(first, filters)
    on_later = (found for html in later for found in _slides_on(copy(html), filters))  # frees each tree
    slides = _distinct(chain(on_first, on_later))
    return slides, prose_beside(Slideshow(on_first).elements, first, slides)


def find_slides(pages: Sequence[Html], filters: Sequence[GalleryFilter]) -> list[Slide]:
    """The slides that the filters find on the pages, each once and in page order."""
    return _distinct(found for html in pages for found in _slides_on(html, filters))


def slide_matches(rule: GalleryFilter, html: Html) -> list[Match]:
    """Like `locate`, for a filter that may be `auto`."""
    return [found.match for found in _slides_on(html, [rule])] if rule.auto else locate(rule, html)


def find_slideshows(html: Html) -> list[Slideshow]:
    """The slideshows that are detected on the page, but for those that only repeat an earlier one."""
    if "auto" not in html.located:
        formats = _Formats()
        detected = chain(markup_slideshows(html), template_slideshows(html), json_slideshows(html))
        html.located["auto"] = [show for show in detected if formats.add_new(show.matches)]
    return html.located["auto"]


def _slides_on(html: Html, filters: Sequence[GalleryFilter]) -> list[SlideMatch]:
    """The slides of one page, in page order. What a written filter matches stays as that filter reads it."""
    formats = _Formats()
    for rule in filters:
        if not rule.auto:
            formats.add([SlideMatch(match, read_slide(match, html, rule)) for match in locate(rule, html)])
    if any(rule.auto for rule in filters):
        for show in find_slideshows(html):
            formats.add_new(show.matches)
    return formats.in_page_order(html)


class _Formats:
    """The slides of one page, in a list for each filter or slideshow that found them."""

    def __init__(self) -> None:
        self._formats: list[list[SlideMatch]] = []
        self._format_by_caption: dict[str, list[SlideMatch]] = {}
        self._elements: set[Element] = set()
        self._ancestors: set[Element] = set()

    def add(self, slides: list[SlideMatch], to: list[SlideMatch] | None = None) -> None:
        if to is None:
            self._formats.append(to := [])
        to += slides
        for found in slides:
            if found.slide.caption:
                self._format_by_caption[caption_key(found.slide.caption)] = to
                if (element := found.match.element) is not None:
                    self._elements.add(element)
                    self._ancestors.update(element.iterancestors())

    def add_new(self, slides: Sequence[SlideMatch]) -> bool:
        """Adds the slides that are not here yet, if they bring a new caption. Returns whether they do."""
        new = [found for found in slides if not self._has(found)]
        if not any(found.slide.caption and not self._format_of(found) for found in new):
            return False
        # JSON that repeats some slides of the markup holds the rest of that gallery, wherever its script is.
        repeated = (self._format_of(found) for found in slides if found.match.element is None)
        self.add(new, to=next(filter(None, repeated), None))
        return True

    def in_page_order(self, html: Html) -> list[SlideMatch]:
        formats = list(filter(None, self._formats))
        if len(formats) == 1:
            return formats[0]
        return list(heapq.merge(*formats, key=lambda found: _position(found, html)))

    def _has(self, found: SlideMatch) -> bool:
        element = found.match.element
        if element is None:  # JSON names a picture's original and markup a resized copy, so captions decide
            return bool(self._format_of(found))
        return element in self._ancestors or is_within_any(element, self._elements)

    def _format_of(self, found: SlideMatch) -> list[SlideMatch] | None:
        return self._format_by_caption.get(caption_key(found.slide.caption))


def _position(found: SlideMatch, html: Html) -> float:
    """The slide's place in the page. For a regex or JSON, that is where the page names the picture's file."""
    element = found.match.element
    if element is None and found.slide.image:
        holder = "*[@*[contains(., $file)]]" if found.match.data is None else "script[contains(., $file)]"
        file = found.slide.image.partition("?")[0].rpartition("/")[2]
        element = next(iter(html.root.xpath(f"(//body//{holder})[1]", file=file)), None)
    position = None if element is None else html.position(element)
    return math.inf if position is None else position


def _distinct(found: Iterable[SlideMatch]) -> list[Slide]:
    """Each slide once. Clones go last, so that they add only what no original has."""
    marked = [(one.match.element is not None and is_clone(one.match.element), one.slide) for one in found]
    return distinct(slide for _, slide in sorted(marked, key=lambda pair: pair[0]))
