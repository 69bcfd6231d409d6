"""What an element's tag, names and links say about its part in an article."""

import re
from functools import lru_cache

from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.text import BLOCK_TAGS, line_of

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
FLOW_TAGS = frozenset({"p", "ul", "ol", "dl", "blockquote", "table", "pre", *HEADINGS})
"""What running text is made of. Other blocks are boxes."""

_TEXTLESS_TAGS = frozenset({"script", "style", "svg", "noscript", "template", "iframe", "video"})
_INNER_BLOCKS = BLOCK_TAGS - {"br", "button"}

_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "data-testid", "data-component")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# `has-sidebar`, `tag-social`, `box--share` and `print:hidden` tell a state or a topic, not a kind.
_STATE = re.compile(r"(?<!\S)(?:(?:has|is|no|with|tag|category)[-_]|[^\s:\[]*[:\[])\S*|--\S*")
# Generated names spell words by chance: `4ad40b`, `sc-kAdZx`.
_GENERATED = re.compile(r"\b(?:sc|css|jsx)-\w+|[A-Za-z]*\d+[A-Za-z][A-Za-z\d]*")

_FURNITURE_TAGS = frozenset({"nav", "footer", "form", "button", "dialog", "menu", "label", "address"})
_FURNITURE_ROLES = frozenset({"navigation", "dialog", "toolbar", "button", "menu", "contentinfo", "tooltip"})
_FURNITURE_NAMES = re.compile(
    r"""\b(?:
    # advertising
      ads?|adv|advert\w*|sponsor\w*|promo\w*|outbrain|taboola|affiliate|disclaimer
    # buttons
    | share|sharing|sharedaddy|social(?!\ (?:media\ )?embed)|toolbar|follow|bookmark|tooltip|btn
    # other stories
    | related\w*|recommend\w*|recirc\w*|read\ ?(?:more|also|next)|see\ also|also\ read
    | more\ (?:stories|news|on|from)|most\ read|popular|trending
    # appeals
    | newsletters?|subscribe|subscription|sign\ ?up|regwall|piano|cta|donat\w+
    # not the newsroom's words
    | comments?|disqus|consent|cookies?|fallback
    # ways elsewhere
    | tags|breadcrumbs?|pagination|pager|nav|navigation|menu|sidebar|toc|table\ (?:of\ )?contents
    # about the article
    | byline|authors?|bio|timestamp|clock|date|published|meta|metadata|footer
    )\b""",
    re.VERBOSE,
)
_PLAYER_NAMES = re.compile(r"\b(?:video|audio|jwplayer|(?:video|audio|media) ?player)\b")
# `hidden md:block` is shown on wide screens.
_HIDDEN_CLASS = re.compile(
    r"sr-only|visually-?hidden|screen-reader|(?<!\S)(?:is-)?hidden(?!\S)(?!.*:(?:block|flex|inline|grid))"
)
_YEAR_AND_CLOCK = re.compile(r"\d{4}.*\d:\d\d|\d:\d\d.*\d{4}")
_LONGEST_DATELINE = 120  # characters


def is_named(element: Element, pattern: re.Pattern[str]) -> bool:
    """Searches the words of its classes and the like: `storyBody__lead` has `story body lead`."""
    # A heading's id is made from its words, whatever they are.
    attributes = ("class",) if element.tag in HEADINGS else _NAMING_ATTRIBUTES
    names = " ".join(filter(None, map(element.get, attributes)))
    return bool(names) and _has_words(names, pattern)


@lru_cache(maxsize=8192)
def _has_words(names: str, pattern: re.Pattern[str]) -> bool:
    words = _WORD.findall(_GENERATED.sub("", _STATE.sub("", names)))
    return bool(pattern.search(" ".join(words).lower()))


def is_furniture(element: Element) -> bool:
    """It is named for something that stands around articles."""
    is_marked = element.tag in _FURNITURE_TAGS or element.get("role") in _FURNITURE_ROLES
    return is_marked or is_named(element, _FURNITURE_NAMES)


def is_hidden(element: Element) -> bool:
    if element.get("hidden") is not None or "display:none" in element.get("style", "").replace(" ", ""):
        return True
    return bool(_HIDDEN_CLASS.search(element.get("class", "")))


def is_player(element: Element) -> bool:
    return is_named(element, _PLAYER_NAMES)


def is_widget(element: Element) -> bool:
    """It asks the reader to type or choose: a sign-up, a poll."""
    return any(field.get("type") != "hidden" for field in element.iter("input", "select", "textarea"))


def is_dateline(element: Element) -> bool:
    """A short line that gives a time and is no sentence."""
    text = line_of(element)
    if len(text) > _LONGEST_DATELINE or ends_a_sentence(text):
        return False
    return element.find(".//time") is not None or bool(_YEAR_AND_CLOCK.search(text))


def ends_a_sentence(text: str) -> bool:
    return text.rstrip("\"'”’»)").endswith((".", "?", "!", "。", "।"))


def has_picture(element: Element) -> bool:
    return next(element.iter("img", "picture", "amp-img", "video"), None) is not None


def is_leaf(element: Element) -> bool:
    """It holds no other block."""
    return next(element.iterdescendants(*_INNER_BLOCKS), None) is None


def may_hold_text(element: Element) -> bool:
    return element.tag not in _TEXTLESS_TAGS and bool(len(element) or element.text)
