"""Finds an article's body on a page that no content filter describes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from airflow_provider_monitor.extract.article.auto.boilerplate import BoilerplateFilter
from airflow_provider_monitor.extract.article.auto.container import core_of, holder_of
from airflow_provider_monitor.extract.article.auto.lead import captions_below, parts_above
from airflow_provider_monitor.extract.article.auto.score import find_paragraphs
from airflow_provider_monitor.extract.article.metadata.structured_data import StructuredData
from airflow_provider_monitor.extract.article.metadata.title import headline_element
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.text import line_of, lines_of
from airflow_provider_monitor.extract.dom.tree import with_ancestors
from airflow_provider_monitor.extract.gallery.captions import is_caption

# A large first letter may be set outside its paragraph.
_LOOSE_INITIAL = re.compile(r"^([A-Z])\n(?=[a-z])", re.MULTILINE)


@dataclass(frozen=True)
class Body:
    containers: tuple[Element, ...] = ()
    """In page order, none inside another: a standfirst, a caption, the box of paragraphs."""
    skipped: tuple[Element, ...] = ()
    """What stands inside the containers and is no part of the article."""

    def lines(self) -> list[str]:
        skipped = set(self.skipped)
        lines = [line for container in self.containers for line in lines_of(container, skipped)]
        return _LOOSE_INITIAL.sub(r"\1", "\n".join(lines)).split("\n") if lines else []


def find_body(html: Html) -> Body:
    """Empty if the page has no text."""
    declared = StructuredData(html)
    return body_under(headline_element(declared), declared)


def body_under(headline: Element | None, declared: StructuredData) -> Body:
    html = declared.html
    paragraphs = find_paragraphs(declared, headline) or _whole_of_a_tiny_page(html.root, headline)
    if not paragraphs:
        return Body()
    core = core_of(paragraphs, html)
    return _without_repeats(
        _assembled(core, headline, BoilerplateFilter(html, with_ancestors(paragraphs))), core
    )


def body_beside(known: Sequence[Element], html: Html, headline: Element | None) -> Body:
    """The whole article that a filter's matches are a part of. It does not look inside them."""
    return _assembled(
        holder_of(known), headline, BoilerplateFilter(html, with_ancestors(known), settled=set(known))
    )


def _whole_of_a_tiny_page(root: Element, headline: Element | None) -> list[Element]:
    """A line or two, or only pictures and captions."""
    around = root.iter if headline is None else headline.iterancestors
    frames = (frame for tag in ("article", "main", "body") for frame in around(tag))
    return next(([frame] for frame in frames if line_of(frame)), [])


def _assembled(core: Element, headline: Element | None, clutter: BoilerplateFilter) -> Body:
    containers = (
        *parts_above(core, headline, clutter.html),
        core,
        *captions_below(core, headline, clutter.html),
    )
    skipped = [element for container in containers for element in clutter.inside(container)]
    if headline is not None and core in headline.iterancestors():
        skipped += [headline, *clutter.above(headline, core)]
    return Body(containers, tuple(dict.fromkeys(skipped)))


def _without_repeats(body: Body, core: Element) -> Body:
    """Pages carry a caption once for each screen size, and again for the enlarged picture."""
    skipped, first, repeats = set(body.skipped), dict[str, Element](), []
    for container in body.containers:
        for part in filter(is_caption, core.iterdescendants("*")) if container is core else [container]:
            holders = [part, *part.iterancestors()]
            if skipped.isdisjoint(holders) and first.setdefault(line_of(part), part) not in holders:
                repeats.append(part)
                skipped.add(part)
    return Body(
        tuple(container for container in body.containers if container not in repeats),
        (*body.skipped, *(part for part in repeats if part not in body.containers)),
    )
