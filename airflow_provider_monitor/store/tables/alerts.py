"""The alerts as their files were last seen, the versions of that set, and the alerts' failing sinks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, delete, func, select, update

from airflow_provider_monitor.config.alert import Alert, Scope
from airflow_provider_monitor.store.schema import alert_failures, alert_versions, alerts
from airflow_provider_monitor.store.tables.base import TableGateway, chunks, storable

LOCK = "_alerts"
"""The lock of every change to the alerts, their matches and their part of the outbox."""
RETURNS_WITHIN = timedelta(days=1)
"""An alert whose file is back within this time was only out of sight, and catches up."""

DIGEST = "digest"
"""Stands for a sink's id in the failure of a digest."""

_STAMPS_KEPT = 100


@dataclass(frozen=True)
class StoredAlert:
    name: str
    path: str
    added_at: datetime
    source: str = ""
    digest: str = ""
    """Of the source and of the release that read it. Empty if the file could not be read."""
    config: dict[str, Any] | None = None
    """The last valid one."""
    sinks: list[str] = field(default_factory=list)
    """The ids of that config's sinks."""
    issues: list[str] = field(default_factory=list)
    removed_at: datetime | None = None
    missed_from: int | None = None
    """The first version of the set that lacked it, until it has caught up."""
    caught_up_to: int = 0
    """The last row of the queue that it has caught up on."""

    @property
    def is_active(self) -> bool:
        return not (self.issues or self.removed_at)

    @property
    def query(self) -> str:
        return str(self.config["query"]) if self.config else ""

    @cached_property
    def scope(self) -> Scope:
        """Needs no package of a sink, unlike `alert`."""
        return Scope.model_validate({k: v for k, v in (self.config or {}).items() if k in Scope.model_fields})

    @property
    def has_digest(self) -> bool:
        return "digest" in (self.config or {})

    @property
    def time_zone(self) -> str:
        return str((self.config or {}).get("digest", {}).get("timezone", "UTC"))

    def alert(self) -> Alert:
        """The alert as it last was valid."""
        return Alert.model_validate({**(self.config or {}), "name": self.name, "path": Path(self.path)})


class AlertsVersion(NamedTuple):
    """One state of all the alerts' files. Each change makes the next."""

    number: int
    digest: str
    folder: str
    adopted_at: datetime
    stamps: list[str]
    """Stamps under which machines have seen these files."""


class SinkFailure(NamedTuple):
    alert: str
    sink: str
    message: str
    failing_since: datetime
    tried_at: datetime


_COLUMNS = [each.name for each in fields(StoredAlert)]
_ALERT = select(*alerts.c[*_COLUMNS]).order_by(alerts.c.name)
_VERSION = select(*alert_versions.c[AlertsVersion._fields]).order_by(alert_versions.c.number.desc())


class Alerts(TableGateway):
    def all(self) -> dict[str, StoredAlert]:
        return {row.name: StoredAlert(*row) for row in self.db.execute(_ALERT)}

    def named(self, names: Iterable[str]) -> dict[str, StoredAlert]:
        return {row.name: StoredAlert(*row) for row in self._where_in(_ALERT, alerts.c.name, names)}

    def any(self, now: datetime) -> bool:
        """Whether there is an alert, or one that may yet return."""
        return self.db.scalar(select(alerts.c.name).where(_may_match(now)).limit(1)) is not None

    def behind(self) -> dict[str, StoredAlert]:
        """The alerts that are valid again, and have yet to catch up."""
        query = _ALERT.order_by(None).where(alerts.c.missed_from.is_not(None), alerts.c.removed_at.is_(None))
        return {row.name: alert for row in self.db.execute(query) if (alert := StoredAlert(*row)).is_active}

    def first_missed(self, now: datetime) -> int | None:
        """The first version whose documents an alert may still have to catch up on."""
        query = select(func.min(alerts.c.missed_from)).where(alerts.c.missed_from.is_not(None))
        return self.db.scalars(query.where(_may_match(now))).first()

    def save(self, changed: Sequence[StoredAlert]) -> None:
        insert = self._insert(alerts)
        upsert = insert.on_conflict_do_update(
            index_elements=["name"], set_={n: insert.excluded[n] for n in _COLUMNS}
        )
        if changed:
            self.db.execute(upsert, [{name: getattr(each, name) for name in _COLUMNS} for each in changed])

    def note_caught_up(self, names: Iterable[str], to: int | None) -> None:
        """Records how far in the queue the alerts have come. None means all the way."""
        for chunk in chunks(names):
            these = update(alerts).where(alerts.c.name.in_(chunk))
            further = these.where(alerts.c.caught_up_to < (to or 0)).values(caught_up_to=to)
            self.db.execute(further if to else these.values(missed_from=None, caught_up_to=0))

    def digested_to(self, name: str) -> int | None:
        """The last match that a digest has held."""
        return self.db.scalars(select(alerts.c.digested_to).filter_by(name=name)).first()

    def note_digested(self, name: str, to: int | None) -> None:
        self.db.execute(update(alerts).where(alerts.c.name == name).values(digested_to=to))

    def version(self) -> AlertsVersion | None:
        row = self.db.execute(_VERSION.limit(1)).first()
        return AlertsVersion._make(row) if row else None

    def has_had(self, digest: str) -> bool:
        return self.db.execute(_VERSION.where(alert_versions.c.digest == digest).limit(1)).first() is not None

    def add_version(self, version: AlertsVersion) -> None:
        former = alert_versions.c.number == version.number - 1
        self.db.execute(update(alert_versions).where(former).values(stamps=[], compiled=None))
        self.db.execute(alert_versions.insert().values(version._asdict()))

    def add_stamp(self, version: AlertsVersion, stamp: str, folder: str) -> None:
        stamps = [*(each for each in version.stamps if each != stamp), stamp][-_STAMPS_KEPT:]
        self._set_of_version(version.number, stamps=stamps, folder=folder)

    def compiled(self, number: int) -> bytes | None:
        """The saved index of that version's queries."""
        return self.db.scalars(select(alert_versions.c.compiled).filter_by(number=number)).first()

    def keep_compiled(self, number: int, compiled: bytes) -> None:
        self._set_of_version(number, compiled=compiled)

    def failures(self) -> dict[tuple[str, str], SinkFailure]:
        """By alert and sink."""
        rows = self.db.execute(select(*alert_failures.c[SinkFailure._fields]))
        return {(row.alert, row.sink): SinkFailure._make(row) for row in rows}

    def note_failure(self, alert: str, sink: str, message: str, now: datetime) -> None:
        latest = {"message": storable(message), "tried_at": now}
        new = self._insert(alert_failures).values(alert=alert, sink=sink, failing_since=now, **latest)
        self.db.execute(new.on_conflict_do_update(index_elements=["alert", "sink"], set_=latest))

    def claim_retry(self, failure: SinkFailure, now: datetime) -> bool:
        """Records a new try. False if another task has just done so."""
        unchanged = {"alert": failure.alert, "sink": failure.sink, "tried_at": failure.tried_at}
        return (
            self.db.execute(update(alert_failures).filter_by(**unchanged).values(tried_at=now)).rowcount > 0
        )

    def clear_failure(self, alert: str, sink: str) -> None:
        self.db.execute(delete(alert_failures).filter_by(alert=alert, sink=sink))

    def _set_of_version(self, number: int, **values: Any) -> None:
        self.db.execute(update(alert_versions).where(alert_versions.c.number == number).values(values))


def _may_match(now: datetime) -> ColumnElement[bool]:
    return alerts.c.removed_at.is_(None) | (alerts.c.removed_at > now - RETURNS_WITHIN)
