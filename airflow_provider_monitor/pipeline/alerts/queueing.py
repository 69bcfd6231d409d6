"""Queues documents for the alerts, in the transaction that stores them or gives them a new place."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from airflow_provider_monitor.config.alert_files import alerts_folder_of, has_alerts
from airflow_provider_monitor.model.document import gallery_id
from airflow_provider_monitor.model.states import Count
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.store import Tables
from airflow_provider_monitor.store.tables.matches import ToMatch

if TYPE_CHECKING:
    from airflow_provider_monitor.pipeline.articles.deduplicator import Deduplicator
    from airflow_provider_monitor.pipeline.leases import LinkOutcome


def queue_changed(
    run: Run, tables: Tables, decided: "Deduplicator", outcomes: Iterable["LinkOutcome"]
) -> None:
    """Queues what is new to the section's sinks. That may be its own text of another section's revision."""
    if _are_there_alerts(run, tables):
        changed = {link.document_id for counted_as, link in outcomes if counted_as != Count.UNCHANGED}
        bodies = {(d.document_id, d.revision): d.body for d in decided.deliveries if d.article_id in changed}
        new = {(revision.id, revision.revision) for revision, _ in decided.revisions}
        rows = (ToMatch(*key, body, is_relisted=key not in new) for key, body in bodies.items())
        tables.alert_queue.add(run.section.id, rows, run.now())


def queue_regrouped(run: Run, tables: Tables, articles: Collection[str]) -> None:
    """Queues the latest documents of articles that stand in a new content group."""
    if articles and _are_there_alerts(run, tables):
        revisions = tables.documents.by_id([*articles, *map(gallery_id, articles)])
        latest = {each.id: ToMatch(each.id, each.revision) for each in revisions}
        tables.alert_queue.add(run.section.id, latest.values(), run.now())


def _are_there_alerts(run: Run, tables: Tables) -> bool:
    return tables.alerts.any(run.now()) or has_alerts(alerts_folder_of(run.section.path))
