"""Reads a headline's own text, without the kicker, timestamp or summary around it."""

from itertools import islice

from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.names import HEADINGS, is_beside_title, is_title
from airflow_provider_monitor.extract.dom.roles import is_for_screen_readers
from airflow_provider_monitor.extract.dom.text import clean, line_of, lines_of
from airflow_provider_monitor.extract.vocabulary.phrases import is_filler
from airflow_provider_monitor.extract.vocabulary.sentences import is_headline_length, word_count

_MAX_NESTED_HEADINGS = 4
_MAX_HEADINGS_COMPARED = 12


def own_title(element: Element) -> str | None:
    """The title in a link or a heading, from its text alone."""
    for _ in range(_MAX_NESTED_HEADINGS):
        if not len(element) or (heading := heading_in(element)) is None:
            break
        element = heading
    if not len(element):
        text = clean(element.text or "")
        return None if is_filler(text) else text
    lines = _lines_without_details(element)
    if is_title(element) or all(child.tag == "br" for child in element):
        return " ".join(lines) or None
    return next(filter(is_headline_length, lines), None) or max(lines, key=len, default=None)


def heading_in(element: Element) -> Element | None:
    """The heading below `element` that is most likely the story's. A short one may be a kicker."""
    marked = islice(filter(is_title, element.iterdescendants("*")), _MAX_HEADINGS_COMPARED)
    texts = {inner: text for inner in marked if not is_filler(text := line_of(inner))}

    def rank(heading: Element) -> tuple[bool, bool, bool, int]:
        level = HEADINGS.index(heading.tag) if heading.tag in HEADINGS else len(HEADINGS)
        text = texts[heading]
        return not is_beside_title(heading), is_headline_length(text), word_count(text) > 1, -level

    return max(texts, key=rank, default=None)


def accessible_name(link: Element) -> str | None:
    """A link's `aria-label` or `title`, or the `alt` of its picture."""
    labels = [link.get("aria-label"), link.get("title"), *(image.get("alt") for image in link.iter("img"))]
    return next((text for label in labels if not is_filler(text := clean(label or ""))), None)


def _lines_without_details(element: Element) -> list[str]:
    details = set(filter(_is_detail, element.iterdescendants("*")))
    lines = [line for line in lines_of(element, details) if not is_filler(line)]
    return lines or [line for line in lines_of(element) if not is_filler(line)]


def _is_detail(element: Element) -> bool:
    """Whether it is a kicker, a timestamp or other text that is no part of the title."""
    if is_beside_title(element) or is_for_screen_readers(element):
        return True
    text = "" if len(element) else clean(element.text or "")
    is_stamp = ":" in text or any(map(str.isalpha, text))  # a bare number may be part of the headline
    return len(text) > 1 and is_stamp and any(map(str.isdigit, text)) and is_filler(text)
