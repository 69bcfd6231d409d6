"""Repairs the rules for listings. Title filters come first, since the others are judged by their stories."""

from collections.abc import Sequence

from airflow_provider_monitor.capture.draft.groups import draft_groups
from airflow_provider_monitor.capture.repair.copies import ListingCopies
from airflow_provider_monitor.capture.repair.titles import TitleRepair
from airflow_provider_monitor.capture.samples import SamplePages
from airflow_provider_monitor.capture.yaml_edit.edit import ConfigPatch
from airflow_provider_monitor.config.filters import Group
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.listing.cards.card import HeadlineMatch
from airflow_provider_monitor.extract.listing.groups.assign import assign_groups_and_columns
from airflow_provider_monitor.extract.response.pagination import next_listing_page
from airflow_provider_monitor.extract.selectors.pagination import draft_pagination


def repair_listing(section: Section, pages: SamplePages, patch: ConfigPatch) -> None:
    copies = ListingCopies(section, pages)
    if not copies.today:
        return
    newest, titles = copies.today[0], TitleRepair(section, copies, patch).run()
    _repair_groups(section, copies, copies.headline_matches(titles, [newest]), patch)
    _repair_pagination(section, newest, copies.urls(titles, [newest]), patch)
    if (css := section.fetch.wait_for) and patch.changes and not select(css, newest.root):
        patch.change(("fetch", "wait_for"), None)
        patch.note(f"`wait_for: {css}` is gone from the page. The browser now waits for a title filter.")


def _repair_groups(
    section: Section, copies: ListingCopies, matches: list[HeadlineMatch], patch: ConfigPatch
) -> None:
    def earlier_keys(group: Group) -> set[str]:
        stories = {page: copies.headline_matches(section.filters.title, [page]) for page in copies.earlier}
        return {key for page in stories for key in _keys([group], page, stories[page])}

    old, html = section.groups, copies.today[0]
    known = {group: earlier_keys(group) for group in old if not _keys([group], html, matches)}
    broken = [group for group, keys in known.items() if keys or patch.changes]
    if not broken:
        return
    groups, former = [group for group in old if group not in broken], set[str]().union(*known.values())
    for drafted in draft_groups(html, matches):
        successors = [drafted.model_copy(update={"prefix": group.prefix}) for group in broken]
        successor = max(successors, key=lambda each: len(_keys([each], html, matches) & former))
        if keys := _keys([*groups, successor], html, matches) - _keys(groups, html, matches):
            groups.append(successor)
            listed = ", ".join(sorted(keys))
            patch.note(f"New group `{successor.selector}`: {listed} ({len(keys & former)} known).")
    if len(groups) + len(broken) > len(old):
        patch.change(("groups",), groups)
    else:
        patch.note(f"The group `{broken[0].selector}` holds no headline, and no other headings were found.")


def _repair_pagination(section: Section, html: Html, stories: set[str], patch: ConfigPatch) -> None:
    old = section.pagination
    if not old or old.scroll or (select(old.more, html.root) if old.more else next_listing_page(html, old)):
        return
    if new := draft_pagination(html, stories):
        patch.change(("pagination", "next"), new.next)
        patch.change(("pagination", "more"), new.more)
        patch.note(f"The pagination leads nowhere. New: `{new.more or new.next}`.")


def _keys(groups: Sequence[Group], html: Html, matches: list[HeadlineMatch]) -> set[str]:
    assigned = assign_groups_and_columns([match.element for match in matches], html, groups)
    return {found.pocket.key for found in assigned if found.pocket}
