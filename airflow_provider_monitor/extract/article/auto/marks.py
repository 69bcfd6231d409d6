"""What an element's tag, role and names say that it is."""

from functools import lru_cache

from airflow_provider_monitor.extract.dom.html import Element, cached_on_element
from airflow_provider_monitor.extract.dom.names import HEADINGS, kind_words_of
from airflow_provider_monitor.extract.dom.roles import has_tag, is_invisible
from airflow_provider_monitor.extract.dom.tree import parent_of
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
    tag = str(element.tag)
    if tag == "button" and is_heading_button(element):
        return frozenset()
    if tag == "footer" and parent_of(element).tag == "blockquote":  # it names the speaker
        return frozenset({"quotation"})
    if not element.keys():
        return _marks(tag, None, "", False)
    if "articleBody" in element.get("itemprop", ""):
        return frozenset({"body", "marked body"}) | _marks(tag, None, "", is_invisible(element))
    is_hidden = is_invisible(element) and not _is_folded_panel(element)
    return _marks(tag, element.get("role"), kind_words_of(element), is_hidden)


def is_heading_button(button: Element) -> bool:
    """Whether it is the text of a heading, and unfolds the section below."""
    heading = parent_of(button)
    return heading.tag in HEADINGS and len(heading) == 1 and not (heading.text or "").strip()


def _is_folded_panel(element: Element) -> bool:
    """Whether it has paragraphs that a click on the heading above shows, as in an accordion."""
    above = element.getprevious()
    if above is None or above.tag not in HEADINGS:
        return element.get("hidden") == "until-found"
    return any("aria-expanded" in each.attrib for each in above.iter("*")) and has_tag(element, "p", "li")


@lru_cache(maxsize=8192)
def _marks(tag: str, role: str | None, words: str, is_hidden: bool) -> frozenset[str]:
    if tag in ("html", "body", "main"):  # their names give the state of the whole page
        return frozenset()
    named = [mark for mark, kind in _PATTERNS.items() if kind.search(words)] if words else []
    stated = (_BY_TAG_OR_ROLE.get(tag), _BY_TAG_OR_ROLE.get(role or ""), "hidden" if is_hidden else None)
    return frozenset(filter(None, (*named, *stated)))
