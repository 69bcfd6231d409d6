"""The ledger: each link's state, its events, and the lease on it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from functools import cache
from typing import Any, get_type_hints

from pydantic import TypeAdapter
from sqlalchemy import Column, ColumnElement, Row, Select, bindparam, func, literal_column, select, update

from airflow_provider_monitor.model.link import UNTAKEN, Cause, HoldReason, Link
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.store.schema import aliases, events, forgotten, links, runs
from airflow_provider_monitor.store.tables.base import TableGateway, chunks, storable
from airflow_provider_monitor.store.tables.leases import LEASE_DURATION, is_lease_over

_COLUMNS = [field.name for field in fields(Link) if field.name in links.c]
_GIVEN = [name for name in _COLUMNS if name != "id"]
_AS_JSON = ("headline", "titles", "days", "pages", "article", "fingerprint")
# Listings write these, even while a stage has a lease on the link. The stage writes all the others.
_PLACEMENT = ("headline", "titles", "days")
_PROGRESS = [name for name in _COLUMNS if name not in (*_PLACEMENT, "id", "section", "key", "first_seen")]
_SELECT = select(*(links.c[name] for name in _COLUMNS))
_UPDATE = update(links).where(
    links.c.id == bindparam("link_id"),
    links.c.hold.is_distinct_from(literal_column(f"'{HoldReason.FORGOTTEN}'")),
)


@dataclass(frozen=True)
class EventOrigin:
    """When a link was changed, and by which stage of which run."""

    at: datetime
    stage: str
    run: int | None = None


class Links(TableGateway):
    def by_key(self, section: str, keys: Iterable[str]) -> dict[str, Link]:
        return {link.key: link for link in self._find(links.c.key, keys, links.c.section == section)}

    def by_id(self, ids: Iterable[int]) -> list[Link]:
        """The links, in the order of the ids."""
        ids = list(ids)
        found = {link.id: link for link in self._find(links.c.id, ids)}
        return [found[id_] for id_ in ids if id_ in found]

    def in_site(self, site: str, keys: Iterable[str]) -> list[Link]:
        return [link for link in self._find(links.c.key, keys) if link.section.startswith(f"{site}/")]

    def documents_by_key(self, site: str, keys: Iterable[str]) -> dict[str, list[str]]:
        """The documents of the site's links at each address, newest first."""
        return self._documents(site, select(links.c.key, links.c.document_id), links.c.key, keys)

    def documents_by_alias(self, site: str, keys: Iterable[str]) -> dict[str, list[str]]:
        """The documents of the site's links that have each alias, newest first."""
        query = select(aliases.c.key, links.c.document_id).join(links, links.c.id == aliases.c.link)
        return self._documents(site, query, aliases.c.key, keys)

    def aliased(self, keys: Iterable[str]) -> dict[str, list[int]]:
        """The links that have each alias, newest first."""
        found = defaultdict(list)
        query = select(aliases).order_by(aliases.c.link.desc())
        for key, link in self._where_in(query, aliases.c.key, set(keys)):
            found[key].append(link)
        return dict(found)

    def teasers(self, section: str) -> list[int]:
        """Links whose article was behind a paywall."""
        return self._ids(section, links.c.fingerprint.contains('"flags":["paywalled"'))

    def all_ids(self, section: str) -> list[int]:
        return self._ids(section)

    def of_documents(self, ids: Iterable[str]) -> list[Link]:
        return self._find(links.c.document_id, ids)

    def unsettled(self, section: str) -> list[int]:
        """Links that were taken and are neither delivered nor duplicates, and any that are being read."""
        open_states = [State.WAITING, State.EXCLUDED, State.QUARANTINED]
        under_way = (links.c.due_at.is_not(None), links.c.stage != Stage.FETCH)
        is_open = (links.c.state.in_(open_states), _held_by_none_of(HoldReason.FORGOTTEN, *UNTAKEN))
        return sorted({*self._ids(section, *is_open), *self._ids(section, *under_way)})

    def fetched(self, section: str) -> list[int]:
        return self._ids(section, links.c.fetched_at.is_not(None))

    def recent(self, section: str, limit: int) -> list[Link]:
        """The newest links that live runs found and the title filters kept."""
        live = _SELECT.where(links.c.section == section, links.c.days.is_(None))
        kept = live.where(_held_by_none_of(HoldReason.PATTERN, HoldReason.FORGOTTEN, *UNTAKEN))
        newest = kept.order_by(links.c.first_seen.desc(), links.c.id.desc()).limit(limit)
        return [_link(row) for row in self.db.execute(newest)]

    def stuck(self, section: str) -> list[int]:
        """Links that are quarantined, or waiting after a failure."""
        failing = self._ids(section, links.c.due_at.is_not(None), links.c.failures > 0)
        return self._ids(section, links.c.state == State.QUARANTINED) + failing

    def any_due(self, section: str, now: datetime, *, backfill_only: bool) -> bool:
        query = select(links.c.id).where(*_due(section, now, backfill_only))
        return self.db.scalar(query.limit(1)) is not None

    def due(self, section: str, now: datetime, stage: Stage, *, backfill_only: bool) -> list[int]:
        """The links that are due for the stage: live ones before a backfill's, and the newest first."""
        query = select(links.c.id).where(*_due(section, now, backfill_only), links.c.stage == stage)
        order = (links.c.days.is_not(None), links.c.first_seen.desc(), links.c.id)
        return list(self.db.scalars(query.order_by(*order)))

    def due_keys(self, section: str, now: datetime, stage: Stage) -> set[str]:
        return set(self.db.scalars(select(links.c.key).where(*_due(section, now), links.c.stage == stage)))

    def made_due_by(self, run: int, section: str, now: datetime, stages: Collection[Stage]) -> dict[str, int]:
        """The ids, by key, of the links that have fallen due for these stages since the run began."""
        began = select(runs.c.started_at).where(runs.c.id == run).scalar_subquery()
        has_work = (links.c.stage != Stage.EMIT) | (links.c.state == State.WAITING)
        due = (*_due(section, now), links.c.due_at >= began, links.c.stage.in_(stages), has_work)
        return {row.key: row.id for row in self.db.execute(select(links.c.key, links.c.id).where(*due))}

    def overdue(self, section: str, before: datetime) -> int:
        late = (*_due(section, before), links.c.state == State.WAITING)
        return self.db.scalar(select(func.count()).where(*late, links.c.failures == 0)) or 0

    def states_after(self, run: int) -> Counter[str]:
        """The present states of the links that a run changed, counted."""
        touched = links.c.id.in_(select(events.c.link).where(events.c.run == run))
        query = select(links.c.state, func.count()).where(touched).group_by(links.c.state)
        return Counter({row[0]: row[1] for row in self.db.execute(query)})

    def forgotten_among(self, keys: Iterable[str]) -> set[str]:
        """The keys that no section may collect."""
        return {row.key for row in self._where_in(select(forgotten), forgotten.c.key, keys)}

    def add(self, new: Sequence[Link], origin: EventOrigin) -> None:
        """Adds the links. One at a forgotten address is forgotten from the start."""
        if new:
            barred = self.forgotten_among(link.key for link in new)
            new = [link.forgotten() if link.key in barred else link for link in new]
            rows = [_values(link, _GIVEN) for link in new]
            added = self.db.execute(links.insert().returning(links.c.key, links.c.id), rows)
            ids = {row.key: row.id for row in added}
            self._log(((ids[link.key], link) for link in new), origin)

    def place(self, changed: Sequence[Link], origin: EventOrigin) -> None:
        """Saves what the listing says of the links. Their progress and leases do not change."""
        self._update(changed, _PLACEMENT)
        self._log(((link.id, link) for link in changed), origin)

    def save(self, changed: Sequence[Link], origin: EventOrigin) -> None:
        """Saves links that this transaction read. A stage that has a lease on one loses it."""
        self._update(changed, [*_PLACEMENT, *_PROGRESS], owner=None)
        self._log(((link.id, link) for link in changed), origin)

    def forget(self, ids: Sequence[int], origin: EventOrigin) -> None:
        """From now on, nothing changes these links."""
        self.save([link.forgotten() for link in self.by_id(ids)], origin)

    def add_aliases(self, pairs: Sequence[tuple[str, int]]) -> None:
        if pairs:
            rows = [{"key": key, "link": link} for key, link in pairs]
            self.db.execute(self._insert(aliases).on_conflict_do_nothing(), rows)

    def lease(self, ids: Sequence[int], stage: Stage, owner: str, now: datetime) -> list[Link]:
        """Leases and returns those of the links that are still due for the stage and have no lease."""
        query = select(links.c.id, links.c.owner, links.c.leased_until, links.c.stage, links.c.due_at)
        free = {
            row.id
            for row in self.db.execute(query.where(links.c.id.in_(ids)))
            if row.stage == stage and row.due_at <= now and is_lease_over(row.owner, row.leased_until, now)
        }
        lease = update(links).values(owner=owner, leased_until=now + LEASE_DURATION)
        self.db.execute(lease.where(links.c.id.in_(free)))
        return self.by_id(id_ for id_ in ids if id_ in free)

    def extend_leases(self, ids: Iterable[int], owner: str, until: datetime) -> None:
        for chunk in chunks(ids):
            mine = (links.c.id.in_(chunk), links.c.owner == owner)
            self.db.execute(update(links).where(*mine).values(leased_until=until))

    def release(self, worked: Sequence[Link], owner: str, origin: EventOrigin) -> list[Link]:
        """Saves and returns those of the links on which the owner still has a lease, and ends it."""
        mine = select(links.c.id).where(links.c.id.in_([link.id for link in worked]), links.c.owner == owner)
        held = set(self.db.scalars(mine))
        saved = [link for link in worked if link.id in held]
        self._update(saved, _PROGRESS, owner=None)
        self._log(((link.id, link) for link in saved), origin)
        return saved

    def _documents(
        self, site: str, query: Select[Any], key: Column[str], keys: Iterable[str]
    ) -> dict[str, list[str]]:
        found = defaultdict(list)
        query = query.add_columns(links.c.section).where(links.c.document_id.is_not(None))
        for row in self._where_in(query.order_by(links.c.id.desc()), key, keys):
            if row.section.startswith(f"{site}/"):
                found[row.key].append(row.document_id)
        return found

    def _find(self, column: Column[Any], values: Iterable[Any], *also: ColumnElement[bool]) -> list[Link]:
        return [_link(row) for row in self._where_in(_SELECT.where(*also), column, values)]

    def _ids(self, section: str, *conditions: ColumnElement[bool]) -> list[int]:
        query = select(links.c.id).where(links.c.section == section, *conditions)
        return sorted(self.db.scalars(query))  # PostgreSQL moves a row each time that it changes

    def _update(self, changed: Sequence[Link], columns: Sequence[str], **fixed: Any) -> None:
        names = frozenset().union(*(link.changed for link in changed)).intersection(columns)
        if changed and (names or fixed):
            rows = [_values(link, names) | fixed | {"link_id": link.id} for link in changed]
            self.db.execute(_UPDATE, rows)

    def _log(self, changed: Iterable[tuple[int, Link]], origin: EventOrigin) -> None:
        rows = [
            {"link": id_, "state": link.state, "text": storable(text), **vars(origin)}
            for id_, link in changed
            for text in link.history
        ]
        if rows:
            self.db.execute(events.insert(), rows)


def _due(section: str, now: datetime, backfill_only: bool = False) -> list[ColumnElement[bool]]:
    due = [links.c.section == section, links.c.due_at <= now]
    return [*due, links.c.days.is_not(None)] if backfill_only else due


def _held_by_none_of(*holds: HoldReason) -> ColumnElement[bool]:
    return func.coalesce(links.c.hold, "").not_in(holds)


@cache
def _adapters() -> dict[str, TypeAdapter[Any]]:
    return {name: TypeAdapter(kind) for name, kind in get_type_hints(Link).items() if name in _AS_JSON}


def _link(row: Row[Any]) -> Link:
    values = dict(zip(_COLUMNS, row, strict=True))
    for name, adapter in _adapters().items():
        values[name] = values[name] and adapter.validate_json(values[name])
    for name, kind in (("state", State), ("stage", Stage), ("hold", HoldReason), ("cause", Cause)):
        values[name] = values[name] and kind(values[name])
    return Link(**values)


def _values(link: Link, columns: Iterable[str]) -> dict[str, Any]:
    values = {name: getattr(link, name) for name in columns}
    for name, adapter in _adapters().items():
        if values.get(name) is not None:
            values[name] = adapter.dump_json(values[name], exclude_none=True).decode()
    for name in ("reason", "partial_reason"):
        if values.get(name):
            values[name] = storable(values[name])
    return values
