"""Runs sections one after another, and sums each run up."""

import difflib
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from datetime import UTC, datetime
from typing import Any

from airflow_provider_monitor.cli.output import (
    BROKEN,
    printable,
    say,
    say_findings,
    show,
    show_json,
    show_table,
)
from airflow_provider_monitor.cli.progress import ProgressBar
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.model.health import level_of
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.pipeline.run import Order, Report, Run
from airflow_provider_monitor.pipeline.runner import crash, run_section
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
    sections: Sequence[Section], order: Callable[[Section], Order], *, as_json: bool, verbose: bool = False
) -> int:
    """The exit status. One section's failure does not stop the others."""
    orders, settings, summaries = [order(section) for section in sections], Settings.from_environment(), []
    with closing(Store.open(settings.store, create=not any(each.replay for each in orders))) as store:
        for section, each in zip(sections, orders, strict=True):
            with ProgressBar(section.id, verbose) as bar:
                summaries.append(
                    _summary(section, _reports(Run(section, _run_name(), settings, store, each, bar)))
                )
            say_findings(summaries[-1]["findings"], section.id)
            if as_json:
                show_json(summaries[-1])
    if not as_json:
        show_table(
            [name.capitalize() for name in _COLUMNS], ([s[name] for name in _COLUMNS] for s in summaries)
        )
        if any(summary["documents"] for summary in summaries):
            say(f"Home folder: {settings.home}")
    return BROKEN if any(summary["health"] == "broken" for summary in summaries) else 0


def show_differences(
    sections: Sequence[Section], order: Callable[[Section], Order], *, as_json: bool
) -> None:
    from airflow_provider_monitor.pipeline.replay import differences

    settings = Settings.from_environment()
    with closing(Store.open(settings.store, create=False)) as store:
        for section in sections:
            found = list(differences(Run(section, _run_name(), settings, store, order(section))))
            for each in (each for each in found if each.documents or each.outcome != "unchanged"):
                diff = [line for before, after in each.documents for line in _diff(before, after)]
                if as_json:
                    show_json(
                        {
                            "url": each.link.url,
                            "outcome": each.outcome,
                            "notes": each.link.history,
                            "diff": diff,
                        }
                    )
                else:
                    show(
                        printable(
                            "\n  ".join([f"{each.outcome}: {each.link.url}", *each.link.history, *diff])
                        )
                    )
            documents = sum(len(each.documents) for each in found)
            say(f"{section.id}: a replay of {len(found)} stored articles would deliver {documents} documents")


def _run_name() -> str:
    return f"cli__{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}_{uuid.uuid4().hex[:6]}"


def _reports(run: Run) -> Mapping[Stage, Report]:
    try:
        return run_section(run)
    except MonitorError as error:
        return {Stage.HEALTH: Report(findings=[crash(run.stage, error)])}


def _summary(section: Section, reports: Mapping[Stage, Report]) -> dict[str, Any]:
    counts = {stage: reports.get(stage, Report()).counts for stage in Stage}
    findings = list(reports.values())[-1].findings
    return {
        "section": section.id,
        "health": "nothing new"
        if Stage.HEALTH not in reports and not findings
        else level_of(findings).name.lower(),
        "headlines": counts[Stage.LISTING]["headlines"],
        "new": counts[Stage.TITLES]["new"] + counts[Stage.LISTING]["new"],
        **{state.value: counts[Stage.HEALTH][state] for state in State},
        "documents": counts[Stage.EMIT]["documents"],
        "findings": findings,
        "stages": {stage: report.counts for stage, report in reports.items()},
    }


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
