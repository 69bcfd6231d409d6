"""Drafts gallery filters from sampled articles."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from airflow_provider_monitor.capture.yaml_edit.write import Commented
from airflow_provider_monitor.config.filters import GalleryFilter, Locator
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.dom.names import words_in
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import lineage
from airflow_provider_monitor.extract.gallery.captions import is_caption
from airflow_provider_monitor.extract.gallery.detect_markup import (
    GALLERY_NAME,
    is_linking_slide,
    is_named_gallery,
    is_outside_article,
)
from airflow_provider_monitor.extract.gallery.gallery import find_slides, find_slideshows
from airflow_provider_monitor.extract.gallery.slide import caption_key, is_clone
from airflow_provider_monitor.extract.selectors.derive import derive_selectors, outside, own_names
from airflow_provider_monitor.extract.selectors.pagination import (
    button_selector,
    controls_in,
    is_next_control,
)
from airflow_provider_monitor.extract.vocabulary.story_kinds import FIRST_SLIDE_COUNTER
from airflow_provider_monitor.model.article import Slide

AUTO_GALLERY = GalleryFilter(auto=True)
"""Added to drafts, since a content filter turns the automatic search for slideshows off."""
COMMENTED_AUTO_GALLERY = Commented("Finds the formats that no sampled article had.", AUTO_GALLERY)

_MAX_BAR_LENGTH = 100
_SLIDER_LEVELS = 3  # from a slide up to the box that also holds its button


def draft_gallery_filters(pages: Sequence[Html], known: Sequence[GalleryFilter] = ()) -> list[GalleryFilter]:
    """A filter for each gallery format whose captions the `known` filters miss."""
    drafted: list[GalleryFilter] = []
    for html in pages:
        for show in find_slideshows(html):
            if _caption_keys(show.slides) - _caption_keys(find_slides([html], [*known, *drafted])):
                css = None if show.filter else _selector(show.elements, html)
                rule = GalleryFilter(css=css) if css else show.filter
                if rule and _takes_only_slides(rule, pages):
                    drafted.append(rule)
    return drafted


def slider_filters(html: Html) -> Iterator[GalleryFilter]:
    """Filters for what look like sliders that hold a single slide. Only a browser can tell for sure."""
    for caption in filter(is_caption, html.root.iter("*")):
        slide = next((box for box in caption.iterancestors() if box.find(".//img") is not None), None)
        if slide is None or is_outside_article(slide) or (button := _button_of(slide)) is None:
            continue
        css, onward = _selector([slide], html), button_selector(button)
        if css and onward and not is_linking_slide(caption, html):
            if html.resolve(button.get("href")) in (None, html.url):
                yield GalleryFilter(css=css, click=onward)
            else:
                yield GalleryFilter(css=css, next=Locator(css=onward))


def control_bar_selectors(rule: GalleryFilter, html: Html) -> list[str]:
    """A selector for the bar that holds a slider's button, with its counter."""
    button = select(rule.click, html.root)[0] if rule.click else html.root
    bars = [bar for bar in button.xpath("parent::*[not(.//img)]") if len(line_of(bar)) <= _MAX_BAR_LENGTH]
    return [css for css in own_names(bars, tags=False) if select(css, html.root) == bars][:1]


def lost_captions(html: Html, filters: Sequence[GalleryFilter]) -> set[str]:
    """The keys of the captions that are found automatically, and not by these filters."""
    shown = [slide for show in find_slideshows(html) for slide in show.slides]
    return _caption_keys(shown) - _caption_keys(find_slides([html], filters))


def _takes_only_slides(rule: GalleryFilter, pages: Sequence[Html]) -> bool:
    """Whether it finds no caption on any page that has no slideshow."""
    return not any(_caption_keys(find_slides([html], [rule])) and not find_slideshows(html) for html in pages)


def _selector(slides: Sequence[Element], html: Html) -> str | None:
    """A selector for the slides. A general name such as `figure` is tied to their parent.

    Alone, it would make a gallery of another article's one picture.
    """
    others = [part for part in outside(slides, html.root) if not is_clone(part)]
    inner = [part for slide in slides for part in slide.iterdescendants("*")]
    css = ", ".join(derive_selectors(slides, [*others, *inner], limit=2, strict=True))
    if css and not GALLERY_NAME.search(words_in(css)):
        boxes = list(dict.fromkeys(box for slide in slides for box in slide.xpath("..")))
        around = derive_selectors(boxes, outside(boxes, html.root), limit=1, strict=True)
        own = css if re.fullmatch(r"[\w.-]+", css) else slides[0].tag
        return f"{around[0]} > {own!s}" if around else css
    return css or None


def _button_of(slide: Element) -> Element | None:
    """The "next" button of the slider that holds only this slide."""
    for box in islice(lineage(slide), 1 + _SLIDER_LEVELS):
        if sum(map(is_caption, box.iter("*"))) > 1 or box.find(".//h1") is not None:
            return None
        is_slider = any(map(is_named_gallery, (box, slide))) or FIRST_SLIDE_COUNTER.search(line_of(box))
        if is_slider and (buttons := list(filter(is_next_control, controls_in(box)))):
            return buttons[0] if len(line_of(box)) < len(line_of(slide)) + _MAX_BAR_LENGTH else None
    return None


def _caption_keys(slides: Sequence[Slide]) -> set[str]:
    return {caption_key(slide.caption) for slide in slides if slide.caption}
