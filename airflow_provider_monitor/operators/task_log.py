"""Tells a task's log what its stage found, kept and dropped, and why."""

from typing import Any

from airflow_provider_monitor.model.health import Level
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.pipeline.run import Observer, StageReport

_MAX_LINKS = 500
_SINGULARS = {
    "pages": "page",
    "headlines": "headline",
    "articles": "article",
    "galleries": "gallery",
    "revisions": "revision",
    "documents": "document",
    "stories": "story",
}


class TaskLog(Observer):
    def __init__(self, log: Any) -> None:
        self._log = log
        self._links = 0

    def done(self, link: Link) -> None:
        if link.history:
            self._links += 1
            if self._links <= _MAX_LINKS:
                self.info(f"{_label(link)}{'; '.join(link.history)}: {link.url}")

    def info(self, message: str) -> None:
        self._log.info("%s", _inert(message))

    def sum_up(self, report: StageReport) -> None:
        if self._links > _MAX_LINKS:
            self.info(f"... and {self._links - _MAX_LINKS} more links; `monitor why URL` tells of any one")
        counts = ", ".join(_counted(count, word) for word, count in report.counts.items() if count)
        self.info(f"Summary: {counts or 'nothing was due'}")
        for finding in report.findings:
            write = self._log.error if finding.level == Level.BROKEN else self._log.warning
            write("%s", _inert(finding.message))


def _label(link: Link) -> str:
    """A link that is on its way to the next task also waits, but saying so reads like trouble."""
    return "" if link.state == State.WAITING and not link.failures else f"[{link.state}] "


def _counted(count: int, word: str) -> str:
    return f"{count} {_SINGULARS.get(word, word) if count == 1 else word}"


def _inert(text: str) -> str:
    """Airflow's log viewer folds lines at `::group::`, which a headline could hold."""
    return " ".join(text.replace("::group::", "group").replace("::endgroup::", "endgroup").split())
