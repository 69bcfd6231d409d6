"""Repairs the rules for listings. Title filters come first, since the others are judged by their stories."""

from collections.abc import Sequence

from airflow_provider_monitor.capture.draft.groups import draft_groups
from airflow_provider_monitor.capture.repair.copies import ListingCopies
from airflow_provider_monitor.capture.repair.titles import TitleRepair
from airflow_provider_monitor.capture.yaml_edit.edit import ConfigPatch
from airflow_provider_monitor.config.filters import Group
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.listing.cards.card import HeadlineMatch
from airflow_provider_monitor.extract.listing.groups.assign import assign_groups_and_columns
from airflow_provider_monitor.extract.response.pagination import next_listing_page
from airflow_provider_monitor.extract.selectors.pagination import draft_pagination
from airflow_provider_monitor.model.poll import CrawlState


class ListingRepair:
    def __init__(
        self, section: Section, listings: Sequence[Html], memory: CrawlState, patch: ConfigPatch
    ) -> None:
        self._section, self._patch = section, patch
        self._copies = ListingCopies(section, listings, memory)

    def run(self) -> None:
        if self._copies.today:
            newest = self._copies.today[0]
            titles = TitleRepair(self._section, self._copies, self._patch).run()
            self._repair_groups(newest, self._copies.headline_matches(titles, [newest]))
            self._repair_pagination(newest, self._copies.urls(titles, [newest]))
            self._repair_wait(newest)

    def _repair_groups(self, html: Html, matches: list[HeadlineMatch]) -> None:
        old = self._section.groups
        known = {group: self._former_keys(group) for group in old if not _keys([group], html, matches)}
        broken = [group for group, keys in known.items() if keys or self._patch.changes]
        if not broken:
            return
        groups, former = [group for group in old if group not in broken], set[str]().union(*known.values())
        for drafted in draft_groups(html, matches):
            successors = [drafted.model_copy(update={"prefix": group.prefix}) for group in broken]
            successor = max(successors, key=lambda each: len(_keys([each], html, matches) & former))
            if keys := _keys([*groups, successor], html, matches) - _keys(groups, html, matches):
                groups.append(successor)
                listed = ", ".join(sorted(keys))
                self._patch.note(f"New group `{successor.selector}`: {listed} ({len(keys & former)} known).")
        if len(groups) + len(broken) > len(old):
            self._patch.change(("groups",), groups)
        else:
            self._patch.note(
                f"The group `{broken[0].selector}` holds no headline, and no other headings were found."
            )

    def _former_keys(self, group: Group) -> set[str]:
        """The keys that the group gave on earlier copies."""
        titles, copies = self._section.filters.title, self._copies
        return {
            key
            for page in copies.earlier
            for key in _keys([group], page, copies.headline_matches(titles, [page]))
        }

    def _repair_pagination(self, html: Html, stories: set[str]) -> None:
        old = self._section.pagination
        if not old or old.scroll:
            return
        if select(old.more, html.root) if old.more else next_listing_page(html, old):
            return
        if new := draft_pagination(html, stories):
            self._patch.change(("pagination", "next"), new.next)
            self._patch.change(("pagination", "more"), new.more)
            self._patch.note(f"The pagination leads nowhere. New: `{new.more or new.next}`.")

    def _repair_wait(self, html: Html) -> None:
        css = self._section.fetch.wait_for
        if css and self._patch.changes and not select(css, html.root):
            self._patch.change(("fetch", "wait_for"), None)
            self._patch.note(
                f"`wait_for: {css}` is gone from the page. The browser now waits for a title filter."
            )


def _keys(groups: Sequence[Group], html: Html, matches: list[HeadlineMatch]) -> set[str]:
    assigned = assign_groups_and_columns([match.element for match in matches], html, groups)
    return {found.pocket.key for found in assigned if found.pocket}
