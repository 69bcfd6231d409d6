"""Drafts the `ignore` entries for the boxes that a section leaves out on purpose."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from airflow_provider_monitor.config.filters import Locator
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import locate, select
from airflow_provider_monitor.extract.dom.names import HEADINGS
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import is_within_any, lineage, with_ancestors
from airflow_provider_monitor.extract.listing.cards.anchor import Anchor
from airflow_provider_monitor.extract.selectors.derive import derive_selectors
from airflow_provider_monitor.extract.selectors.stable_names import ElementNamer

_MAX_QUOTE_LENGTH = 60  # characters


class IgnoreEntry(NamedTuple):
    locator: Locator
    comment: str


def ignore_entries(unwanted: Sequence[Anchor], taken: Sequence[Element], html: Html) -> list[IgnoreEntry]:
    """Entries for boxes that hold the `unwanted` links and none of the `taken`.

    A box's own class or id is preferred: `h3 a` would also hide the boxes that the site adds later.
    """
    if not unwanted:
        return []
    namer, protected = ElementNamer(html.root, ()), with_ancestors(taken)
    holders = dict.fromkeys(box for link in unwanted for box in lineage(link.element))
    steps = (step for box in holders if box not in protected for step in namer.of(box)[1:])
    names = dict.fromkeys(
        step.css for step in sorted(steps, key=lambda s: s.cost) if not step.is_presentational
    )
    matches = {css: found for css in names if (found := set(select(css, html.root))).isdisjoint(protected)}
    left, ignored = list(unwanted), []

    def add_entry(css: str, boxes: set[Element]) -> None:
        if inside := _inside(left, boxes):
            box = next(each for each in lineage(inside[0].element) if each in boxes)
            ignored.append(IgnoreEntry(Locator(css=css), heading_of(box, inside)))
            left[:] = [link for link in left if link not in inside]

    for css in sorted(matches, key=lambda css: (-len(_inside(left, matches[css])), len(matches[css]))):
        add_entry(css, matches[css])
    elements = [link.element for link in left]
    for css in derive_selectors(elements, {*html.root.iter("a"), *protected}, limit=len(left), strict=True):
        add_entry(css, set(select(css, html.root)))
    return ignored


def not_ignored(links: Sequence[Anchor], ignored: Iterable[IgnoreEntry], html: Html) -> list[Anchor]:
    """The links that are in none of the ignored boxes."""
    boxes = {box for each in ignored for box in _matches(each.locator, html)}
    return [link for link in links if not is_within_any(link.element, boxes)]


def holds_any(locator: Locator, html: Html, elements: Iterable[Element]) -> bool:
    """Whether one of the elements is a match, or is inside one."""
    return not _matches(locator, html).isdisjoint(with_ancestors(elements))


def heading_of(box: Element, links: Sequence[Anchor]) -> str:
    """The box's heading, or else its first story, quoted."""
    heading = next(box.iter(*HEADINGS), None)
    story = _inside(links, {box})[0]
    return quoted((heading is not None and line_of(heading)) or story.text or story.url)


def quoted(text: str) -> str:
    """A site's text, on one short line."""
    line = " ".join(text.split())
    return f"“{line[:_MAX_QUOTE_LENGTH]}{'…' * (len(line) > _MAX_QUOTE_LENGTH)}”"


def _matches(locator: Locator, html: Html) -> set[Element]:
    return {match.element for match in locate(locator, html) if match.element is not None}


def _inside(links: Sequence[Anchor], boxes: set[Element]) -> list[Anchor]:
    return [link for link in links if is_within_any(link.element, boxes)]
