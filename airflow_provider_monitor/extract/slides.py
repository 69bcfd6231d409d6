"""Reads one slide from one match of a gallery filter."""

import json
import re
from typing import NamedTuple

from airflow_provider_monitor.config.filters import GalleryFilter, Part
from airflow_provider_monitor.extract import captions
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.images import image_of
from airflow_provider_monitor.extract.json_slides import caption_in, credit_in
from airflow_provider_monitor.extract.locate import Match, locate
from airflow_provider_monitor.model.story import Slide

_PARTS = frozenset({"image", "caption", "credit"})
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["/])+')
# The whole class must end so: Swiper gives `swiper-slide-duplicate-next` to a real slide.
_CLONE = re.compile(r"(?<![a-z])(?:cloned?|duplicate)(?!\S)")


class SlideMatch(NamedTuple):
    match: Match
    slide: Slide


def read_slide(match: Match, html: Html, rule: GalleryFilter | None = None) -> Slide:
    """A part comes from its locator, else the regex group of its name, else is found automatically."""
    images = _named("image", rule.image if rule else None, match, html)
    texts = _named("caption", rule.caption if rule else None, match, html)
    credits = _named("credit", rule.credit if rule else None, match, html)
    whole = Match(source=match.whole) if match.groups.keys() & _PARTS else match
    skipped = _credit_elements(whole, credits)
    return Slide(
        image=next(filter(None, (image_of(image, html) for image in images or [whole])), None),
        caption=_found_caption(whole, skipped) if texts is None else _caption(texts, skipped),
        credit=_found_credit(whole, skipped)
        if credits is None
        else captions.joined(c.line() for c in credits),
    )


def is_clone(slide: Element) -> bool:
    """A looping carousel puts copies of its last slides before the first, and the reverse."""
    return any(map(_CLONE.search, slide.xpath("ancestor-or-self::*/@class")))


def _named(name: str, part: Part | None, match: Match, html: Html) -> list[Match] | None:
    """None if the filter does not say where this part is."""
    if part:
        return locate(part, html, match)
    return [Match(source=_unescaped(match.groups[name]))] if name in match.groups else None


def _unescaped(text: str) -> str:
    """A regex is the way into a script that is not JSON, so what it captures may be a JavaScript string."""
    return _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text).replace("\\'", "'")


def _credit_elements(slide: Match, credits: list[Match] | None) -> list[Element]:
    if credits is not None:
        return [credit.element for credit in credits if credit.element is not None]
    return captions.credit_elements(slide.tree) if slide.has_markup else []


def _caption(matches: list[Match], credits: list[Element]) -> str | None:
    return captions.joined(_caption_line(match, credits) for match in matches)


def _caption_line(match: Match, credits: list[Element]) -> str:
    if match.text:
        match = Match(source=match.text)  # lightboxes keep markup in their attributes
    if not match.has_markup:
        return match.line()
    if match.element is None:
        credits = captions.credit_elements(match.tree)
    return captions.text_without(credits, [match.tree]) or ""


def _found_caption(slide: Match, credits: list[Element]) -> str | None:
    if isinstance(slide.data, dict):
        return caption_in(slide.data)
    if slide.has_markup:
        return captions.caption_of(slide.tree, credits) or captions.label_of(slide.tree)
    text = slide.line()
    return text if " " in text or "/" not in text else None  # else it is the picture's address


def _found_credit(slide: Match, credits: list[Element]) -> str | None:
    if isinstance(slide.data, dict):
        return credit_in(slide.data)
    return captions.credit_of(slide.tree, credits) if slide.has_markup else None
