"""The words that a site names its elements with."""

import re
from collections.abc import Callable
from functools import lru_cache

from airflow_provider_monitor.extract.html import Element, cached_on_element

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "data-testid", "data-component")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# `has-sidebar`, `comments-open`, `tag-photos` and `print:hidden` tell a state or a topic, not a kind.
_STATE = re.compile(
    r"""(?<!\S) (?: (?:has|no|tag|category|format)[-_] | [^\s:\[]*[:\[] ) \S*
      | --(?:has|no|with)\S* | (?<![a-z])with(?:out)?[-_]\S*
      | (?<!\S) \S+ [-_](?:free|open|closed|enabled|disabled) (?!\S)""",
    re.VERBOSE,
)
# Generated names spell words by chance: `4ad40b`, `sc-kAdZx`.
_GENERATED = re.compile(r"\b(?:sc|css|jsx)-\w+|[A-Za-z]*\d+[A-Za-z][A-Za-z\d]*")
_VARIANT = re.compile(r"(?<!\S)is[-_]\S*|--\S*")


@cached_on_element
def names_of(element: Element) -> str:
    """The words of an element's classes and the like: `photoGallery__item` gives `photo gallery item`."""
    return words_in(_names(element))


def is_named(element: Element, kind: re.Pattern[str]) -> bool:
    """Whether its names say that it is of this kind. A variant does not: `box--share` is a box."""
    words = _kind_words_of(element)
    return bool(words) and says(words, kind)


def says(words: str, kind: re.Pattern[str]) -> bool:
    """A site has few names and uses each many times, so the answers are kept."""
    return _found(words, kind.search)  # a pattern is slow to hash


@lru_cache(maxsize=8192)
def words_in(names: str) -> str:
    return " ".join(_WORD.findall(_STATE.sub("", names))).lower()


@lru_cache(maxsize=32768)
def _found(words: str, search: Callable[[str], object]) -> bool:
    return bool(search(words))


@cached_on_element
def _kind_words_of(element: Element) -> str:
    return _kind_words(_names(element))


@lru_cache(maxsize=8192)
def _kind_words(names: str) -> str:
    return words_in(_GENERATED.sub("", _VARIANT.sub("", names)))


def _names(element: Element) -> str:
    if element.tag in HEADINGS:  # its id is made from its words, whatever they are
        return element.get("class", "")
    return " ".join(filter(None, map(element.get, _NAMING_ATTRIBUTES)))
