"""Walks over a page's elements: what contains what, and where a click leads."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from airflow_provider_monitor.extract.dom.html import Element

_SIDE_TAGS = frozenset({"aside", "nav", "footer"})
_SIDEBAR_NAME = re.compile(r"(^|\s)(sidebar|complementary)(\s|$)", re.IGNORECASE)
_COLUMN_TAGS = frozenset({"section", "td"})
_COLUMN_NAME = re.compile(r"(?<![a-z])(col(umn)?|left|right|side(bar)?|rail|widget)(?![a-z])", re.IGNORECASE)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)

_FURNITURE_TAGS = frozenset({"nav", "footer", "aside", "button", "select"})
_UNSHOWN_TAGS = frozenset({"head", "script", "style", "noscript", "template", "svg", "iframe"})
_CONTENT_TAGS = frozenset({"html", "body", "main", "article"})  # these get classes such as `has-cookie-bar`
_BANNER_NAME = re.compile(r"cookie|consent|gdpr|onetrust|didomi|\bcmp\b")

_SCRIPTED = re.compile(r"\s*(?:#?\s*$|javascript:)", re.IGNORECASE)
_NAVIGATION = re.compile(
    r"""(?:\blocation(?:\.href)?\s*=|\b(?:location\.(?:assign|replace)|window\.open)\()"""
    r"""\s*(["'])(?P<url>[^"']+)\1(?!\s*\+)"""
)


def lineage(element: Element) -> Iterator[Element]:
    """The element, then its ancestors from the nearest."""
    yield element
    yield from element.iterancestors()


def is_within(element: Element, container: Element) -> bool:
    return container in lineage(element)


def holders(elements: Iterable[Element]) -> dict[Element, list[Element]]:
    """Everything that is or contains one of the elements, with those that it holds."""
    held = defaultdict(list)
    for element in elements:
        for holder in lineage(element):
            held[holder].append(element)
    return dict(held)


def story_counts(held: dict[Element, list[Element]]) -> Counter[Element]:
    """For the `holders` of links. A card may link to its story twice, by picture and by title."""
    return Counter({holder: len({a.get("href") or a for a in links}) for holder, links in held.items()})


def is_sidebar(element: Element) -> bool:
    return element.tag in _SIDE_TAGS or bool(_SIDEBAR_NAME.search(_names(element)))


def is_marked_column(element: Element) -> bool:
    return element.tag in _COLUMN_TAGS or bool(_COLUMN_NAME.search(_names(element)))


def is_marked_hidden(element: Element) -> bool:
    is_hidden = element.tag == "template" or element.get("hidden") is not None
    return is_hidden or bool(_HIDING_STYLE.search(element.get("style", "")))


def runs_right_to_left(element: Element) -> bool:
    return next(filter(None, (each.get("dir") for each in lineage(element))), "").lower() == "rtl"


def _names(element: Element) -> str:
    return " ".join(element.get(attribute, "") for attribute in ("class", "id", "role"))


def is_banner(element: Element) -> bool:
    """Whether the element is laid over the page, as a request for consent is."""
    if element.tag in _CONTENT_TAGS:
        return False
    if element.tag == "dialog" or element.get("role") in ("dialog", "alertdialog"):
        return True
    return bool(_BANNER_NAME.search(f"{element.get('id', '')} {element.get('class', '')}".lower()))


def own_elements(root: Element) -> Iterator[Element]:
    """In page order, and lazily: most questions are settled by a page's first paragraph."""
    pending = [root]
    while pending:
        element = pending.pop()
        tag = element.tag
        if (
            isinstance(tag, str)
            and tag not in _UNSHOWN_TAGS
            and tag not in _FURNITURE_TAGS
            and not is_banner(element)
        ):
            yield element
            pending.extend(reversed(element))


def direct_text(element: Element) -> str:
    """The text that is in the element and in none of its children."""
    return " ".join(filter(None, (element.text, *(child.tail for child in element)))).strip()


def destination_of(element: Element) -> str | None:
    """The address as written. A card or a button that is no real link keeps it for a script."""
    href = element.get("href")
    if href and not _SCRIPTED.match(href):
        return href
    navigation = _NAVIGATION.search(f"{element.get('onclick', '')} {href}")
    return element.get("data-href") or element.get("data-url") or (navigation["url"] if navigation else href)
