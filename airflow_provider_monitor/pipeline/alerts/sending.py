"""Delivers the alerts' matches. They are no section's: any run delivers them, and none fails by them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from airflow_provider_monitor.config.alert import Alert
from airflow_provider_monitor.config.emit import Destination
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.time import Deadline, is_recent
from airflow_provider_monitor.pipeline.delivery import Sender, SinkResult
from airflow_provider_monitor.pipeline.routing import mark_home, needs_shared_home
from airflow_provider_monitor.pipeline.run import Observer
from airflow_provider_monitor.sinks.base import Sink, open_sink
from airflow_provider_monitor.store.store import Store
from airflow_provider_monitor.store.tables.alerts import LOCK, SinkFailure, StoredAlert
from airflow_provider_monitor.store.tables.outbox import NO_SECTION, alert_sink_key

_THREADS = 16
_SHORTEST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=30), timedelta(minutes=15)


def sinks_of(alert: Alert, settings: Settings) -> dict[str, tuple[Destination, Sink]]:
    opened = ((each, open_sink(each, alert.as_section(), settings)) for each in alert.destinations)
    return {sink.id: (destination, sink) for destination, sink in opened}


@dataclass
class MatchSender:
    store: Store
    settings: Settings
    observer: Observer
    asked_at: datetime | None
    """When a person asked for this. A sink that last failed before then is tried without its pause."""

    def send_all(self, budget: timedelta | None = None, *, only: str | None = None) -> None:
        """Failing sinks go last, and no sink begins after the budget is spent. `only` names one alert."""
        deadline = Deadline(budget)
        with self.store.read() as tables:
            if not (pending := tables.outbox.pending_of_alerts()):
                return
            failures = tables.alerts.failures()
            due = [key for key in pending if key not in failures or self._is_due(failures[key])]
            due = [(name, sink) for name, sink in due if only in (None, name)]
            alerts = tables.alerts.named({name for name, _ in due})
        due.sort(key=lambda key: failures[key].tried_at.timestamp() if key in failures else 0)

        def send(key: tuple[str, str]) -> None:
            name, sink = key
            if not deadline.has_passed:
                self._send(alerts[name], sink, list(pending[key]), failures.get(key))

        with ThreadPoolExecutor(_THREADS) as threads:
            list(threads.map(send, due))

    def _is_due(self, failure: SinkFailure) -> bool:
        """The pause is as long as the outage so far, within limits."""
        pause = min(max(failure.tried_at - failure.failing_since, _SHORTEST_PAUSE), _LONGEST_PAUSE)
        is_asked = self.asked_at is not None and failure.tried_at < self.asked_at
        return is_asked or not is_recent(failure.tried_at, datetime.now(UTC), pause)

    def _send(self, alert: StoredAlert, sink: str, sites: Sequence[str], failure: SinkFailure | None) -> None:
        if failure:
            with self.store.write(LOCK) as tables:
                if not tables.alerts.claim_retry(failure, datetime.now(UTC)):
                    return
        result = self._send_batches(alert, sink, sites)
        for problem in result.problems:
            self.observer.info(f"Alert {alert.name}: {problem}")
        if result.problems or (failure and result.sent):
            with self.store.write(LOCK) as tables:
                if result.problems:
                    tables.alerts.note_failure(alert.name, sink, " ".join(result.problems), datetime.now(UTC))
                else:
                    tables.alerts.clear_failure(alert.name, sink)

    def _send_batches(self, alert: StoredAlert, sink_id: str, sites: Sequence[str]) -> SinkResult:
        try:
            destination, sink = sinks_of(alert.alert(), self.settings)[sink_id]
        except Exception as error:  # this machine may lack the sink's package
            (result := SinkResult()).fail(sink_id, error)
            return result
        if is_shared := needs_shared_home(destination, self.settings):
            with self.store.write(LOCK) as tables:
                mark_home(self.settings, tables)
        key = alert_sink_key(alert.name, sink_id)
        sender = Sender(sink, key, is_shared, self.store, LOCK, self.settings, self.observer)
        for site in sites:
            sender.send(site, NO_SECTION)
        return sender.result
