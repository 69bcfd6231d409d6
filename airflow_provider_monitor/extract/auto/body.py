"""Finds an article's body on a page that no content filter describes."""

from collections.abc import Sequence
from dataclasses import dataclass

from airflow_provider_monitor.extract.auto.body_captions import is_caption
from airflow_provider_monitor.extract.auto.body_clutter import Clutter
from airflow_provider_monitor.extract.auto.body_core import Outline
from airflow_provider_monitor.extract.auto.body_lead import captions_below, parts_above
from airflow_provider_monitor.extract.auto.body_prose import Blocks, find_blocks, summed_up
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.metadata.claims import Claims
from airflow_provider_monitor.extract.metadata.title import headline_element
from airflow_provider_monitor.extract.text import line_of, lines_of


@dataclass(frozen=True)
class Body:
    containers: tuple[Element, ...] = ()
    """In page order, none inside another: a standfirst, a caption, the box of paragraphs."""
    skipped: tuple[Element, ...] = ()
    """What stands inside the containers and is no part of the article."""

    def lines(self) -> list[str]:
        skipped = set(self.skipped)
        return [line for container in self.containers for line in lines_of(container, skipped)]


def find_body(html: Html) -> Body:
    """Empty if the page has no text."""
    claims = Claims(html)
    headline = headline_element(claims)
    return body_around(find_blocks(claims, headline), html, headline)


def body_around(blocks: Blocks, html: Html, headline: Element | None) -> Body:
    """The whole article that these blocks are a part of."""
    if not blocks:
        return Body()
    outline = Outline(blocks, html)
    body = _assembled(outline.core, headline, Clutter(html, outline.prose, outline.spine))
    return _without_repeats(body, outline.core)


def body_beside(known: Sequence[Element], html: Html, headline: Element | None) -> Body:
    """The whole article that a filter's matches are a part of. It does not look inside them."""
    prose = summed_up(dict.fromkeys(known, 1))
    holders = (known[0], *known[0].iterancestors())
    core = next(holder for holder in holders if prose[holder] == len(known) and holder.tag != "p")
    return _assembled(core, headline, Clutter(html, prose, spine=prose, settled=set(known)))


def _assembled(core: Element, headline: Element | None, clutter: Clutter) -> Body:
    containers = (
        *parts_above(core, headline, clutter.html),
        core,
        *captions_below(core, headline, clutter.html),
    )
    skipped = [element for container in containers for element in clutter.inside(container)]
    if headline is not None and core in headline.iterancestors():
        skipped.append(headline)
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
