"""Puts a listing's headlines in their content groups."""

import unicodedata
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from airflow_provider_monitor.config.filters import INNER_TEXT, Group, Part
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import Match, locate, select
from airflow_provider_monitor.extract.dom.roles import is_hidden, is_marked_column, is_sidebar
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import holders, is_within, lineage, story_counts
from airflow_provider_monitor.extract.listing.groups.columns import columns_of
from airflow_provider_monitor.extract.listing.groups.position import headings_above
from airflow_provider_monitor.model.headline import Pocket

_EMOJI_MARKS = frozenset("\ufe0e\ufe0f\u20e3")  # invisible once their symbol is gone

_Pockets = dict[Element, Pocket | None]


class Placement(NamedTuple):
    pocket: Pocket | None = None
    column: int | None = None


def assign_groups_and_columns(
    elements: Sequence[Element | None], html: Html, groups: Sequence[Group]
) -> list[Placement]:
    """The group and the column of each headline's link."""
    links = [link for link in elements if link is not None and is_within(link, html.root)]
    containers = _pockets([group for group in groups if group.children], html)
    headings = _pockets([group for group in groups if not group.children], html)
    heading_of = _headings_of(links, list(headings), html)
    columns = columns_of(links, html)
    placements: dict[Element | None, Placement] = {
        link: Placement(_pocket(link, heading_of.get(link), containers, headings), columns.get(link))
        for link in links
    }
    return [placements.get(element, Placement()) for element in elements]


def group_key(prefix: str, name: str) -> str:
    """The prefix as written, then the name in lower case with only its letters, marks and digits."""
    characters = (each for each in unicodedata.normalize("NFC", name.lower()) if each not in _EMOJI_MARKS)
    return prefix + "".join(c for c in characters if unicodedata.category(c).startswith(("L", "M", "Nd")))


def _pocket(
    link: Element, heading: Element | None, containers: _Pockets, headings: _Pockets
) -> Pocket | None:
    """The link's innermost group: a container beats a heading outside it, but not one inside it."""
    container = next((element for element in lineage(link) if containers.get(element)), None)
    by_heading = None if heading is None else headings[heading]
    if container is None or (heading is not None and by_heading and is_within(heading, container)):
        return by_heading
    return containers[container]


def _headings_of(links: list[Element], headings: list[Element], html: Html) -> dict[Element, Element]:
    """The heading of each link: by position on a rendered page, and else by page order."""
    if not headings:
        return {}
    if not html.page.rendered:
        return _headings_before(links, [each for each in headings if not is_hidden(each)], html)
    # A link in a closed tab has no place on the screen, and neither has the tab's heading.
    by_order = _headings_before(links, headings, html)
    unseen = {link: heading for link, heading in by_order.items() if not html.box(link)}
    return unseen | headings_above(links, headings, html)


def _headings_before(
    links: Sequence[Element], headings: Sequence[Element], html: Html
) -> dict[Element, Element]:
    """For each link, the last heading before it whose box it is in."""
    linked, stories = set(links), story_counts(holders(links))
    boxes = {heading: _box_of(heading, stories) for heading in headings}
    found: dict[Element, Element] = {}
    open_headings: list[Element] = []
    for element in sorted({*headings, *links}, key=lambda each: html.position(each) or 0):
        while open_headings and not is_within(element, boxes[open_headings[-1]]):
            open_headings.pop()
        if element in boxes:
            open_headings.append(element)
        if open_headings and element in linked:
            found[element] = open_headings[-1]
    return found


def _box_of(heading: Element, stories: Counter[Element]) -> Element:
    """The block whose end is the end of the heading's group."""
    for block in heading.iterancestors():
        others = stories[block] - stories[heading]
        # One link beside a heading may be its "see all", so that alone does not make a box.
        if others > 1 or is_sidebar(block) or is_hidden(block) or (others and is_marked_column(block)):
            return block
    return heading.getroottree().getroot()


def _pockets(groups: Sequence[Group], html: Html) -> _Pockets:
    """The pocket of each block. One with no name has None, but as a heading it still ends a group."""
    pockets: _Pockets = {}
    for group in groups:
        blocks = dict.fromkeys(select(group.selector, html.root))
        for block in blocks:
            pockets[block] = pockets.get(block) or _pocket_of(block, group, blocks, html)
    return pockets


def _pocket_of(block: Element, group: Group, blocks: Container[Element], html: Html) -> Pocket | None:
    def read(part: Part | None) -> str | None:
        return next(filter(None, _texts(part, block, blocks, html)), None) if part else None

    name = read(group.extractors.name)
    if not name or (key := group_key(group.prefix, name)) == group.prefix:
        return None
    return Pocket(key=key, title=read(group.extractors.title) or name)


def _texts(part: Part, block: Element, blocks: Container[Element], html: Html) -> Iterator[str]:
    whole = Match(element=block)
    for match in [whole] if part.css == INNER_TEXT else locate(part, html, whole):
        if match.element is None:
            yield match.line()
        elif next((owner for owner in lineage(match.element) if owner in blocks), block) is block:
            yield _shown_text(match.element, html)  # a nested block's title is not this one's


def _shown_text(element: Element, html: Html) -> str:
    """Its text without hidden parts. Headings often have a second, hidden text for small screens."""
    hidden = {part for part in element.iter() if not html.box(part)} if html.box(element) else set()
    return line_of(element, hidden) or line_of(element)
