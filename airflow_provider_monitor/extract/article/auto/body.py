"""Finds an article's body on a page that no content filter describes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from airflow_provider_monitor.extract.article.auto.boilerplate import BoilerplateFilter
from airflow_provider_monitor.extract.article.auto.containers import (
    box_around,
    captions_below,
    parts_above,
    text_box_of,
)
from airflow_provider_monitor.extract.article.auto.score import find_paragraphs
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.text import line_of, lines_of
from airflow_provider_monitor.extract.dom.tree import is_within, is_within_any, with_ancestors
from airflow_provider_monitor.extract.gallery.captions import is_caption

# A large first letter may be set outside its paragraph.
_LOOSE_INITIAL = re.compile(r"^([A-Z])\n(?=[a-z])", re.MULTILINE)


@dataclass(frozen=True)
class Body:
    """Where an article's text is in its page."""

    containers: tuple[Element, ...] = ()
    """In page order, none inside another: a standfirst, a caption, the box of paragraphs."""
    skipped: tuple[Element, ...] = ()
    """The elements inside the containers that are no part of the article."""

    def lines(self) -> list[str]:
        skipped = set(self.skipped)
        lines = [line for container in self.containers for line in lines_of(container, skipped)]
        return _LOOSE_INITIAL.sub(r"\1", "\n".join(lines)).split("\n") if lines else []


def find_body(page: ArticlePage) -> Body:
    """The page's body, which is empty if the page has no text."""
    paragraphs = find_paragraphs(page) or _whole_of_a_tiny_page(page)
    if not paragraphs:
        return Body()
    text_box = text_box_of(paragraphs, page.html)
    boilerplate = BoilerplateFilter(page.html, with_ancestors(paragraphs))
    return _without_repeats(_body(text_box, page, boilerplate), text_box)


def body_around(known: Sequence[Element], page: ArticlePage) -> Body:
    """The body that some elements are a part of. Only the text outside them is checked for boilerplate."""
    taken = set(known)
    boilerplate = BoilerplateFilter(page.html, with_ancestors(known), lambda e: e in taken or _is_blank(e))
    return _body(box_around(known), page, boilerplate)


def _body(text_box: Element, page: ArticlePage, boilerplate: BoilerplateFilter) -> Body:
    headline, html = page.headline, page.html
    containers = (*parts_above(text_box, headline, html), text_box, *captions_below(text_box, headline, html))
    skipped = [element for container in containers for element in boilerplate.inside(container)]
    if headline is not None and text_box in headline.iterancestors():
        skipped += [headline, *boilerplate.above(headline, text_box)]
    return Body(containers, tuple(dict.fromkeys(skipped)))


def _is_blank(element: Element) -> bool:
    return not any(str(text).strip() for text in element.itertext())


def _whole_of_a_tiny_page(page: ArticlePage) -> list[Element]:
    """The `article`, `main` or `body` of a page that has only a line or two, or pictures and captions."""
    around = page.html.root.iter if page.headline is None else page.headline.iterancestors
    frames = (frame for tag in ("article", "main", "body") for frame in around(tag))
    return next(([frame] for frame in frames if line_of(frame)), [])


def _without_repeats(body: Body, text_box: Element) -> Body:
    """The body with each caption once. Pages repeat one for each screen size and for the enlarged picture."""
    skipped, first, repeats = set(body.skipped), dict[str, Element](), []
    for container in body.containers:
        parts = filter(is_caption, text_box.iterdescendants("*")) if container is text_box else [container]
        for part in parts:
            if not (is_within_any(part, skipped) or is_within(part, first.setdefault(line_of(part), part))):
                repeats.append(part)
                skipped.add(part)
    return Body(
        tuple(container for container in body.containers if container not in repeats),
        (*body.skipped, *(part for part in repeats if part not in body.containers)),
    )
