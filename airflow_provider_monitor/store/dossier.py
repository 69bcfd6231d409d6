"""All that the store knows of one document."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.store.links import Links
from airflow_provider_monitor.store.schema import documents


class Version(NamedTuple):
    revision: int
    section: str
    created_at: datetime
    document: Document | None
    """None once its text has been pruned."""


@dataclass(frozen=True)
class DocumentDetail:
    article_id: str
    versions: list[Version]
    """Oldest first."""
    links: list[Link]
    """Its placements and its duplicates."""


def document_detail(db: Connection, document_id: str) -> DocumentDetail | None:
    query = select(documents).where(documents.c.id == document_id).order_by(documents.c.revision)
    rows = db.execute(query).all()
    if not rows:
        return None
    versions = [
        Version(
            row.revision, row.section, row.created_at, row.body and Document.model_validate_json(row.body)
        )
        for row in rows
    ]
    return DocumentDetail(rows[0].article_id, versions, Links(db).of_documents([rows[0].article_id]))
