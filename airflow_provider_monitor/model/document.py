"""Documents, and the batches in which they go to a sink."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import ConfigDict, JsonValue, computed_field, field_serializer

from airflow_provider_monitor.model.article import Flag, Method, Slide
from airflow_provider_monitor.model.errors import SinkError
from airflow_provider_monitor.model.headline import FoundBy, Pocket
from airflow_provider_monitor.model.record import Record, digest

_CONTENT = {"title", "text", "authors", "published", "language", "image", "fields", "slides", "flags"}


class Document(Record):
    id: str
    revision: int = 1
    kind: Literal["article", "gallery"]
    parent_id: str | None = None
    reprint_of: str | None = None
    site: str | None
    section: str | None
    tags: tuple[str, ...] = ()
    url: str
    title: str | None
    headline: str | None
    subtitle: str | None
    text: str
    authors: tuple[str, ...]
    published: datetime | None
    language: str | None
    image: str | None
    fields: dict[str, JsonValue]
    pocket: Pocket | None
    rank: int | None
    column: int | None
    slides: tuple[Slide, ...] = ()
    flags: tuple[Flag, ...]
    found_by: FoundBy | None = None
    extracted_by: Method
    fetched_at: datetime

    @computed_field  # type: ignore[prop-decorator]
    @property
    def digest(self) -> str:
        """A digest of the content. A restored store may use a revision number again, for other content."""
        return digest(self.model_dump(mode="json", include=_CONTENT))

    @property
    def article_id(self) -> str:
        return self.parent_id or self.id

    @property
    def dated(self) -> datetime:
        """When it was published or, if that is unknown or later, fetched."""
        return min(self.published or self.fetched_at, self.fetched_at)

    @field_serializer("published", "fetched_at", when_used="json-unless-none")
    def _to_the_second(self, moment: datetime) -> str:
        return moment.isoformat(timespec="seconds")


class Version(Record):
    """What a sink that keeps one copy of each document compares."""

    model_config = ConfigDict(extra="ignore")

    revision: int
    fetched_at: datetime

    def replaces(self, other: "Version") -> bool:
        """A restored store counts on from an older number, so a later fetch wins too."""
        return self.revision >= other.revision or self.fetched_at > other.fetched_at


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


def article_id(site: str | None, key: str) -> str:
    return digest(site, key)


def gallery_id(parent_id: str) -> str:
    return digest(parent_id, "gallery")
