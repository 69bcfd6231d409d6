"""Recognises the captions of an article's own pictures."""

import re

from lxml import etree

from airflow_provider_monitor.extract.auto.body_signals import has_picture
from airflow_provider_monitor.extract.captions import CAPTION_NAME, CREDIT_NAME, is_marked_credit
from airflow_provider_monitor.extract.html import Element, cached_on_element
from airflow_provider_monitor.extract.images import is_image_file
from airflow_provider_monitor.extract.names import is_named
from airflow_provider_monitor.extract.text import clean, line_of

_NO_NEWS_PICTURE = re.compile(r"\b(?:ad|advert\w*|sponsor\w*|promo\w*|related\w*|authors?|bio|byline)\b")
_AUTHOR_CARD = etree.XPath("boolean(.//address | .//a[@rel='author'])")
_LONGEST_CREDIT = 60  # characters
_FRAME_DEPTH = 3  # levels from a caption up to what also holds its picture


@cached_on_element
def is_caption(element: Element) -> bool:
    """A name such as `caption` is also given to a picture's frame, and to any small print."""
    if element.tag == "figcaption":
        return not _AUTHOR_CARD(element)
    if not is_named(element, CAPTION_NAME) or has_picture(element):
        return False
    return any(map(has_picture, list(element.iterancestors())[:_FRAME_DEPTH]))


def holds_caption(element: Element) -> bool:
    return any(map(is_caption, element.iterdescendants("*")))


def is_credit(element: Element) -> bool:
    """Some sites give this name to the whole caption, which is longer, or is a `figcaption`."""
    if not len(element) and not (element.tail or "").strip() and is_marked_credit(clean(element.text or "")):
        return not clean(element.text or "").endswith(":")
    if element.tag == "figcaption" or not is_named(element, CREDIT_NAME):
        return False
    text = line_of(element)
    is_short = len(text) <= _LONGEST_CREDIT or text.startswith(("©", "Copyright"))
    return is_short and element.find(".//figcaption") is None


def is_own_figure(box: Element) -> bool:
    """A captioned picture that leads nowhere is the article's, even in a button or a `sidebar`."""
    if is_named(box, _NO_NEWS_PICTURE) or not has_picture(box):
        return False
    references = (link.get("href", "#") for link in box.iter("a"))
    return all(href.startswith("#") or is_image_file(href) for href in references) and holds_caption(box)
