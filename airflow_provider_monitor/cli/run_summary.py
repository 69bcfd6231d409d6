"""Runs sections for a command, and prints their progress and results."""

import difflib
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from datetime import UTC, datetime
from typing import Any, Self

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)

from airflow_provider_monitor.cli.output import (
    BROKEN,
    printable,
    say,
    say_findings,
    show,
    show_json,
    show_table,
)
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.model.health import level_of
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.states import Count, Stage, State
from airflow_provider_monitor.pipeline.commands.replay import Difference, differences
from airflow_provider_monitor.pipeline.run import Observer, Run, RunParams, StageReport
from airflow_provider_monitor.pipeline.runner import crash, finish_removed, run_section
from airflow_provider_monitor.store.store import Store

_COLUMNS = ("section", "health", "headlines", "new", *State, "documents")

_COMPARED = {
    "title",
    "authors",
    "published",
    "language",
    "image",
    "fields",
    "slides",
    "flags",
    "extracted_by",
}


def run_all(
    sections: Sequence[Section],
    params: Callable[[Section], RunParams],
    *,
    as_json: bool,
    verbose: bool = False,
) -> int:
    """The exit status. One section's failure does not stop the others."""
    all_params, settings, summaries = (
        [params(section) for section in sections],
        Settings.from_environment(),
        [],
    )
    with closing(Store.open(settings.store, create=not any(each.replay for each in all_params))) as store:
        for section, each in zip(sections, all_params, strict=True):
            with ProgressBar(section.id, verbose) as bar:
                reports = _reports(Run(section, _run_name(), settings, store, each, bar))
            summaries.append(summary := _summary(section, reports))
            say_findings(summary["findings"], section.id)
            if each.replay and Stage.DEDUP in reports:
                read = reports[Stage.DEDUP].counts
                say(f"{section.id}: {read.total()} articles read again, {read['unchanged']} unchanged")
                if pruned := reports[Stage.LISTING].counts[Count.PRUNED_ARTICLES]:
                    say(f"{section.id}: {pruned} articles were not read, since their pages were pruned")
            if as_json:
                show_json(summary)
        stranded, polled = [], {s.site for s, each in zip(sections, all_params, strict=True) if each.is_live}
        if polled:  # each of those sites has finished its own
            say_findings(stranded := finish_removed(_run_name(), settings, store, excluding=polled))
    if not as_json:
        rows = ([summary[name] for name in _COLUMNS] for summary in summaries)
        show_table([name.capitalize() for name in _COLUMNS], rows)
        if any(summary["documents"] for summary in summaries):
            say(f"Home folder: {settings.home}")
    return BROKEN if stranded or any(summary["health"] == "broken" for summary in summaries) else 0


def _run_name() -> str:
    return f"cli__{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}_{uuid.uuid4().hex[:6]}"


def _reports(run: Run) -> Mapping[Stage, StageReport]:
    try:
        return run_section(run)
    except MonitorError as error:
        return {Stage.HEALTH: StageReport(findings=[crash(run.stage, error)])}


def _summary(section: Section, reports: Mapping[Stage, StageReport]) -> dict[str, Any]:
    counts = {stage: reports.get(stage, StageReport()).counts for stage in Stage}
    findings = list(reports.values())[-1].findings
    is_quiet = Stage.HEALTH not in reports and not findings
    return {
        "section": section.id,
        "health": "nothing new" if is_quiet else level_of(findings).name.lower(),
        "headlines": counts[Stage.LISTING][Count.HEADLINES],
        "new": counts[Stage.TITLES][Count.NEW] + counts[Stage.LISTING][Count.NEW],
        **{state.value: counts[Stage.HEALTH][state] for state in State},
        # Not those that were delivered or duplicates before, and have only been read again.
        "delivered": counts[Stage.EMIT][Count.STORIES],
        "duplicate": counts[Stage.DEDUP][Count.DUPLICATE],
        "documents": counts[Stage.EMIT][Count.DOCUMENTS],
        "findings": findings,
        "stages": {stage: report.counts for stage, report in reports.items()},
    }


def show_differences(
    sections: Sequence[Section], params: Callable[[Section], RunParams], *, as_json: bool
) -> None:
    settings = Settings.from_environment()
    with closing(Store.open(settings.store, create=False)) as store:
        for section in sections:
            found = list(differences(Run(section, "dry run", settings, store, params(section))))
            for each in found:
                if each.documents or each.outcome != "unchanged":
                    _show(each, as_json)
            documents = sum(len(each.documents) for each in found)
            say(f"{section.id}: a replay of {len(found)} stored articles would deliver {documents} documents")


def _show(difference: Difference, as_json: bool) -> None:
    link, outcome = difference.link, difference.outcome
    diff = [line for before, after in difference.documents for line in _diff(before, after)]
    if as_json:
        show_json({"url": link.url, "outcome": outcome, "notes": link.history, "diff": diff})
    else:
        show(printable("\n  ".join([f"{outcome}: {link.url}", *link.history, *diff])))


def _diff(before: Document | None, after: Document) -> list[str]:
    changes = difflib.unified_diff(_lines(before), _lines(after), lineterm="", n=0)
    return [
        f"{after.kind}, revision {after.revision}:",
        *(line for line in list(changes)[2:] if line[0] in "+-"),
    ]


def _lines(document: Document | None) -> list[str]:
    if document is None:
        return []
    details = document.model_dump(mode="json", include=_COMPARED)
    return [*(f"{name}: {value}" for name, value in details.items() if value), *document.text.splitlines()]


class ProgressBar(Observer):
    def __init__(self, section: str, verbose: bool) -> None:
        self._section = section
        self._verbose = verbose
        console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        columns = (SpinnerColumn(), TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn())
        self._progress = Progress(
            *columns, TimeElapsedColumn(), console=console, transient=True, disable=not console.is_terminal
        )
        self._task = self._progress.add_task(section, total=None)

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._progress.live.stop()

    def begin(self, stage: Stage) -> None:
        self._progress.remove_task(self._task)
        self._task = self._progress.add_task(f"{self._section} {stage}", total=None)

    def expect(self, links: int) -> None:
        self._progress.update(self._task, total=links)

    def done(self, link: Link) -> None:
        self._progress.advance(self._task)
        for event in link.history:
            self.tell(f"{link.url}: {event}")

    def tell(self, message: str) -> None:
        if self._verbose:
            self._progress.console.print(printable(message))
