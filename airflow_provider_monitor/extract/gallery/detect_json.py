"""Finds slideshows in the data that a page hands to its scripts, as JSON or as JavaScript."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from airflow_provider_monitor.config.filters import GalleryFilter
from airflow_provider_monitor.extract.dom.embedded_json import json_in_text, whole_scripts
from airflow_provider_monitor.extract.dom.html import Element, Html, cached_on_element
from airflow_provider_monitor.extract.dom.images import is_image_file
from airflow_provider_monitor.extract.dom.locate import Match
from airflow_provider_monitor.extract.dom.names import names_of, says, words_in
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.gallery.detect_markup import (
    ELSEWHERE_NAME,
    GALLERY_NAME,
    have_descriptive_captions,
    is_named_gallery,
    is_outside_article,
)
from airflow_provider_monitor.extract.gallery.detect_scripts import lists_in_script
from airflow_provider_monitor.extract.gallery.slide import SlideMatch, Slideshow, read_slide, stated_caption

_FEWEST_UNNAMED = 3  # captions that the page does not print
_MAX_DEPTH = 40

# Parts of keys such as `imageGallery`. Three searches for a word are far quicker than one for any of them.
_HINTS = [re.compile(rf'{word}\w*\\?"') for word in ("aption", "allery", "lides")]
_PLAIN_ATTRIBUTES = frozenset(
    "class id href src srcset sizes alt title style width height rel target role type d fill".split()  # noqa: SIM905
)
_CODE_ATTRIBUTES = frozenset({"x-data", ":images", ":photos", ":slides", ":items"})
_AUTO = {"auto": True}
_TYPE_KEYS = frozenset({"@type", "type", "_type", "__typename", "kind", "subtype", "component", "blockName"})
_HEADLINE_KEYS = frozenset({"headline", "headlines", "title", "hed"})
_LINK_KEYS = "canonical_url canonicalUrl website_url permalink link href url uri slug".split()  # noqa: SIM905
_OTHER_DATA = re.compile(
    r"\b(?:next|prev|previous|promos?|menu|nav|navigation|footer|authors?|videos?|playlist)\b(?! items)"
)
# What scripts call a list of pictures, and the options under which lightboxes take one.
_PICTURES_NAME = re.compile(r"[pf]h?oto|imag[ei]|\b(?:img|pic|bild)|fancybox|dynamic el|data source")
_ARTICLE_PARTS = re.compile(r"\b(?:content elements|promo items|body|blocks|lead)\b")

_printed = cached_on_element(line_of)
_Path = tuple[str | None, ...]  # keys, with None for the items of a list


def json_slideshows(html: Html) -> Iterator[Slideshow]:
    for value, locator, name in _sources(html):
        for path, items, is_named in _lists(value, (), bool(GALLERY_NAME.search(name)), html):
            if slides := _slides(items, is_named, html):
                rule = _AUTO if locator is None else locator | {"json": _jmespath(path)}
                yield Slideshow(slides, GalleryFilter.model_validate(rule))
    for name, items in (each for code in _code(html) for each in lists_in_script(code)):
        is_named = bool(GALLERY_NAME.search(name) or _PICTURES_NAME.search(name))
        if not _names_other_stories(name) and (slides := _slides(items, is_named, html)):
            yield Slideshow(slides, GalleryFilter.model_validate(_AUTO))


def _sources(html: Html) -> Iterator[tuple[Any, dict[str, str] | None, str]]:
    """Each JSON value, with the keys of a filter that reach it, if any do, and the name that it goes by."""
    for script in filter(_has_hint, whole_scripts(html.scripts)):
        yield from ((value, {}, "") for value in json_in_text(script))
    for holder in html.root.iter("script", "textarea"):
        name = f"{names_of(holder)} {holder.get('name', '')}"
        if says(name, GALLERY_NAME) and not is_outside_article(holder):
            yield from ((value, None, name) for value in json_in_text(holder.text or ""))
    for holder, name, text in _json_attributes(html):
        if (says(name, GALLERY_NAME) or _has_hint(text)) and not is_outside_article(holder):
            locator = {"css": f"[{name}]", "attr": name} if re.fullmatch(r"[\w-]+", name) else None
            known_as = "gallery" if is_named_gallery(holder) else name
            yield from ((value, locator, known_as) for value in json_in_text(text))


def _code(html: Html) -> Iterator[str]:
    """The page's scripts, and the attributes in which Alpine and Vue keep a component's data."""
    yield from html.scripts
    for holder in html.carrying(_CODE_ATTRIBUTES):
        if not is_outside_article(holder):
            yield from (f"{name} = {code}" for name, code in holder.items() if name in _CODE_ATTRIBUTES)


def _json_attributes(html: Html) -> Iterator[tuple[Element, str, str]]:
    """The names and values of the attributes that may hold JSON, each with its element."""
    for holder, names in html.attribute_names.items():
        if not _PLAIN_ATTRIBUTES.issuperset(names):  # quicker than reading the values
            yield from [(holder, name, value) for name, value in holder.items() if '":' in value]


def _has_hint(text: str) -> bool:
    return any(hint.search(text) for hint in _HINTS)


def _lists(value: Any, path: _Path, is_named: bool, html: Html) -> Iterator[tuple[_Path, list[Any], bool]]:
    """The lists of objects in this article's data, and whether each is called a gallery."""
    if len(path) > _MAX_DEPTH:
        return
    if isinstance(value, list):
        if sum(isinstance(item, dict) for item in value) > 1:
            yield (*path, None), value, is_named
        for item in value:
            if isinstance(item, dict | list):
                yield from _lists(item, (*path, None), False, html)
    elif isinstance(value, dict) and (not _is_another_article(value, html) or _is_embedded(value, path)):
        is_gallery = _is_typed_gallery(value) or (is_named and len(path) < 2) or _is_gallery_key(path[-1:])
        if (
            is_named
            and len(value) > 1
            and all(isinstance(item, dict) and stated_caption(item) for item in value.values())
        ):
            yield (*path, "*"), list(value.values()), True
        for key, inner in value.items():
            if isinstance(inner, dict | list) and not _names_other_stories(key):
                yield from _lists(inner, (*path, key), is_gallery or _is_gallery_key((key,)), html)


@lru_cache(maxsize=4096)
def _is_gallery_key(keys: _Path) -> bool:
    return any(key and GALLERY_NAME.search(words_in(key)) for key in keys)


@lru_cache(maxsize=4096)
def _names_other_stories(key: str) -> bool:
    return bool(ELSEWHERE_NAME.search(words_in(key)) or _OTHER_DATA.search(words_in(key)))


def _is_typed_gallery(value: dict[str, Any]) -> bool:
    kinds = (value[key] for key in value.keys() & _TYPE_KEYS)
    return any(isinstance(kind, str) and GALLERY_NAME.search(kind.lower()) for kind in kinds)


def _is_embedded(value: dict[str, Any], path: _Path) -> bool:
    """Whether it is a gallery in the article's body. That may have a headline and a page of its own."""
    return _is_typed_gallery(value) and any(key and _ARTICLE_PARTS.search(words_in(key)) for key in path)


def _is_another_article(value: dict[str, Any], html: Html) -> bool:
    """Whether it has a headline, and links of which none leads to this page or to a picture."""
    if _HEADLINE_KEYS.isdisjoint(value):
        return False
    links = [link for key in _LINK_KEYS if isinstance(link := value.get(key), str) and link]
    here = urlsplit(html.url).path.strip("/")
    paths = (re.sub(r"^\w+://[^/]*|[?#].*", "", link).strip("/") for link in links)
    return bool(links) and not any(is_image_file(path) or path in here or here in path for path in paths)


def _slides(items: list[Any], is_named: bool, html: Html) -> list[SlideMatch]:
    items = [item for item in items if isinstance(item, dict) and not _is_another_article(item, html)]
    is_named = is_named or any(_is_gallery_key(tuple(item)) and stated_caption(item) for item in items[:1])
    if not is_named and not _has_hidden_captions(items, html):
        return []
    slides = [slide for item in items if (slide := read_slide(Match(data=item), html)).image]
    # A title stands in for a caption only if it is descriptive: menus have titles and pictures too.
    is_captioned = any(map(stated_caption, items)) or have_descriptive_captions(slides)
    return [SlideMatch(Match(data=s), s) for s in slides] if len(slides) > 1 and is_captioned else []


def _has_hidden_captions(items: list[dict[str, Any]], html: Html) -> bool:
    """Whether the page does not print most of the captions. If it does, they are of inline figures."""
    if len(items) < _FEWEST_UNNAMED or not all(map(stated_caption, items[:2])):
        return False
    printed = _printed(html.root)
    hidden = {caption for item in items if (caption := stated_caption(item)) and caption[:60] not in printed}
    return len(hidden) >= max(_FEWEST_UNNAMED, len(items) / 2)


def _jmespath(path: _Path) -> str:
    keys = (
        key if key in (None, "*") or (key.isascii() and key.isidentifier()) else json.dumps(key)
        for key in path
    )
    return "".join("[]" if key is None else f".{key}" for key in keys).removeprefix(".")
