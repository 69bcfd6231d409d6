"""Puts every headline of the fetched listings in the ledger, kept or excluded."""

from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.listings.polls import enqueue_polls
from airflow_provider_monitor.pipeline.run import Run, StageReport


def filter_titles(run: Run, pool: LinkPool) -> StageReport:
    has_groups = bool(run.section.groups)
    # An edit may have taken the groups away while a poll was waiting for them.
    waiting_for = [Stage.TITLES] if has_groups else [Stage.TITLES, Stage.GROUPS]
    report, _ = enqueue_polls(run, waiting_for, awaits_groups=has_groups)
    report.pools[ARTICLES].extend(pool)
    return report
