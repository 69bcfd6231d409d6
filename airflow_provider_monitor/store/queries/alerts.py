"""Each alert's health, and its matches by day and by document."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from typing import NamedTuple

from sqlalchemy import Connection, Text, cast, exists, func, select

from airflow_provider_monitor.config.alert import KnownNames, Scope
from airflow_provider_monitor.model.clipping import Clipping
from airflow_provider_monitor.model.document import gallery_id
from airflow_provider_monitor.model.health import Finding, FindingKind, Level, broken, level_of, warning
from airflow_provider_monitor.store.queries.groups import GroupLookup
from airflow_provider_monitor.store.queries.sections import is_removed
from airflow_provider_monitor.store.schema import matches, outbox
from airflow_provider_monitor.store.tables.alerts import DIGEST, Alerts, SinkFailure, StoredAlert
from airflow_provider_monitor.store.tables.outbox import Outbox
from airflow_provider_monitor.store.tables.sections import Sections

MATCHES = "matches"
_FIRST_RUNS = timedelta(hours=1)  # a new alert may come together with its sections


@dataclass(frozen=True)
class AlertStatus:
    alert: StoredAlert
    findings: list[Finding]
    waiting: int
    """Deliveries that a sink has yet to take."""

    @property
    def level(self) -> Level:
        return level_of(self.findings)


@dataclass(frozen=True)
class DocumentMatch:
    name: str
    """The alert's."""
    document_id: str
    kind: str
    revision: int
    is_removed: bool
    section: str
    at: datetime
    is_delivered: bool


class RecentMatch(NamedTuple):
    section: str
    clipping: Clipping


class _Reach(NamedTuple):
    """How a scope fits the sections."""

    unknown_names: list[str]
    can_match: bool


def alert_statuses(db: Connection) -> list[AlertStatus]:
    """Worst first. A removed alert is listed for as long as it has matches to deliver."""
    table, pending = Alerts(db), Outbox(db).pending_of_alerts()
    waiting, failures = Counter[str](), defaultdict(list)
    for (name, _), by_site in pending.items():
        waiting[name] += sum(by_site.values())
    for key, failure in table.failures().items():
        if key in pending or failure.sink == DIGEST:
            failures[failure.alert].append(failure)
    tags = _tags_of_present(Sections(db))
    reach_of = cache(partial(_reach, tags, KnownNames.of(tags), GroupLookup(db)))
    statuses = [
        AlertStatus(alert, [*_findings(alert, failures[name]), *_of_scope(alert, reach_of)], waiting[name])
        for name, alert in table.all().items()
        if waiting[name] or not alert.removed_at
    ]
    return sorted(statuses, key=lambda status: -status.level)


def matches_by_day(
    db: Connection, names: Collection[str], visible: Collection[str], since: datetime
) -> dict[str, dict[datetime, Counter[str]]]:
    """For each alert and each day in UTC, its matches among the documents of the `visible` sections."""
    day = func.substr(cast(matches.c.at, Text), 1, len("2000-01-01")).label("day")
    chosen = (matches.c.alert.in_(names), matches.c.at >= since, matches.c.section.in_(visible))
    recent = select(matches.c.alert, day).where(*chosen, ~matches.c.is_removed).subquery()
    counts: dict[str, dict[datetime, Counter[str]]] = defaultdict(dict)
    for name, start, count in db.execute(select(recent, func.count()).group_by(*recent.c)):
        counts[name][datetime.fromisoformat(f"{start} 00:00Z")] = Counter({MATCHES: count})
    return counts


def recent_matches(db: Connection, name: str, visible: Collection[str], limit: int) -> list[RecentMatch]:
    """The alert's latest matches among the documents of the `visible` sections, newest first."""
    chosen = (matches.c.alert == name, matches.c.section.in_(visible), matches.c.clipping.is_not(None))
    query = select(matches.c.section, matches.c.clipping).where(*chosen)
    rows = db.execute(query.order_by(matches.c.at.desc(), matches.c.id.desc()).limit(limit))
    return [RecentMatch(section, Clipping.model_validate_json(clipping)) for section, clipping in rows]


def matches_of(db: Connection, articles: Iterable[str]) -> list[DocumentMatch]:
    """The matches of the articles and of their galleries, by alert."""
    kinds = {id_: kind for a in articles for id_, kind in ((a, "article"), (gallery_id(a), "gallery"))}
    same = (outbox.c[name] == matches.c[name] for name in ("document_id", "revision", "alert"))
    query = select(matches, exists().where(*same, outbox.c.delivered_at.is_(None)).label("waits"))
    rows = db.execute(query.where(matches.c.document_id.in_(kinds)).order_by(matches.c.alert, matches.c.id))
    return [
        DocumentMatch(
            r.alert,
            r.document_id,
            kinds[r.document_id],
            r.revision,
            r.is_removed,
            r.section,
            r.at,
            not r.waits,
        )
        for r in rows
    ]


def _tags_of_present(sections: Sections) -> dict[str, list[str]]:
    """Removed sections are left out, since an alert that names only those has fallen silent."""
    removed = {id_ for id_, path in sections.paths().items() if is_removed(path)}
    return {id_: tags for id_, tags in sections.tags().items() if id_ not in removed}


def _reach(tags: dict[str, list[str]], names: KnownNames, lookup: GroupLookup, scope: Scope) -> _Reach:
    covered = scope.sections_among(tags) if scope.is_limited else []
    groups = lookup.known_to(scope, covered)
    can_match = any(map(groups.may_have, scope.groups)) if scope.groups else covered or not scope.is_limited
    return _Reach([*scope.unknown_names(names), *scope.unknown_groups(groups)], bool(can_match))


def _of_scope(alert: StoredAlert, reach_of: Callable[[Scope], _Reach]) -> Iterator[Finding]:
    """A valid alert can have a scope without stories, as after a slip in its only site's name."""
    if not alert.is_active:
        return
    reach = reach_of(alert.scope)
    for mistake in reach.unknown_names:
        yield warning(
            FindingKind.NO_MATCH, f"Among the sections that have run and still have a file, {mistake}"
        )
    if not reach.can_match and datetime.now(UTC) - alert.added_at > _FIRST_RUNS:
        command = f"monitor alerts backfill {alert.name} --since {alert.added_at:%F}"
        cause = "no section that has run fits its `sites`, `sections`, `tags` and `groups`"
        yield broken(
            FindingKind.NO_MATCH,
            f"It can match nothing, since {cause}. Once that is mended, run `{command}`.",
        )


def _findings(alert: StoredAlert, failures: Iterable[SinkFailure]) -> Iterator[Finding]:
    if alert.removed_at:
        yield warning(FindingKind.STRANDED, "Its file is gone, and its last matches are not delivered.")
        yield from (warning(FindingKind.SINK, failure.message) for failure in failures)
        return
    yield from (broken(FindingKind.CONFIG, issue) for issue in alert.issues)
    for failure in failures:
        yield broken(
            FindingKind.SINK, f"{failure.message} It has failed since {failure.failing_since:%F %R} UTC."
        )
    if alert.is_active and alert.missed_from:
        yield warning(FindingKind.BACKLOG, "It is catching up on the documents that it missed.")
