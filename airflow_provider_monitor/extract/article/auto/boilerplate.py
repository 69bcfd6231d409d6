"""Decides what, inside an article's container, is boilerplate or a link to elsewhere."""

from collections.abc import Container, Iterator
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
    is_boilerplate,
    is_dateline,
    is_invisible,
    is_leaf,
    is_player,
    may_hold_text,
)
from airflow_provider_monitor.extract.dom.text import BLOCK_TAGS, line_of
from airflow_provider_monitor.extract.gallery.captions import (
    holds_caption,
    is_caption,
    is_credit,
    is_own_figure,
)
from airflow_provider_monitor.extract.vocabulary.phrases import (
    asks_for_consent,
    is_advert_label,
    is_appeal,
    is_cross_reference,
)

_LONGEST_LABEL = 30  # characters: "Advertisement", "Share this", "Continue below"
_LONGEST_STAMP = 50
_DEEPEST_LOOK = 30  # boxes; each is read whole, and tags that are never closed nest hundreds deep
_PICTURES_BESIDE = etree.XPath("(. | preceding-sibling::*[1])/descendant-or-self::img")
_LISTS = ("ul", "ol")

_MOSTLY = 0.8
_LONGEST_LINK_LABEL = 25  # characters: "Read also:", "More on this:"
_SHORTEST_HEADLINE = 25
_COMMON_LABELS = frozenset({"www", "m", "en", "news", "co", "com", "org", "net", "gov", "ac"})


@dataclass(frozen=True)
class BoilerplateFilter:
    html: Html
    spine: Container[Element]
    """The article's ordinary paragraphs and all that holds them. No name condemns these."""
    settled: Container[Element] = ()
    """What needs no look."""

    def inside(self, container: Element) -> Iterator[Element]:
        """The outermost pieces of clutter."""
        waiting = [] if container in self.settled else _children(container, in_text=False, depth=0)
        while waiting:
            element, in_text, depth = waiting.pop()
            if element in self.settled:
                continue
            in_text = in_text or _in_sentence(element)
            if self._interrupts_text(element) if in_text else self._is_clutter(element):
                yield element
            elif depth < _DEEPEST_LOOK:
                waiting += _children(element, in_text, depth + (element not in self.spine))

    def above(self, headline: Element, container: Element) -> Iterator[Element]:
        """Breadcrumbs and labels. Of the article, only its picture comes before its headline."""
        for holder in takewhile(
            lambda holder: holder is not container, (headline, *headline.iterancestors())
        ):
            earlier = filter(may_hold_text, holder.itersiblings("*", preceding=True))
            yield from (e for e in earlier if not (e in self.spine or is_caption(e) or holds_caption(e)))

    def _interrupts_text(self, element: Element) -> bool:
        """Inside a sentence, list, table or quotation, `date` and `author` name parts of what is said."""
        if element.tag == "button" and all(_texts_beside(element)):  # a name that opens a card
            return False
        if element.tag in ("div", "section", "aside", "nav", "form", "button") and is_boilerplate(element):
            return not is_own_figure(element)
        return is_invisible(element) or is_credit(element)

    def _is_clutter(self, element: Element) -> bool:
        if element in self.spine:
            return (element.tag in _LISTS or is_leaf(element)) and self._is_stray_line(
                element, line_of(element)
            )
        if is_invisible(element) or is_credit(element):
            return True
        if is_caption(element):
            return False
        if is_boilerplate(element):
            return not is_own_figure(element)
        return self._is_stray_text(element) if element.tag in FLOW_TAGS else self._is_stray_box(element)

    def _is_stray_text(self, element: Element) -> bool:
        if element.tag in ("table", "pre"):
            return False
        if element.tag == "blockquote":  # blog engines embed their other posts so
            return is_pointer(element, self.html)
        under, text = element.getnext(), line_of(element)
        if element.tag in HEADINGS and under is not None and under.tag in _LISTS:
            return is_pointer(under, self.html)  # it goes where its list goes
        return (element.tag == "p" and _is_stamp(element, text)) or self._is_stray_line(element, text)

    def _is_stray_line(self, element: Element, text: str) -> bool:
        if is_advert_label(text) or is_cross_reference(text):
            return True
        return is_pointer(element, self.html) or is_appeal(element, text)

    def _is_stray_box(self, box: Element) -> bool:
        if is_teaser_card(box, self.html):
            return True
        if holds_caption(box) or next(box.iter("table", "blockquote"), None) is not None:
            return False
        text = line_of(box)
        if is_player(box) or has_input(box) or asks_for_consent(box, text):
            return True
        if self._is_stray_line(box, text) or is_link_box(box, text, self.html):
            return True
        if next(box.iter(*HEADINGS), None) is None and is_signpost(box, text):
            return True
        return next(box.iter(*FLOW_TAGS), None) is None and (_is_stamp(box, text) or _is_label(box, text))


def _children(parent: Element, in_text: bool, depth: int) -> list[tuple[Element, bool, int]]:
    """Last first, each with whether it is inside running text."""
    children = list(filter(may_hold_text, parent.iterchildren("*", reversed=True)))
    in_text = in_text or (bool(children) and _is_text(parent))
    return [(child, in_text, depth) for child in children]


def _is_text(element: Element) -> bool:
    """A table that holds the headline or other tables lays out a page."""
    if element.tag == "table":
        return next(element.iterdescendants("table", "h1"), None) is None
    return element.tag in FLOW_TAGS or is_caption(element)


def _in_sentence(element: Element) -> bool:
    """Some sites write paragraphs straight into a `div`, with `br` between them."""
    if element.tag in BLOCK_TAGS:
        return False
    return element.tag in ("b", "strong", "i", "em") or any(_texts_beside(element))


def _texts_beside(element: Element) -> tuple[str, str]:
    earlier = element.getprevious()
    before = next(element.iterancestors()).text if earlier is None else earlier.tail
    return (before or "").strip(), (element.tail or "").strip()


def _is_stamp(element: Element, text: str) -> bool:
    """A time of update, or a clock, would make each reading a new revision."""
    return len(text) <= _LONGEST_STAMP and is_dateline(element)


def _is_label(box: Element, text: str) -> bool:
    """A few loose words. Beside a picture they are its caption."""
    is_initial = len(text) == 1 and text.isupper() and box.tag == "span"
    is_sentence = " " in text and text.endswith(".") and not text.endswith("..")
    return 0 < len(text) < _LONGEST_LABEL and not (is_initial or is_sentence or _PICTURES_BESIDE(box))


def is_pointer(element: Element, html: Html) -> bool:
    """It is little but links to the site's other pages. Links to other sites are sources, or the subject."""
    if element.tag in ("ul", "ol"):
        items = [item for item in element.findall("li") if line_of(item)]
        return sum(is_pointer(item, html) for item in items) > _MOSTLY * len(items)
    links = _inward_links(element, html)
    if not links:
        return False
    text, last = line_of(element), line_of(links[-1])
    if element.tag == "p" and text.endswith(".") and not last.endswith("."):
        return False
    linked = sum(len(line_of(link)) for link in links)
    ends_in_headline = text.endswith(last) and len(last) >= _SHORTEST_HEADLINE and not last.endswith(".")
    return linked > _MOSTLY * len(text) or (ends_in_headline and len(text) - linked <= _LONGEST_LINK_LABEL)


def is_teaser_card(box: Element, html: Html) -> bool:
    """A box whose heading leads to another story, or a card that is one link."""
    return any(_is_headline(link, box) for link in _inward_links(box, html))


def is_signpost(box: Element, text: str) -> bool:
    """It only leads to places on this page: a table of contents, a way past a video."""
    jumps = [link for link in box.iter("a") if link.get("href", "").startswith("#")]
    return bool(jumps) and sum(len(line_of(link)) for link in jumps) > _MOSTLY * len(text)


def is_link_box(box: Element, text: str, html: Html) -> bool:
    """Several of the site's pages, with a heading or a date to each."""
    links = _inward_links(box, html)
    return len(links) > 1 and 2 * sum(len(line_of(link)) for link in links) > len(text)


def _is_headline(link: Element, box: Element) -> bool:
    if box.tag == "article" or next(link.iter(*HEADINGS), None) is not None:
        return True
    heading = next(link.iterancestors(*HEADINGS), None)
    if heading is not None:
        return line_of(heading, {link}) in ("", line_of(link))  # screen readers may get it twice
    is_own_figure = next(link.iterancestors("figure"), None) is not None
    return has_picture(link) and not is_own_figure and len(line_of(link)) >= _SHORTEST_HEADLINE


def _inward_links(element: Element, html: Html) -> list[Element]:
    return [link for link in element.iter("a") if _leads_inward(link.get("href", "#"), html)]


def _leads_inward(reference: str, html: Html) -> bool:
    url = None if reference.startswith("#") or is_image_file(reference) else html.resolve(reference)
    return url is not None and url != html.url and not _site_words(url).isdisjoint(_site_words(html.url))


def _site_words(url: str) -> set[str]:
    """What `sport.daily.co.uk` and `www.daily.com` have in common."""
    *labels, last = url.split("/")[2].split(".")
    return {label for label in labels if label not in _COMMON_LABELS} or {last}
