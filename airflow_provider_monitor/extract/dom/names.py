"""The words in an element's class names and id, and what they say about it."""

import re
from collections.abc import Callable
from functools import lru_cache

from airflow_provider_monitor.extract.dom.html import Element, cached_on_element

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

_CARD_NAMING_ATTRIBUTES = ("class", "itemprop", "data-testid")
# Blog engines list a post's own tags and state as classes of its card. They say nothing of its role.
_ABOUT_THE_POST = re.compile(r"(?:category|tag|author|format|status|type|has|no|with|is)[-_]")

_TITLE_WORDS = frozenset(
    {"title", "headline", "heading", "hed", "titel", "titre", "titulo", "titolo", "tit", "ttl"}
)
_BESIDE_TITLE_WORDS = frozenset(
    """kicker eyebrow overline rubric label badge flag category cat tag tags topic section date time
    timestamp datetime ago meta metadata byline author authors comments count counter duration credit
    caption sub subtitle subheadline subhead icon number rank""".split()  # noqa: SIM905
)
_SUMMARY_WORDS = frozenset(
    """summary excerpt description desc standfirst dek deck subtitle subheadline subhead lead lede intro
    abstract blurb snippet chapo""".split()  # noqa: SIM905
)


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


def name_words(element: Element) -> frozenset[str]:
    """The words of its class names: `card__mainTitle` has `card`, `main` and `title`."""
    return telling_words(_card_names(element))


def is_title(element: Element) -> bool:
    """Whether the tag or a class name marks it as a title."""
    return element.tag in HEADINGS or _role(_card_names(element)) == "title"


def is_summary(element: Element) -> bool:
    return _role(_card_names(element)) == "summary"


def is_beside_title(element: Element) -> bool:
    """Whether it is a kicker, timestamp, byline or the like."""
    return element.tag in ("time", "figcaption") or _role(_card_names(element)) in ("beside", "summary")


def is_for_screen_readers(element: Element) -> bool:
    words = name_words(element)
    return {"sr", "only"} <= words or {"visually", "hidden"} <= words or {"screen", "reader"} <= words


def _card_names(element: Element) -> str:
    return " ".join(filter(None, map(element.get, _CARD_NAMING_ATTRIBUTES)))


@lru_cache(maxsize=4096)
def telling_words(names: str) -> frozenset[str]:
    return frozenset(words_in(" ".join(_telling(names))).split())


@lru_cache(maxsize=4096)
def _role(names: str) -> str | None:
    """The last telling word of a name decides: `title-date` is a date, and `topic-title` a title."""
    roles = set(map(_role_of_name, _telling(names)))
    return next((role for role in ("title", "summary", "beside") if role in roles), None)


def _telling(names: str) -> list[str]:
    return [name for name in names.split() if not _ABOUT_THE_POST.match(name)]


def _role_of_name(name: str) -> str | None:
    words = words_in(name.partition("--")[0].rpartition("__")[2]).split()
    for word in reversed(words):
        if word in _TITLE_WORDS or (word.endswith("title") and word != "subtitle"):
            return "summary" if "sub" in words else "title"
        if word in _SUMMARY_WORDS:
            return "summary"
        if word in _BESIDE_TITLE_WORDS:
            return "beside"
    return None
