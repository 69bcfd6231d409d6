"""The health of every section, worst first."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from sqlalchemy import Connection, func, select

from airflow_provider_monitor.config.loader import files_named
from airflow_provider_monitor.model.health import Finding, IssueKind, Level, broken, level_of, warning
from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.store.schema import links, sections
from airflow_provider_monitor.store.sections import Sections

_GRACE = timedelta(minutes=15)


@dataclass(frozen=True)
class SectionStatus:
    section: str
    level: Level
    findings: list[Finding]
    polled_at: datetime | None
    news_at: datetime | None
    waiting: int
    quarantined: int


def fleet_status(db: Connection, now: datetime) -> list[SectionStatus]:
    """A section whose file was removed is listed only while it has work left."""
    counts = [
        select(func.count()).where(links.c.section == sections.c.id, links.c.state == state).scalar_subquery()
        for state in (State.WAITING, State.QUARANTINED)
    ]
    columns = sections.c["id", "path", "findings", "polled_at", "news_at", "interval_seconds"]
    statuses = []
    for row in db.execute(select(*columns, *counts)):
        section, path, stored, polled_at, news_at, interval, waiting, quarantined = row
        is_removed, overdue = _is_removed(Path(path)), not_polled(polled_at, interval, now)
        has_work_left = (is_removed or overdue) and Sections(db).has_work_left(section)
        if is_removed and not has_work_left:
            continue
        findings = [*map(Finding.model_validate, stored), *overdue]
        if has_work_left:
            cause = f"{path} is gone" if is_removed else "It is not polled"
            findings.append(
                broken(IssueKind.STRANDED, f"{cause}, and it has stories that are not delivered yet.")
            )
        findings.sort(key=lambda finding: -finding.level)
        statuses.append(
            SectionStatus(section, level_of(findings), findings, polled_at, news_at, waiting, quarantined)
        )
    return sorted(statuses, key=lambda status: (-status.level, status.section))


def _is_removed(path: Path) -> bool:
    """A machine that lacks the whole folder of configs cannot tell."""
    return path.parent.parent.is_dir() and not files_named(path.parent, path.stem)


def not_polled(polled_at: datetime | None, interval_seconds: float | None, now: datetime) -> list[Finding]:
    """The one trouble that no run can report."""
    if not (polled_at and interval_seconds):
        return []
    if now < polled_at + timedelta(seconds=3 * interval_seconds) + _GRACE:
        return []
    message = (
        f"Not polled since {polled_at:%F %R} UTC. Check that its DAG is not paused and the scheduler runs."
    )
    return [warning(IssueKind.NOT_POLLED, message)]
