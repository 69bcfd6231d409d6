"""Failures, grouped by what the caller can do about them."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path


class MonitorError(Exception):
    """Base class. The message is written for whoever has to mend the cause."""


class UsageError(MonitorError, ValueError):
    """The call or its settings are wrong, so trying again cannot help."""


class RenamedError(UsageError):
    """The section runs under a name that its history does not have."""


@dataclass(frozen=True, order=True)
class ConfigIssue:
    """One thing wrong in a config file."""

    path: Path
    line: int
    message: str
    column: int = 0
    """From 1, if it is known."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}{f':{self.column}' if self.column else ''}: {self.message}"


class ConfigError(UsageError):
    def __init__(self, *issues: ConfigIssue) -> None:
        super().__init__("\n".join(map(str, issues)))
        self.issues = issues


class FetchError(MonitorError):
    """A page could not be had this time."""

    def __init__(self, message: str, *, status: int | None = None, retry_at: datetime | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.retry_at = retry_at


class TransientError(FetchError):
    """Asking again in a moment may well work."""


class HostPausedError(FetchError):
    """The host has asked everyone to wait, so the page was not even requested."""


class BlockedError(FetchError):
    """The site refuses us, by a status or a block page. We report that, and do not evade it."""


class RedirectError(FetchError):
    """The redirects do not end."""


class RefusedError(FetchError):
    """We may not request this URL: robots.txt or the address guard says so."""


class RobotsError(RefusedError):
    """robots.txt forbids `url`, which may be the target of a redirect."""

    def __init__(self, message: str, *, url: str | None = None) -> None:
        super().__init__(message)
        self.url = url


class ProcessorError(MonitorError):
    """A processor failed on one article, which is tried again."""


class ExtractionError(MonitorError):
    """One page could not be read. Other pages are not affected."""


class StoreError(MonitorError):
    """The store or the page archive cannot be used."""


class SinkError(MonitorError):
    """A sink did not take a batch. The batch stays in the outbox."""
