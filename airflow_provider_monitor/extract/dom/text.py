"""Turns markup into clean lines of text, with no word split and no two words joined."""

import re
import unicodedata
from collections.abc import Container
from itertools import groupby

import regex
from lxml import etree

from airflow_provider_monitor.extract.dom.html import Element

# Anything not listed is inline, so the text of an unknown tag is kept and its word stays whole.
BLOCK_TAGS = frozenset(
    """address article aside blockquote body br button caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu
    nav ol optgroup option p plaintext pre section summary table tbody tfoot thead tr ul xmp""".split()  # noqa: SIM905
)
_APART_TAGS = frozenset({"td", "th", "img", "input", "label", "video", "audio", "iframe"})
_UNREAD_TAGS = frozenset(
    """script style template noscript title svg iframe object canvas video audio select textarea
    noembed noframes rp rt""".split()  # noqa: SIM905
)
# U+200C and U+200D stay: Persian and Indic spelling needs them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
)
_STACKED_MARKS = regex.compile(r"\p{M}{30,}")
_BREAK = "\x00"  # no parsed text holds it
_SEAM = "\x01"  # between two parts that only a style sheet may set apart
_CLOSING = frozenset(".!?:)]”»")
_DROP_CAPS = ".//*[self::div or self::p][string-length(normalize-space()) = 1][not(h2 | h3 | h4)]"


def clean(text: str) -> str:
    """One line, with single spaces and no invisible characters."""
    line = " ".join(text.split())
    if not line.isprintable():
        line = " ".join(_INVISIBLE.sub("", line).split())
    if unicodedata.is_normalized("NFC", line):
        return line
    return unicodedata.normalize("NFC", _STACKED_MARKS.sub(_in_canonical_order, line))


def lines_of(element: Element, skip: Container[Element] = ()) -> list[str]:
    """The element's text, one line for each block, without the elements in `skip`."""
    pieces: list[str] = []
    walk = etree.iterwalk(element, events=("start", "end", "comment", "pi"))
    for event, node in walk:
        tag = node.tag
        if tag in BLOCK_TAGS:
            pieces.append(_BREAK)
        elif tag in _APART_TAGS:
            pieces.append(" ")
        if event == "start":
            if node in skip or (tag in _UNREAD_TAGS and node is not element and not _is_shown(node)):
                pieces.append(_SEAM)
                walk.skip_subtree()
            elif node.text:
                pieces.append(node.text)
        elif node is not element:
            pieces.append(node.tail or ("" if tag in BLOCK_TAGS else _seam_after(node)))
    blocks = _with_seams_settled("".join(pieces)).split(_BREAK)
    lines = [line for block in blocks if block and not block.isspace() and (line := clean(block))]
    return _with_drop_caps_joined(lines, element) if 1 in map(len, lines[:-1]) else lines


def line_of(element: Element, skip: Container[Element] = ()) -> str:
    """The element's text as a single line."""
    return " ".join(lines_of(element, skip))


def direct_text(element: Element) -> str:
    """The text that is in the element and in none of its children."""
    return " ".join(filter(None, (element.text, *(child.tail for child in element)))).strip()


def _in_canonical_order(marks: regex.Match[str]) -> str:
    """The marks as `normalize` would sort them, which takes it quadratic time."""
    decomposed = "".join(unicodedata.normalize("NFD", mark) for mark in marks[0])
    runs = groupby(decomposed, key=lambda mark: unicodedata.combining(mark) > 0)
    return "".join(mark for _, run in runs for mark in sorted(run, key=unicodedata.combining))


def _is_shown(element: Element) -> bool:
    """Whether it is a web component that the server rendered, or an unclosed `svg` with text in it."""
    if element.tag == "template":
        return "shadowrootmode" in element.attrib
    return element.tag == "svg" and next(element.iter("p"), None) is not None


def _seam_after(element: Element) -> str:
    following = element.getnext()
    is_styled_apart = following is not None and following.get("class") not in (None, element.get("class"))
    return _SEAM if is_styled_apart else ""


def _with_seams_settled(text: str) -> str:
    """The text with a space at each seam where a capital starts a new word, as a credit after a caption."""
    first, *others = text.split(_SEAM)
    parts = [first]
    for part in filter(None, others):
        last = parts[-1][-1:]
        is_apart = part[0].isupper() and (last.islower() or last.isdigit() or last in _CLOSING)
        parts += (" ", part) if is_apart else (part,)
    return "".join(parts)


def _with_drop_caps_joined(lines: list[str], element: Element) -> list[str]:
    """The lines with each capital that has its own block joined to its word. A glossary's letters stay."""
    letters = {letter.text_content().strip() for letter in element.xpath(_DROP_CAPS)}
    joined: list[str] = []
    for line in lines:
        if joined and joined[-1] in letters and joined[-1].isupper() and line[0].islower():
            joined[-1] += line
        else:
            joined.append(line)
    return joined
