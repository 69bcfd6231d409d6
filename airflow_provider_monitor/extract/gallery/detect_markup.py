"""Finds slideshows in a page's elements: sliders, vertical galleries and lightbox links."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice
from urllib.parse import urlsplit

from airflow_provider_monitor.extract.dom.html import Element, Html, cached_on_element
from airflow_provider_monitor.extract.dom.images import is_image_file
from airflow_provider_monitor.extract.dom.locate import Match
from airflow_provider_monitor.extract.dom.names import HEADINGS, names_of, says
from airflow_provider_monitor.extract.dom.text import line_of, lines_of
from airflow_provider_monitor.extract.dom.tree import outermost
from airflow_provider_monitor.extract.gallery.captions import (
    alt_text_of,
    caption_elements,
    caption_of,
    credit_elements,
)
from airflow_provider_monitor.extract.gallery.slide import (
    SlideMatch,
    Slideshow,
    distinct,
    is_clone,
    read_slide,
)
from airflow_provider_monitor.model.article import Slide

_FEWEST_UNNAMED = 5  # figures in a row; fewer are an article's illustrations
_SHORTEST_PARAGRAPH = 120  # characters
_MOST_PROSE = 600  # characters between the slides: room for an introduction, but not for an article
_LONGEST_STRAY_TEXT = 1000  # characters
_MOST_COPIES = 4  # of one picture in one slide
_LARGEST_ICON = 64  # pixels
_ROW_DEPTH = 4  # levels from a captioned picture up to the box that is named for a gallery

_BACKGROUND_ATTRIBUTES = frozenset({"style", "data-src", "data-bg", "data-background"})
_LIGHTBOX_ATTRIBUTES = frozenset({"data-sub-html", "data-caption", "data-title", "title"})
_LAZY_BOXES = frozenset({"div", "li", "span", "figure"})

GALLERY_NAME = re.compile(
    r"galler|galeri|slide(?! ?(?:in|out|up|down)\b)|carr?ous+el|carrusel|karussell|diaporama|diashow"
    r"|(?:foto|bilder?) ?(?:strecke|serie)|photo ?(?:swipe|set|essay|story|stream)|lightbox|swiper"
    r"|\b(?:slick|flickity|splide|glide|owl|embla|fotorama|pswp|album)\b"
)
"""The word for a gallery in several languages, and the libraries that draw one."""

ELSEWHERE_NAME = re.compile(
    r"\b(?:related\w*|recommend\w*|recirc\w*|teasers?|trending|popular|latest|most read|read (?:next|also)"
    r"|more (?:stories|news|galleries|from)|sponsor\w*|advert\w*|outbrain|taboola|comments|testimonials?"
    r"|logos)\b"
)
"""Boxes of other stories, and of what is no story at all."""

_SHORTEST_DESCRIPTION = 24  # characters; shorter labels name a logo or a product
_ROW_BOX_CLASS = re.compile("galler|slide|carousel|essay", re.IGNORECASE)
_PICTURE_PAGE = re.compile(r"attachment|/(?:file|datei):", re.IGNORECASE)
_SHARE_LINK = re.compile(r"share|/intent/|/pin/create", re.IGNORECASE)


def markup_slideshows(html: Html) -> list[Slideshow]:
    pictures = _pictures_on(html)
    shows: list[Slideshow] = []
    taken: set[Element] = set()
    for box in pictures:  # outer boxes come first
        if box not in taken and _may_be_a_gallery(box, pictures):
            found = _in_box(box, pictures, html)
            if len(distinct(slide for show in found for slide in show.slides)) > 1:
                shows += found
                taken.update(box.iter())
    links = [e for e in html.carrying(_LIGHTBOX_ATTRIBUTES) if _opens_a_lightbox(e) and e not in taken]
    return (
        shows
        + _lightbox(links, html)
        + _captioned_rows(html, {element for show in shows for element in show.elements})
    )


def _pictures_on(html: Html) -> Counter[Element]:
    """How many pictures each element holds, for those that hold any, in page order."""
    marked = html.carrying(_BACKGROUND_ATTRIBUTES, or_tagged=("img", "amp-img"))
    pictures = (element for element in marked if _is_picture(element) and not _is_icon(element))
    return Counter(box for picture in pictures for box in [picture, *picture.iterancestors()][::-1])


def _is_picture(element: Element) -> bool:
    given = element.attrib
    if element.tag == "img":
        return "data-src" in given or ".svg" not in given.get("src", "")
    has_background = "url(" in given.get("style", "") or "data-bg" in given or "data-background" in given
    return has_background or element.tag == "amp-img" or ("data-src" in given and element.tag in _LAZY_BOXES)


def _opens_a_lightbox(element: Element) -> bool:
    """With a caption to show there."""
    given = element.attrib
    if "data-sub-html" in given:
        return True
    if "data-caption" in given:
        return element.tag in ("a", "img") or "data-src" in given
    if element.tag != "a" or not ("title" in given or "data-title" in given):
        return False
    return "data-lightbox" in given or "data-fancybox" in given or "lightbox" in given.get("rel", "")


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


def _in_box(box: Element, pictures: dict[Element, int], html: Html) -> list[Slideshow]:
    if is_outside_article(box):
        return []
    elements = _slides_under(box, pictures)
    loose = _loose_captions(box, set(elements))
    if _prose(box, {*elements, *loose}) > _MOST_PROSE or any(map(_is_a_chapter, elements)):
        return []
    formats = [members for members in _by_format(elements) if not _are_teaser_cards(members, html)]
    rows = [members for members in formats if len(members) > 1]
    if any(_has_caption(element) for members in rows for element in members):
        return [_read(members, html) for members in formats if _are_more_than_thumbnails(members)]
    if rows and len(loose) > 1:
        return [_with_loose_captions(_read(rows[0], html), _read(loose, html))]
    return [show for members in rows[:1] if have_descriptive_captions((show := _read(members, html)).slides)]


def _are_more_than_thumbnails(elements: list[Element]) -> bool:
    """A lone picture, such as the opening one, needs more than stray text to count as a slide."""
    return any(map(_has_caption if len(elements) > 1 else caption_elements, elements))


def _slides_under(box: Element, pictures: dict[Element, int]) -> list[Element]:
    found = outermost(
        box.iterchildren("*"), lambda part: part not in pictures or _is_one_slide(part, pictures)
    )
    return [element for element in found if element in pictures and element.tag != "noscript"]


def _is_one_slide(element: Element, pictures: dict[Element, int]) -> bool:
    """A slide may hold its picture more than once, such as blurred behind itself, or for phones."""
    parts = [element]
    while len(parts) == 1:
        parts = [child for child in parts[0] if child in pictures and child.tag != "noscript"]
    if not parts:
        return True
    return (
        pictures[element] <= _MOST_COPIES and sum(map(_has_caption, parts)) < 2 and _show_one_picture(parts)
    )


def _show_one_picture(parts: list[Element]) -> bool:
    """Different alternative texts mean different pictures."""
    return len(parts) == 2 and len(set(filter(None, map(alt_text_of, parts)))) < 2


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


def _is_a_chapter(element: Element) -> bool:
    """Long reads call their sections slides. Their paragraphs are the article, and no caption."""
    return not caption_elements(element) and len(line_of(element)) > _LONGEST_STRAY_TEXT


def _are_teaser_cards(elements: list[Element], html: Html) -> bool:
    return 2 * sum(
        is_linking_slide(element, html) or is_outside_article(element) for element in elements
    ) >= len(elements)


def _has_caption(element: Element) -> bool:
    return bool(caption_of(element, credit_elements(element)))


def _read(elements: list[Element], html: Html) -> Slideshow:
    return Slideshow([SlideMatch(match := Match(element=e), read_slide(match, html)) for e in elements])


def _with_loose_captions(pictures: Slideshow, captions: Slideshow) -> Slideshow:
    if len(pictures.slides) != len(captions.slides):
        return captions
    pairs = zip(pictures.slides, captions.matches, strict=True)
    return Slideshow(
        [SlideMatch(match, text.replace(image=picture.image)) for picture, (match, text) in pairs]
    )


def _lightbox(links: list[Element], html: Html) -> list[Slideshow]:
    """Pictures whose captions show only once they are enlarged, wherever they stand in the article."""
    links = [
        link
        for link in links
        if not (_is_captioned(link) or is_outside_article(link) or is_linking_slide(link, html))
    ]
    show = _read(links, html)
    return (
        [show] if len({slide.caption for slide in show.slides if slide.caption and slide.image}) > 1 else []
    )


def _is_captioned(link: Element) -> bool:
    """Its caption is printed beside it, and so stays in the article's text."""
    frames = link.xpath("ancestor::figure[1] | parent::*[count(.//img) = 1]")
    return any(line_of(caption) for frame in frames for caption in caption_elements(frame))


def _captioned_rows(html: Html, found: set[Element]) -> list[Slideshow]:
    """Captioned pictures that share a parent in a named box, even drawings or those with text between."""
    rows: defaultdict[Element | None, list[Element]] = defaultdict(list)
    images = Counter(box for image in html.root.iter("img") for box in image.iterancestors())
    named = (
        box for box, count in images.items() if count > 1 and _ROW_BOX_CLASS.search(box.get("class", ""))
    )
    if boxes := {box for box in named if box.find(".//h1") is None}:
        captions = (
            e for e in html.attribute_names if e.tag == "figcaption" or "caption" in e.get("class", "")
        )
        for frame in dict.fromkeys(next(caption.iterancestors()) for caption in captions):
            is_in_box = frame in images and not boxes.isdisjoint(islice(frame.iterancestors(), _ROW_DEPTH))
            if is_in_box and not _is_card(frame, html):
                rows[frame.getparent()].append(frame)
    return [_read(row, html) for row in rows.values() if len(row) > 1 and not found.issuperset(row)]


def _is_card(frame: Element, html: Html) -> bool:
    is_linked_or_headed = frame.xpath("boolean(ancestor::a | .//h2 | .//h3)")
    return is_linked_or_headed or is_outside_article(frame) or is_linking_slide(frame, html)


@cached_on_element
def is_named_gallery(element: Element) -> bool:
    roles = f"{element.tag!s} {element.get('aria-roledescription', '')} {element.get('itemtype', '')}".lower()
    hooks = " ".join(name for name in element.keys() if name.startswith("data-"))  # noqa: SIM118
    return says(f"{names_of(element)} {roles} {hooks}", GALLERY_NAME)


def is_outside_article(element: Element) -> bool:
    """It stands in a menu, a footer or a box of other stories. What holds the headline is none of those."""
    return any(map(_is_outside, (element, *element.iterancestors())))


def is_linking_slide(slide: Element, html: Html) -> bool:
    """A teaser leads to another page by its text, its heading, or a picture that has no caption."""
    links = [link for link in slide.xpath("ancestor::a | descendant-or-self::a") if _leads_away(link, html)]
    if not links:
        return False
    if 2 * sum(len(line_of(link)) for link in links) > len(line_of(slide)):
        return True
    if any(_is_headline(link) and _is_on_site(link, html) for link in links):
        return True
    return not caption_elements(slide) and not all(map(_is_in_a_sentence, links))


def have_descriptive_captions(slides: Iterable[Slide]) -> bool:
    captions = {slide.caption for slide in slides if slide.caption}
    return sum(len(caption) >= _SHORTEST_DESCRIPTION for caption in captions) > 1


@cached_on_element
def _is_outside(box: Element) -> bool:
    is_suspect = box.tag in ("nav", "footer") or says(names_of(box), ELSEWHERE_NAME)
    return is_suspect and box.tag not in ("body", "html") and next(box.iterdescendants("h1"), None) is None


def _leads_away(link: Element, html: Html) -> bool:
    """A slide's own links lead to its file, its own page, or a form for sharing it."""
    target = html.resolve(link.get("href"))
    if not target or is_image_file(target) or _PICTURE_PAGE.search(target) or _SHARE_LINK.search(target):
        return False
    here, there = (re.sub(r"(?:\.\w+|/)$", "", urlsplit(url).path) for url in (html.url, target))
    is_below_this_page = bool(here) and f"{there}/".startswith(f"{here}/")
    names_a_story_by_query = here == there and urlsplit(html.url).query not in urlsplit(target).query
    return not is_below_this_page or names_a_story_by_query


def _is_headline(link: Element) -> bool:
    return (
        next(link.iterancestors(*HEADINGS), None) is not None or next(link.iter(*HEADINGS), None) is not None
    )


def _is_on_site(link: Element, html: Html) -> bool:
    return urlsplit(html.resolve(link.get("href")) or "").hostname == urlsplit(html.url).hostname


def _is_in_a_sentence(link: Element) -> bool:
    return bool(link.xpath("normalize-space() and ../text()[normalize-space()]"))
