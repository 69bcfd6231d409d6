"""Which content groups the sections have, by their configs and by the stories that they have listed."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from functools import cache, partial

from sqlalchemy import Connection, select

from airflow_provider_monitor.config.alert import KnownGroups, Scope
from airflow_provider_monitor.model.errors import ConfigError
from airflow_provider_monitor.model.headline import Headline, Pocket
from airflow_provider_monitor.store.schema import links, sections
from airflow_provider_monitor.store.tables.sections import Sections

_REMEMBERED = timedelta(days=30)


class GroupLookup:
    """Reads each section at most once, however many alerts ask."""

    def __init__(self, db: Connection) -> None:
        self._shown, self._known = (
            cache(partial(_of_last_poll, db)),
            cache(partial(_of_config_and_ledger, db)),
        )

    def known_to(self, scope: Scope, section_ids: Collection[str]) -> KnownGroups:
        """The groups of these sections. The ledger is read only if the last polls lack one of the scope's."""
        shown = KnownGroups.joined(map(self._shown, section_ids if scope.groups else ()))
        if not scope.unknown_groups(shown):
            return shown
        return KnownGroups.joined([shown, *map(self._known, section_ids)])


def _of_last_poll(db: Connection, section: str) -> KnownGroups:
    listed = db.scalar(select(sections.c.headlines).where(sections.c.id == section)) or ()
    return KnownGroups(frozenset(Pocket(**each["pocket"]) for each in listed if each.get("pocket")))


def _of_config_and_ledger(db: Connection, section: str) -> KnownGroups:
    state = Sections(db).state(section)
    if not state or not any(key in state.source + state.site_source for key in ("groups", "pocket")):
        return KnownGroups()  # most sections have none, and parsing a fleet's configs takes seconds
    try:
        known = KnownGroups.of(state.section())
    except ConfigError:  # it names a plugin that this machine lacks
        known = KnownGroups(is_open=True)
    recent = (links.c.section == section, links.c.first_seen > datetime.now(UTC) - _REMEMBERED)
    stored = db.scalars(select(links.c.headline).where(*recent)) if known.is_open else ()
    seen = (pocket for each in stored for pocket in Headline.model_validate_json(each).pockets)
    return known._replace(pockets=known.pockets.union(seen))
