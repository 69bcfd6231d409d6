"""What the gallery filter `auto` finds: the slides that a section's other filters leave."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from airflow_provider_monitor.extract.auto.slideshows import MarkupSlideshow, Slideshow, find_slideshows
from airflow_provider_monitor.extract.auto.slideshows_signals import is_linking_slide, is_outside_the_story
from airflow_provider_monitor.extract.html import Element, Html, cached_on_element
from airflow_provider_monitor.extract.locate import Match
from airflow_provider_monitor.extract.same_slide import wording
from airflow_provider_monitor.extract.slides import SlideMatch, read_slide

_GALLERY_CLASS = re.compile("galler|slide|carousel|essay", re.IGNORECASE)
_BOX_REACH = 4  # levels from a picture's frame up to its gallery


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
