"""Reads one slide from markup, a regex's match or JSON, and decides when two slides are the same."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from airflow_provider_monitor.config.filters import GalleryFilter, Part
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.images import image_of
from airflow_provider_monitor.extract.dom.locate import Match, locate
from airflow_provider_monitor.extract.gallery import captions
from airflow_provider_monitor.model.article import Slide

_PARTS = frozenset({"image", "caption", "credit"})
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["/])+')
# The whole class must end so: Swiper gives `swiper-slide-duplicate-next` to a real slide.
_CLONE = re.compile(r"(?<![a-z])(?:cloned?|duplicate)(?!\S)")

# The keys of a slide in JSON: in order of preference, in lower case and without `_` or `-`.
_CAPTION_KEYS = (
    "caption", "captiontext", "captionhtml", "imagecaption", "photocaption", "cutline", "legend", "subhtml",
    "legende", "legenda", "didascalia", "bildunterschrift",
)  # fmt: skip
_DESCRIPTION_KEYS = (
    "description", "desc", "descripcion", "text", "txt", "note", "dek", "subtitle", "body", "content",
    "title", "name", "alt", "alttext",
)  # fmt: skip
_CREDIT_KEYS = (
    "credit", "credits", "credittext", "photocredit", "imagecredit", "photographer", "copyright",
    "copyrightnotice", "copyrightholder", "byline", "author", "creator",
)  # fmt: skip
# A slide may keep its caption on its picture, and an API may wrap each item.
_WRAPPER_KEYS = (
    "image", "photo", "picture", "media", "asset", "item", "node", "attributes", "fields", "data", "opts",
)  # fmt: skip
# Where an object that stands for a text, or for a person, keeps the words.
_TEXT_KEYS = (
    "rendered", "html", "text", "plain", "plaintext", "basic", "value", "name", "by", "content", "children",
)  # fmt: skip
_MAX_JSON_DEPTH = 6

# What differs between the addresses of one picture's sizes and file formats.
_RENDITION_PARAMETER = re.compile(
    r"[whqs]|(?:max|im)?[-_]?(?:width|height)|size|resize|fit|crop|quality|format|fm|auto|dpr|strip|ssl|zoom",
    re.IGNORECASE,
)
# Only usual widths count as sizes. Any other bare number is more likely the picture's own.
_RENDITION_WORD = re.compile(
    r"\d+x\d*|[whq]\d+|\d+(?:w|px)|x*(?:small|medium|large)|thumb(?:nail)?s?|big|full|orig(?:inal)?|scaled"
    r"|mobile|desktop|jpe?g|png|webp|avif|gif|150|300|320|400|480|600|640|768|800|960|1024|1200|1280|1600|1920|2048"
)
_TRANSFORMATION = re.compile(r"(?<=[/,])(?:[whqcfg]|ar|dpr)_[\w.:]+(?=[/,])")  # as in `/w_600,c_fill/`
_SHORTEST_UNIQUE_NAME = 16
_PLAIN_PUNCTUATION = str.maketrans({" ": "", "…": "..."} | dict(zip("‘’“”–—", "''\"\"--", strict=True)))


class SlideMatch(NamedTuple):
    """A slide, and where on the page it was found."""

    match: Match
    slide: Slide


class Slideshow(NamedTuple):
    """The slides of one format, without clones."""

    matches: Sequence[SlideMatch]
    filter: GalleryFilter | None = None
    """For slides in JSON, the filter that finds them."""

    @property
    def slides(self) -> list[Slide]:
        return [found.slide for found in self.matches]

    @property
    def elements(self) -> list[Element]:
        """For slides in markup, what a filter has to match."""
        return [found.match.element for found in self.matches if found.match.element is not None]


def read_slide(match: Match, html: Html, rule: GalleryFilter | None = None) -> Slide:
    """The slide in a match. Each part comes from its locator, else its regex group, else is detected."""
    images = _part("image", rule.image if rule else None, match, html)
    texts = _part("caption", rule.caption if rule else None, match, html)
    credits = _part("credit", rule.credit if rule else None, match, html)
    whole = Match(source=match.whole) if match.groups.keys() & _PARTS else match
    skipped = _credit_elements(whole, credits)
    caption_lines = (_caption_line(text, skipped) for text in texts or ())
    credit_lines = map(Match.line, credits or ())
    return Slide(
        image=next(filter(None, (image_of(image, html) for image in images or [whole])), None),
        caption=_found_caption(whole, skipped) if texts is None else captions.join_unique(caption_lines),
        credit=_found_credit(whole, skipped) if credits is None else captions.join_unique(credit_lines),
    )


def stated_caption(slide: Any) -> str | None:
    """The text that a slide in JSON calls its caption. A title or a description does not count."""
    return _first_text(slide, _CAPTION_KEYS)


def is_clone(slide: Element) -> bool:
    """Whether it is one of the copies that a looping carousel puts before and after its slides."""
    return any(map(_CLONE.search, slide.xpath("ancestor-or-self::*/@class")))


def distinct(slides: Iterable[Slide]) -> list[Slide]:
    """Each slide once, in the place of its first copy, with whatever its other copies add."""
    kept: list[Slide] = []
    indexes: defaultdict[str, list[int]] = defaultdict(list)
    for slide in slides:
        keys = _keys(slide)
        index = next((i for key in keys for i in indexes[key] if _is_same(kept[i], slide)), len(kept))
        if index < len(kept):
            kept[index] = _merged(kept[index], slide)
        elif keys:
            kept.append(slide)
        for key in keys:
            indexes[key].append(index)
    return kept


@lru_cache(maxsize=1024)
def caption_key(text: str | None) -> str:
    """What the copies of a caption have in common. Templates differ in spaces and in curly quotes."""
    return (text or "").translate(_PLAIN_PUNCTUATION)


def _part(name: str, part: Part | None, match: Match, html: Html) -> list[Match] | None:
    """The matches for a part of a slide, or None if the filter does not say where that part is."""
    if part:
        return locate(part, html, match)
    return [Match(source=_unescaped(match.groups[name]))] if name in match.groups else None


def _unescaped(text: str) -> str:
    """The text without JavaScript's escapes, since a regex may capture a string in a script."""
    return _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text).replace("\\'", "'")


def _credit_elements(slide: Match, credits: list[Match] | None) -> list[Element]:
    if credits is not None:
        return [credit.element for credit in credits if credit.element is not None]
    return captions.credit_elements(slide.tree) if slide.has_markup else []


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
        return stated_caption(slide.data) or _first_text(slide.data, _DESCRIPTION_KEYS)
    if slide.has_markup:
        return captions.caption_of(slide.tree, credits) or captions.alt_text_of(slide.tree)
    text = slide.line()
    return text if " " in text or "/" not in text else None  # else it is the picture's address


def _found_credit(slide: Match, credits: list[Element]) -> str | None:
    if isinstance(slide.data, dict):
        return _first_text(slide.data, _CREDIT_KEYS)
    return captions.credit_of(slide.tree, credits) if slide.has_markup else None


def _first_text(slide: Any, keys: Sequence[str]) -> str | None:
    holders = [slide, *_values(slide, _WRAPPER_KEYS)]
    texts = (_text(value) for holder in holders for value in _values(holder, keys))
    return next(filter(None, texts), None)


def _values(holder: Any, keys: Sequence[str]) -> Iterator[Any]:
    if isinstance(holder, dict):
        by_key = {re.sub("[-_]", "", key).lower(): value for key, value in holder.items()}
        yield from (by_key[key] for key in keys if by_key.get(key))


def _text(value: Any, depth: int = 0) -> str:
    if isinstance(value, str):
        return Match(source=value, data=value).line()
    if depth > _MAX_JSON_DEPTH:
        return ""
    if isinstance(value, list):
        return " ".join(filter(None, (_text(item, depth + 1) for item in value)))
    return next(filter(None, (_text(inner, depth + 1) for inner in _values(value, _TEXT_KEYS))), "")


@lru_cache(maxsize=1024)
def _picture_words(url: str) -> tuple[str, ...]:
    """What the addresses of one picture's sizes and file formats have in common."""
    parts = urlsplit(url)
    query = [value for name, value in parse_qsl(parts.query) if not _RENDITION_PARAMETER.fullmatch(name)]
    address = _TRANSFORMATION.sub("", " ".join([unquote(parts.path), *query])).lower()
    words = re.findall(r"[^\W_]+", address)
    return tuple(word for word in words if not _RENDITION_WORD.fullmatch(word)) or tuple(words)


def _keys(slide: Slide) -> list[str]:
    """The keys by which its copies are looked up. Copies share at least one."""
    picture = slide.image and "/" + "/".join(_picture_words(slide.image))
    return [key for key in (caption_key(slide.caption), picture) if key]


def _is_same(one: Slide, other: Slide) -> bool:
    shorter, longer = sorted((caption_key(one.caption), caption_key(other.caption)), key=len)
    if not (one.image and other.image):
        return bool(shorter) and shorter == longer
    # One picture under two captions is kept twice, unless one caption is the other cut short.
    return longer.startswith(shorter.rstrip(".")) and _is_same_picture(one.image, other.image)


def _is_same_picture(one: str, other: str) -> bool:
    # A resizing service puts its own path, and perhaps a signature, before the picture's.
    shorter, longer = sorted((_picture_words(one), _picture_words(other)), key=len)
    if not shorter:
        return one == other
    has_unique_name = len(shorter[-1]) >= _SHORTEST_UNIQUE_NAME and shorter[-1] == longer[-1]
    return has_unique_name or longer[-len(shorter) :] == shorter


def _merged(first: Slide, copy: Slide) -> Slide:
    caption = max(first.caption or "", copy.caption or "", key=len) or None
    return Slide(image=first.image or copy.image, caption=caption, credit=first.credit or copy.credit)
