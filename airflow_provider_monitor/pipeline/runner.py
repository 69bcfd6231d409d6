"""Runs a section's stages and records how they went, and finishes the work that removed sections left."""

from collections.abc import Container
from contextlib import suppress
from datetime import UTC, datetime
from importlib import import_module

from airflow_provider_monitor.config.alert_files import alerts_folder_of, has_alerts
from airflow_provider_monitor.config.loader import files_named
from airflow_provider_monitor.config.section import Section, stages_of
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.cost import Cost
from airflow_provider_monitor.model.errors import MonitorError, RenamedError, StoreError
from airflow_provider_monitor.model.health import Finding, FindingKind, Level, RunSummary, broken, level_of
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool, PulledPool
from airflow_provider_monitor.model.states import Count, Stage, State
from airflow_provider_monitor.pipeline.alerts.upkeep import adopt_for, finish_for
from airflow_provider_monitor.pipeline.frontier.pools import apply_pool, complete_pool
from airflow_provider_monitor.pipeline.frontier.requeue import adopt_config
from airflow_provider_monitor.pipeline.routing import mark_home, needs_shared_home
from airflow_provider_monitor.pipeline.run import Run, RunParams, StageReport
from airflow_provider_monitor.store.store import Store

_STRANDED = (
    "The file of {} is gone, and its last stories are not delivered. {}"
    " To change its sinks or filters, put the file back for one run."
)


def run_section(run: Run) -> dict[Stage, StageReport]:
    """Runs all stages in this process, as the DAG runs them in tasks."""
    reports: dict[Stage, StageReport] = {}
    articles = LinkPool()
    for stage in stages_of(run.section, has_alerts=has_alerts(alerts_folder_of(run.section.path))):
        report = reports[stage] = run_stage(run, stage, PulledPool(articles), pushes_pool=False)
        articles = report.pools.get(ARTICLES, articles)
        if report.is_quiet:
            break
    return reports


def run_and_summarise(run: Run) -> RunSummary:
    """Runs all stages. If the store or the archive fails, that is the summary's finding."""
    try:
        reports = run_section(run)
    except MonitorError as error:
        reports = {Stage.HEALTH: StageReport(findings=[_crash(run.stage, error)])}
    return _summary(run.section, reports)


def summary_of_killed(section: Section, cause: str | None) -> RunSummary:
    """The summary of a run whose process ended before it could give one."""
    message = f"its process ended ({cause}). Nothing is lost: the next run carries on."
    return _summary(section, {Stage.HEALTH: StageReport(findings=[broken(FindingKind.CRASH, message)])})


def _summary(section: Section, reports: dict[Stage, StageReport]) -> RunSummary:
    counts = {stage: reports.get(stage, StageReport()).counts for stage in Stage}
    findings, states = list(reports.values())[-1].findings, counts[Stage.HEALTH]
    return RunSummary(
        section=section.id,
        health=level_of(findings).name.lower() if findings or Stage.HEALTH in reports else "nothing new",
        headlines=counts[Stage.LISTING][Count.HEADLINES],
        new=counts[Stage.TITLES][Count.NEW] + counts[Stage.LISTING][Count.NEW],
        # Not those that were delivered or duplicates before, and have only been read again.
        delivered=counts[Stage.EMIT][Count.STORIES],
        duplicate=counts[Stage.DEDUP][Count.DUPLICATE],
        waiting=states[State.WAITING],
        quarantined=states[State.QUARANTINED],
        excluded=states[State.EXCLUDED],
        documents=counts[Stage.EMIT][Count.DOCUMENTS],
        findings=findings,
        stages={stage: report.counts for stage, report in reports.items()},
    )


def run_stage(
    run: Run,
    stage: Stage,
    pool: PulledPool | None = None,
    made_at: datetime | None = None,
    *,
    pushes_pool: bool = True,
) -> StageReport:
    """Runs one stage and records its report.

    `made_at` is when the run was made, if that may be long before the store first heard of it.
    With `pushes_pool`, users' tasks see the report's pool, so it must hold all of the run's links.
    """
    run.stage, pool = stage, pool or PulledPool(LinkPool())
    run.observer.begin(stage)
    if not run.id:
        with run.write() as tables:
            tables.clock.rewind_if_set_back(run.section.id, run.now())
            run.id = tables.runs.begin(run.section.id, run.name, run.params.kind, run.now())
            run.config_changed = adopt_config(run, tables, made_at)
            if any(needs_shared_home(destination, run.settings) for destination in run.section.emit):
                mark_home(run.settings, tables)
    cost = Cost()
    try:
        with cost.measuring():
            of_alerts = adopt_for(run, made_at) if stage in (Stage.LISTING, Stage.ALERTS) else []
            of_pool = apply_pool(run, pool)
            # A task loads only its own stage, and so only the libraries that the stage needs.
            module = import_module(f"{__package__}.stages.{stage}")
            report: StageReport = getattr(module, stage)(run, pool.urls)
    except Exception as error:
        crash = [_crash(run.stage, error)]
        with suppress(StoreError, RenamedError), run.write() as tables:
            tables.costs.add(run.section.id, cost, run.now())
            tables.runs.record(run.id, run.stage, {}, crash)
            tables.sections.set_health(run.section.id, crash)
        raise
    if stage == Stage.LISTING and run.params.is_live:
        report.findings += _finish_removed_of_site(run)
        report.is_quiet &= not report.is_broken
    if report.is_quiet:
        finish_for(run)
    report.counts.update(of_pool.counts)
    report.findings += of_pool.findings + of_alerts
    with run.write() as tables:
        if pushes_pool and stage not in (Stage.LISTING, Stage.GROUPS) and ARTICLES in report.pools:
            complete_pool(run, tables, report.pools[ARTICLES])
        tables.runs.record(run.id, stage, report.counts, report.findings)
        tables.costs.add(run.section.id, cost, run.now())
    return report


def finish_removed(
    name: str, settings: Settings, store: Store, excluding: Container[str] = ()
) -> list[Finding]:
    """Finishes the sections whose files are gone, even a site's last one, except in the sites named."""
    with store.read() as tables:
        paths = tables.sections.paths()
    removed = [id_ for id_ in paths if id_.partition("/")[0] not in excluding and not paths[id_].exists()]
    return _finish_all(removed, name, settings, store)


def _crash(stage: Stage, error: Exception) -> Finding:
    if isinstance(error, RenamedError):
        return broken(FindingKind.CONFIG, f"{error}.")
    cause = str(error) if isinstance(error, MonitorError) else repr(error)
    return broken(FindingKind.CRASH, f"{stage} failed: {cause}. Nothing is lost: the next run carries on.")


def _finish_removed_of_site(run: Run) -> list[Finding]:
    """Finishes the site's sections that the run's own folder lacks. An older checkout may still have them."""
    if not run.section.path.exists():  # made from text, so its folder says nothing
        return []
    with run.store.read() as tables:
        others = tables.sections.paths(run.section.site).keys() - {run.section.id}
    removed = [id_ for id_ in others if not files_named(run.section.path.parent, id_.partition("/")[2])]
    return _finish_all(removed, run.name, run.settings, run.store)


def _finish_all(sections: list[str], name: str, settings: Settings, store: Store) -> list[Finding]:
    findings = []
    for section in sorted(sections):
        with store.read() as tables:
            is_due = tables.sections.has_work_left(section, due_by=datetime.now(UTC))
            state = tables.sections.state(section) if is_due else None
        if not state:
            continue
        try:
            # As a scheduled run, it keeps to the section's time budget.
            causes = _finish(Run(state.section(), name, settings, store, RunParams(scheduled=True)))
        except Exception as error:  # the calling section must still be polled
            causes = [f"{error if isinstance(error, MonitorError) else repr(error)}."]
        own = [broken(FindingKind.STRANDED, _STRANDED.format(section, cause)) for cause in causes]
        with store.write(section.partition("/")[0]) as tables:
            tables.sections.set_health(section, own)
        findings += own
    return findings


def _finish(run: Run) -> list[str]:
    """Runs the stages between the listing and the health check, and returns what broke.

    It fetches no listing, and runs may overlap, so it does no harm if the file was only out of sight.
    """
    stages = [stage for stage in stages_of(run.section) if stage not in (Stage.LISTING, Stage.HEALTH)]
    findings = [finding for stage in stages for finding in run_stage(run, stage).findings]
    with run.write() as tables:
        tables.runs.finish(run.id, run.now())
        given_up = tables.links.states_after(run.id)[State.QUARANTINED]
    causes = [finding.message for finding in findings if finding.level == Level.BROKEN]
    if given_up:  # no later poll will try them again
        causes.append(f"Its last run quarantined {given_up} of its links; `monitor why` gives the reasons.")
    return causes
