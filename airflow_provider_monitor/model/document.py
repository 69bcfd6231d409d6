"""What is delivered."""

from datetime import datetime
from typing import Literal

from pydantic import JsonValue, computed_field, field_serializer

from airflow_provider_monitor.model.headline import FoundBy, Pocket
from airflow_provider_monitor.model.record import Record, digest
from airflow_provider_monitor.model.story import Flag, Method, Slide

_CONTENT = {"title", "text", "authors", "published", "language", "image", "fields", "slides", "flags"}


class Document(Record):
    id: str
    revision: int = 1
    kind: Literal["article", "gallery"]
    parent_id: str | None = None
    site: str | None
    section: str | None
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
        """Of what the story says. A restored store may use a revision number again, for other content."""
        return digest(self.model_dump(mode="json", include=_CONTENT))

    @property
    def article_id(self) -> str:
        return self.parent_id or self.id

    @field_serializer("published", "fetched_at", when_used="json-unless-none")
    def _to_the_second(self, moment: datetime) -> str:
        return moment.isoformat(timespec="seconds")
