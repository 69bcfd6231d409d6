"""A section's health, from what its runs found and what Airflow knows of its DAG."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Self

from airflow_provider_monitor.config.values import BROKEN_CONFIG_TAG
from airflow_provider_monitor.model.errors import ConfigError
from airflow_provider_monitor.model.health import (
    Finding,
    FindingKind,
    Level,
    broken,
    level_of,
    warning,
    without_config_errors,
)
from airflow_provider_monitor.store.queries.sections import SectionSummary, not_polled
from airflow_provider_monitor.store.tables.watches import with_watch_findings
from airflow_provider_monitor.ui.access import SectionDag, docs_of

_CONFIG_ISSUE = re.compile(r"^(.+?):(\d+(?::\d+)?): (.+)$", re.MULTILINE)
_NOT_POLLED = "It is not polled until mended."
_NO_DAG = "Airflow no longer finds its DAG. Either its file was removed, or the DAG file does not load."

_TITLES = {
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
    FindingKind.NOT_WATCHED: "It is not being watched",
}


class Status(StrEnum):
    """A section's status, the most urgent first."""

    BROKEN = "broken"
    WARNING = "warning"
    NEW = "not run yet"
    UNPOLLED = "not polled yet"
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
        stored = () if summary.findings == "[]" else json.loads(summary.findings)  # most are empty
        findings = [Finding(**found) for found in stored]
        if dag.is_stale:
            undelivered = [each for each in findings if each.kind in (FindingKind.STRANDED, FindingKind.SINK)]
            status = Status.BROKEN if undelivered else Status.REMOVED
            return cls(dag, summary, status, [*undelivered, warning(FindingKind.NOT_POLLED, _NO_DAG)])
        if dag.has_broken_config:
            return cls(dag, summary, Status.BROKEN, [broken(FindingKind.CONFIG, _NOT_POLLED)])
        findings = without_config_errors(findings)  # Airflow has parsed the file since
        if dag.is_paused:
            return cls(dag, summary, Status.PAUSED, findings)
        findings = with_watch_findings(findings, summary.watch, now)
        findings += not_polled(summary.polled_at, summary.interval_seconds, now)
        if not findings:
            before_a_poll = Status.UNPOLLED if summary.config else Status.NEW
            return cls(dag, summary, Status.HEALTHY if summary.polled_at else before_a_poll, [])
        findings.sort(key=lambda finding: -finding.level)
        status = Status.BROKEN if level_of(findings) == Level.BROKEN else Status.WARNING
        return cls(dag, summary, status, findings)

    @property
    def statuses(self) -> list[Status]:
        """Its status, and `paused` too if a more urgent one hides that."""
        hides_pause = self.status == Status.BROKEN and self.dag.is_paused and not self.dag.is_stale
        return [self.status, Status.PAUSED] if hides_pause else [self.status]

    @property
    def site(self) -> str:
        return self.summary.id.partition("/")[0]

    @property
    def tags(self) -> list[str]:
        """The config's tags, which its DAG has as soon as it is parsed."""
        return [tag for tag in self.dag.tags if tag not in (self.site, BROKEN_CONFIG_TAG)]

    @property
    def name(self) -> str:
        """The section's name, else its slug. Before its first run, only the DAG's description has it."""
        description = "" if self.dag.has_broken_config else self.dag.description or ""
        dag_name = "" if "://" in description else description  # with no name, it is the URL
        return self.summary.name or dag_name or self.summary.id.partition("/")[2]

    @property
    def causes(self) -> list[tuple[Level, str, str]]:
        """Each finding's level, its title and its message."""
        return [(found.level, _TITLES.get(found.kind, found.kind), found.message) for found in self.findings]

    @property
    def issues(self) -> list[tuple[str, str, str]]:
        """What is wrong in a broken config. Its DAG has that in its docs as soon as it is parsed."""
        is_broken = self.dag.has_broken_config and not self.dag.is_stale
        return config_issues_in(docs_of(self.dag).text) if is_broken else []


def config_issues_in(text: str) -> list[tuple[str, str, str]]:
    """File, line and message of each `ConfigIssue`, in a DAG's docs or at the end of a traceback."""
    return _CONFIG_ISSUE.findall(text.split(f".{ConfigError.__name__}: ", 1)[-1])
