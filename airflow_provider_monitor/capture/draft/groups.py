"""Drafts the rules that put a listing's stories in the groups that its headings name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from airflow_provider_monitor.capture.draft.group_headings import GroupHeading, group_headings, template
from airflow_provider_monitor.config.filters import INNER_TEXT, Group, GroupExtractors, Part
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import holders, parent_of
from airflow_provider_monitor.extract.listing.cards.card import HeadlineMatch
from airflow_provider_monitor.extract.listing.groups.assign import assign_groups_and_columns, group_key
from airflow_provider_monitor.extract.selectors.derive import derive_selector, own_names

_MAX_KINDS = 12
_MAX_RULES = 6
_MAX_NAMES = 3  # of one element, tried in selectors
_BROWSER_DISCOUNT = 0.7  # a rule by position costs a browser on every poll
_WRONG_GROUP_PENALTY = 3  # a wrong group sends a story to the wrong client, which is worse than none


def draft_groups(html: Html, matches: Sequence[HeadlineMatch]) -> list[Group]:
    """A rule for each kind of heading. Each is run, and is kept only if it puts more stories right."""
    headings = group_headings(html, matches)
    page, kinds = _GroupRules(html, matches, headings), defaultdict(list)
    in_rows = {template(heading.element) for heading in headings if heading.row[1:]}
    for heading in headings:
        kinds[own if (own := template(heading.element)) in in_rows else heading.kind].append(heading)
    groups: list[Group] = []
    for kind in sorted(kinds.values(), key=page.stories_under, reverse=True)[:_MAX_KINDS]:
        if len(groups) < _MAX_RULES and (rule := page.best_addition(groups, kind)):
            groups.append(rule)
    for rule in list(groups):  # a later rule may do the work of an earlier one
        others = [other for other in groups if other is not rule]
        if page.score(others) >= page.score(groups):
            groups = others
    return groups


class _GroupRules:
    def __init__(self, html: Html, matches: Sequence[HeadlineMatch], headings: list[GroupHeading]) -> None:
        self._html = html
        self._links = list(dict.fromkeys(match.element for match in matches if match.element is not None))
        self._held = holders(self._links)
        self._headings = headings
        self._keys: dict[Element, list[set[str]]] = defaultdict(list)
        """For each link, the keys of the headings over it, the nearest last."""
        for heading in headings:
            keys = {group_key("", line_of(each)) for each in heading.row}
            for link in heading.links:
                self._keys[link].append(keys)

    def stories_under(self, headings: list[GroupHeading]) -> int:
        return sum(len(heading.links) for heading in headings)

    def best_addition(self, groups: list[Group], headings: list[GroupHeading]) -> Group | None:
        """The rule for headings of one kind that adds most to the score, if any adds to it."""
        before = self.score(groups)
        by_markup = (
            () if any(each.row[1:] for each in headings) else (self._by_containment, self._by_next_box)
        )
        gains = {
            rule: (self.score([*groups, rule]) - before) * (1 if rule.children else _BROWSER_DISCOUNT)
            for draft in (*by_markup, self._by_position)
            for rule in draft(headings)
        }
        return max((rule for rule in gains if gains[rule] > 0), key=gains.__getitem__, default=None)

    def score(self, groups: Sequence[Group]) -> int:
        """The links that get their nearest heading, less a penalty for each that gets none of its own."""
        placements = assign_groups_and_columns(self._links, self._html, groups)
        given = [
            (each.pocket.key, self._keys[link])
            for link, each in zip(self._links, placements, strict=True)
            if each.pocket
        ]
        return sum(
            key in over[-1] if any(key in keys for keys in over) else -_WRONG_GROUP_PENALTY
            for key, over in given
        )

    def _by_containment(self, headings: list[GroupHeading]) -> Iterator[Group]:
        firsts = {heading.block: heading.element for heading in reversed(headings)}
        blocks, element = list(firsts)[::-1], headings[0].element
        names = [
            *own_names([element]),
            *(f"{css} > {element.tag!s}" for css in own_names([parent_of(element)])),
        ]
        name = max(
            names, key=lambda css: sum(select(css, b)[:1] == [e] for b, e in firsts.items()), default=None
        )
        if not name:
            return
        # A block of the same template may match: it has one story today, but may have more tomorrow.
        alike = {template(block) for block in blocks if block.get("class")}
        named = {holder for found in select(name, self._html.root) for holder in found.iterancestors()}
        others = [
            box for box in self._held if box in named and box not in firsts and template(box) not in alike
        ]
        tag = blocks[0].tag if len({block.tag for block in blocks}) == 1 else "*"
        headers = [css for css in own_names([headings[0].header]) if css not in ("div", "span")]
        by_header = [f"{tag!s}:has(> {css})" for css in headers[:_MAX_NAMES]]
        own = self._selector(blocks, others)
        is_meaningful = own in own_names(blocks[:1], presentational=False)  # unlike `.row`
        for css in filter(None, (own, *by_header) if is_meaningful else (*by_header, own)):
            yield Group(selector=css, children=True, extractors=GroupExtractors(name=Part(css=name)))

    def _by_next_box(self, headings: list[GroupHeading]) -> Iterator[Group]:
        """Rules for headings that share a block, where one box after each holds its stories."""
        first = headings[0]
        inner = "" if line_of(first.header) == first.name else f"//{first.element.tag!s}"
        name = Part(xpath=f"preceding-sibling::*[1]{inner}")
        headers = [heading.header for heading in headings]
        if css := self._selector(headers, self._lookalikes(headers)):
            yield Group(selector=f"{css} + *", children=True, extractors=GroupExtractors(name=name))

    def _by_position(self, headings: list[GroupHeading]) -> Iterator[Group]:
        """No rule for a single heading, which is not worth a browser on every poll."""
        elements = [element for heading in headings for element in heading.row]
        css = self._selector(elements, self._lookalikes(elements))
        if css and len(set(elements).intersection(select(css, self._html.root))) > 1:
            yield Group(selector=css, extractors=GroupExtractors(name=Part(css=INNER_TEXT)))

    def _lookalikes(self, elements: list[Element]) -> list[Element]:
        """The elements that share a name with these, and are of another template."""
        kind, known = template(elements[0]), set(elements)
        found = select(", ".join(own_names(elements)) or "*", self._html.root)
        return [each for each in found if template(each) != kind or not (each.get("class") or each in known)]

    def _selector(self, wanted: list[Element], others: list[Element]) -> str | None:
        """A class or id that they share, or else one derived selector. Several would fit today only."""
        for css in own_names(wanted[:1], tags=False):
            found = set(select(css, self._html.root))
            if found.issuperset(wanted) and found.isdisjoint(others):
                return css
        return derive_selector(wanted, others)
