"""Finds what a page shows right after its article's text, which is where a paywall stands."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.text import BLOCK_TAGS, clean, lines_of

_REACH = 400  # characters after the text
_PROBE = 24  # characters by which a line is found in the page
_SITE_PARTS = frozenset({"nav", "footer", "header", "script", "style", "template", "noscript"})
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASSES = frozenset({"hidden", "hide", "is-hidden", "d-none"})
_HOLDING = etree.XPath(
    "descendant::body/descendant::text()[contains(., $probe)]"
    "[not(parent::script or parent::style or ancestor::a)]"
)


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
