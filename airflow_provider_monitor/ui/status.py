"""How a section stands, from what its runs found and what Airflow knows of its DAG."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Self

from airflow_provider_monitor.model.errors import ConfigError
from airflow_provider_monitor.model.health import Finding, IssueKind, Level, broken, level_of, warning
from airflow_provider_monitor.store.queries.sections import SectionSummary, not_polled
from airflow_provider_monitor.ui.access import SectionDag, docs_of

_MISTAKE = re.compile(r"^(.+?):(\d+): (.+)$", re.MULTILINE)
_NO_DAG = "Airflow no longer finds its DAG. Either its file was removed, or the DAG file does not load."

CAUSES = {
    IssueKind.CONFIG: "Its config has a mistake",
    IssueKind.UNREACHABLE: "The site cannot be reached",
    IssueKind.BLOCKED: "The site turns us away",
    IssueKind.NO_MATCH: "A title filter finds nothing",
    IssueKind.LOW_YIELD: "Fewer headlines than usual",
    IssueKind.MISSED: "Some stories escape the title filters",
    IssueKind.GAP: "Stories may have been missed",
    IssueKind.PAGINATION: "The pagination no longer fits",
    IssueKind.FALLBACK: "The content filters no longer fit",
    IssueKind.UNCAPTURED: "Some text is left out",
    IssueKind.FAILING: "Articles cannot be read",
    IssueKind.BOILERPLATE: "Adverts or teasers are in the text",
    IssueKind.SILENT: "No new stories",
    IssueKind.BACKLOG: "Links are piling up",
    IssueKind.BROWSER: "The browser failed",
    IssueKind.SINK: "Documents cannot be delivered",
    IssueKind.ARCHIVE: "Stored pages cannot be read",
    IssueKind.STRANDED: "A section that no longer runs has undelivered stories",
    IssueKind.CRASH: "A task failed",
    IssueKind.NOT_POLLED: "It is not being polled",
}


class Status(StrEnum):
    """In the order in which they need attention."""

    BROKEN = "broken"
    WARNING = "warning"
    NEW = "not run yet"
    HEALTHY = "healthy"
    PAUSED = "paused"
    REMOVED = "removed"


@dataclass(slots=True)
class Condition:
    dag: SectionDag
    pulse: SectionSummary
    status: Status
    findings: list[Finding]

    @classmethod
    def of(cls, dag: SectionDag, pulse: SectionSummary, now: datetime) -> Self:
        findings = (
            [] if pulse.findings == "[]" else [Finding(**found) for found in json.loads(pulse.findings)]
        )
        if dag.is_stale:
            owed = [found for found in findings if found.trouble in (IssueKind.STRANDED, IssueKind.SINK)]
            status = Status.BROKEN if owed else Status.REMOVED
            return cls(dag, pulse, status, [*owed, warning(IssueKind.NOT_POLLED, _NO_DAG)])
        if dag.is_stand_in:
            return cls(
                dag, pulse, Status.BROKEN, [broken(IssueKind.CONFIG, "It is not polled until mended.")]
            )
        if dag.is_paused:
            return cls(dag, pulse, Status.PAUSED, findings)
        findings += not_polled(pulse.polled_at, pulse.interval_seconds, now)
        if not findings:
            return cls(dag, pulse, Status.HEALTHY if pulse.polled_at else Status.NEW, [])
        findings.sort(key=lambda finding: -finding.level)
        return cls(
            dag, pulse, Status.BROKEN if level_of(findings) == Level.BROKEN else Status.WARNING, findings
        )

    @property
    def site(self) -> str:
        return self.pulse.id.partition("/")[0]

    @property
    def name(self) -> str:
        """Before its first run, only the DAG knows it. A section with no name has its URL there."""
        described = not (self.dag.is_stand_in or "://" in (self.dag.description or "://"))
        return self.pulse.name or (described and self.dag.description) or self.pulse.id.partition("/")[2]

    @property
    def causes(self) -> list[tuple[Level, str, str]]:
        """Each finding's level, its gist and its message."""
        return [
            (found.level, CAUSES.get(found.trouble, found.trouble), found.message) for found in self.findings
        ]

    @property
    def mistakes(self) -> list[tuple[str, str, str]]:
        """A stand-in DAG has them in its docs from the moment it is parsed."""
        return mistakes_in(docs_of(self.dag)) if self.dag.is_stand_in and not self.dag.is_stale else []


def mistakes_in(text: str) -> list[tuple[str, str, str]]:
    """File, line and message of each mistake, in a DAG's docs or at the end of a traceback."""
    return _MISTAKE.findall(text.split(f".{ConfigError.__name__}: ", 1)[-1])
