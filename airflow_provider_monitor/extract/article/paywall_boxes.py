"""Finds a paywall's elements: by their names, and by their place right after the text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.text import BLOCK_TAGS, clean, lines_of
from airflow_provider_monitor.extract.vocabulary.paywalls import asks_to_subscribe, is_wall_notice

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

_REACH = 400  # characters after the text
_PROBE = 24  # characters by which a line is found in the page
_SITE_PARTS = frozenset({"nav", "footer", "header", "script", "style", "template", "noscript"})
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASSES = frozenset({"hidden", "hide", "is-hidden", "d-none"})
_HOLDING = etree.XPath(
    "descendant::body/descendant::text()[contains(., $probe)]"
    "[not(parent::script or parent::style or ancestor::a)]"
)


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


class TextEnding(NamedTuple):
    elements: list[Element]
    """The block with the last line, and the visible elements within reach after it."""
    lines: list[str]
    """What those after it say."""


class Hidden:
    """Holds the elements that their own attributes hide, to be given as `skip`."""

    def __contains__(self, element: object) -> bool:
        return isinstance(element, Element) and (
            element.get("hidden") is not None
            or element.get("subscriptions-section") == "content-not-granted"
            or not _HIDING_CLASSES.isdisjoint(element.get("class", "").split())
            or bool(_HIDING_STYLE.search(element.get("style", "")))
        )


HIDDEN = Hidden()


def ending_after(line: str, root: Element) -> TextEnding:
    """Empty if the page does not have the line."""
    block = _block_with(line, root)
    if block is None:
        return TextEnding([], [])
    ending, room = TextEnding([block], []), _REACH
    for part in _following(block):
        if isinstance(part, str):
            lines = [part]
        else:
            ending.elements.append(part)
            lines = [] if _has_blocks(part) else lines_of(part, HIDDEN)
        ending.lines.extend(lines)
        room -= sum(map(len, lines)) + 1
        if room <= 0:
            break
    return ending


def _block_with(line: str, root: Element) -> Element | None:
    """Markup may run through the line's end, so its start is tried as well."""
    for probe in filter(None, (line[-_PROBE:], line[:_PROBE])):
        if found := _HOLDING(root, probe=probe):
            last = found[-1]
            holder: Element = last.getparent()
            if last.is_tail and holder.tag in BLOCK_TAGS:
                return holder
            return next((e for e in (holder, *holder.iterancestors()) if e.tag in BLOCK_TAGS), holder)
    return None


def _following(block: Element) -> Iterator[Element | str]:
    """Visible elements and loose text in page order, as deep as the innermost blocks."""
    for holder in (block, *block.iterancestors()):
        stack: list[Element | str] = []
        for sibling in holder.itersiblings():
            stack += [sibling.tail or "", sibling]
            while stack:
                part = stack.pop()
                if isinstance(part, str):
                    yield from filter(None, [clean(part)])
                elif isinstance(part.tag, str) and part.tag not in _SITE_PARTS and part not in HIDDEN:
                    yield part
                    if _has_blocks(part):
                        stack += [each for child in reversed(part) for each in (child.tail or "", child)]
                        stack.append(part.text or "")


def _has_blocks(element: Element) -> bool:
    return any(child.tag in BLOCK_TAGS and child.tag != "br" for child in element)
