"""Finds the locators that may give a field's value, and compares their values with the old ones."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice, pairwise

from parsel import css2xpath

from airflow_provider_monitor.config.filters import Field, Locator
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import Match, locate
from airflow_provider_monitor.extract.dom.names import names_of, words_in
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import lineage, parent_of
from airflow_provider_monitor.extract.selectors.derive import derive_selectors, outside, own_names

_LOCATOR_KEYS = ("css", "xpath", "regex", "jmespath", "attr")
_NO_VALUE_TAGS = frozenset({"html", "head", "body", "script", "style"})
_NO_VALUE_ATTRIBUTES = frozenset({"class", "id", "style", "name", "property", "itemprop", "rel", "role"})
_LABEL = re.compile(r'[^\d"]{2,30}')
_PLAIN_KEY = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_MAX_ELEMENTS = 12
_NEAR_LEVELS = 3
_MAX_JSON_DEPTH = 8
_MAX_LABEL_WORDS = 2  # as in "Written by"
_LENGTH_FACTOR = 3
# Any element of any page may be named so.
_GENERIC_WORDS = frozenset(
    """div span class css xpath regex json attr contains text meta name property content data article story
    post item value main body page the and""".split()  # noqa: SIM905
)


def find_locators(
    html: Html, read: Callable[[Match], object], fits: Callable[[object], bool], clues: set[str] | None = None
) -> list[Locator]:
    """Locators for the texts, attributes and JSON values that fit. With `clues`, only those named so."""

    def is_place(element: Element, attr: str | None) -> bool:
        if clues is not None and clues.isdisjoint(_words_about(element) | clue_words(attr or "")):
            return False
        if attr:
            return fits(read(Match(text=element.get(attr))))
        # A large box gives the first number or picture in it too, until the site adds another.
        value, children = read(Match(element=element)), element.iterchildren("*")
        return fits(value) and not any(
            read(Match(element=child)) == value and line_of(child) != line_of(element) for child in children
        )

    found = [
        (element, attr)
        for element in html.root.iter("*")
        if element.tag not in _NO_VALUE_TAGS
        for attr in (None, *(name for name in element.attrib if name not in _NO_VALUE_ATTRIBUTES))
        if is_place(element, attr)
    ]
    places = [
        place.model_copy(update={"attr": attr})
        for element, attr in found[:_MAX_ELEMENTS]
        for place in _locators(element, [other for other, _ in found], html)
    ]
    for path, value in (leaf for data in html.json for leaf in _leaves(data, ())):
        if (clues is None or clues & clue_words(path)) and fits(read(Match(data=value, source=str(value)))):
            places.append(Locator.model_validate({"json": path}))
    return list(dict.fromkeys(places))


def words_about(place: Locator, html: Html) -> set[str]:
    """The words of a locator, and those with which the page names and labels its first match."""
    holders = locate(place.model_copy(update={"attr": None}), html)[:1]
    own = (_words_about(match.element) for match in holders if match.element is not None)
    return clue_words(str(place)).union(*own)


def tag_at(place: Locator, html: Html) -> object:
    """The tag of the first element that a locator finds or takes an attribute of."""
    holders = locate(place.model_copy(update={"attr": None}), html)
    return next((match.element.tag for match in holders if match.element is not None), None)


def clue_words(text: str) -> set[str]:
    """The words of a name that may tell what a value is."""
    return {word for word in words_in(text).split() if len(word) > 2} - _GENERIC_WORDS


def with_locator(field: Field, place: Locator) -> Field:
    """The field with another locator."""
    return field.model_copy(update={key: getattr(place, key) for key in _LOCATOR_KEYS})


def union_locator(old: Locator, new: Locator) -> Locator | None:
    """One locator for the matches of both, or None if either is a regex or JSON."""
    if any(place.regex or place.jmespath for place in (old, new)):
        return None
    if old.css and new.css and old.attr == new.attr:
        return Locator(css=f"{new.css}, {old.css}", attr=old.attr)
    paths = ((place.xpath or css2xpath(place.css or ""), place.attr) for place in (new, old))
    with suppress(ValueError):
        return Locator(xpath=" | ".join(f"({path})/@{attr}" if attr else path for path, attr in paths))
    return None


def are_alike(value: object, other: object) -> bool:
    """Whether they are the same but for markup, case, a short label, or the seconds of `published`."""
    if value is None or other is None or isinstance(value, int | float):
        return value == other
    words = (re.findall(r"\w+", value_text(each).lower()) for each in (value, other))
    shorter, longer = sorted(words, key=len)
    is_inside = f" {' '.join(shorter)} " in f" {' '.join(longer)} "
    return bool(shorter) and is_inside and len(longer) <= len(shorter) + _MAX_LABEL_WORDS


def same_kind_test(values: Sequence[object]) -> Callable[[object], bool]:
    """A test for values of the same kind: a text must be about as long, and have digits as these do."""
    texts = [text for value in values for text in value_texts(value)]
    lengths, digits = set(map(len, texts)), set(map(has_digits, texts))

    def fits(value: object) -> bool:
        if not (texts and isinstance(value, str | list)):
            return value is not None
        shortest, longest = min(lengths) / _LENGTH_FACTOR, max(lengths) * _LENGTH_FACTOR
        own = value_texts(value)
        return all(shortest <= len(text) <= longest and has_digits(text) in digits for text in own)

    return fits


def value_text(value: object) -> str:
    return ", ".join(value_texts(value))


def value_texts(value: object) -> list[str]:
    """The value as plain text, one for each item of a list."""
    if isinstance(value, list):
        return list(map(value_text, value))
    if isinstance(value, datetime):
        return [value.astimezone(UTC).isoformat(timespec="minutes")]
    return [Match(source=str(value)).line() or str(value)]


def has_digits(text: str) -> bool:
    return any(map(str.isdigit, text))


def _locators(element: Element, alike: list[Element], html: Html) -> Iterator[Locator]:
    if element.tag == "meta":
        names = ((key, element.get(key)) for key in ("property", "name", "itemprop"))
        yield from (Locator(css=f"meta[{key}={json.dumps(name)}]") for key, name in names if name)
        return
    yield from (Locator(css=css) for css in own_names([element], tags=False))
    if (label := _label_of(element)) and (tag := str(element.tag)).isalnum():
        yield Locator(xpath=f'//{tag}[preceding-sibling::*[1][normalize-space()="{label}"]]')
    derived = derive_selectors([element], outside(alike, html.root), limit=1, strict=True)
    yield from (Locator(css=css) for css in derived if not css.isalnum())
    path = ""
    for inner, holder in islice(pairwise(lineage(element)), _NEAR_LEVELS):
        path = f" > {inner.tag!s}{path}"
        if not str(inner.tag).isalnum():
            break
        yield from (Locator(css=css + path) for css in own_names([holder], tags=False))
    yield from (Locator(css=css) for css in derived)  # a bare tag is the last resort


def _label_of(element: Element) -> str:
    """The few words before it, as in a table of facts."""
    before = next(element.itersiblings("*", preceding=True), None)
    label = "" if before is None or len(before) > 1 else line_of(before)
    is_label = before is not None and (before.tag in ("dt", "th", "td") or label.endswith(":"))
    return label if is_label and _LABEL.fullmatch(label) else ""


def _words_about(element: Element) -> set[str]:
    """The words of an element's names and label. One without a name gets its parent's."""
    own = names_of(element) or names_of(parent_of(element))
    names = (own, element.get("name", ""), element.get("property", ""), _label_of(element))
    return clue_words(" ".join(names))


def _leaves(data: object, path: tuple[str, ...]) -> Iterator[tuple[str, object]]:
    """Each plain value with its JMESPath."""
    if len(path) > _MAX_JSON_DEPTH:
        return
    if isinstance(data, dict):
        for key, inner in data.items():
            yield from _leaves(inner, (*path, f".{key if _PLAIN_KEY.fullmatch(key) else json.dumps(key)}"))
    elif isinstance(data, list):
        for inner in data:
            yield from _leaves(inner, (*path, "[]"))
    elif path and data is not None:
        yield "".join(path).removeprefix("."), data
