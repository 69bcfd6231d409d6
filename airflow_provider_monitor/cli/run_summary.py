"""Runs sections for a command, and prints their results."""

import difflib
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing

from airflow_provider_monitor.cli.alerts import report_alerts
from airflow_provider_monitor.cli.output import report, say, show, show_json, show_table
from airflow_provider_monitor.cli.run_jobs import run_sections
from airflow_provider_monitor.cli.run_progress import Notify, ProgressBars, ProgressObserver
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.health import RunSummary
from airflow_provider_monitor.model.states import Count, Stage, State
from airflow_provider_monitor.pipeline.run import Run, RunParams, run_name
from airflow_provider_monitor.pipeline.run_kinds.replay import Difference, differences
from airflow_provider_monitor.pipeline.runner import finish_removed, run_and_summarise
from airflow_provider_monitor.store.store import Store

_COLUMNS = ("section", "health", "headlines", "new", *State, "documents")
_DIFFED = {"title", "authors", "published", "language", "image", "fields", "slides", "flags", "extracted_by"}
_ParamsOf = Callable[[Section], RunParams]


def run_all(
    sections: Sequence[Section], params: _ParamsOf, *, as_json: bool, verbose: bool = False, jobs: int = 1
) -> int:
    """Runs the sections, and returns the exit status. One that fails does not stop the others."""
    runs = [(section, params(section)) for section in sections]
    settings, summaries, status = Settings.from_environment(), list[RunSummary](), 0
    store = Store.open(settings.store, create=not any(each.replay for _, each in runs))
    store.close()  # it connects again when it is used, and no fork may inherit a connection

    def run(index: int, notify: Notify) -> RunSummary:
        section, each = runs[index]
        observer = ProgressObserver(section.id, verbose, notify)
        return run_and_summarise(Run(section, run_name("cli"), settings, store, each, observer))

    bars = ProgressBars(names_sections=len(sections) > 1)
    with closing(store), closing(run_sections(sections, run, jobs, bars.show)) as results:
        for section, each in runs:
            with bars.shown():
                summary = next(results)
            summaries.append(summary)
            status |= report(summary.findings, section.id)
            if each.replay and Stage.DEDUP in summary.stages:
                _say_replayed(summary)
            if as_json:
                show_json(summary)
        # A live run has already finished the removed sections of its own site.
        if polled := {section.site for section, each in runs if each.is_live}:
            status |= report(finish_removed(run_name("cli"), settings, store, excluding=polled))
        status = max(status, report_alerts(store))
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
