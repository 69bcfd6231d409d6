"""Recognises links to other stories, appeals to the reader, and boilerplate inside a sentence."""

import re
from collections.abc import Iterable

from airflow_provider_monitor.extract.article.auto.marks import is_heading_button
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.images import is_image_file
from airflow_provider_monitor.extract.dom.names import HEADINGS
from airflow_provider_monitor.extract.dom.roles import (
    has_picture,
    has_tag,
    is_for_screen_readers,
    is_invisible,
)
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import parent_of
from airflow_provider_monitor.extract.gallery.captions import is_credit
from airflow_provider_monitor.extract.vocabulary import phrases
from airflow_provider_monitor.extract.vocabulary.credits import AGENCY
from airflow_provider_monitor.extract.vocabulary.sentences import ends_a_sentence

# In characters.
_LONGEST_CONJUNCTION = 5  # an "and" between two links
_LONGEST_LINK_LABEL = 25  # "Read also:", "More on this:"
SHORTEST_HEADLINE = 25
_LONGEST_APPEAL = 300
_SHORTEST_FOLDED = 100

MOSTLY = 0.8
PERMALINK = re.compile(r"(?:\?[^#]*)?#.")
"""A reference to a place in the same page, such as a post of a live blog."""
_ORIGIN = re.compile(r"https?://[^/?#]+")
_LISTS = ("ul", "ol")


def is_link_line(element: Element, html: Html) -> bool:
    """Whether it is little but links to the site's other pages. Links to other sites are sources."""
    if element.tag in _LISTS:
        items = [item for item in element.findall("li") if line_of(item)]
        return sum(is_link_line(item, html) for item in items) > MOSTLY * len(items)
    links = _internal_links(element, html)
    if not links:
        return False
    text, last, linked = line_of(element), line_of(links[-1]), _text_length(links)
    if element.tag == "p" and text.endswith(".") and not last.endswith("."):
        return False
    ends_in_headline = text.endswith(last) and len(last) >= SHORTEST_HEADLINE and not last.endswith(".")
    return linked > MOSTLY * len(text) or (ends_in_headline and len(text) - linked <= _LONGEST_LINK_LABEL)


def is_link_box(box: Element, text: str, html: Html) -> bool:
    """Whether it lists several of the site's pages, perhaps with a heading or a date for each."""
    links = _internal_links(box, html)
    return len(links) > 1 and 2 * _text_length(links) > len(text)


def is_teaser_card(box: Element, html: Html) -> bool:
    """Whether its heading leads to another story, or it is one link with a picture and a headline."""
    return any(_is_headline(link, box) and is_internal(link, html) for link in box.iter("a"))


def is_appeal(element: Element, text: str) -> bool:
    """Whether it asks the reader to sign up or follow. A paragraph must say so, or be all emphasis."""
    if len(text) > _LONGEST_APPEAL or not has_tag(element, "a", "button"):
        return False
    if phrases.CALL_TO_ACTION.search(text):
        return True
    if not phrases.CHANNEL.search(text):
        return False
    emphasised = set(element.iter("em", "i", "strong", "b", "a"))
    return element.tag != "p" or len(line_of(element, emphasised)) <= _LONGEST_CONJUNCTION


def _texts_beside(element: Element) -> tuple[str, str]:
    earlier = element.getprevious()
    before = parent_of(element).text if earlier is None else earlier.tail
    return (before or "").strip(), (element.tail or "").strip()


def interrupts_text(element: Element) -> bool:
    """Whether it is boilerplate inside running text, where `date` and `author` name parts of a sentence."""
    if element.tag == "button":
        is_in_sentence = all(_texts_beside(element))  # as a name that opens a card is
        return not (is_in_sentence or is_heading_button(element))
    if is_invisible(element):
        return not _is_folded_rest(element)
    return is_credit(element) and not _is_agency_in_sentence(element)


def _is_folded_rest(element: Element) -> bool:
    """Whether it is the end of a paragraph, which "Read more" unfolds."""
    is_last = element.getnext() is None and not _texts_beside(element)[1] and parent_of(element).tag == "p"
    if not is_last or is_for_screen_readers(element):
        return False
    text = line_of(element)
    return len(text) >= _SHORTEST_FOLDED and ends_a_sentence(text)


def _is_agency_in_sentence(element: Element) -> bool:
    """Whether it is an agency's name right after a word, as in `the head of <em>Reuters</em>`."""
    return bool(re.fullmatch(AGENCY, line_of(element))) and _texts_beside(element)[0][-1:].isalpha()


def _is_headline(link: Element, box: Element) -> bool:
    if box.tag == "article" or has_tag(link, *HEADINGS):
        return True
    heading = next(link.iterancestors(*HEADINGS), None)
    if heading is not None:
        return line_of(heading, {link}) in ("", line_of(link))  # screen readers may get it twice
    is_card = has_picture(link) and next(link.iterancestors("figure"), None) is None
    return is_card and len(line_of(link)) >= SHORTEST_HEADLINE


def _internal_links(element: Element, html: Html) -> list[Element]:
    return [link for link in element.iter("a") if is_internal(link, html)]


def is_internal(link: Element, html: Html) -> bool:
    """Whether it leads to another page of the same site."""
    reference = link.get("href", "#")
    is_own = (
        reference.startswith("#")
        or PERMALINK.match(reference)
        or (reference != "/" and html.url.endswith(reference))
    )
    if is_own or is_image_file(reference):
        return False
    if reference.startswith("/") and not reference.startswith("//"):  # spares resolving most links
        return True
    origin = _ORIGIN.match(reference)
    url = html.resolve(origin[0] if origin else reference)
    return url is not None and html.is_on_site(url)


def _text_length(elements: Iterable[Element]) -> int:
    return sum(len(line_of(element)) for element in elements)
