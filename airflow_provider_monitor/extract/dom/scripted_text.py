"""Puts into a page's tree the text that the simplest scripts would show, which needs no browser.

These unmask an address, write a fixed string, or fill an empty box with a string or a template.
"""

import re
from collections.abc import Callable
from contextlib import suppress

from lxml import etree
from lxml.html import HtmlElement as Element

from airflow_provider_monitor.extract.dom.script_literals import STRING, literal_at

_Parser = Callable[[str], Element]

_STRINGS = rf"{STRING}(?:\s*\+\s*{STRING})*+"
_WRITE = re.compile(rf"document\.write(?:ln)?\(\s*({_STRINGS})\s*\)", re.DOTALL)
# An element by its id, which is also the name of a variable.
_BY_ID = (
    r"""(?:(?:document\.(?:getElementById|querySelector)|\$|jQuery)\(\s*["']#?)?([\w-]++)(?:["']\s*\))?"""
)
_FILL = re.compile(
    rf"{_BY_ID}\.(?:innerHTML\s*=|html\()\s*"
    rf"(?:({_STRINGS})|{_BY_ID}\.(?:innerHTML|textContent|value|text(?:\(\))?|html\(\)))\s*\)?",
    re.DOTALL,
)
_BETWEEN_STATEMENTS = re.compile(r"(?:[\s;]|<!--|(?://\s*)?-->)*+")
# What another script has yet to finish, or what is no text.
_UNFINISHED = re.compile(r"<(?:script|iframe|style|link|object|embed)|\{\{|\$\{|<%", re.IGNORECASE)
_SHORTEST_FILLING = 200  # characters; less may be a notice that stands in until the text arrives


def show_scripted_text(root: Element, parse: _Parser) -> None:
    """Changes the tree as those scripts would. One that does anything else is left to the browser."""
    for script in [each for body in root.iterchildren("body") for each in body.iter("script")]:
        code = "" if "src" in script.attrib or "json" in script.get("type", "") else script.text or ""
        if written := _statements(_WRITE, code):
            markup = "".join(literal_at(each[1], 0)[0] for each in written)
            _write(script, markup, parse)
        for each in _statements(_FILL, code):
            _fill(root, each, parse)


def unmask_addresses(root: Element) -> None:
    """Restores what Cloudflare took for e-mail addresses. Names such as `Jazz@Quay` are among them."""
    for mask in root.xpath("//*[@data-cfemail]"):
        with suppress(ValueError):
            key, *masked = bytes.fromhex(mask.get("data-cfemail"))
            mask.text = bytes(byte ^ key for byte in masked).decode()
            mask[:], mask.tag = [], "span"
            mask.attrib.clear()


def _statements(shape: re.Pattern[str], code: str) -> list[re.Match[str]]:
    """The script's statements, if all have this shape."""
    found: list[re.Match[str]] = []
    while gap := _BETWEEN_STATEMENTS.match(code, found[-1].end() if found else 0):
        if gap.end() == len(code):
            return found
        if not (statement := shape.match(code, gap.end())):
            break
        found.append(statement)
    return []


def _write(script: Element, markup: str, parse: _Parser) -> None:
    if _UNFINISHED.search(markup):
        return
    written = _fragment(markup, parse)
    if written.text_content().strip():
        script.addprevious(written)
        _unwrap(written)


def _fill(root: Element, statement: re.Match[str], parse: _Parser) -> None:
    box_id, string, template_id = statement.groups()
    box, template = root.get_element_by_id(box_id, None), root.get_element_by_id(template_id or "", None)
    if string:
        markup = literal_at(string, 0)[0]
    elif template is not None and template.tag in ("script", "template", "textarea"):
        inner = (etree.tostring(child, method="html", encoding="unicode") for child in template)
        markup = (template.text or "") + "".join(inner)
    else:
        return
    if box is None or _UNFINISHED.search(markup):
        return
    filling = _fragment(markup, parse)
    if len(box.text_content().strip()) < _SHORTEST_FILLING <= len(filling.text_content()):
        box.text, box[:] = None, [filling]
        _unwrap(filling)


def _unwrap(fragment: Element) -> None:
    # `drop_tag` would fail on text with control characters.
    fragment.tag = "monitor-fragment"
    etree.strip_tags(fragment.xpath("..")[0], fragment.tag)


def _fragment(markup: str, parse: _Parser) -> Element:
    return parse(f"<body>{markup}")[-1]
