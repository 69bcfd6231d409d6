"""What tells a slideshow from the other rows of pictures on a page."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from airflow_provider_monitor.extract.captions import caption_elements
from airflow_provider_monitor.extract.html import Element, Html, cached_on_element
from airflow_provider_monitor.extract.images import is_image_file
from airflow_provider_monitor.extract.names import HEADINGS, names_of, says
from airflow_provider_monitor.extract.text import line_of
from airflow_provider_monitor.model.story import Slide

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

_SHORTEST_TELLING_CAPTION = 24  # characters; shorter labels name a logo or a product
_PICTURE_PAGE = re.compile(r"attachment|/(?:file|datei):", re.IGNORECASE)
_SHARE_LINK = re.compile(r"share|/intent/|/pin/create", re.IGNORECASE)


@cached_on_element
def is_named_gallery(element: Element) -> bool:
    roles = f"{element.tag!s} {element.get('aria-roledescription', '')} {element.get('itemtype', '')}".lower()
    hooks = " ".join(name for name in element.keys() if name.startswith("data-"))  # noqa: SIM118
    return says(f"{names_of(element)} {roles} {hooks}", GALLERY_NAME)


def is_outside_the_story(element: Element) -> bool:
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


def have_telling_captions(slides: Iterable[Slide]) -> bool:
    captions = {slide.caption for slide in slides if slide.caption}
    return sum(len(caption) >= _SHORTEST_TELLING_CAPTION for caption in captions) > 1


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
