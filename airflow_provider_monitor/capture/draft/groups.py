"""Drafts a listing's content groups from the headings that stand over its stories."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from airflow_provider_monitor.config.filters import INNER_TEXT, Group, GroupExtractors, Part
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.dom.names import HEADINGS, first_class, is_title
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import holders, lineage, story_counts
from airflow_provider_monitor.extract.listing.cards.card import HeadlineMatch
from airflow_provider_monitor.extract.listing.groups.assign import assign_groups_and_columns
from airflow_provider_monitor.extract.selectors.derive import derive_selector, own_names
from airflow_provider_monitor.extract.vocabulary.phrases import is_advert_label

_MAX_NAME_LENGTH = 50
_ADVERT_OR_DAY = re.compile(r"advert\w*|\d[\d.]* \w+\W*\d*|\w+ \d\d?\W*\d*", re.IGNORECASE)
_MAX_KINDS = 3
_MIN_GROUPS = 2  # a lone heading names the page, not a part of it


def draft_groups(html: Html, matches: Sequence[HeadlineMatch]) -> list[Group]:
    """The page's groups: by containment where each heading has a block of its own, else by position."""
    page = _Headings(html, matches)
    groups: list[Group] = []
    for headings in page.kinds()[:_MAX_KINDS]:
        group = page.by_containment(headings) or page.by_position(headings)
        if group and page.names([*groups, group]) > page.names(groups):
            groups.append(group)
    return groups if len(page.names(groups)) >= _MIN_GROUPS else []


class _Headings:
    def __init__(self, html: Html, matches: Sequence[HeadlineMatch]) -> None:
        self._html = html
        self._links = list(dict.fromkeys(match.element for match in matches if match.element is not None))
        self._titles = {match.headline.title for match in matches}
        self._held = holders(self._links)
        self._stories = story_counts(self._held)
        self._last = {box: max(map(self._position, links)) for box, links in self._held.items()}
        self._blocks = dict(self._headed_blocks())

    def kinds(self) -> list[list[Element]]:
        """The headings of each template, the most frequent first."""
        kinds = defaultdict(list)
        for heading in self._blocks:
            kinds[_template(heading)].append(heading)
        return sorted(kinds.values(), key=len, reverse=True)

    def names(self, groups: Sequence[Group]) -> set[str | None]:
        """The titles of the groups that the stories get. Empty if one of them is a story's own title."""
        assigned = assign_groups_and_columns(self._links, self._html, groups)
        names = {found.pocket.title for found in assigned if found.pocket}
        return names if names.isdisjoint(self._titles) else set()

    def by_containment(self, headings: list[Element]) -> Group | None:
        blocks = [self._blocks[heading] for heading in headings]
        headings_in = Counter(self._blocks.values())
        if len(set(blocks)) < len(blocks) or 2 * sum(headings_in[box] > 1 for box in blocks) > len(blocks):
            return None
        pairs = list(zip(blocks, headings, strict=True))
        firsts = (css for css in own_names(headings[:1]) if all(select(css, b)[:1] == [h] for b, h in pairs))
        if not (name := next(firsts, None)):
            return None
        # A block of the same template may match: it has one story today, but may have more tomorrow.
        alike = {_template(block) for block in blocks if block.get("class")}
        named = {holder for found in select(name, self._html.root) for holder in found.iterancestors()}
        unheaded = named.difference(blocks)
        others = [box for box in self._held if box in unheaded and _template(box) not in alike]
        if not (css := self._selector(blocks, others)):
            return None
        return Group(selector=css, children=True, extractors=GroupExtractors(name=Part(css=name)))

    def by_position(self, headings: list[Element]) -> Group | None:
        """None for a single heading, which is not worth a browser on every poll."""
        if len(headings) < _MIN_GROUPS:
            return None
        kind, known = _template(headings[0]), set(headings)
        lookalikes = select(", ".join(own_names(headings)) or "*", self._html.root)
        others = [e for e in lookalikes if _template(e) != kind or not (e.get("class") or e in known)]
        css = self._selector(headings, others)
        return Group(selector=css, extractors=GroupExtractors(name=Part(css=INNER_TEXT))) if css else None

    def _selector(self, wanted: list[Element], others: list[Element]) -> str | None:
        """A class or id that they share, or else one derived selector. Several would fit today only."""
        for css in own_names(wanted[:1], tags=False):
            found = set(select(css, self._html.root))
            if found.issuperset(wanted) and found.isdisjoint(others):
                return css
        return derive_selector(wanted, others)

    def _headed_blocks(self) -> Iterator[tuple[Element, Element]]:
        """Each heading of several stories, with the nearest box that holds it and them."""
        for heading in filter(is_title, self._html.root.iter(*HEADINGS[1:], "div", "span", "p", "header")):
            block = next((box for box in heading.iterancestors() if box in self._held), None)
            if block is not None and heading not in self._held and self._is_group_heading(heading, block):
                yield heading, block

    def _is_group_heading(self, heading: Element, block: Element) -> bool:
        """Whether the heading is a group's name, above at least two stories of the block."""
        if self._stories[block] < 2 or heading.xpath("ancestor::nav | ancestor::footer"):
            return False
        is_wrapper = heading.tag not in HEADINGS and any(map(is_title, heading.iterdescendants("*")))
        is_over_a_story = self._last[block] > self._position(heading)
        text = line_of(heading)
        is_name = 1 < len(text) <= _MAX_NAME_LENGTH and text not in self._titles
        if not is_name or is_advert_label(text) or _ADVERT_OR_DAY.fullmatch(text):
            return False
        return is_over_a_story and not is_wrapper and not self._is_of_another_card(heading, block)

    def _is_of_another_card(self, heading: Element, block: Element) -> bool:
        """Whether the heading is in a card of its own, as that of an advert between the stories is."""
        box = next(box for box in lineage(heading) if box.getparent() is block)
        is_pictured = box.tag != "header" and box.find(".//img") is not None
        return box.tag in ("article", "li") or is_pictured

    def _position(self, element: Element) -> int:
        return self._html.position(element) or 0


def _template(element: Element) -> tuple[object, str]:
    return element.tag, first_class(element)
