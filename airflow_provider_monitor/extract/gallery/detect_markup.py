"""Finds slideshows in a page's elements: sliders, vertical galleries, lightbox links and photo essays."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from urllib.parse import urlsplit

from airflow_provider_monitor.config.filters import GalleryFilter
from airflow_provider_monitor.extract.dom.html import Element, Html, cached_on_element
from airflow_provider_monitor.extract.dom.images import is_image_file
from airflow_provider_monitor.extract.dom.locate import Match
from airflow_provider_monitor.extract.dom.names import HEADINGS, first_class, names_of, says
from airflow_provider_monitor.extract.dom.roles import has_tag
from airflow_provider_monitor.extract.dom.text import line_of, lines_of
from airflow_provider_monitor.extract.dom.tree import is_within_any, lineage, outermost, parent_of
from airflow_provider_monitor.extract.gallery import captions
from airflow_provider_monitor.extract.gallery.slide import (
    SlideMatch,
    Slideshow,
    distinct,
    is_clone,
    read_slide,
)
from airflow_provider_monitor.extract.vocabulary import class_names as names
from airflow_provider_monitor.model.article import Slide
from airflow_provider_monitor.model.urls import same_site

GALLERY_NAME = re.compile(names.GALLERIES)
ELSEWHERE_NAME = names.name_pattern(
    names.OTHER_STORIES, names.TEASERS, names.AD_NETWORKS,
    r"latest|sponsor\w*|advert\w*|comments|testimonials?|logos",
)  # fmt: skip
"""Boxes outside the article. `ad` and `comment` are not here, since wrappers of galleries have them too."""

_ROW_BOX_CLASS = re.compile("galler|slide|carousel|essay", re.IGNORECASE)
_LAZY_ATTRIBUTES = frozenset({"data-src", "data-img", "data-image", "data-original", "data-srcset"})
_BACKGROUND_ATTRIBUTES = frozenset({"data-bg", "data-bgset", "data-background", "data-background-image"})
_PICTURE_ATTRIBUTES = _LAZY_ATTRIBUTES | _BACKGROUND_ATTRIBUTES | {"style", "src", "srcset"}
_LIGHTBOX_NAME = re.compile(
    r"(?:light|fancy|color|thick|shadow|swipe|veno|slim)box|prettyphoto|lightcase", re.IGNORECASE
)
_LIGHTBOX_ATTRIBUTES = frozenset(
    {"data-sub-html", "data-caption", "data-title", "title", "data-description", "data-glightbox"}
)
_SHARING_NAME = names.name_pattern(names.SHARING)
_LAZY_BOXES = frozenset({"div", "li", "span", "figure"})
# A picture's own page, or a form for sharing it.
_OWN_LINK = re.compile(r"attachment|/(?:file|datei):|share|/intent/|/pin/create", re.IGNORECASE)

_TEMPLATE_TYPE = re.compile("template|html")
_PLACEHOLDER = re.compile(r"\{\{|\$\{|<%")

_FEWEST_UNNAMED = 5  # figures in a row; fewer are an article's illustrations
_SHORTEST_PARAGRAPH = 120  # characters
_SHORTEST_DESCRIPTION = 24  # characters; shorter labels name a logo or a product
_MOST_PROSE = 600  # characters between the slides: room for an introduction, but not for an article
_LONGEST_STRAY_TEXT = 1000  # characters
_MOST_COPIES = 4  # of one picture in one slide
_LARGEST_ICON = 64  # pixels
_ROW_DEPTH = 4  # levels from a captioned picture up to the box that is named for a gallery


def template_slideshows(html: Html) -> Iterator[Slideshow]:
    """The slideshows whose markup waits in a script or a `textarea` until a reader opens them."""
    scripts = ([each] for each in html.root.iter("script") if _TEMPLATE_TYPE.search(each.get("type", "")))
    boxes = dict.fromkeys(map(parent_of, html.root.iter("textarea")))  # each slide may have its own
    for holders in (*scripts, *(box.findall("textarea") for box in boxes)):
        first, markup = holders[0], "".join(holder.text or "" for holder in holders)
        if markup.count("<img") > 1 and not _PLACEHOLDER.search(markup) and not is_outside_article(first):
            body = f"<div class='{names_of(first)} {names_of(parent_of(first))}'>{markup}".encode()
            for show in markup_slideshows(Html(replace(html.page, body=body), "utf-8")):
                yield Slideshow([SlideMatch(Match(data=s), s) for s in show.slides], GalleryFilter(auto=True))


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
    slides = {element for show in shows for element in show.elements}
    return shows + _lightbox(links, html) + _captioned_rows(html, slides)


@cached_on_element
def is_named_gallery(element: Element) -> bool:
    roles = f"{element.tag!s} {element.get('aria-roledescription', '')} {element.get('itemtype', '')}".lower()
    hooks = " ".join(name for name in element.keys() if name.startswith(("data-", "uk-")))  # noqa: SIM118
    return says(f"{names_of(element)} {roles} {hooks}", GALLERY_NAME)


def is_outside_article(element: Element) -> bool:
    """Whether it is in a menu, a footer or a box of other stories. A box with the headline is none."""
    return any(map(_is_outside, lineage(element)))


def is_linking_slide(slide: Element, html: Html) -> bool:
    """Whether it links to another page by its text, its heading, or a picture that has no caption."""
    links = [link for link in slide.xpath("ancestor::a | descendant-or-self::a") if _leads_away(link, html)]
    if not links:
        return False
    if 2 * sum(len(line_of(link)) for link in links) > len(line_of(slide)):
        return True
    if any(_is_headline_on_site(link, html) for link in links):
        return True
    return not captions.caption_elements(slide) and not all(map(_is_in_a_sentence, links))


def have_descriptive_captions(slides: Iterable[Slide]) -> bool:
    """Whether at least two different captions are longer than a label."""
    return len({slide.caption for slide in slides if len(slide.caption or "") >= _SHORTEST_DESCRIPTION}) > 1


def _pictures_on(html: Html) -> Counter[Element]:
    """How many pictures each element holds, for those that hold any, in page order."""
    marked = (
        element
        for element, own in html.attribute_names.items()
        if element.tag == "img" or not _PICTURE_ATTRIBUTES.isdisjoint(own)
    )
    pictures = [element for element in marked if _is_picture(element) and not _is_icon(element)]
    pictures += filter(_stands_for_picture, html.root.iter("a"))
    return Counter(box for picture in pictures for box in [picture, *picture.iterancestors()][::-1])


def _is_picture(element: Element) -> bool:
    given = element.attrib
    if element.tag == "img":
        return "data-src" in given or ".svg" not in given.get("src", "")
    if element.tag == "source":
        frame = parent_of(element)
        return frame.tag == "picture" and not has_tag(frame, "img") and frame.find("source") is element
    if (
        element.tag == "amp-img"
        or "url(" in given.get("style", "")
        or not _BACKGROUND_ATTRIBUTES.isdisjoint(given)
    ):
        return True
    # A button for sharing names a picture too, and so may the box around one.
    is_lazy = element.tag in _LAZY_BOXES and not _LAZY_ATTRIBUTES.isdisjoint(given)
    return is_lazy and (
        "data-src" in given or not (has_tag(element, "img") or says(names_of(element), _SHARING_NAME))
    )


def _stands_for_picture(link: Element) -> bool:
    """Whether RoyalSlider replaces it with the picture that it leads to."""
    return "rsImg" in link.get("class", "") and not has_tag(link, "img")


def _is_icon(picture: Element) -> bool:
    width = picture.get("width", "")
    is_small = width.isdecimal() and len(width) == 2 and int(width) <= _LARGEST_ICON
    return is_small and not (picture.get("data-src") or is_image_file(parent_of(picture).get("href", "")))


def _may_be_a_gallery(box: Element, pictures: dict[Element, int]) -> bool:
    if pictures[box] < 2 or box.tag in ("html", "body"):
        return False
    children = [child for child in box if child in pictures]
    if is_named_gallery(box) or sum(map(is_named_gallery, children)) > 1:
        return True
    figures = (len(child.findall(".//figcaption")) == 1 for child in children)
    return len(children) >= _FEWEST_UNNAMED and sum(figures) >= _FEWEST_UNNAMED


def _in_box(box: Element, pictures: dict[Element, int], html: Html) -> list[Slideshow]:
    if is_outside_article(box):
        return []
    elements = _slides_under(box, pictures)
    loose = _loose_captions(box, set(elements))
    prose = sum(len(line) for line in lines_of(box, {*elements, *loose}) if len(line) >= _SHORTEST_PARAGRAPH)
    if prose > _MOST_PROSE or any(map(_is_a_chapter, elements)):
        return []
    formats = [members for members in _by_format(elements) if not _are_teaser_cards(members, html)]
    rows = [members for members in formats if len(members) > 1]
    if any(_has_caption(element) for members in rows for element in members):
        return [_read(members, html) for members in formats if _are_more_than_thumbnails(members)]
    if rows and len(loose) > 1:
        return [_with_loose_captions(_read(rows[0], html), _read(loose, html))]
    return [show for members in rows[:1] if have_descriptive_captions((show := _read(members, html)).slides)]


def _are_more_than_thumbnails(elements: list[Element]) -> bool:
    """Whether they have captions. For a lone picture, such as the first, stray text is not enough."""
    return any(map(_has_caption if len(elements) > 1 else captions.caption_elements, elements))


def _slides_under(box: Element, pictures: dict[Element, int]) -> list[Element]:
    found = outermost(box, lambda e: _is_one_slide(e, pictures), lambda e: e not in pictures)
    return [element for element in found if element.tag != "noscript"]


def _is_one_slide(element: Element, pictures: dict[Element, int]) -> bool:
    """Whether it shows one picture. It may hold that twice: blurred behind itself, or for phones."""
    parts = [element]
    while len(parts) == 1:
        parts = [child for child in parts[0] if child in pictures and child.tag != "noscript"]
    if len(parts) != 2 or pictures[element] > _MOST_COPIES:
        return not parts
    # Two captions, or two alternative texts, mean two pictures.
    return not all(map(_has_caption, parts)) and len(set(filter(None, map(captions.alt_text_of, parts)))) < 2


def _by_format(elements: list[Element]) -> list[list[Element]]:
    """The slides, grouped by their tag and the kind of their parent, without clones."""
    formats = defaultdict(list)
    for element in elements:
        if not is_clone(element):
            parent = parent_of(element)
            formats[element.tag, parent.tag, first_class(parent)].append(element)
    return list(formats.values())


def _loose_captions(box: Element, slides: set[Element]) -> list[Element]:
    """The captions outside the slides. Some sliders keep them in a list of their own."""
    loose = [caption for caption in captions.caption_elements(box) if not is_within_any(caption, slides)]
    while len(loose) == 1 and len(loose[0]):
        loose = list(loose[0].iterchildren("*"))
    return loose


def _is_a_chapter(element: Element) -> bool:
    """Whether it is a section of a long article. Such sections may be named `slide` too."""
    return not captions.caption_elements(element) and len(line_of(element)) > _LONGEST_STRAY_TEXT


def _are_teaser_cards(elements: list[Element], html: Html) -> bool:
    return 2 * sum(_is_foreign(element, html) for element in elements) >= len(elements)


def _is_foreign(slide: Element, html: Html) -> bool:
    """Whether it belongs to another page, or to no article at all."""
    return is_outside_article(slide) or is_linking_slide(slide, html)


def _has_caption(element: Element) -> bool:
    return bool(captions.caption_of(element, captions.credit_elements(element)))


def _read(elements: list[Element], html: Html) -> Slideshow:
    return Slideshow([SlideMatch(match := Match(element=e), read_slide(match, html)) for e in elements])


def _with_loose_captions(pictures: Slideshow, texts: Slideshow) -> Slideshow:
    if len(pictures.slides) != len(texts.slides):
        return texts
    pairs = zip(pictures.slides, texts.matches, strict=True)
    return Slideshow([SlideMatch(match, text.replace(image=photo.image)) for photo, (match, text) in pairs])


def _lightbox(links: list[Element], html: Html) -> list[Slideshow]:
    """Pictures whose captions show only once they are enlarged, wherever they stand in the article."""
    show = _read([link for link in links if not (_is_captioned(link) or _is_foreign(link, html))], html)
    texts = {slide.caption for slide in show.slides if slide.caption and slide.image}
    return [show] if len(texts) > 1 else []


def _opens_a_lightbox(element: Element) -> bool:
    """Whether a click on it opens a lightbox with a caption."""
    given = element.attrib
    if "data-sub-html" in given:
        return True
    if "data-caption" in given:
        return element.tag in ("a", "img") or "data-src" in given
    if element.tag != "a":
        return False
    if "data-lightbox" in given or "data-fancybox" in given or "lightbox" in given.get("rel", ""):
        return True
    if not is_image_file(given.get("href", "")):
        return False
    hooks = " ".join((given.get("rel", ""), given.get("class", ""), *given))
    return bool(_LIGHTBOX_NAME.search(hooks)) or is_named_gallery(parent_of(element))


def _is_captioned(link: Element) -> bool:
    """Whether its caption is printed beside it, and so stays in the article's text."""
    frames = link.xpath("ancestor::figure[1] | parent::*[count(.//img) = 1]")
    return any(line_of(caption) for frame in frames for caption in captions.caption_elements(frame))


def _captioned_rows(html: Html, found: set[Element]) -> list[Slideshow]:
    """Captioned pictures that share a parent in a named box, even drawings or those with text between."""
    images = Counter(box for image in html.root.iter("img") for box in image.iterancestors())
    named = (box for box in images if images[box] > 1 and _ROW_BOX_CLASS.search(box.get("class", "")))
    boxes = {box for box in named if not has_tag(box, "h1")}
    elements = (each for box in images if box in boxes for each in box.iter("*"))
    frames = (parent_of(e) for e in elements if e.tag == "figcaption" or "caption" in e.get("class", ""))
    rows = defaultdict(list)
    for frame in dict.fromkeys(frames):
        is_in_box = frame in images and not boxes.isdisjoint(islice(frame.iterancestors(), _ROW_DEPTH))
        if is_in_box and not (frame.xpath("ancestor::a | .//h2 | .//h3") or _is_foreign(frame, html)):
            rows[frame.getparent()].append(frame)
    return [_read(row, html) for row in rows.values() if len(row) > 1 and not found.issuperset(row)]


@cached_on_element
def _is_outside(box: Element) -> bool:
    is_named = box.tag in ("nav", "footer") or says(names_of(box), ELSEWHERE_NAME)
    return is_named and box.tag not in ("body", "html") and box.find(".//h1") is None


def _leads_away(link: Element, html: Html) -> bool:
    """Whether it leads to another page than this one, its slides or their files."""
    target = html.resolve(link.get("href"))
    if not target or is_image_file(target) or _OWN_LINK.search(target):
        return False
    here, there = (re.sub(r"(?:\.\w+|/)$", "", urlsplit(url).path) for url in (html.url, target))
    is_below_this_page = bool(here) and f"{there}/".startswith(f"{here}/")
    names_a_story_by_query = here == there and urlsplit(html.url).query not in urlsplit(target).query
    return not is_below_this_page or names_a_story_by_query


def _is_headline_on_site(link: Element, html: Html) -> bool:
    is_headline = has_tag(link, *HEADINGS) or next(link.iterancestors(*HEADINGS), None) is not None
    return is_headline and same_site(html.resolve(link.get("href")) or "", html.url)


def _is_in_a_sentence(link: Element) -> bool:
    return bool(link.xpath("normalize-space() and ../text()[normalize-space()]"))
