"""Runs one stage, or all of them, and records how it went."""

from contextlib import suppress
from datetime import datetime
from importlib import import_module

from airflow_provider_monitor.config.section import stages_of
from airflow_provider_monitor.model.errors import MonitorError, StoreError
from airflow_provider_monitor.model.health import Finding, FindingKind, broken
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.frontier.requeue import adopt_config
from airflow_provider_monitor.pipeline.removed_sections import finish_removed_beside
from airflow_provider_monitor.pipeline.routing import mark_home
from airflow_provider_monitor.pipeline.run import Run, StageReport


def run_section(run: Run) -> dict[Stage, StageReport]:
    """All stages in this process, as the DAG runs them in tasks."""
    reports: dict[Stage, StageReport] = {}
    articles = LinkPool()
    for stage in stages_of(run.section):
        report = reports[stage] = run_stage(run, stage, articles)
        articles = report.pools.get(ARTICLES, articles)
        if report.is_quiet:
            break
    return reports


def run_stage(run: Run, stage: Stage, pool: LinkPool, made_at: datetime | None = None) -> StageReport:
    """`made_at` is when the run was made, if that may be long before the store first heard of it."""
    run.stage = stage
    run.observer.begin(stage)
    if not run.id:
        with run.write() as tables:
            tables.clock.rewind_if_set_back(run.section.id, run.now())
            run.id = tables.runs.begin(run.section.id, run.name, run.params.kind, run.now())
            run.config_changed = adopt_config(run, tables, made_at)
            mark_home(run, tables)
    try:
        # A task loads only its own stage, and so only the libraries that the stage needs.
        report: StageReport = getattr(import_module(f"{__package__}.stages.{stage}"), stage)(run, pool)
    except Exception as error:
        _record(run, crash(run.stage, error))
        raise
    if stage == Stage.LISTING and run.params.is_live:
        report.findings += finish_removed_beside(run)
        report.is_quiet &= not report.is_broken
    with run.write() as tables:
        tables.runs.record(run.id, stage, report.counts, report.findings)
    return report


def crash(stage: Stage, error: Exception) -> Finding:
    cause = str(error) if isinstance(error, MonitorError) else repr(error)
    return broken(FindingKind.CRASH, f"{stage} failed: {cause}. Nothing is lost: the next run carries on.")


def _record(run: Run, finding: Finding) -> None:
    with suppress(StoreError), run.write() as tables:
        tables.runs.record(run.id, run.stage, {}, [finding])
        tables.sections.set_health(run.section.id, [finding])
