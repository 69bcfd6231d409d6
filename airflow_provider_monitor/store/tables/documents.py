"""Every revision of every document, for finding duplicates and changes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import select

from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.store.schema import documents
from airflow_provider_monitor.store.tables.base import TableGateway
from airflow_provider_monitor.store.tables.search_index import Entry, SearchIndex


@dataclass(frozen=True, slots=True)
class Revision:
    """A stored document without its text: what deduplication compares."""

    id: str
    revision: int
    article_id: str
    site: str
    section: str
    identity: str
    content: str
    addresses: list[str]
    complete: bool
    published: datetime | None
    fetched_at: datetime

    @property
    def dated(self) -> datetime:
        """When it was published or, if that is unknown or later, fetched."""
        return min(self.published or self.fetched_at, self.fetched_at)


_REVISION = select(*(documents.c[field.name] for field in fields(Revision))).order_by(documents.c.revision)


class Documents(TableGateway):
    def by_id(self, ids: Iterable[str]) -> list[Revision]:
        return [Revision(*row) for row in self._where_in(_REVISION, documents.c.id, ids)]

    def by_identity(self, identities: Iterable[str]) -> list[Revision]:
        return [Revision(*row) for row in self._where_in(_REVISION, documents.c.identity, identities)]

    def add(self, new: Sequence[tuple[Revision, Document]], now: datetime) -> None:
        """Stores revisions with their documents, and makes them searchable."""
        rows = [
            {name: getattr(revision, name) for name in Revision.__slots__}
            | {"body": document.model_dump_json(), "created_at": now}
            for revision, document in new
        ]
        if rows:
            self.db.execute(documents.insert(), rows)
            SearchIndex(self.db).add(Entry(document, each.section, each.dated) for each, document in new)

    def latest(self, document_id: str) -> Document | None:
        """The latest revision. None if there is none, or if its text has been pruned."""
        query = select(documents.c.body).where(documents.c.id == document_id)
        body = self.db.scalar(query.order_by(documents.c.revision.desc()).limit(1))
        return Document.model_validate_json(body) if body else None
