"""What an element is, by its tag, attributes and names: hidden, boilerplate, a sidebar, a dateline."""

import re
from collections.abc import Iterator
from functools import lru_cache

from airflow_provider_monitor.extract.dom.html import Element, cached_on_element
from airflow_provider_monitor.extract.dom.names import HEADINGS, is_named
from airflow_provider_monitor.extract.dom.text import BLOCK_TAGS, is_shown, line_of
from airflow_provider_monitor.extract.dom.tree import lineage, walk
from airflow_provider_monitor.extract.vocabulary import class_names as names
from airflow_provider_monitor.extract.vocabulary.sentences import ends_a_sentence

FLOW_TAGS = frozenset({"p", "ul", "ol", "dl", "blockquote", "table", "pre", *HEADINGS})
"""What running text is made of. Other blocks are called boxes."""
SIDE_TAGS = frozenset({"aside", "nav", "footer"})
"""The parts of a page that HTML sets apart from its main content."""

_INNER_BLOCKS = BLOCK_TAGS - {"br", "button"}
_TEXTLESS_TAGS = frozenset({"head", "script", "style", "svg", "noscript", "template", "iframe"})
_NOT_CONTENT_TAGS = _TEXTLESS_TAGS | SIDE_TAGS | {"button", "select"}

# A script that fades a box in on scrolling also sets its `visibility`, beside the animation.
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|^(?!.*(?:animation|transform)).*visibility\s*:\s*hidden", re.IGNORECASE | re.DOTALL
)
_HIDING_CLASS = re.compile(r"(?<!\S)(?:(?:is-)?hid(?:den|e)|d-none)(?!\S)")
_SHOWN_ON_WIDE_SCREENS = re.compile(r"(?::|\bd-(?:sm|md|lg|x+l)-)(?:block|flex|inline|grid)")
_SCREEN_READER_CLASS = re.compile(
    r"(?<!:)(?<!not-)sr[-_]?only|visually[-_]?hidden|screen[-_]?reader|a11y[-_]?(?:hidden|only|text)|assistive",
    re.IGNORECASE,
)
_OFF_SCREEN_CLASS = re.compile("off-?screen")

_UNRELATED_TAGS = frozenset({"nav", "footer", "dialog", "menu", "address"})
_UNRELATED_ROLES = frozenset({"navigation", "dialog", "menu", "contentinfo"})
_UNRELATED_NAMES = names.name_pattern(
    names.OTHER_STORIES, names.AD_NETWORKS, names.COMMENTS, names.CONSENT, names.APPEALS, names.AUTHORS,
    names.FOOTERS, names.DISCLAIMERS,
)  # fmt: skip
_CONTROL_TAGS = frozenset({"button", "label"})
_CONTROL_ROLES = frozenset({"toolbar", "button", "tooltip"})
# Themes give these names to an article's own boxes too: `sidebar-right`, `subscription-content`.
_BOILERPLATE_NAMES = names.name_pattern(
    names.ADVERTS, names.PROMOTIONS, names.SHARING, names.TOOLS, names.OFFERS, names.READ_MORE, names.MENUS,
    names.INDEXES, names.SIDEBARS, names.BYLINES, names.METADATA,
)  # fmt: skip
_PLAYER_NAMES = names.name_pattern(names.PLAYERS)

_FRAME_TAGS = frozenset({"html", "body", "main", "article"})  # these get classes such as `has-cookie-bar`
_BANNER_NAME = re.compile(rf"{names.CONSENT}|gdpr|onetrust|didomi|\bcmp\b", re.IGNORECASE)
_SIDEBAR_NAME = re.compile(rf"(?<!\S)(?:{names.SIDEBARS}|complementary)(?!\S)", re.IGNORECASE)
_COLUMN_NAME = re.compile(r"(?<![a-z])(col(umn)?|left|right|side(bar)?|rail|widget)(?![a-z])", re.IGNORECASE)

_YEAR_AND_CLOCK = re.compile(r"\d{4}.*\d:\d\d|\d:\d\d.*\d{4}")
_LONGEST_DATELINE = 120  # characters


def is_hidden(element: Element) -> bool:
    """Whether its own markup hides it from every reader. `hidden md:block` is shown on wide screens."""
    if element.tag == "template":
        return "shadowrootmode" not in element.attrib
    if element.get("hidden") is not None or ((style := element.get("style")) and _HIDING_STYLE.search(style)):
        return True
    return _is_hiding(element.get("class", ""))


def is_for_screen_readers(element: Element) -> bool:
    """Whether it is read aloud but not drawn."""
    return bool(_SCREEN_READER_CLASS.search(element.get("class", "")))


def is_invisible(element: Element) -> bool:
    """Whether a reader does not see it: it is hidden, off the screen, or for screen readers."""
    return _is_off_screen(element.get("class", "")) or is_hidden(element)


@cached_on_element
def is_boilerplate(element: Element) -> bool:
    """Whether it is marked as something that stands around articles: an advert, a menu, a button."""
    is_control = element.tag in _CONTROL_TAGS or element.get("role") in _CONTROL_ROLES
    is_form = element.tag == "form" and (has_input(element) or has_tag(element, "button"))
    return is_control or is_form or is_named(element, _BOILERPLATE_NAMES) or is_unrelated_text(element)


def is_unrelated_text(element: Element) -> bool:
    """Whether it is marked as boilerplate that has prose of its own: comments, other stories, a biography."""
    is_marked = element.tag in _UNRELATED_TAGS or element.get("role") in _UNRELATED_ROLES
    return is_marked or is_named(element, _UNRELATED_NAMES)


def is_banner(element: Element) -> bool:
    """Whether it is laid over the page, as a request for consent is."""
    if element.tag in _FRAME_TAGS:
        return False
    is_dialog = element.tag == "dialog" or element.get("role") in ("dialog", "alertdialog")
    return is_dialog or bool(_BANNER_NAME.search(_raw_names(element)))


def content_elements(root: Element) -> Iterator[Element]:
    """The root and its descendants, without scripts, menus, sidebars, controls and banners."""
    return walk([root], skip=lambda element: element.tag in _NOT_CONTENT_TAGS or is_banner(element))


def is_sidebar(element: Element) -> bool:
    return element.tag in SIDE_TAGS or bool(_SIDEBAR_NAME.search(_raw_names(element)))


def is_marked_column(element: Element) -> bool:
    return element.tag in ("section", "td") or bool(_COLUMN_NAME.search(_raw_names(element)))


def runs_right_to_left(element: Element) -> bool:
    return next(filter(None, (each.get("dir") for each in lineage(element))), "").lower() == "rtl"


def is_player(element: Element) -> bool:
    return is_named(element, _PLAYER_NAMES)


def is_dateline(element: Element) -> bool:
    """Whether it is a short line that gives a time and is no sentence."""
    text = line_of(element)
    if len(text) > _LONGEST_DATELINE or ends_a_sentence(text):
        return False
    return element.find(".//time") is not None or bool(_YEAR_AND_CLOCK.search(text))


def is_leaf(element: Element) -> bool:
    """Whether it holds no other block."""
    return _INNER_BLOCKS.isdisjoint(inner.tag for inner in element.iterdescendants())


def has_input(element: Element) -> bool:
    """Whether it asks the reader to type or choose, as a sign-up form or a poll does."""
    return any(field.get("type") != "hidden" for field in element.iter("input", "select", "textarea"))


def has_picture(element: Element) -> bool:
    return has_tag(element, "img", "picture", "amp-img", "video")


def has_tag(element: Element, *tags: str) -> bool:
    """Whether the element or one of its descendants has one of the tags."""
    return next(element.iter(*tags), None) is not None


def may_hold_text(element: Element) -> bool:
    is_textless = element.tag == "video" or (element.tag in _TEXTLESS_TAGS and not is_shown(element))
    return not is_textless and bool(len(element) or element.text)


@lru_cache(maxsize=8192)
def _is_hiding(classes: str) -> bool:
    return bool(_HIDING_CLASS.search(classes)) and not _SHOWN_ON_WIDE_SCREENS.search(classes)


@lru_cache(maxsize=8192)
def _is_off_screen(classes: str) -> bool:
    return bool(_OFF_SCREEN_CLASS.search(classes) or _SCREEN_READER_CLASS.search(classes))


def _raw_names(element: Element) -> str:
    return f"{element.get('class', '')} {element.get('id', '')} {element.get('role', '')}"
