"""Splits an element's class names, id and the like into words, and looks for words among them."""

import re
from collections.abc import Callable
from functools import lru_cache

from airflow_provider_monitor.extract.dom.html import Element, cached_on_element
from airflow_provider_monitor.extract.vocabulary.class_names import CARD_DETAILS, CARD_SUMMARIES, CARD_TITLES

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "data-testid", "data-component")
_CARD_NAMING_ATTRIBUTES = ("class", "itemprop", "data-testid")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# `has-sidebar`, `comments-open`, `tag-photos` and `print:hidden` give a state or a topic, not a kind.
_STATE = re.compile(
    r"""(?<!\S) (?: (?:has|no|tag|category|format)[-_] | [^\s:\[]*[:\[] ) \S*
      | --(?:has|no|with)\S* | (?<![a-z])with(?:out)?[-_]\S*
      | (?<!\S) \S+ [-_](?:free|open|closed|enabled|disabled) (?!\S)""",
    re.VERBOSE,
)
# Generated names spell words by chance: `4ad40b`, `sc-kAdZx`.
_GENERATED = re.compile(r"\b(?:sc|css|jsx)-\w+|[A-Za-z]*\d+[A-Za-z][A-Za-z\d]*")
_VARIANT = re.compile(r"(?<!\S)is[-_]\S*|--\S*")
# Blog engines list a post's own tags and state as classes of its card.
_ABOUT_THE_POST = re.compile(r"(?:category|tag|author|format|status|type|has|no|with|is)[-_]")
_CARD_PART = re.compile(f"(?P<title>{CARD_TITLES})|(?P<summary>{CARD_SUMMARIES})|(?P<detail>{CARD_DETAILS})")


def first_class(element: Element) -> str:
    """Its first class name, or an empty string. The elements that one template makes have the same."""
    return next(iter(element.get("class", "").split(maxsplit=1)), "")


@lru_cache(maxsize=8192)
def words_in(names: str) -> str:
    """The words of some names, without states: `photoGallery__item has-ads` gives `photo gallery item`."""
    return " ".join(_WORD.findall(_STATE.sub("", names))).lower()


@cached_on_element
def names_of(element: Element) -> str:
    """The `words_in` an element's classes, id and the like."""
    return words_in(_names(element))


def says(words: str, kind: re.Pattern[str]) -> bool:
    """Whether the pattern is found in the words. It is cached, since a site uses few names many times."""
    return _found(words, kind.search)  # a pattern is slow to hash


def is_named(element: Element, kind: re.Pattern[str]) -> bool:
    """Whether its names say that it is of this kind. A variant does not: `box--share` is a box."""
    words = kind_words_of(element)
    return bool(words) and _found(words, kind.search)


def name_words(element: Element) -> frozenset[str]:
    """The `class_words` of a card or of a part of one. Its id is not read."""
    return class_words(_card_names(element))


@lru_cache(maxsize=4096)
def class_words(names: str) -> frozenset[str]:
    """The words of some class names, without those that describe a blog post, such as `author-ann`."""
    return frozenset(words_in(" ".join(_role_names(names))).split())


def is_title(element: Element) -> bool:
    """Whether the tag or a class name marks it as a title."""
    return element.tag in HEADINGS or _card_part(_card_names(element)) == "title"


def is_summary(element: Element) -> bool:
    return _card_part(_card_names(element)) == "summary"


def is_beside_title(element: Element) -> bool:
    """Whether it is a summary, kicker, timestamp, byline or the like."""
    return element.tag in ("time", "figcaption") or _card_part(_card_names(element)) in ("detail", "summary")


def _names(element: Element) -> str:
    if element.tag in HEADINGS:  # its id is made from its text
        return element.get("class", "")
    return " ".join(filter(None, map(element.get, _NAMING_ATTRIBUTES)))


@lru_cache(maxsize=32768)
def _found(words: str, search: Callable[[str], object]) -> bool:
    return bool(search(words))


@cached_on_element
def kind_words_of(element: Element) -> str:
    return _kind_words(_names(element))


@lru_cache(maxsize=8192)
def _kind_words(names: str) -> str:
    return words_in(_GENERATED.sub("", _VARIANT.sub("", names)))


def _card_names(element: Element) -> str:
    return " ".join(filter(None, map(element.get, _CARD_NAMING_ATTRIBUTES)))


def _role_names(names: str) -> list[str]:
    return [name for name in names.split() if not _ABOUT_THE_POST.match(name)]


@lru_cache(maxsize=4096)
def _card_part(names: str) -> str | None:
    parts = set(map(_card_part_named, _role_names(names)))
    return next((part for part in ("title", "summary", "detail") if part in parts), None)


def _card_part_named(name: str) -> str | None:
    """The part that the last known word names: `title-date` is a detail, and `topic-title` a title."""
    words = words_in(name.partition("--")[0].rpartition("__")[2]).split()
    part = next((found.lastgroup for found in map(_CARD_PART.fullmatch, reversed(words)) if found), None)
    return "summary" if part == "title" and "sub" in words else part
