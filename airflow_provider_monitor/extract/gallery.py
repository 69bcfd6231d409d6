"""An article's gallery: the slides of every format, each once, and none of them left in its text."""

import heapq
import math
from collections.abc import Iterable, Sequence
from copy import copy
from itertools import chain

from airflow_provider_monitor.config.filters import GalleryFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.any_gallery import slides_beside
from airflow_provider_monitor.extract.caption_lines import prose_beside, with_slides
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.locate import Match, locate
from airflow_provider_monitor.extract.same_slide import distinct
from airflow_provider_monitor.extract.slides import SlideMatch, is_clone, read_slide
from airflow_provider_monitor.model.story import Article, Slide


def read_gallery(story: Article, pages: Sequence[Html], config: SectionConfig) -> Article:
    """The story with the slides that the section's gallery filters find."""
    first = [(html, _on_page(html, config.filters.gallery)) for html in pages[:1]]
    # A copy's tree is dropped with it.
    later = (one for html in pages[1:] for one in _on_page(copy(html), config.filters.gallery))
    slides = _each_once(chain(*(on_page for _, on_page in first), later))
    prose = [line for html, on_page in first for line in prose_beside(_elements(on_page), html, slides)]
    return with_slides(story, slides, prose)


def find_slides(pages: Sequence[Html], filters: Sequence[GalleryFilter]) -> list[Slide]:
    """What all the filters find on all the pages, in page order."""
    return _each_once([found for html in pages for found in _on_page(html, filters)])


def slide_matches(rule: GalleryFilter, html: Html) -> list[Match]:
    """As `locate`, for a filter that may be `auto`."""
    return [found.match for found in _on_page(html, [rule])] if rule.auto else locate(rule, html)


def _on_page(html: Html, filters: Sequence[GalleryFilter]) -> list[SlideMatch]:
    written = [rule for rule in filters if not rule.auto]
    formats = [[SlideMatch(m, read_slide(m, html, rule)) for m in locate(rule, html)] for rule in written]
    if len(written) < len(filters):
        formats += slides_beside([found for slides in formats for found in slides], html)
    formats = list(filter(None, formats))
    return formats[0] if len(formats) == 1 else list(heapq.merge(*formats, key=lambda f: _position(f, html)))


def _position(found: SlideMatch, html: Html) -> float:
    """A match in the source or in JSON stands where the page names its picture's file."""
    element = found.match.element
    if element is None and found.slide.image:
        holder = "*[@*[contains(., $file)]]" if found.match.data is None else "script[contains(., $file)]"
        file = found.slide.image.partition("?")[0].rpartition("/")[2]
        element = next(iter(html.root.xpath(f"(//body//{holder})[1]", file=file)), None)
    position = None if element is None else html.position(element)
    return math.inf if position is None else position


def _each_once(found: Iterable[SlideMatch]) -> list[Slide]:
    """Clones go last, so that they add only what no original has."""
    marked = [(one.match.element is not None and is_clone(one.match.element), one.slide) for one in found]
    return distinct(slide for _, slide in sorted(marked, key=lambda pair: pair[0]))


def _elements(found: list[SlideMatch]) -> list[Element]:
    return [one.match.element for one in found if one.match.element is not None]
