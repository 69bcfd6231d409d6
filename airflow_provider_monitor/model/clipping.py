"""What a report shows of a match."""

from datetime import datetime

from airflow_provider_monitor.model.record import Record


class Clipping(Record):
    id: str
    revision: int
    kind: str
    reprint_of: str | None
    headline: str
    url: str
    outlet: str
    time: datetime
    snippet: str
    marks: tuple[tuple[int, int], ...]
    """The hits, as offsets in the snippet."""
    is_removed: bool
