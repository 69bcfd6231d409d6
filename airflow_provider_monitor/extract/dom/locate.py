"""Runs a locator (CSS, XPath, regex or JSON) over a page or a match. Regexes have a time limit."""

import json
import re
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from html import unescape
from typing import Any

import jmespath
import regex
from lxml import etree
from parsel import css2xpath
from propcache.api import cached_property

from airflow_provider_monitor.config.filters import Locator
from airflow_provider_monitor.extract.dom.embedded_json import json_in_text
from airflow_provider_monitor.extract.dom.html import Element, Html, parse_markup
from airflow_provider_monitor.extract.dom.text import clean, lines_of
from airflow_provider_monitor.model.errors import ExtractionError

REGEX_SECONDS = 2
_TIMED_REGEX = "urn:timed-regular-expressions"  # lxml's own `re:` functions have no time limit

_EXSLT = {"re": _TIMED_REGEX, "set": "http://exslt.org/sets"}
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>|<!--")
# Without its semicolon, `&copy=1` in a URL is a parameter and not a character.
_ENTITY = re.compile(r"&#?\w+;")
_SCRIPTED = re.compile(r"\s*(?:#?\s*$|javascript:)", re.IGNORECASE)
_NAVIGATION = re.compile(
    r"""(?:\blocation(?:\.href)?\s*=|\b(?:location\.(?:assign|replace)|window\.open)\()"""
    r"""\s*(["'])(?P<url>[^"']+)\1(?!\s*\+)"""
)


@dataclass
class Match:
    """One thing that a locator found: an element, a piece of text, or a JSON value."""

    element: Element | None = None
    text: str | None = None
    """An attribute or a text node, already decoded."""
    source: str | None = None
    """What a regex captured, or a JSON string. It may hold markup."""
    data: Any = None
    """A JSON value."""
    groups: Mapping[str, str] = field(default_factory=dict)
    """A regex's named groups."""
    whole: str | None = None
    """All that a regex matched."""

    @cached_property
    def tree(self) -> Element:
        """The element, or the markup parsed into a tree of its own."""
        if self.element is not None:
            return self.element
        return parse_markup(f"<body>{self.source or ''}")[-1]

    @property
    def has_markup(self) -> bool:
        """Whether `tree` is worth reading: the match is an element, or a string with tags in it."""
        is_string = not isinstance(self.data, dict | list)
        return self.element is not None or (is_string and bool(_TAG.search(self.source or "")))

    def markup(self) -> str:
        if self.element is not None:
            return etree.tostring(self.element, method="html", encoding="unicode", with_tail=False)
        return self.source or self.text or ""

    def lines(self) -> list[str]:
        if self.has_markup:
            return lines_of(self.tree)
        plain = self.text if self.text is not None else unescape(self.source or "")
        # A line end in JSON ends a paragraph. In a page's source it is only a space.
        return list(filter(None, map(clean, plain.splitlines() if self.data is not None else [plain])))

    def line(self) -> str:
        return " ".join(self.lines())

    def reference(self) -> str | None:
        """The URL that the match spells out, or that its link leads to. It may be relative."""
        if self.element is not None and self.element.tag == "a" and "href" in self.element.attrib:
            return destination_of(self.element)  # and not that of an unclosed link around it
        if self.has_markup:
            links = self.tree.xpath("descendant-or-self::*[@href] | ancestor::a[@href]")
            return destination_of(links[0] if links else self.tree)
        return self.text or _ENTITY.sub(lambda entity: unescape(entity[0]), self.source or "") or None


def locate(locator: Locator, html: Html, within: Match | None = None) -> list[Match]:
    """All matches, in page order."""
    if within:
        return _locate(locator, html, within)
    if (name := str(locator)) not in html.located:
        html.located[name] = _locate(locator, html, None)
    return list(html.located[name])


def links(locator: Locator, html: Html, within: Match | None = None) -> list[str]:
    """The web addresses that the matches lead to."""
    return [url for match in locate(locator, html, within) if (url := html.resolve(match.reference()))]


def select(css: str, element: Element) -> list[Element]:
    """The elements that a CSS selector matches, `element` itself included."""
    return [found for found in element.xpath(css2xpath(css)) if isinstance(found, Element)]


def destination_of(element: Element) -> str | None:
    """Where a click leads, as written. A card or a button may keep the address for a script."""
    href = element.get("href")
    if href and not _SCRIPTED.match(href):
        return href
    navigation = _NAVIGATION.search(f"{element.get('onclick', '')} {href}")
    return element.get("data-href") or element.get("data-url") or (navigation["url"] if navigation else href)


def find_all(pattern: str, text: str) -> list[regex.Match[str]]:
    """All matches of a regex from a config, within the time limit."""
    try:
        return list(regex.finditer(pattern, text, regex.DOTALL, timeout=REGEX_SECONDS))
    except TimeoutError:
        raise ExtractionError(f"the regex `{pattern}` ran for more than {REGEX_SECONDS} s") from None


def _locate(locator: Locator, html: Html, within: Match | None) -> list[Match]:
    if locator.regex:
        found = _by_regex(locator.regex, (within.whole or within.markup()) if within else html.source)
    elif path := locator.xpath or (locator.css and css2xpath(locator.css)):
        found = _by_xpath(path, within.tree if within else html.root, locator)
    else:
        found = [within] if within else [Match(data=value) for value in html.json]
    if locator.attr:
        values = (match.tree.get(locator.attr.lower()) for match in found)
        found = [Match(text=value) for value in values if value is not None]
    if locator.jmespath:
        found = [result for match in found for result in _by_json(locator.jmespath, match)]
    return found


def _by_regex(pattern: str, text: str) -> list[Match]:
    return [
        Match(
            source=" ".join(filter(None, found.groups())) if found.re.groups else found[0],
            groups={name: value for name, value in found.groupdict().items() if value},
            whole=found[0],
        )
        for found in find_all(pattern, text)
    ]


def _by_xpath(path: str, scope: Element, locator: Locator) -> list[Match]:
    if path.startswith("//") and scope.getparent() is not None:
        path = f".{path}"  # inside a card, people mean the card and not the whole page
    functions = _exslt_functions() if "re:" in path else None
    try:
        results = scope.xpath(path, namespaces=_EXSLT, extensions=functions, smart_strings=False)
    except TimeoutError:
        raise ExtractionError(f"the regex in `{locator}` ran for more than {REGEX_SECONDS} s") from None
    except (etree.XPathError, regex.error, TypeError) as error:
        raise ExtractionError(f"`{locator}` cannot be evaluated: {error}") from None
    if not isinstance(results, list):
        results = [f"{results:g}" if isinstance(results, float) else results] if results else []
    return [
        Match(element=each) if isinstance(each, Element) else Match(text=str(getattr(each, "text", each)))
        for each in results
    ]


def _exslt_functions() -> dict[tuple[str, str], Callable[..., object]]:
    """EXSLT's `test`, `match` and `replace`, with one time limit for all their calls in an XPath."""
    deadline = time.monotonic() + REGEX_SECONDS

    def options(flags: str) -> dict[str, Any]:
        return {"flags": regex.I if "i" in flags else 0, "timeout": max(deadline - time.monotonic(), 0)}

    def match(_: object, value: object, pattern: str, flags: str = "") -> list[str]:
        if "g" in flags:
            return [found[0] for found in regex.finditer(pattern, _string(value), **options(flags))]
        found = regex.search(pattern, _string(value), **options(flags))
        return [found[0], *found.groups("")] if found else []

    def replace(_: object, value: object, pattern: str, flags: str, by: str) -> str:
        return regex.sub(pattern, by, _string(value), count=0 if "g" in flags else 1, **options(flags))

    return {
        (_TIMED_REGEX, "test"): lambda *arguments: bool(match(*arguments)),
        (_TIMED_REGEX, "match"): match,
        (_TIMED_REGEX, "replace"): replace,
    }


def _string(value: object) -> str:
    first = next(iter(value), "") if isinstance(value, list) else value
    return str(first.text_content() if isinstance(first, Element) else first)


def _by_json(expression: str, match: Match) -> Iterator[Match]:
    if match.data is not None:
        values = [match.data]
    else:
        values = list(json_in_text(match.text or match.source or match.tree.text_content()))
    for value in values:
        try:
            result = jmespath.search(expression, value)
        except jmespath.exceptions.JMESPathTypeError:
            continue  # a page holds many JSON values, and the expression is meant for one of them
        except jmespath.exceptions.JMESPathError as error:
            raise ExtractionError(f"`json: {expression}` cannot be evaluated: {error}") from None
        for item in result if isinstance(result, list) else [result]:
            if item is not None:
                source = item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)
                yield Match(data=item, source=source)
