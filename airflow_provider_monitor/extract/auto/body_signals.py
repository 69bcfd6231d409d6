"""What an element's tag, names and links say about its part in an article."""

import re
from functools import lru_cache

from lxml import etree

from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.text import BLOCK_TAGS, line_of

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
TEXTLESS_TAGS = frozenset({"script", "style", "svg", "noscript", "template", "iframe", "video", "br", "img"})

_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "data-testid", "data-component")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# `has-sidebar`, `tag-social`, `box--share` and `print:hidden` tell a state or a topic, not what the element is.
_STATE = re.compile(r"(?<!\S)(?:(?:has|is|no|with|tag|category)[-_]|[^\s:\[]*[:\[])\S*|--\S*")

_FURNITURE_TAGS = frozenset({"nav", "footer", "form", "button", "dialog", "menu", "label", "address"})
_FURNITURE_ROLES = frozenset({"navigation", "dialog", "toolbar", "button", "menu", "contentinfo", "tooltip"})
_FURNITURE_NAMES = re.compile(
    r"""\b(?:
      ads?|adv|advert\w*|sponsor\w*|promo\w*|outbrain|taboola|affiliate|disclaimer      # advertising
    | share|sharing|sharedaddy|social(?!\ (?:media\ )?embed)|toolbar|follow|bookmark|tooltip|btn  # buttons
    | related\w*|recommend\w*|recirc\w*|read\ ?(?:more|also|next)|(?:see|also)\ (?:also|read)  # other stories
    | more\ (?:stories|news|on|from)|most\ (?:read|popular)|trending
    | newsletters?|subscribe|subscription|sign\ ?up|regwall|piano|cta|donat\w+          # appeals
    | comments?|disqus|consent|cookies?|fallback                                        # not the newsroom's words
    | tags|breadcrumbs?|pagination|pager|nav|navigation|menu|sidebar|toc|table\ (?:of\ )?contents  # ways elsewhere
    | byline|authors?|bio|timestamp|date|published|meta|metadata|footer                 # about the article
    )\b""",
    re.VERBOSE,
)
_PLAYER_NAMES = re.compile(r"\b(?:video|audio|\w*player)\b")
_CAPTION_NAMES = re.compile(
    r"caption|\b(?:legende?|bildunterschrift|didascalia|cutline)\b"
    r"|\b(?:image|img|photo|picture|figure) (?:desc|description)\b"
)
_STANDFIRST_NAMES = re.compile(
    r"\b(?:stand ?first|lead|lede|dek|deck|intro\w*|sub ?(?:title|head\w*|line)|summary|excerpt|abstract"
    r"|description|perex|chapo|chapeau|ingress|vorspann|entradilla|sommario|strapline)\b"
)
# `hidden md:block` is shown on wide screens.
_HIDDEN_CLASS = re.compile(
    r"sr-only|visually-?hidden|screen-reader|(?<!\S)(?:is-)?hidden(?!\S)(?!.*:(?:block|flex|inline|grid))"
)
_INNER_BLOCKS = BLOCK_TAGS - {"br", "button"}
_AUTHOR_CARD = etree.XPath("boolean(.//address | .//a[@rel='author'])")


def names_of(element: Element) -> str:
    """The words in an element's classes and the like: `storyBody__lead` gives `story body lead`."""
    return _words(" ".join(filter(None, map(element.get, _NAMING_ATTRIBUTES))))


@lru_cache(maxsize=4096)
def _words(names: str) -> str:
    return " ".join(_WORD.findall(_STATE.sub("", names))).lower()


@lru_cache(maxsize=4096)
def _says(pattern: re.Pattern[str], names: str) -> bool:
    return bool(pattern.search(names))


def is_furniture(element: Element) -> bool:
    """It is named for something that stands around articles."""
    if element.tag in _FURNITURE_TAGS or element.get("role") in _FURNITURE_ROLES:
        return True
    # A heading's id is made from its words, whatever they are.
    return _says(
        _FURNITURE_NAMES, _words(element.get("class", "")) if element.tag in HEADINGS else names_of(element)
    )


def is_hidden(element: Element) -> bool:
    if element.get("hidden") is not None or "display:none" in element.get("style", "").replace(" ", ""):
        return True
    return _says(_HIDDEN_CLASS, element.get("class", ""))


def is_player(element: Element) -> bool:
    return _says(_PLAYER_NAMES, names_of(element))


def is_widget(element: Element) -> bool:
    """It asks the reader to type or choose: a sign-up, a poll."""
    return any(field.get("type") != "hidden" for field in element.iter("input", "select", "textarea"))


def is_caption(element: Element) -> bool:
    """A name such as `caption` is also given to a picture's frame, and to any small print."""
    if element.tag == "figcaption":
        return not _AUTHOR_CARD(element)
    if not _says(_CAPTION_NAMES, names_of(element)) or has_picture(element):
        return False
    return any(has_picture(frame) for frame in list(element.iterancestors())[:3])


def is_named_standfirst(element: Element) -> bool:
    return _says(_STANDFIRST_NAMES, names_of(element))


def has_picture(element: Element) -> bool:
    return next(element.iter("img", "picture", "amp-img", "video"), None) is not None


def is_leaf(element: Element) -> bool:
    """It holds no other block."""
    return next(element.iterdescendants(*_INNER_BLOCKS), None) is None


def is_dateline(element: Element) -> bool:
    """A short line with a clock time, or a marked date, that is no sentence."""
    text = line_of(element)
    has_time = element.find(".//time") is not None or re.search(r"\d{4}.*\d:\d\d|\d:\d\d.*\d{4}", text[:120])
    return bool(has_time) and len(text) < 120 and not text.endswith((".", "。", "?", "!"))
