"""Matches the section's new documents against the alerts, and queues the matches in the outbox."""

from collections import Counter

from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.states import Count
from airflow_provider_monitor.pipeline.alerts.matching import Matcher
from airflow_provider_monitor.pipeline.run import Run, StageReport


def match_alerts(run: Run, pool: LinkPool) -> StageReport:
    matcher = Matcher(run.store)
    matcher.match_waiting(run.section.id)
    for alert, count in sorted(matcher.matches.items()):
        run.observer.info(f"Matches of the alert `{alert}`: {count}")
    counts = Counter[str]({Count.DOCUMENTS: matcher.documents, Count.MATCHES: matcher.matches.total()})
    return StageReport(counts, {ARTICLES: pool})
