"""Sends a sink its batches from the outbox."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.document import Batch, BatchItem, RejectedError
from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.pipeline.routing import require_shared_home
from airflow_provider_monitor.pipeline.run import Observer
from airflow_provider_monitor.sinks.base import Sink
from airflow_provider_monitor.store.store import Store
from airflow_provider_monitor.store.tables.leases import new_lease_owner

_REJECTIONS_NAMED = 3
_REJECTED = "Rejected documents, {} in all, stay in the outbox, and each run offers them again."


@dataclass
class SinkResult:
    """What became of one sink's part of the outbox."""

    sent: list[BatchItem] = field(default_factory=list)
    rejected: dict[BatchItem, str] = field(default_factory=dict)
    """With a sentence that names the sink and its reason."""
    failure: str | None = None

    def fail(self, sink: str, error: Exception) -> None:
        cause = str(error) if isinstance(error, MonitorError | OSError) else repr(error)
        advice = "What it has not taken stays in the outbox for the next run."
        self.failure = f"The sink {sink} failed: {cause}. {advice}"

    @property
    def problems(self) -> list[str]:
        reasons = list(self.rejected.values())
        rejection = reasons and " ".join([*reasons[:_REJECTIONS_NAMED], _REJECTED.format(len(reasons))])
        return [problem for problem in (self.failure, rejection) if problem]


@dataclass
class Sender:
    sink: Sink
    key: str
    """What the outbox calls the sink."""
    needs_shared_home: bool
    store: Store
    lock: str
    settings: Settings
    observer: Observer
    run: int | None = None
    result: SinkResult = field(init=False, default_factory=SinkResult)
    _owner: str = field(init=False, default_factory=new_lease_owner)

    def send(self, site: str, section: str) -> SinkResult:
        """Sends the batches. Each is recorded first, so after a crash the same one is written again."""
        rejected: dict[str, dict[BatchItem, str]] = {}  # by batch, so that they are not offered again now
        while not self.result.failure:
            with self.store.write(self.lock) as tables:
                now = datetime.now(UTC)
                batch = tables.outbox.lease_batch(site, section, self.key, self._owner, now, rejected)
            if batch is None:
                break
            if reasons := self._write(batch):
                rejected[batch.name] = reasons
        for name, reasons in rejected.items():
            with self.store.write(self.lock) as tables:
                owed = tables.outbox.requeue(site, self.key, name)
            self.result.rejected |= {
                item: f"The sink {self.sink.id} rejected document {item.id} revision {item.revision}: {why}."
                for item, why in reasons.items()
                if (item.id, item.revision) in owed
            }
        return self.result

    def _write(self, batch: Batch) -> dict[BatchItem, str]:
        """Notes the outcome in `result`, and returns the items that the sink rejected, with its reasons."""
        delivered_at, rejected = None, dict[BatchItem, str]()
        try:
            if self.needs_shared_home:
                require_shared_home(self.settings, self.store)
            self.sink.write(batch)
            delivered_at = datetime.now(UTC)
        except RejectedError as error:
            delivered_at = datetime.now(UTC)
            rejected = {item._replace(json=""): why for item, why in error.reasons.items()}
        except Exception as error:  # a sink may come from another package, and raise anything
            self.result.fail(self.sink.id, error)
            return {}
        finally:
            with self.store.write(self.lock) as tables:
                tables.outbox.finish_batch(batch, self.key, self.run, delivered_at, rejected)
        taken = [key for item in batch.items if (key := item._replace(json="")) not in rejected]
        self.result.sent += taken
        self.observer.info(f"Delivered {len(taken)} documents to {self.key} as batch {batch.name}")
        return rejected
