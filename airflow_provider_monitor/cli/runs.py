"""Runs sections one after another, and sums each run up."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from datetime import UTC, datetime
from typing import Any

from airflow_provider_monitor.cli.output import BROKEN, say, say_findings, show_json, show_table
from airflow_provider_monitor.cli.progress import ProgressBar
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.model.health import level_of
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.pipeline.removed_sections import finish_removed
from airflow_provider_monitor.pipeline.run import Run, RunParams, StageReport
from airflow_provider_monitor.pipeline.runner import crash, run_section
from airflow_provider_monitor.store.store import Store

_COLUMNS = ("section", "health", "headlines", "new", *State, "documents")


def run_all(
    sections: Sequence[Section],
    order: Callable[[Section], RunParams],
    *,
    as_json: bool,
    verbose: bool = False,
) -> int:
    """The exit status. One section's failure does not stop the others."""
    orders, settings, summaries = [order(section) for section in sections], Settings.from_environment(), []
    with closing(Store.open(settings.store, create=not any(each.replay for each in orders))) as store:
        for section, each in zip(sections, orders, strict=True):
            with ProgressBar(section.id, verbose) as bar:
                reports = _reports(Run(section, _run_name(), settings, store, each, bar))
            summaries.append(summary := _summary(section, reports))
            say_findings(summary["findings"], section.id)
            if each.replay and Stage.DEDUP in reports:
                read = reports[Stage.DEDUP].counts
                say(f"{section.id}: {read.total()} articles read again, {read['unchanged']} unchanged")
                if pruned := reports[Stage.LISTING].counts["pruned articles"]:
                    say(f"{section.id}: {pruned} articles were not read, since their pages were pruned")
            if as_json:
                show_json(summary)
        stranded, polled = [], {s.site for s, each in zip(sections, orders, strict=True) if each.is_live}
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
        "headlines": counts[Stage.LISTING]["headlines"],
        "new": counts[Stage.TITLES]["new"] + counts[Stage.LISTING]["new"],
        **{state.value: counts[Stage.HEALTH][state] for state in State},
        # Not those that were delivered or duplicates before, and have only been read again.
        "delivered": counts[Stage.EMIT]["stories"],
        "duplicate": counts[Stage.DEDUP]["duplicate"],
        "documents": counts[Stage.EMIT]["documents"],
        "findings": findings,
        "stages": {stage: report.counts for stage, report in reports.items()},
    }
