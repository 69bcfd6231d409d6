"""Drafts the `ignore` entries for the boxes that a section leaves out on purpose."""

from collections.abc import Iterable, Sequence

from airflow_provider_monitor.config.filters import Locator
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import locate, select
from airflow_provider_monitor.extract.dom.names import HEADINGS
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import is_within_any, lineage, with_ancestors
from airflow_provider_monitor.extract.listing.cards.anchor import Anchor
from airflow_provider_monitor.extract.selectors.derive import derive_selectors, own_names

_MAX_QUOTE_LENGTH = 60  # characters


def ignore_entries(unwanted: Sequence[Anchor], taken: Sequence[Element], html: Html) -> dict[Locator, str]:
    """Locators for boxes that hold the `unwanted` links and none of the `taken`, each with a comment.

    A box's own class or id is preferred: `h3 a` would also hide the boxes that the site adds later.
    """
    protected = with_ancestors(taken)
    holders = dict.fromkeys(box for link in unwanted for box in lineage(link.element) if box not in protected)
    names = own_names(list(holders), presentational=False, tags=False)
    matches = {css: found for css in names if (found := set(select(css, html.root))).isdisjoint(protected)}
    left, ignored = list(unwanted), {}

    def add_entry(css: str, boxes: set[Element]) -> None:
        if inside := _inside(left, boxes):
            box = next(each for each in lineage(inside[0].element) if each in boxes)
            ignored[Locator(css=css)] = heading_of(box, inside)
            left[:] = [link for link in left if link not in inside]

    for css in sorted(matches, key=lambda css: (-len(_inside(left, matches[css])), len(matches[css]))):
        add_entry(css, matches[css])
    elements = [link.element for link in left]
    for css in derive_selectors(elements, {*html.root.iter("a"), *protected}, limit=len(left), strict=True):
        add_entry(css, set(select(css, html.root)))
    return ignored


def not_ignored(links: Sequence[Anchor], ignored: Iterable[Locator], html: Html) -> list[Anchor]:
    """The links that are in none of the ignored boxes."""
    boxes = {match.element for locator in ignored for match in locate(locator, html)}
    return [link for link in links if not is_within_any(link.element, boxes)]


def heading_of(box: Element, links: Sequence[Anchor]) -> str:
    """The box's heading, or else its first story, quoted."""
    heading = next(box.iter(*HEADINGS), None)
    story = _inside(links, {box})[0]
    return quoted((heading is not None and line_of(heading)) or story.text or story.url)


def quoted(text: str) -> str:
    """A site's text, on one short line."""
    line = " ".join(text.split())
    return f"“{line[:_MAX_QUOTE_LENGTH]}{'…' * (len(line) > _MAX_QUOTE_LENGTH)}”"


def _inside(links: Sequence[Anchor], boxes: set[Element]) -> list[Anchor]:
    return [link for link in links if is_within_any(link.element, boxes)]
