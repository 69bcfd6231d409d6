"""What a page says itself, apart from the menus and banners that every page of its site has."""

import re
from collections.abc import Iterator

from airflow_provider_monitor.extract.html import Element

_FURNITURE_TAGS = frozenset({"nav", "footer", "aside", "button", "select"})
_UNSHOWN_TAGS = frozenset({"head", "script", "style", "noscript", "template", "svg", "iframe"})
_CONTENT_TAGS = frozenset({"html", "body", "main", "article"})  # these get classes such as `has-cookie-bar`
_BANNER_NAME = re.compile(r"cookie|consent|gdpr|onetrust|didomi|\bcmp\b")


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
