"""Gives each headline its content group."""

from collections import Counter

from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.states import Count, Stage
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.pipeline.stages.filter_titles import enqueue_polls


def assign_groups(run: Run, pool: LinkPool) -> StageReport:
    report, headlines = enqueue_polls(run, [Stage.GROUPS], awaits_groups=False)
    for key, count in Counter(h.pocket.key for h in headlines if h.pocket).items():
        run.observer.info(f"The group `{key}` holds {count} headlines")
    report.counts = Counter(Count.IN_A_GROUP if each.pocket else Count.IN_NO_GROUP for each in headlines)
    report.pools[ARTICLES] = pool
    return report
