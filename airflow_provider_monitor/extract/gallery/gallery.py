"""An article's gallery: the slides that its filters match and those found automatically, each once."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import chain, islice

from airflow_provider_monitor.config.filters import GalleryFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Element, Html, cached_on_element
from airflow_provider_monitor.extract.dom.locate import Match, locate
from airflow_provider_monitor.extract.gallery.caption_lines import prose_beside, with_slides
from airflow_provider_monitor.extract.gallery.detect_json import JsonSlideshow, json_slideshows
from airflow_provider_monitor.extract.gallery.detect_markup import (
    MarkupSlideshow,
    is_linking_slide,
    is_outside_the_story,
    markup_slideshows,
)
from airflow_provider_monitor.extract.gallery.slide import SlideMatch, distinct, is_clone, read_slide, wording
from airflow_provider_monitor.model.article import Article, Slide

_GALLERY_CLASS = re.compile("galler|slide|carousel|essay", re.IGNORECASE)
_BOX_REACH = 4  # levels from a picture's frame up to its gallery

__all__ = ["JsonSlideshow", "MarkupSlideshow", "find_slideshows", "slides_and_prose"]

Slideshow = MarkupSlideshow | JsonSlideshow


def read_gallery(article: Article, pages: Sequence[Html], config: SectionConfig) -> Article:
    """The story with the slides that the section's gallery filters find."""
    first = [(html, _on_page(html, config.filters.gallery)) for html in pages[:1]]
    # A copy's tree is dropped with it.
    later = (one for html in pages[1:] for one in _on_page(copy(html), config.filters.gallery))
    slides = _each_once(chain(*(on_page for _, on_page in first), later))
    prose = [line for html, on_page in first for line in prose_beside(_elements(on_page), html, slides)]
    return with_slides(article, slides, prose)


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


def slideshows_on(html: Html) -> list[Slideshow]:
    """Also rows of captioned drawings, which the automatic search passes over along with icons."""
    if "auto" not in html.located:
        html.located["auto"] = [*find_slideshows(html), *_captioned_rows(html)]
    return html.located["auto"]


def slides_beside(taken: Sequence[SlideMatch], html: Html) -> list[list[SlideMatch]]:
    """A list for each format. A slide that a written filter has read is left as that filter read it."""
    known, formats = _Known(), []
    known.add(taken)
    for show in slideshows_on(html):
        formats.append(known.new_among(_slides_of(show)))
        known.add(formats[-1])
    return formats


def _captioned_rows(html: Html) -> Iterator[MarkupSlideshow]:
    rows: defaultdict[Element | None, list[Element]] = defaultdict(list)
    for frame in _captioned_frames(html):
        is_in_gallery = any(map(_is_gallery_box, islice(frame.iterancestors(), _BOX_REACH)))
        if is_in_gallery and not (is_outside_the_story(frame) or is_linking_slide(frame, html)):
            rows[frame.getparent()].append(frame)
    for row in rows.values():
        if len(row) > 1:
            yield MarkupSlideshow(tuple(row), tuple(read_slide(Match(element=frame), html) for frame in row))


def _captioned_frames(html: Html) -> Iterator[Element]:
    captions = (e for e in html.attribute_names if e.tag == "figcaption" or "caption" in e.get("class", ""))
    for frame in dict.fromkeys(next(caption.iterancestors()) for caption in captions):
        is_card = frame.xpath("boolean(ancestor::a | .//h2 | .//h3)")
        if not is_card and frame.find(".//img") is not None:
            yield frame


@cached_on_element
def _is_gallery_box(box: Element) -> bool:
    return bool(_GALLERY_CLASS.search(box.get("class", "")) and box.xpath("count(.//img) > 1 and not(.//h1)"))


def _slides_of(show: Slideshow) -> Iterator[SlideMatch]:
    if isinstance(show, MarkupSlideshow):
        return map(SlideMatch, (Match(element=element) for element in show.elements), show.slides)
    return (SlideMatch(Match(data=slide), slide) for slide in show.slides)


class _Known:
    """The slides that have been read so far."""

    def __init__(self) -> None:
        self._captions: set[str] = set()
        self._elements: set[Element] = set()
        self._around: set[Element] = set()

    def add(self, slides: Iterable[SlideMatch]) -> None:
        for found in (found for found in slides if found.slide.caption):
            self._captions.add(wording(found.slide.caption))
            if (element := found.match.element) is not None:
                self._elements.add(element)
                self._around.update(element.iterancestors())

    def new_among(self, slides: Iterable[SlideMatch]) -> list[SlideMatch]:
        """Empty unless they bring a new caption."""
        new = [found for found in slides if not self._holds(found)]
        captions = {wording(found.slide.caption) for found in new if found.slide.caption}
        return new if captions - self._captions else []

    def _holds(self, found: SlideMatch) -> bool:
        """JSON names a picture's original and markup a rendition, so there the caption alone decides."""
        element = found.match.element
        if element is None:
            return wording(found.slide.caption) in self._captions
        return element in self._around or not self._elements.isdisjoint([element, *element.iterancestors()])


def find_slideshows(html: Html) -> list[Slideshow]:
    """One for each gallery format on the page. JSON that only repeats the markup's captions is left out."""
    shows: list[Slideshow] = [*markup_slideshows(html)]
    known = _wordings(shows)
    for show in json_slideshows(html):
        if new := _wordings([show]) - known:
            shows.append(show)
            known |= new
    return shows


def slides_and_prose(html: Html) -> tuple[list[Slide], list[str]]:
    """The page's slides, and the paragraphs of the article that their captions repeat."""
    shows = find_slideshows(html)
    elements = [element for show in shows if isinstance(show, MarkupSlideshow) for element in show.elements]
    slides = _slides(shows)
    return slides, prose_beside(elements, html, slides)


def _slides(shows: list[Slideshow]) -> list[Slide]:
    """JSON names a picture's original and markup a rendition, so between them the caption alone decides."""
    in_markup = _wordings([show for show in shows if isinstance(show, MarkupSlideshow)])
    return distinct(
        slide
        for show in shows
        for slide in show.slides
        if isinstance(show, MarkupSlideshow) or wording(slide.caption) not in in_markup
    )


def _wordings(shows: list[Slideshow]) -> set[str]:
    return {wording(slide.caption) for show in shows for slide in show.slides if slide.caption}
