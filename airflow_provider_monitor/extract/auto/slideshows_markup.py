"""Finds slideshows in a page's elements: sliders, vertical galleries and lightbox links."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from airflow_provider_monitor.extract.auto.slideshows_signals import (
    is_named_gallery,
    is_outside_the_story,
    is_teaser,
)
from airflow_provider_monitor.extract.captions import (
    CAPTION_ATTRIBUTES,
    caption_elements,
    caption_of,
    credit_elements,
)
from airflow_provider_monitor.extract.gallery import is_clone
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.locate import Match
from airflow_provider_monitor.extract.slides import read_slide
from airflow_provider_monitor.extract.text import line_of, lines_of
from airflow_provider_monitor.model.story import Slide

_FEWEST_UNNAMED = 5  # figures in a row; fewer are an article's illustrations
_SHORTEST_PARAGRAPH = 120  # characters
_MOST_PROSE = 600  # characters between the slides: room for an introduction, but not for an article
_FEWEST_LABEL_WORDS = 4  # shorter alternative texts name a logo or a product
_LARGEST_ICON = 64  # pixels

_PICTURES = etree.XPath(
    "//body//img[not(contains(@src, '.svg') and not(@data-src))] | //body//amp-img"
    " | //body//@style[contains(., 'url(')]/.. | //body//@data-bg/.. | //body//@data-background/.."
    " | //body//@data-src/parent::*[self::div or self::li or self::span or self::figure]"
)
_LIGHTBOX_LINKS = etree.XPath(
    " | ".join(
        f"//body//@{name}/parent::*[self::a or self::img or @data-src]" for name in CAPTION_ATTRIBUTES[:2]
    )
    + " | //a[@data-lightbox or @data-fancybox or @data-gallery or contains(@rel, 'lightbox')][@title or @data-title]"
)


@dataclass(frozen=True)
class MarkupSlideshow:
    """The slides of one format."""

    elements: tuple[Element, ...]
    """What a gallery filter for this format has to match, less clones."""
    slides: tuple[Slide, ...]


def markup_slideshows(html: Html) -> list[MarkupSlideshow]:
    pictures = _pictures_under(html.root)
    shows: list[MarkupSlideshow] = []
    taken: set[Element] = set()
    for box in pictures:  # outer boxes come first
        if box not in taken and _may_be_a_gallery(box, pictures) and (found := _in_box(box, pictures, html)):
            shows += found
            taken.update(box.iter())
    links = [link for link in _LIGHTBOX_LINKS(html.root) if link not in taken]
    return shows + _lightbox(links, html)


def _pictures_under(root: Element) -> dict[Element, int]:
    """How many pictures each element holds, for those that hold any, in page order."""
    counts: dict[Element, int] = defaultdict(int)
    for picture in _PICTURES(root):
        if not _is_icon(picture):
            for holder in [*reversed(list(picture.iterancestors())), picture]:
                counts[holder] += 1
    return dict(counts)


def _is_icon(picture: Element) -> bool:
    width = picture.get("width", "")
    return (
        width.isdecimal() and len(width) == 2 and int(width) <= _LARGEST_ICON and not picture.get("data-src")
    )


def _may_be_a_gallery(box: Element, pictures: dict[Element, int]) -> bool:
    if pictures[box] < 2 or box.tag in ("html", "body"):
        return False
    children = [child for child in box if child in pictures]
    if is_named_gallery(box) or sum(map(is_named_gallery, children)) > 1:
        return True
    return len(children) >= _FEWEST_UNNAMED and sum(map(_holds_one_figure, children)) >= _FEWEST_UNNAMED


def _holds_one_figure(element: Element) -> bool:
    return len(element.findall(".//figcaption")) == 1


def _in_box(box: Element, pictures: dict[Element, int], html: Html) -> list[MarkupSlideshow]:
    if is_outside_the_story(box):
        return []
    elements = list(_slides_under(box, pictures))
    loose = _loose_captions(box, set(elements))
    if _prose(box, {*elements, *loose}) > _MOST_PROSE:
        return []
    formats = [
        members for members in _by_format(elements) if len(members) > 1 and not _are_teasers(members, html)
    ]
    if captioned := [members for members in formats if any(map(_has_caption, members))]:
        return [_read(members, html) for members in captioned]  # the rest are their thumbnails
    if formats and len(loose) > 1:
        return [_with_loose_captions(_read(formats[0], html), _read(loose, html))]
    return [show for members in formats[:1] if _has_telling_labels(show := _read(members, html))]


def _slides_under(box: Element, pictures: dict[Element, int]) -> Iterator[Element]:
    for child in box:
        if child in pictures and child.tag != "noscript":
            if _is_one_slide(child, pictures):
                yield child
            else:
                yield from _slides_under(child, pictures)


def _is_one_slide(element: Element, pictures: dict[Element, int]) -> bool:
    """A slide may hold its picture several times over: blurred, for phones, and for readers without scripts."""
    parts = [child for child in element if child in pictures and child.tag != "noscript"]
    if len(parts) < 2:
        return all(_is_one_slide(part, pictures) for part in parts)
    is_a_row = len(parts) > 2 or sum(1 for part in parts if _has_caption(part)) > 1
    return not is_a_row and pictures[element] <= 4


def _by_format(elements: list[Element]) -> list[list[Element]]:
    """Slides of one format have the same tag, under parents of the same kind."""
    formats = defaultdict(list)
    for element in elements:
        if not is_clone(element):
            parent = next(element.iterancestors())
            formats[element.tag, parent.tag, *parent.get("class", "").split()[:1]].append(element)
    return list(formats.values())


def _loose_captions(box: Element, slides: set[Element]) -> list[Element]:
    """Some sliders keep their captions in a list of their own."""
    captions = [c for c in caption_elements(box) if slides.isdisjoint([c, *c.iterancestors()])]
    while len(captions) == 1 and len(captions[0]):
        captions = list(captions[0].iterchildren("*"))
    return captions


def _prose(box: Element, slides: set[Element]) -> int:
    return sum(len(line) for line in lines_of(box, slides) if len(line) >= _SHORTEST_PARAGRAPH)


def _are_teasers(elements: list[Element], html: Html) -> bool:
    return 2 * sum(is_teaser(element, html) or is_outside_the_story(element) for element in elements) >= len(
        elements
    )


def _has_caption(element: Element) -> bool:
    return bool(caption_of(element, credit_elements(element)))


def _has_telling_labels(show: MarkupSlideshow) -> bool:
    labels = {slide.caption for slide in show.slides if slide.caption}
    return sum(len(label.split()) >= _FEWEST_LABEL_WORDS for label in labels) > 1


def _read(elements: list[Element], html: Html) -> MarkupSlideshow:
    return MarkupSlideshow(tuple(elements), tuple(read_slide(Match(element=e), html) for e in elements))


def _with_loose_captions(pictures: MarkupSlideshow, captions: MarkupSlideshow) -> MarkupSlideshow:
    if len(pictures.slides) != len(captions.slides):
        return captions
    pairs = zip(pictures.slides, captions.slides, strict=True)
    return MarkupSlideshow(captions.elements, tuple(text.but(image=picture.image) for picture, text in pairs))


def _lightbox(links: list[Element], html: Html) -> list[MarkupSlideshow]:
    """Pictures whose captions show only once they are enlarged, wherever they stand in the article."""
    links = [
        link
        for link in links
        if not (_is_captioned(link) or is_outside_the_story(link) or is_teaser(link, html))
    ]
    show = _read(links, html)
    return (
        [show] if len({slide.caption for slide in show.slides if slide.caption and slide.image}) > 1 else []
    )


def _is_captioned(link: Element) -> bool:
    """Its caption is printed beside it, and so stays in the article's text."""
    frames = link.xpath("ancestor::figure[1] | parent::*[count(.//img) = 1]")
    return any(line_of(caption) for frame in frames for caption in caption_elements(frame))
