"""Decides what, inside an article's containers, is boilerplate or only leads to other pages."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from lxml import etree

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.images import is_image_file
from airflow_provider_monitor.extract.dom.names import HEADINGS
from airflow_provider_monitor.extract.dom.roles import (
    FLOW_TAGS,
    has_input,
    has_picture,
    has_tag,
    is_boilerplate,
    is_dateline,
    is_invisible,
    is_leaf,
    is_player,
    may_hold_text,
)
from airflow_provider_monitor.extract.dom.text import BLOCK_TAGS, line_of
from airflow_provider_monitor.extract.dom.tree import lineage, parent_of
from airflow_provider_monitor.extract.gallery.captions import (
    holds_caption,
    is_caption,
    is_credit,
    is_own_figure,
)
from airflow_provider_monitor.extract.vocabulary import phrases
from airflow_provider_monitor.extract.vocabulary.credits import AGENCY
from airflow_provider_monitor.extract.vocabulary.sentences import ends_a_sentence, word_count

# In characters.
_LONGEST_CONJUNCTION = 5  # an "and" between two links
_LONGEST_LINK_LABEL = 25  # "Read also:", "More on this:"
_SHORTEST_HEADLINE = 25
_LONGEST_LABEL = 30  # "Advertisement", "Share this", "Continue below"
_LONGEST_TIMESTAMP = 50
_LONGEST_APPEAL = 300
_LONGEST_CONSENT_REQUEST = 700

_MOSTLY = 0.8
_MAX_DEPTH = 30  # boxes; each is read whole, and tags that are never closed nest hundreds deep
_PICTURES_BESIDE = etree.XPath("(. | preceding-sibling::*[1])/descendant-or-self::img")
_LISTS = ("ul", "ol")


@dataclass(frozen=True)
class BoilerplateFilter:
    """Finds the boilerplate among an article's paragraphs."""

    html: Html
    trusted: Container[Element]
    """The article's ordinary paragraphs and their ancestors. These are never dropped for their names."""
    is_ignored: Callable[[Element], bool] = lambda _: False
    """Whether an element and its descendants need no check."""

    def inside(self, container: Element) -> Iterator[Element]:
        """The outermost pieces of boilerplate in the container."""
        waiting = [] if self.is_ignored(container) else _children(container, in_text=False, depth=0)
        while waiting:
            element, in_text, depth = waiting.pop()
            if self.is_ignored(element):
                continue
            in_text = in_text or _is_in_sentence(element)
            if _interrupts_text(element) if in_text else self._is_dropped(element):
                yield element
            elif depth < _MAX_DEPTH:
                waiting += _children(element, in_text, depth + (element not in self.trusted))

    def above(self, headline: Element, container: Element) -> Iterator[Element]:
        """The breadcrumbs and labels before the headline. Of the article, only captions stand there."""
        for box in takewhile(lambda box: box is not container, lineage(headline)):
            earlier = filter(may_hold_text, box.itersiblings("*", preceding=True))
            yield from (e for e in earlier if not (e in self.trusted or is_caption(e) or holds_caption(e)))

    def _is_dropped(self, element: Element) -> bool:
        if element in self.trusted:
            is_line = element.tag in _LISTS or is_leaf(element)
            return is_line and _is_boilerplate_line(element, line_of(element), self.html)
        if is_invisible(element) or is_credit(element):
            return True
        if is_caption(element):
            return False
        if is_boilerplate(element):
            return not is_own_figure(element)
        check = _is_boilerplate_block if element.tag in FLOW_TAGS else _is_boilerplate_box
        return check(element, self.html)


def is_link_line(element: Element, html: Html) -> bool:
    """Whether it is little but links to the site's other pages. Links to other sites are sources."""
    if element.tag in _LISTS:
        items = [item for item in element.findall("li") if line_of(item)]
        return sum(is_link_line(item, html) for item in items) > _MOSTLY * len(items)
    links = _internal_links(element, html)
    if not links:
        return False
    text, last, linked = line_of(element), line_of(links[-1]), _text_length(links)
    if element.tag == "p" and text.endswith(".") and not last.endswith("."):
        return False
    ends_in_headline = text.endswith(last) and len(last) >= _SHORTEST_HEADLINE and not last.endswith(".")
    return linked > _MOSTLY * len(text) or (ends_in_headline and len(text) - linked <= _LONGEST_LINK_LABEL)


def is_link_box(box: Element, text: str, html: Html) -> bool:
    """Whether it lists several of the site's pages, perhaps with a heading or a date for each."""
    links = _internal_links(box, html)
    return len(links) > 1 and 2 * _text_length(links) > len(text)


def is_teaser_card(box: Element, html: Html) -> bool:
    """Whether its heading leads to another story, or it is one link with a picture and a headline."""
    return any(_is_headline(link, box) and _is_internal(link, html) for link in box.iter("a"))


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


def _children(parent: Element, in_text: bool, depth: int) -> list[tuple[Element, bool, int]]:
    """The children from last to first, each with whether it is inside running text, and its depth."""
    children = list(filter(may_hold_text, parent.iterchildren("*", reversed=True)))
    in_text = in_text or (bool(children) and _is_running_text(parent))
    return [(child, in_text, depth) for child in children]


def _is_running_text(element: Element) -> bool:
    if element.tag == "table":  # one that holds the headline or other tables lays out a page
        return next(element.iterdescendants("table", "h1"), None) is None
    return element.tag in FLOW_TAGS or is_caption(element)


def _is_in_sentence(element: Element) -> bool:
    """Whether it is inline among text. Some sites write paragraphs straight into a `div`."""
    is_emphasis = element.tag in ("b", "strong", "i", "em")
    return is_emphasis or (element.tag not in BLOCK_TAGS and any(_texts_beside(element)))


def _texts_beside(element: Element) -> tuple[str, str]:
    earlier = element.getprevious()
    before = parent_of(element).text if earlier is None else earlier.tail
    return (before or "").strip(), (element.tail or "").strip()


def _interrupts_text(element: Element) -> bool:
    """Whether it is boilerplate inside running text, where `date` and `author` name parts of a sentence."""
    if element.tag == "button" and all(_texts_beside(element)):  # a name that opens a card
        return False
    if element.tag in ("div", "section", "aside", "nav", "form", "button") and is_boilerplate(element):
        return not is_own_figure(element)
    return is_invisible(element) or (is_credit(element) and not _is_agency_in_sentence(element))


def _is_agency_in_sentence(element: Element) -> bool:
    """Whether it is an agency's name right after a word, as in `the head of <em>Reuters</em>`."""
    return bool(re.fullmatch(AGENCY, line_of(element))) and _texts_beside(element)[0][-1:].isalpha()


def _is_boilerplate_line(element: Element, text: str, html: Html) -> bool:
    is_label = phrases.is_advert_label(text) or phrases.is_cross_reference(text)
    return is_label or is_link_line(element, html) or is_appeal(element, text)


def _is_boilerplate_block(block: Element, html: Html) -> bool:
    if block.tag in ("table", "pre"):
        return False
    if block.tag == "blockquote":  # blog engines embed their other posts as quotations
        return is_link_line(block, html)
    if block.tag in HEADINGS and (under := block.getnext()) is not None and under.tag in _LISTS:
        return is_link_line(under, html)  # a heading is dropped with its list
    text = line_of(block)
    return (block.tag == "p" and _is_timestamp(block, text)) or _is_boilerplate_line(block, text, html)


def _is_boilerplate_box(box: Element, html: Html) -> bool:
    if is_teaser_card(box, html):
        return True
    if holds_caption(box) or has_tag(box, "table", "blockquote"):
        return False
    text = line_of(box)
    if has_tag(box, "button") and len(text) <= _LONGEST_CONSENT_REQUEST and phrases.CONSENT.search(text):
        return True
    return (
        is_player(box)
        or has_input(box)
        or _is_boilerplate_line(box, text, html)
        or is_link_box(box, text, html)
        or (_links_within_page(box, text) and not has_tag(box, *HEADINGS))
        or (not has_tag(box, *FLOW_TAGS) and (_is_timestamp(box, text) or _is_label(box, text)))
    )


def _is_timestamp(element: Element, text: str) -> bool:
    """Whether it is a time of update or a clock, which would make each download a new revision."""
    return len(text) <= _LONGEST_TIMESTAMP and is_dateline(element)


def _is_label(box: Element, text: str) -> bool:
    """Whether it is a few words that are no sentence. Beside a picture, they are its caption."""
    is_initial = len(text) == 1 and text.isupper() and box.tag == "span"
    is_sentence = ends_a_sentence(text) and not text.endswith("..") and word_count(text) > 1
    return 0 < len(text) < _LONGEST_LABEL and not (is_initial or is_sentence or _PICTURES_BESIDE(box))


def _links_within_page(box: Element, text: str) -> bool:
    """Whether it only leads to places on this page, like a table of contents or a link past a video."""
    jumps = [link for link in box.iter("a") if link.get("href", "").startswith("#")]
    return _text_length(jumps) > _MOSTLY * len(text)


def _is_headline(link: Element, box: Element) -> bool:
    if box.tag == "article" or has_tag(link, *HEADINGS):
        return True
    heading = next(link.iterancestors(*HEADINGS), None)
    if heading is not None:
        return line_of(heading, {link}) in ("", line_of(link))  # screen readers may get it twice
    is_card = has_picture(link) and next(link.iterancestors("figure"), None) is None
    return is_card and len(line_of(link)) >= _SHORTEST_HEADLINE


def _internal_links(element: Element, html: Html) -> list[Element]:
    return [link for link in element.iter("a") if _is_internal(link, html)]


def _is_internal(link: Element, html: Html) -> bool:
    """Whether it leads to another page of the same site."""
    reference = link.get("href", "#")
    url = None if reference.startswith("#") or is_image_file(reference) else html.resolve(reference)
    return url is not None and url != html.url and html.is_on_site(url)


def _text_length(elements: Iterable[Element]) -> int:
    return sum(len(line_of(element)) for element in elements)
