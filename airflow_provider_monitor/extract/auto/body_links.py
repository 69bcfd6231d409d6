"""Tells the parts of a page that send the reader elsewhere from sentences that hold a link."""

from airflow_provider_monitor.extract.auto.body_signals import has_picture
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.images import is_image_file
from airflow_provider_monitor.extract.names import HEADINGS
from airflow_provider_monitor.extract.text import line_of

_MOSTLY = 0.8
_LONGEST_LABEL = 25  # characters: "Read also:", "More on this:"
_SHORTEST_HEADLINE = 25
_COMMON_LABELS = frozenset({"www", "m", "en", "news", "co", "com", "org", "net", "gov", "ac"})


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
