"""What an element's tag, names and links say about its part in an article."""

import re

from airflow_provider_monitor.extract.dom.html import Element, cached_on_element
from airflow_provider_monitor.extract.dom.names import HEADINGS, is_named
from airflow_provider_monitor.extract.dom.text import BLOCK_TAGS, line_of

FLOW_TAGS = frozenset({"p", "ul", "ol", "dl", "blockquote", "table", "pre", *HEADINGS})
"""What running text is made of. Other blocks are boxes."""

_TEXTLESS_TAGS = frozenset({"script", "style", "svg", "noscript", "template", "iframe", "video"})
_INNER_BLOCKS = BLOCK_TAGS - {"br", "button"}

_OTHER_MATTER_TAGS = frozenset({"nav", "footer", "dialog", "menu", "address"})
_OTHER_MATTER_ROLES = frozenset({"navigation", "dialog", "menu", "contentinfo"})
_OTHER_MATTER_NAMES = re.compile(
    r"""\b(?:
    # other stories
      related\w*|recommend\w*|recirc\w*|read\ ?(?:also|next)|see\ also|also\ read|outbrain|taboola
    | more\ (?:stories|news|on|from)|most\ read|popular|trending|relacionad\w+|correlati
    # not the newsroom's words
    | comments?|kommentar\w*|comentarios?|commentaires?|commenti|disqus|consent|cookies?
    # the same under every story
    | newsletters?|donat\w+|auth?ors?|auteur|bio|footer|disclaimer
    )\b""",
    re.VERBOSE,
)
_CONTROL_TAGS = frozenset({"button", "label"})
_CONTROL_ROLES = frozenset({"toolbar", "button", "tooltip"})
# Themes give these to an article's own boxes too: `sidebar-right`, `subscription-content`.
_TRIMMING_NAMES = re.compile(
    r"""\b(?:
    # advertising
      ads?|adv|advert\w*|sponsor\w*|promo\w*|affiliate
    # buttons
    | share|sharing|sharedaddy|social(?!\ (?:media\ )?embed)|toolbar|follow|bookmark|tooltip|btn
    # offers
    | subscribe|subscription|sign\ ?up|regwall|cta|popup|modal
    # ways elsewhere
    | read\ ?more|tags|breadcrumbs?|pagination|pager|nav|navigation|menu|sidebar|toc|table\ (?:of\ )?contents
    # about the article
    | byline|timestamp|clock|date|published|meta|metadata
    )\b""",
    re.VERBOSE,
)
_PLAYER_NAMES = re.compile(r"\b(?:video|audio|jwplayer|(?:video|audio|media) ?player)\b")
# `hidden md:block` is shown on wide screens.
_HIDDEN_CLASS = re.compile(
    r"sr-only|visually-?hidden|screen-reader|off-?screen|(?<!\S)(?:is-)?hid(?:den|e)(?!\S)(?!.*:(?:block|flex|inline|grid))"
)
_YEAR_AND_CLOCK = re.compile(r"\d{4}.*\d:\d\d|\d:\d\d.*\d{4}")
_LONGEST_DATELINE = 120  # characters


def is_other_matter(element: Element) -> bool:
    """It is marked as something with prose of its own, which is not the article's."""
    is_marked = element.tag in _OTHER_MATTER_TAGS or element.get("role") in _OTHER_MATTER_ROLES
    return is_marked or is_named(element, _OTHER_MATTER_NAMES)


@cached_on_element
def is_furniture(element: Element) -> bool:
    """It is marked as anything that stands around articles."""
    is_control = element.tag in _CONTROL_TAGS or element.get("role") in _CONTROL_ROLES
    is_form = element.tag == "form" and (is_widget(element) or element.find(".//button") is not None)
    return is_control or is_form or is_named(element, _TRIMMING_NAMES) or is_other_matter(element)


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
    return _INNER_BLOCKS.isdisjoint(inner.tag for inner in element.iterdescendants())


def may_hold_text(element: Element) -> bool:
    return element.tag not in _TEXTLESS_TAGS and bool(len(element) or element.text)
