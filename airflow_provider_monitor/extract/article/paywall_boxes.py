"""Finds a paywall's elements: by their names, and by their place right after the article's text."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from lxml import etree

from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.names import says
from airflow_provider_monitor.extract.dom.roles import has_tag, is_hidden
from airflow_provider_monitor.extract.dom.text import BLOCK_TAGS, clean, lines_of
from airflow_provider_monitor.extract.dom.tree import lineage, outermost, with_ancestors
from airflow_provider_monitor.extract.vocabulary.paywalls import asks_to_subscribe, is_paywall_notice

# These match names as they are written, since a vendor's name or a style does not split into words.
_PAYWALL_NAME = re.compile(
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
_SHORTEST_BLURRED = 150  # characters

_REACH = 400  # characters after the text
_PROBE = 24  # characters by which a line is found in the page
_BOX_TAGS = frozenset({"div", "section", "aside", "p"})
_SKIPPED_TAGS = frozenset({"nav", "footer", "header", "script", "style", "template", "noscript"})
_TEXTS_WITH = etree.XPath(
    "descendant::text()[contains(., $probe)][not(parent::script or parent::style or ancestor::a)]"
)


class TextEnding(NamedTuple):
    """What a page shows right after the article's text."""

    elements: list[Element]
    """The block with the last line, and the visible elements within reach after it."""
    lines: list[str]
    """The text of those after it."""


def ending_after(line: str, root: Element, containers: Sequence[Element] = ()) -> TextEnding:
    """What follows this line on the page. It is empty if the `containers`, or else the page, lack it."""
    block = _block_with(line, containers or root.findall("body"))
    if block is None:
        return TextEnding([], [])
    ending, room = TextEnding([block], []), _REACH
    for element, lines in _following(block):
        if element is not None:
            ending.elements.append(element)
        ending.lines.extend(lines)
        room -= sum(map(len, lines)) + 1
        if room <= 0:
            break
    return ending


def shows_paywall(root: Element, last_line: str) -> bool:
    """Whether a visible box is named for a paywall, makes an offer, and lacks the article's last line.

    The name also goes on paid text, and on a wrapper of the whole page with its "Subscribe" button.
    """
    texts = (lines_of(box, _HIDDEN) for box in _boxes_named(_PAYWALL_NAME, root, skip=_is_hidden_box))
    lines = (line for text in texts if last_line not in text for line in text)
    return any(is_paywall_notice(line) or asks_to_subscribe(line) for line in lines)


def has_blurred_text(root: Element) -> bool:
    """Whether a long paragraph is blurred. A box with the headline does not count: menus blur the page."""
    holders = with_ancestors(p for p in root.iter("p") if len(p.text or "") >= _SHORTEST_BLURRED)
    blurred = _boxes_named(_BLUR, root, skip=lambda box: box not in holders or _is_hidden_box(box))
    return not all(has_tag(box, "h1") for box in blurred)


def is_paywall(element: Element) -> bool:
    return says(_names(element), _PAYWALL_NAME)


def is_fade_out(element: Element) -> bool:
    names = _names(element)
    return says(names, _FADE) and "modal" not in names  # a dialog fades in


def _boxes_named(name: re.Pattern[str], root: Element, skip: Callable[[Element], bool]) -> Iterator[Element]:
    return outermost([root], lambda box: box.tag in _BOX_TAGS and says(_names(box), name), skip)


def _is_hidden_box(element: Element) -> bool:
    """A hidden `body` does not count, since a script shows it."""
    return element.tag in _BOX_TAGS and element in _HIDDEN


def _names(element: Element) -> str:
    return " ".join(filter(None, map(element.get, ("class", "id", "data-testid", "style")))).lower()


class _Hidden:
    """Contains every hidden element, to be passed as `skip`. AMP hides its paywall by an attribute."""

    def __contains__(self, element: object) -> bool:
        return isinstance(element, Element) and (
            is_hidden(element) or element.get("subscriptions-section") == "content-not-granted"
        )


_HIDDEN = _Hidden()


def _block_with(line: str, containers: Sequence[Element]) -> Element | None:
    """The last block with the line's end, or else with its start, since tags may split either."""
    paragraphs = [p for box in containers for p in box.iter("p")] if len(line) > _PROBE else []
    for paragraph in reversed(paragraphs):  # the usual case, and far quicker than the search below
        end = (paragraph[-1].tail if len(paragraph) else paragraph.text) or ""
        if end.rstrip().endswith(line[-_PROBE:]) and next(paragraph.iterancestors("a"), None) is None:
            return paragraph
    probes = dict.fromkeys(filter(None, (line[-_PROBE:], line[:_PROBE])))
    for probe, box in product(probes, reversed(containers)):
        if found := _TEXTS_WITH(box, probe=probe):
            holder: Element = found[-1].getparent()
            return next((element for element in lineage(holder) if element.tag in BLOCK_TAGS), holder)
    return None


def _following(block: Element) -> Iterator[tuple[Element | None, list[str]]]:
    """The visible elements and loose text after the block. Only innermost blocks come with their lines."""
    for sibling in (sibling for holder in lineage(block) for sibling in holder.itersiblings()):
        stack: list[Element | str | None] = [sibling.tail, sibling]
        while stack:
            part = stack.pop()
            if part is None or isinstance(part, str):
                if part and not part.isspace() and (line := clean(part)):
                    yield None, [line]
            elif isinstance(part.tag, str) and part.tag not in _SKIPPED_TAGS and part not in _HIDDEN:
                if not len(part):
                    yield part, list(filter(None, [clean(part.text or "")]))
                elif any(child.tag in BLOCK_TAGS and child.tag != "br" for child in part):
                    yield part, []
                    stack += [each for child in reversed(part) for each in (child.tail, child)]
                    stack.append(part.text)
                else:
                    yield part, lines_of(part, _HIDDEN)
