"""A page, decoded and parsed at most once."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from string import punctuation, whitespace
from typing import Any, TypeVar
from urllib.parse import quote

from lxml import etree
from lxml.html import HtmlComment
from lxml.html import HtmlElement as Element
from propcache.api import cached_property  # on Python 3.11, functools' lets one thread parse at a time
from w3lib.encoding import html_to_unicode

from airflow_provider_monitor.extract.dom.embedded_json import json_in_text, whole_scripts
from airflow_provider_monitor.extract.dom.scripted_text import show_scripted_text, unmask_addresses
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.page import BOX_ATTRIBUTE, Box, Page, Role
from airflow_provider_monitor.model.urls import host_of, resolve, same_site

__all__ = ["Element", "Html", "cached_on_element", "parse_markup"]

_Answer = TypeVar("_Answer")

# lxml throws away what follows `</html>`, and glues the words around `</br>` or a stray `</p>`.
_MISREAD_TAG = re.compile(
    rb"""</(?:(?:html|body|(br))\s*/?>|(p)>(?=[^\s<"'`\\]|<(?:[abiu]|em|font|span|strong)[\s>]))""",
    re.IGNORECASE,
)
# lxml.html would call Python for each element that is touched, only to give forms a class of their own.
_CLASSES = etree.ElementDefaultClassLookup(element=Element, comment=HtmlComment)
_HEAD_TAGS = frozenset({"title", "meta", "link", "base", "script", "style", "noscript", "template"})
_COMMON_ATTRIBUTES = frozenset(
    """class id href rel target role type name value tabindex width height d fill viewbox xmlns aria-label
    aria-hidden aria-expanded data-testid""".split()  # noqa: SIM905
)
_AS_WRITTEN = punctuation + whitespace
_BOX = re.compile(f' {BOX_ATTRIBUTE}="[^"]*"')


def parse_markup(markup: str | bytes) -> Element:
    """The `html` element of a whole page, or one made around a fragment. Bytes must be valid UTF-8."""
    # Not through parsel's Selector, whose parser also builds a table of ids that nothing here reads.
    parser: Any = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    parser.set_element_class_lookup(_CLASSES)
    source = markup.encode(errors="replace") if isinstance(markup, str) else markup
    source = _MISREAD_TAG.sub(_as_browsers_read, source).replace(b"\0", b"")
    root: Element | None = etree.fromstring(source, parser) if source and not source.isspace() else None
    if root is None:
        return parse_markup("<html>")
    if any(error.type == etree.ErrorTypes.ERR_RESOURCE_LIMIT for error in parser.error_log):
        raise ExtractionError("the page nests its elements more than 2,048 levels deep")
    _end_head(root)
    return root


def _as_browsers_read(tag: re.Match[bytes]) -> bytes:
    return b"<br>" if tag[1] else b"</p> " if tag[2] else b""


def _end_head(root: Element) -> None:
    """Moves visible elements from the head to the body. lxml does so only for the tags of HTML 4."""
    head = root.find("head")
    visible = [] if head is None else [e for e in head.iterchildren(etree.Element) if e.tag not in _HEAD_TAGS]
    if visible:
        body = root.find("body")
        (etree.SubElement(root, "body") if body is None else body)[:0] = visible


def cached_on_element(question: Callable[[Element], _Answer]) -> Callable[[Element], _Answer]:
    """Caches a function's result on the element, for as long as anything refers to that element."""

    @wraps(question)
    def ask(element: Element) -> _Answer:
        known: dict[Any, _Answer] = element.__dict__
        if question not in known:
            known[question] = question(element)
        return known[question]

    return ask


class Html:
    """A page with its parsed tree. Several extractors share the tree, so none may change it."""

    def __init__(self, page: Page, encoding: str | None = None) -> None:
        self.page = page
        self._encoding = "utf-8" if page.rendered else encoding
        self._boxes: dict[Element, Box] = {}
        self._resolved: dict[str, str | None] = {}
        self.located: dict[str, list[Any]] = {}
        """What each locator found on the whole page, since several extractors ask the same."""

    def __reduce__(self) -> tuple[type["Html"], tuple[Page, str | None]]:
        """Pickles only the page, which another process parses for itself."""
        return Html, (replace(self.page, sent=b""), self._encoding)

    @property
    def url(self) -> str:
        return self.page.url

    @cached_property
    def _decoding(self) -> tuple[str, str]:
        """The encoding's name, and the text."""
        declared = f"text/html; charset={self._encoding}" if self._encoding else None
        return html_to_unicode(declared or self.page.headers.get("content-type"), self.page.body)

    @property
    def _decoded(self) -> str:
        return self._decoding[1]

    @cached_property
    def source(self) -> str:
        """The text that regular expressions run on. Line ends are `\\n`, as in a browser."""
        text = self._decoded.replace("\r\n", "\n")
        return _BOX.sub("", text) if self.page.rendered else text

    @cached_property
    def root(self) -> Element:
        (encoding, text), body = self._decoding, self.page.body
        is_plain_utf8 = encoding == "utf-8" and "\ufffd" not in text and not body.startswith(BOM_UTF8)
        root = parse_markup(body if is_plain_utf8 else text)  # which spares encoding it again
        if self.page.rendered:
            for element in root.xpath(f"//*[@{BOX_ATTRIBUTE}]"):
                numbers = re.findall(r"-?\d{1,9}", element.attrib.pop(BOX_ATTRIBUTE))
                if len(numbers) == len(Box._fields):
                    self._boxes[element] = Box(*map(int, numbers))
        elif self.page.role is not Role.LISTING:
            show_scripted_text(root, parse_markup)
        if "data-cfemail" in self._decoded:
            unmask_addresses(root)
        return root

    @cached_property
    def json(self) -> list[Any]:
        """The page itself if it is JSON, else the values in its scripts."""
        texts = [self._decoded] if re.match(r"\s*[\[{]", self._decoded) else whole_scripts(self.scripts)
        return [value for text in texts for value in json_in_text(text)]

    @cached_property
    def scripts(self) -> list[str]:
        return [text for script in self.root.iter("script") if (text := script.text)]

    @cached_property
    def attribute_names(self) -> dict[Element, list[str]]:
        """The attribute names of the body's elements, in page order, but for those with only common ones."""
        elements = (each for body in self.root.iterchildren("body") for each in body.iter("*"))
        return {each: names for each in elements if not _COMMON_ATTRIBUTES.issuperset(names := each.keys())}

    def carrying(self, names: frozenset[str]) -> list[Element]:
        """The body's elements that have any of these attributes, none of which may be a common one."""
        return [element for element, own in self.attribute_names.items() if not names.isdisjoint(own)]

    @cached_property
    def _base_url(self) -> str:
        base = self.root.find(".//base[@href]")
        return (base is not None and resolve(base.get("href", ""), self.url)) or self.url

    @cached_property
    def _positions(self) -> dict[Element, int]:
        return {element: position for position, element in enumerate(self.root.iter())}

    def resolve(self, reference: str | None) -> str | None:
        """The web address that a link on this page leads to."""
        if not reference or reference.isspace():
            return None
        if reference not in self._resolved:
            self._resolved[reference] = resolve(self._as_sent(reference), self._base_url)
        return self._resolved[reference]

    def is_on_site(self, url: str) -> bool:
        """Whether the URL is on this page's site, or on that of one of its editions in another country."""
        return any(same_site(url, own) for own in self._editions)

    @cached_property
    def _editions(self) -> list[str]:
        stated = (self.resolve(link.get("href")) for link in self.root.iterfind("head/link[@hreflang]"))
        return list({host_of(url): url for url in (self.url, *stated) if url}.values())

    def _as_sent(self, reference: str) -> str:
        """The address as a browser sends it: the path in UTF-8, but the query in the page's encoding."""
        if reference.isascii() or (encoding := self._decoding[0]).startswith("utf"):
            return reference
        address, hash_sign, fragment = reference.partition("#")
        path, mark, query = address.partition("?")
        with suppress(UnicodeError):
            query = quote(query.encode(encoding), safe=_AS_WRITTEN)
        return path + mark + query + hash_sign + fragment

    def position(self, element: Element) -> int | None:
        """The element's place in page order, or None if it belongs to another tree."""
        return self._positions.get(element)

    def box(self, element: Element) -> Box | None:
        """Where the element is on the screen, or None if it is hidden or the page was not rendered."""
        return self._boxes.get(element)
