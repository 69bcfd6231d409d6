"""How a section stands, from what its runs found and what Airflow knows of its DAG."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Self

from airflow_provider_monitor.model.errors import ConfigError
from airflow_provider_monitor.model.health import Finding, FindingKind, Level, broken, level_of, warning
from airflow_provider_monitor.store.queries.sections import SectionSummary, not_polled
from airflow_provider_monitor.ui.access import SectionDag, docs_of

_MISTAKE = re.compile(r"^(.+?):(\d+): (.+)$", re.MULTILINE)
_NO_DAG = "Airflow no longer finds its DAG. Either its file was removed, or the DAG file does not load."

CAUSES = {
    FindingKind.CONFIG: "Its config has a mistake",
    FindingKind.UNREACHABLE: "The site cannot be reached",
    FindingKind.BLOCKED: "The site turns us away",
    FindingKind.NO_MATCH: "A title filter finds nothing",
    FindingKind.LOW_YIELD: "Fewer headlines than usual",
    FindingKind.MISSED: "Some stories escape the title filters",
    FindingKind.GAP: "Stories may have been missed",
    FindingKind.PAGINATION: "The pagination no longer fits",
    FindingKind.FALLBACK: "The content filters no longer fit",
    FindingKind.UNCAPTURED: "Some text is left out",
    FindingKind.FAILING: "Articles cannot be read",
    FindingKind.BOILERPLATE: "Adverts or teasers are in the text",
    FindingKind.SILENT: "No new stories",
    FindingKind.BACKLOG: "Links are piling up",
    FindingKind.BROWSER: "The browser failed",
    FindingKind.SINK: "Documents cannot be delivered",
    FindingKind.ARCHIVE: "Stored pages cannot be read",
    FindingKind.STRANDED: "A section that no longer runs has undelivered stories",
    FindingKind.CRASH: "A task failed",
    FindingKind.NOT_POLLED: "It is not being polled",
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
class SectionHealth:
    dag: SectionDag
    summary: SectionSummary
    status: Status
    findings: list[Finding]

    @classmethod
    def of(cls, dag: SectionDag, summary: SectionSummary, now: datetime) -> Self:
        findings = (
            [] if summary.findings == "[]" else [Finding(**found) for found in json.loads(summary.findings)]
        )
        if dag.is_stale:
            owed = [found for found in findings if found.kind in (FindingKind.STRANDED, FindingKind.SINK)]
            status = Status.BROKEN if owed else Status.REMOVED
            return cls(dag, summary, status, [*owed, warning(FindingKind.NOT_POLLED, _NO_DAG)])
        if dag.is_stand_in:
            return cls(
                dag, summary, Status.BROKEN, [broken(FindingKind.CONFIG, "It is not polled until mended.")]
            )
        if dag.is_paused:
            return cls(dag, summary, Status.PAUSED, findings)
        findings += not_polled(summary.polled_at, summary.interval_seconds, now)
        if not findings:
            return cls(dag, summary, Status.HEALTHY if summary.polled_at else Status.NEW, [])
        findings.sort(key=lambda finding: -finding.level)
        return cls(
            dag, summary, Status.BROKEN if level_of(findings) == Level.BROKEN else Status.WARNING, findings
        )

    @property
    def site(self) -> str:
        return self.summary.id.partition("/")[0]

    @property
    def name(self) -> str:
        """Before its first run, only the DAG knows it. A section with no name has its URL there."""
        described = not (self.dag.is_stand_in or "://" in (self.dag.description or "://"))
        return self.summary.name or (described and self.dag.description) or self.summary.id.partition("/")[2]

    @property
    def causes(self) -> list[tuple[Level, str, str]]:
        """Each finding's level, its gist and its message."""
        return [(found.level, CAUSES.get(found.kind, found.kind), found.message) for found in self.findings]

    @property
    def mistakes(self) -> list[tuple[str, str, str]]:
        """A stand-in DAG has them in its docs from the moment it is parsed."""
        return config_issues_in(docs_of(self.dag)) if self.dag.is_stand_in and not self.dag.is_stale else []


def config_issues_in(text: str) -> list[tuple[str, str, str]]:
    """File, line and message of each mistake, in a DAG's docs or at the end of a traceback."""
    return _MISTAKE.findall(text.split(f".{ConfigError.__name__}: ", 1)[-1])
