"""What an element's tag, role and names say that it is."""

from functools import lru_cache

from airflow_provider_monitor.extract.dom.html import Element, cached_on_element
from airflow_provider_monitor.extract.dom.names import kind_words_of
from airflow_provider_monitor.extract.dom.roles import is_invisible
from airflow_provider_monitor.extract.vocabulary import class_names as names

FOREIGN = frozenset(
    {"another article", "appeal", "aside", "author", "comments", "footer", "menu", "other stories", "sidebar"}
)
"""The marks of boxes that have prose of their own."""
NEUTRAL = frozenset({"aside", "body", "figure", "list", "marked body", "quotation", "table"})
"""The marks that the parts of an article have. A fact box is an `aside`."""

_BY_NAME = {
    "advert": (names.ADVERTS,),
    "appeal": (names.APPEALS, names.CONSENT),
    "author": (names.AUTHORS, names.BYLINES),
    "body": (names.BODIES,),
    "caption": (names.CAPTIONS,),
    "comments": (names.COMMENTS,),
    "credit": (names.CREDITS,),
    "footer": (names.FOOTERS, names.DISCLAIMERS),
    "gallery": (rf"\w*(?:{names.GALLERIES})\w*",),
    "menu": (names.MENUS, names.INDEXES),
    "metadata": (names.METADATA,),
    "offer": (names.OFFERS, names.PROMOTIONS),
    "other stories": (names.OTHER_STORIES, names.AD_NETWORKS),
    "player": (names.PLAYERS,),
    "sidebar": (names.SIDEBARS, names.RAILS),
    "standfirst": (names.STANDFIRSTS,),
    "teaser": (names.TEASERS, names.READ_MORE),
    "tools": (names.SHARING, names.TOOLS),
}
_PATTERNS = {mark: names.name_pattern(*groups) for mark, groups in _BY_NAME.items()}
_BY_TAG_OR_ROLE = {
    **dict.fromkeys(("nav", "menu", "navigation"), "menu"),
    **dict.fromkeys(("footer", "contentinfo", "address"), "footer"),
    **dict.fromkeys(("aside", "complementary"), "aside"),
    **dict.fromkeys(("button", "label", "toolbar", "tooltip"), "tools"),
    **dict.fromkeys(("blockquote", "q"), "quotation"),
    **dict.fromkeys(("table", "pre"), "table"),
    **dict.fromkeys(("ul", "ol", "dl"), "list"),
    "dialog": "appeal",
    "figcaption": "caption",
    "figure": "figure",
    "form": "form",
    "header": "header",
}


@cached_on_element
def marks_of(element: Element) -> frozenset[str]:
    """The element's own marks, such as `advert`, `comments` and `hidden`."""
    if not element.keys():
        return _marks(str(element.tag), None, "", False)
    if "articleBody" in element.get("itemprop", ""):
        return frozenset({"body", "marked body"}) | _marks(str(element.tag), None, "", is_invisible(element))
    return _marks(str(element.tag), element.get("role"), kind_words_of(element), is_invisible(element))


@lru_cache(maxsize=8192)
def _marks(tag: str, role: str | None, words: str, is_hidden: bool) -> frozenset[str]:
    if tag in ("html", "body", "main"):  # their names give the state of the whole page
        return frozenset()
    named = [mark for mark, kind in _PATTERNS.items() if kind.search(words)] if words else []
    stated = (_BY_TAG_OR_ROLE.get(tag), _BY_TAG_OR_ROLE.get(role or ""), "hidden" if is_hidden else None)
    return frozenset(filter(None, (*named, *stated)))
