"""Fetches a section's listings, and decides whether the rest of the run has anything to do."""

from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.states import Count
from airflow_provider_monitor.pipeline.frontier.requeue import retry_all
from airflow_provider_monitor.pipeline.health.articles import close_run, diagnose
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.pipeline.watch.pace import shortest_interval
from airflow_provider_monitor.store.store import Tables


def fetch_listing(run: Run, pool: LinkPool) -> StageReport:
    report = _start(run, pool)
    with run.write() as tables:
        _note_watch(run, tables)
        if run.params.retry:
            report.counts[Count.TRIED_AGAIN] = retry_all(run, tables)
        report.is_quiet = not (report.is_broken or run.config_changed or run.has_work(tables))
        if report.is_quiet:
            health = StageReport(findings=report.findings + diagnose(run, tables))
            if health.is_broken:
                report.is_quiet = False  # check_health is the task that turns red
            else:
                report.findings = health.findings
                close_run(run, tables, health.findings)
    return report


def _start(run: Run, pool: LinkPool) -> StageReport:
    """Finds the links for this kind of run. Imports are lazy, since most runs are polls that find nothing."""
    if run.params.replay:
        from airflow_provider_monitor.pipeline.run_kinds.replay import reopen_stored

        return reopen_stored(run)
    if run.params.refetch:
        from airflow_provider_monitor.pipeline.frontier.requeue import refetch

        return StageReport(refetch(run))
    if run.params.urls:
        from airflow_provider_monitor.pipeline.frontier.requeue import add_urls

        return StageReport(add_urls(run, run.params.urls), {ARTICLES: LinkPool(run.params.urls)})
    if run.params.days:
        from airflow_provider_monitor.pipeline.run_kinds.backfill import backfill_listings

        return backfill_listings(run, run.params.days)
    from airflow_provider_monitor.pipeline.run_kinds.poll import poll_listings

    return poll_listings(run, list(pool))


def _note_watch(run: Run, tables: Tables) -> None:
    if not run.section.watch:
        tables.watches.forget(run.section.id)
    elif run.params.has_watcher and run.params.is_live:
        tables.watches.note_run(run.section.id, run.now(), shortest_interval(run.section))
