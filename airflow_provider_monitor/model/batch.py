"""Documents on their way to one sink."""

from collections.abc import Mapping
from typing import NamedTuple

from airflow_provider_monitor.model.errors import SinkError


class BatchItem(NamedTuple):
    id: str
    revision: int
    article_id: str
    json: str


class Batch(NamedTuple):
    name: str
    """Starts with the UTC time at which the batch was made. A retry has the same name and items."""
    site: str
    items: list[BatchItem]


class RejectedError(SinkError):
    """A sink has the whole batch but for these items, which it refused for these reasons."""

    def __init__(self, reasons: Mapping[BatchItem, str]) -> None:
        super().__init__(f"{len(reasons)} of the batch's documents were rejected")
        self.reasons = reasons
