"""What a sink must do, and which one a destination names."""

from typing import Protocol

from airflow_provider_monitor.config.emit import Destination
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.batch import Batch
from airflow_provider_monitor.sinks.jsonl import JsonLinesSink


class Sink(Protocol):
    @property
    def id(self) -> str:
        """Names the place, and holds no secret. Sections whose sinks have one id share their deliveries."""

    def write(self, batch: Batch) -> None:
        """Returns once the whole batch is safe, or raises. After a crash the same batch comes again."""


def open_sink(destination: Destination, section: Section, settings: Settings) -> Sink:
    """Opening is cheap: a sink connects when it first writes."""
    assert destination.jsonl
    return JsonLinesSink(destination.jsonl, settings.home)
