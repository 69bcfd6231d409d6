"""When each watched section was checked, and whether its checks and runs keep up."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, func, select, update

from airflow_provider_monitor.model.health import Finding, FindingKind, broken
from airflow_provider_monitor.store.schema import sections, watches
from airflow_provider_monitor.store.tables.base import TableGateway, chunks

MISSED_CHECKS = 2.5  # intervals after the first missed check: a little past the third
_LONGEST_WAIT_FOR_A_RUN = timedelta(minutes=15)


class WatchStatus(NamedTuple):
    section: str
    is_paused: bool
    stored_findings: list[dict[str, Any]]
    checked_at: datetime | None
    late_at: datetime | None
    waiting_since: datetime | None

    def missed_checks(self, now: datetime) -> list[Finding]:
        """A paused section has no `late_at`, unless it has run again and no triggerer has noticed."""
        if not self.late_at or now < self.late_at:
            return []
        since = f"since {self.checked_at:%F %R} UTC" if self.checked_at else "yet"
        message = (
            f"Its listings have not been checked {since}, so only its `schedule` collects stories. Check"
            " that a triggerer runs, uses this store, and has `[triggerer] capacity` for all sections."
        )
        return [broken(FindingKind.NOT_WATCHED, message)]

    def findings(self, now: datetime) -> list[Finding]:
        """What is wrong with the checks, or else what the last one found broken."""
        if self.is_paused:
            return self.missed_checks(now)
        findings = self.missed_checks(now) or list(map(Finding.model_validate, self.stored_findings))
        if self.waiting_since and now > self.waiting_since + _LONGEST_WAIT_FOR_A_RUN:
            message = f"It has waited for a run since {self.waiting_since:%F %R} UTC. Check the scheduler."
            findings.append(broken(FindingKind.NOT_POLLED, message))
        return findings


class WatchOrders(NamedTuple):
    """What a check has to know of Airflow and of the section's runs."""

    config: str | None
    """The digest of the stored config. None before the first run."""
    is_paused: bool
    run_at: datetime | None


_THIS = watches.c.section == bindparam("id")
_STATUS = select(*watches.c["section", "is_paused", "findings", "checked_at", "late_at", "waiting_since"])
# These two run for each check, so they are built once.
_ORDERS = (
    select(sections.c.config, watches.c.is_paused, watches.c.run_at)
    .outerjoin_from(watches, sections, sections.c.id == watches.c.section)
    .where(_THIS)
)
_UPDATE = update(watches).where(_THIS)


class Watches(TableGateway):
    def statuses(self, only: str | None = None) -> dict[str, WatchStatus]:
        rows = self.db.execute(_STATUS.where(watches.c.section == only) if only else _STATUS)
        return {row.section: WatchStatus(*row) for row in rows}

    def orders(self, section: str) -> WatchOrders | None:
        row = self.db.execute(_ORDERS, {"id": section}).first()
        return WatchOrders(*row) if row else None

    def begin(self, section: str) -> tuple[WatchOrders, str, datetime | None]:
        """Adds the section if it is new. Returns its orders, its checks' state, and when the next is due."""
        self.db.execute(self._insert(watches).values(section=section).on_conflict_do_nothing())
        *orders, state, due_at = self.db.execute(
            _ORDERS.add_columns(watches.c.state, watches.c.due_at), {"id": section}
        ).one()
        return WatchOrders(*orders), state, due_at

    def forget(self, section: str) -> None:
        self.db.execute(delete(watches).where(_THIS), {"id": section})

    def set(self, section: str, **values: Any) -> None:
        self.db.execute(_UPDATE, {"id": section, **values})

    def note_request(self, section: str, now: datetime) -> None:
        since = func.coalesce(watches.c.waiting_since, bindparam("now", now, watches.c.run_at.type))
        self.db.execute(_UPDATE.values(run_at=now, waiting_since=since), {"id": section})

    def note_run(self, section: str, now: datetime, interval: timedelta) -> None:
        """Records that a run of the watched DAG began. From then on, checks are expected."""
        self.begin(section)
        first = bindparam("first", now + (1 + MISSED_CHECKS) * interval, watches.c.late_at.type)
        values = {"run_at": now, "waiting_since": None, "late_at": func.coalesce(watches.c.late_at, first)}
        self.db.execute(_UPDATE.values(values), {"id": section})

    def pause_only(self, paused: Collection[str]) -> list[str]:
        """Pauses these sections and resumes all others. Returns those that it resumed."""
        known = self.db.execute(select(*watches.c["section", "is_paused", "late_at"])).all()
        resumed = [row.section for row in known if row.is_paused and row.section not in paused]
        expecting_checks = (row.section for row in known if row.late_at or not row.is_paused)
        self._set_paused((section for section in expecting_checks if section in paused), True)
        self._set_paused(resumed, False)
        return resumed

    def _set_paused(self, ids: Iterable[str], is_paused: bool) -> None:
        change = update(watches).values(is_paused=is_paused, late_at=None, waiting_since=None)
        for chunk in chunks(ids):
            self.db.execute(change.where(watches.c.section.in_(chunk)))


def with_watch_findings(
    of_runs: Iterable[Finding], watch: WatchStatus | None, now: datetime
) -> list[Finding]:
    """The findings of a section's last run, brought up to date by its checks."""
    findings = [each for each in of_runs if each.kind != FindingKind.NOT_WATCHED]
    known = {(each.kind, each.level) for each in findings}
    return findings + [f for f in (watch.findings(now) if watch else ()) if (f.kind, f.level) not in known]
