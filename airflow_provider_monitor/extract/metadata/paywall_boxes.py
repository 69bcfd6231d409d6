"""Finds the boxes of paywalls, and the styles that fade or blur a text, by their names."""

import re
from collections.abc import Iterator

from lxml import etree

from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.metadata.paywall_words import asks_to_subscribe, is_wall_notice
from airflow_provider_monitor.extract.metadata.text_ending import HIDDEN
from airflow_provider_monitor.extract.text import lines_of

_WALL_NAME = re.compile(
    r"pay[-_]?(?:wall|gate)|reg[-_i]?wall|(?:subscri(?:ber?|ption)s?|premium|members?|registration|login|content)"
    r"[-_]{0,2}(?:only|wall|barrier|gate|locked)|(?:locked|restricted)[-_]content"
    # Piano, Poool, Zephr, Pelcro, Laterpay, Plenigo, Memberful, Ghost, Steady and WordPress plug-ins
    r"|\bpiano[-_]|\btp-(?:modal|container)|tinypass|poool|zephr|pelcro|laterpay|plenigo|memberful"
    r"|post-upgrade-cta|steady[-_]wall|mepr-unauthorized|pmpro_content_message|rcp_restricted"
    r"|wc-memberships-restriction"
)
_FADE = re.compile(
    r"fade[-_]?out|(?:text|content|article|body|paywall|teaser)[-_]+fade|\bfaded?\b(?![-_])|truncated"
)
_BLUR = re.compile(r"(?<!backdrop-)blur(?!b)|obfuscat|scrambl")
_SHORTEST_BLURRED = 150


def has_wall(root: Element, story: str) -> bool:
    """A visible box that is named for a wall, and makes an offer, and does not hold the story's last line.

    The name also goes on paid text, and on a wrapper of the whole page with its "Subscribe" button.
    """
    last_line = story.rpartition("\n")[2]
    for box in _outermost(root, _WALL_NAME):
        lines = lines_of(box, HIDDEN)
        if last_line in lines:
            continue
        if any(is_wall_notice(line) or asks_to_subscribe(line) for line in lines):
            return True
    return False


def has_blurred_text(root: Element) -> bool:
    """Not in a box with the headline: a whole page is blurred behind its menu."""
    blurred = (box for box in _outermost(root, _BLUR) if box.find(".//h1") is None)
    paragraphs = (p for box in blurred for p in box.iter("p"))
    return any(len(p.text or "") >= _SHORTEST_BLURRED for p in paragraphs)


def is_wall(element: Element) -> bool:
    return bool(_WALL_NAME.search(_names(element)))


def is_fade_out(element: Element) -> bool:
    names = _names(element)
    return bool(_FADE.search(names)) and "modal" not in names  # a dialog fades in


def _outermost(root: Element, name: re.Pattern[str]) -> Iterator[Element]:
    """The visible boxes of this name. None is inside another, so no text is read twice."""
    walk = etree.iterwalk(root, events=("start",), tag=("div", "section", "aside", "p"))
    for _, box in walk:
        if box in HIDDEN:
            walk.skip_subtree()
        elif name.search(_names(box)):
            walk.skip_subtree()
            yield box


def _names(element: Element) -> str:
    names = (element.get(name) for name in ("class", "id", "data-testid", "style"))
    return " ".join(filter(None, names)).lower()
