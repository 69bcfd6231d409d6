"""What can be wrong with a section."""

from collections.abc import Iterable
from enum import IntEnum, StrEnum
from typing import Annotated

from pydantic import Field

from airflow_provider_monitor.model.record import Record


class Level(IntEnum):
    HEALTHY = 0
    WARNING = 1
    BROKEN = 2


class FindingKind(StrEnum):
    CONFIG = "config"
    UNREACHABLE = "unreachable"
    BLOCKED = "blocked"
    NO_MATCH = "no match"
    LOW_YIELD = "low yield"
    MISSED = "missed"
    GAP = "gap"
    PAGINATION = "pagination"
    FALLBACK = "fallback"
    UNCAPTURED = "uncaptured"
    FAILING = "failing"
    BOILERPLATE = "boilerplate"
    SILENT = "silent"
    BACKLOG = "backlog"
    BROWSER = "browser"
    SINK = "sink"
    ARCHIVE = "archive"
    STRANDED = "stranded"
    CRASH = "crash"
    NOT_POLLED = "not polled"
    NOT_WATCHED = "not watched"


class Finding(Record):
    kind: Annotated[FindingKind, Field(alias="trouble")]
    level: Level
    message: str
    """What is wrong, and what to do about it."""


def broken(kind: FindingKind, message: str) -> Finding:
    return Finding(kind=kind, level=Level.BROKEN, message=message)


def warning(kind: FindingKind, message: str) -> Finding:
    return Finding(kind=kind, level=Level.WARNING, message=message)


def level_of(findings: Iterable[Finding]) -> Level:
    return max((finding.level for finding in findings), default=Level.HEALTHY)


class RunSummary(Record):
    """How a run went. The states count the links that it worked on."""

    section: str
    health: str
    """`nothing new`, `healthy`, `warning` or `broken`."""
    headlines: int
    new: int
    delivered: int
    duplicate: int
    waiting: int
    quarantined: int
    excluded: int
    documents: int
    findings: list[Finding]
    stages: dict[str, dict[str, int]]
    """What each stage counted."""


def without_config_errors(findings: Iterable[Finding]) -> list[Finding]:
    """The findings, except the mistakes for which a section's file did not load."""
    return [each for each in findings if (each.kind, each.level) != (FindingKind.CONFIG, Level.BROKEN)]
