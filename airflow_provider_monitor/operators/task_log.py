"""Tells a task's log what its stage found, kept and dropped, and why."""

from typing import Any

from airflow_provider_monitor.model.health import Level
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.pipeline.run import Observer, StageReport

_MAX_LINKS = 500
_SINGULARS = {f"{noun}s": noun for noun in ("page", "headline", "article", "revision", "document")}
_SINGULARS |= {"galleries": "gallery", "stories": "story", "matches": "match"}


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
        self._log.info("%s", _sanitised(message))

    def summarise(self, report: StageReport) -> None:
        if self._links > _MAX_LINKS:
            self.info(f"... and {self._links - _MAX_LINKS} more links; `monitor why URL` tells of any one")
        counts = ", ".join(_counted(count, word) for word, count in report.counts.items() if count)
        self.info(f"Summary: {counts or 'nothing was due'}")
        for finding in report.findings:
            write = self._log.error if finding.level == Level.BROKEN else self._log.warning
            write("%s", _sanitised(finding.message))


def _label(link: Link) -> str:
    """The link's state as a prefix. There is none if it only waits for the next task, which is normal."""
    return "" if link.state == State.WAITING and not link.failures else f"[{link.state}] "


def _counted(count: int, word: str) -> str:
    return f"{count} {_SINGULARS.get(word, word) if count == 1 else word}"


def _sanitised(text: str) -> str:
    """The text on one line, and without the `::group::` marks at which Airflow's log viewer folds lines."""
    return " ".join(text.replace("::group::", "group").replace("::endgroup::", "endgroup").split())
