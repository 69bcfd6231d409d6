"""Runs sections for a command, and prints their progress and results."""

import difflib
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn

from airflow_provider_monitor.cli.output import printable, report, say, show, show_json, show_table
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.health import RunSummary
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.states import Count, Stage, State
from airflow_provider_monitor.pipeline.run import Observer, Run, RunParams, run_name
from airflow_provider_monitor.pipeline.run_kinds.replay import Difference, differences
from airflow_provider_monitor.pipeline.runner import finish_removed, run_and_summarise
from airflow_provider_monitor.store.store import Store

_COLUMNS = ("section", "health", "headlines", "new", *State, "documents")
_DIFFED = {"title", "authors", "published", "language", "image", "fields", "slides", "flags", "extracted_by"}
_ParamsOf = Callable[[Section], RunParams]


def run_all(sections: Sequence[Section], params: _ParamsOf, *, as_json: bool, verbose: bool = False) -> int:
    """Runs the sections one by one, and returns the exit status. One that fails does not stop the others."""
    runs = [(section, params(section)) for section in sections]
    settings, summaries, status = Settings.from_environment(), list[RunSummary](), 0
    with closing(Store.open(settings.store, create=not any(each.replay for _, each in runs))) as store:
        for section, each in runs:
            with ProgressBar(section.id, verbose) as bar:
                summary = run_and_summarise(Run(section, run_name("cli"), settings, store, each, bar))
            summaries.append(summary)
            status |= report(summary.findings, section.id)
            if each.replay and Stage.DEDUP in summary.stages:
                _say_replayed(summary)
            if as_json:
                show_json(summary)
        # A live run has already finished the removed sections of its own site.
        if polled := {section.site for section, each in runs if each.is_live}:
            status |= report(finish_removed(run_name("cli"), settings, store, excluding=polled))
    if not as_json:
        rows = ([getattr(summary, name) for name in _COLUMNS] for summary in summaries)
        show_table([name.capitalize() for name in _COLUMNS], rows)
        if any(summary.documents for summary in summaries):
            say(f"Home folder: {settings.home}")
    return status


def show_differences(sections: Sequence[Section], params: _ParamsOf, *, as_json: bool) -> None:
    """Prints what a replay would change, and stores nothing."""
    settings = Settings.from_environment()
    with closing(Store.open(settings.store, create=False)) as store:
        for section in sections:
            found = list(differences(Run(section, "dry run", settings, store, params(section))))
            for each in found:
                if each.documents or each.outcome != Count.UNCHANGED:
                    _show_difference(each, as_json)
            documents = sum(len(each.documents) for each in found)
            say(f"{section.id}: a replay of {len(found)} stored articles would deliver {documents} documents")


class ProgressBar(Observer):
    """Shows the running stage on a terminal and, if `verbose`, the events of each link."""

    def __init__(self, section: str, verbose: bool) -> None:
        self._section = section
        self._verbose = verbose
        console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        counters = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
        columns = SpinnerColumn(), "{task.description}", *counters
        self._progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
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
            self.info(f"{link.url}: {event}")

    def info(self, message: str) -> None:
        if self._verbose:
            self._progress.console.print(printable(message))


def _say_replayed(summary: RunSummary) -> None:
    counts = Counter(summary.stages[Stage.DEDUP])
    say(f"{summary.section}: {counts.total()} articles read again, {counts[Count.UNCHANGED]} unchanged")
    if pruned := summary.stages[Stage.LISTING].get(Count.PRUNED_ARTICLES):
        say(f"{summary.section}: {pruned} articles were not read, since their pages were pruned")


def _show_difference(difference: Difference, as_json: bool) -> None:
    link, outcome = difference.link, difference.outcome
    diff = [line for before, after in difference.documents for line in _diff(before, after)]
    if as_json:
        show_json({"url": link.url, "outcome": outcome, "notes": link.history, "diff": diff})
    else:
        show("\n  ".join([f"{outcome}: {link.url}", *link.history, *diff]))


def _diff(before: Document | None, after: Document) -> list[str]:
    changes = difflib.unified_diff(_lines(before), _lines(after), lineterm="", n=0)
    changed = [line for line in list(changes)[2:] if line[0] in "+-"]
    return [f"{after.kind}, revision {after.revision}:", *changed]


def _lines(document: Document | None) -> list[str]:
    if document is None:
        return []
    details = document.model_dump(mode="json", include=_DIFFED)
    return [*(f"{name}: {value}" for name, value in details.items() if value), *document.text.splitlines()]
