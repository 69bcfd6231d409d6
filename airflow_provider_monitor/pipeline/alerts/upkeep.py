"""The alerts' work in a section's run, and the same work for no section, in the DAG `monitor_alerts`."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from airflow_provider_monitor.config.alert_files import alerts_folder_of
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.health import Finding, FindingKind, warning
from airflow_provider_monitor.pipeline.alerts.adoption import adopt_alerts
from airflow_provider_monitor.pipeline.alerts.sending import MatchSender
from airflow_provider_monitor.pipeline.run import Observer, Run
from airflow_provider_monitor.store.store import Store

_SECTION_BUDGET = timedelta(seconds=30)
_UPKEEP_BUDGET = timedelta(minutes=4)
# Until then, a user's task may still take a story out of the link pool.
_ABANDONED_AFTER = timedelta(hours=1)


def adopt_for(run: Run, made_at: datetime | None) -> list[Finding]:
    """Adopts the alerts beside the run's section. One that was made from text has no folder."""
    if not run.section.path.exists():
        return []
    with run.store.read() as tables:
        started_at = tables.runs.started_at(run.id)
    folder, since = alerts_folder_of(run.section.path), min(started_at, made_at or started_at)
    try:
        adopt_alerts(folder, run.store, run.settings, made_at=since)
    except UsageError as error:
        return [warning(FindingKind.CONFIG, f"{error}.")]
    return []


def finish_for(run: Run) -> None:
    """Matches what the section has left, lets mended alerts catch up, and delivers any alert's matches.

    A quiet poll calls this too, so that none of it waits for a new story.
    """
    with run.store.read() as tables:
        if not tables.alerts.version():
            return
    budget, asked_at = (_SECTION_BUDGET, None) if run.params.scheduled else (None, run.params.asked_at)
    _finish([run.section.id], MatchSender(run.store, run.settings, run.observer, asked_at), budget)


def keep_up(
    folder: Path, store: Store, settings: Settings, observer: Observer, made_at: datetime, *, scheduled: bool
) -> None:
    """Adopts the alerts, and does all that is due, even for sections that are paused or gone."""
    now = datetime.now(UTC)
    adopt_alerts(folder, store, settings, made_at=made_at, reread=True)
    with store.read() as tables:
        sections = tables.alert_queue.sections_waiting(before=now - _ABANDONED_AFTER)
    sender = MatchSender(store, settings, observer, None if scheduled else now)
    _finish(sections, sender, _UPKEEP_BUDGET)


def _finish(sections: Sequence[str], sender: MatchSender, budget: timedelta | None) -> None:
    with sender.store.read() as tables:
        has_documents = any(map(tables.alert_queue.waiting, sections)) or tables.alerts.behind()
    if has_documents:  # most quiet polls have none, and load no query
        from airflow_provider_monitor.pipeline.alerts.matching import Matcher

        matcher = Matcher(sender.store)
        for section in sections:
            matcher.match_waiting(section)
        matcher.catch_up(budget)
    sender.send_all(budget)
