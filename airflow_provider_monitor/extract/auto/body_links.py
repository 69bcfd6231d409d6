"""Tells the parts of a page that send the reader elsewhere from sentences that hold a link."""

import re

from airflow_provider_monitor.extract.auto.body_signals import HEADINGS, has_picture
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.images import is_image_file
from airflow_provider_monitor.extract.text import line_of

_MOSTLY = 0.8
_LONGEST_LABEL = 25  # characters: "Read also:", "More on this:"
_SHORTEST_HEADLINE = 25
_LONGEST_APPEAL = 300
_COMMON_LABELS = frozenset({"www", "m", "en", "news", "co", "com", "org", "net", "gov", "ac"})
_APPEAL = re.compile(
    r"newsletter|subscribe|sign up|follow us|whatsapp|telegram|google news|abonn|suscr[ií]b", re.IGNORECASE
)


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
    return linked > _MOSTLY * len(text) or (ends_in_headline and len(text) - linked <= _LONGEST_LABEL)


def is_teaser(box: Element, html: Html) -> bool:
    """A box whose heading leads to another story, or a card that is one link."""
    return any(_is_headline(link, box) for link in _inward_links(box, html))


def is_appeal(element: Element) -> bool:
    """A call to sign up or follow. Among paragraphs it stands out by its type."""
    if next(element.iter("a", "button"), None) is None:
        return False
    text = line_of(element)
    if len(text) > _LONGEST_APPEAL or not _APPEAL.search(text):
        return False
    set_apart = set(element.iter("em", "i", "strong", "b", "a"))
    return element.tag != "p" or not line_of(element, set_apart).strip(" .")


def _is_headline(link: Element, box: Element) -> bool:
    if box.tag == "article" or next(link.iter(*HEADINGS), None) is not None:
        return True
    heading = next(link.iterancestors(*HEADINGS), None)
    if heading is not None:
        return line_of(heading) == line_of(link)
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
