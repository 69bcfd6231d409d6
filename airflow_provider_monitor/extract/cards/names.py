"""What a site's class names say about an element."""

import re
from functools import lru_cache

from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.names import HEADINGS, words_in

_NAMING_ATTRIBUTES = ("class", "itemprop", "data-testid")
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


def name_words(element: Element) -> frozenset[str]:
    """The words of its class names: `card__mainTitle` has `card`, `main` and `title`."""
    return telling_words(_names(element))


def is_title(element: Element) -> bool:
    """Whether the tag or a class name marks it as a title."""
    return element.tag in HEADINGS or _role(_names(element)) == "title"


def is_summary(element: Element) -> bool:
    return _role(_names(element)) == "summary"


def is_beside_title(element: Element) -> bool:
    """Whether it is a kicker, timestamp, byline or the like."""
    return element.tag in ("time", "figcaption") or _role(_names(element)) in ("beside", "summary")


def is_for_screen_readers(element: Element) -> bool:
    words = name_words(element)
    return {"sr", "only"} <= words or {"visually", "hidden"} <= words or {"screen", "reader"} <= words


def _names(element: Element) -> str:
    return " ".join(filter(None, map(element.get, _NAMING_ATTRIBUTES)))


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
