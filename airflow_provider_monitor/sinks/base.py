"""The interface of a sink, and the choice of one for a config's destination."""

from collections.abc import Collection
from pathlib import Path
from typing import Protocol, runtime_checkable

from airflow_provider_monitor.config.deployment import redact
from airflow_provider_monitor.config.emit import Destination
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.document import Batch, RejectedError
from airflow_provider_monitor.model.errors import MonitorError, SinkError
from airflow_provider_monitor.sinks.atom import AtomSink
from airflow_provider_monitor.sinks.jsonl import JsonLinesSink
from airflow_provider_monitor.sinks.opensearch import OpenSearchSink
from airflow_provider_monitor.sinks.webhook import WebhookSink
from airflow_provider_monitor.store.filesystem import folder_at


class Sink(Protocol):
    @property
    def id(self) -> str:
        """Names the destination, with no secret. Sections whose sinks have one id share deliveries."""

    def write(self, batch: Batch) -> None:
        """Returns once the whole batch is safe, or raises. After a crash the same batch comes again."""


@runtime_checkable
class ErasingSink(Sink, Protocol):
    def erase(self, document_ids: Collection[str]) -> None:
        """Deletes those of the documents that it has, or raises."""


def erasing(sink: Sink) -> ErasingSink | None:
    """The sink, if it can delete documents. Its errors may quote secrets."""
    own = sink.sink if isinstance(sink, _RedactingSink) else sink
    return own if isinstance(own, ErasingSink) else None


def open_sink(destination: Destination, section: Section, settings: Settings) -> Sink:
    """The destination's sink. It looks up its connection and loads its client only when it first writes."""
    if destination.jsonl:
        return JsonLinesSink(destination.jsonl, settings.home)
    if destination.atom:
        return AtomSink(destination.atom, section, settings.home)
    if destination.webhook:
        return _RedactingSink(WebhookSink(destination.webhook))
    if destination.opensearch:
        return _RedactingSink(OpenSearchSink(destination.opensearch))
    return _RedactingSink(destination.added_sinks()[0].open(section))


def is_in_home(destination: Destination, home: Path) -> bool:
    """Whether the destination writes files in the home folder."""
    target = destination.atom.path if destination.atom else destination.jsonl
    return target is not None and Path(folder_at(target, home)[0].url).is_relative_to(home)


class _RedactingSink:
    """Removes secrets from a sink's errors, which are stored. A server or a client may have quoted one."""

    def __init__(self, sink: Sink) -> None:
        self.sink = sink
        self.id = sink.id

    def write(self, batch: Batch) -> None:
        try:
            self.sink.write(batch)
        except RejectedError as error:
            raise RejectedError({item: redact(reason) for item, reason in error.reasons.items()}) from None
        except Exception as error:
            kind = "" if isinstance(error, MonitorError) else f"{type(error).__name__}: "
            raise SinkError(redact(f"{kind}{error}")) from None
