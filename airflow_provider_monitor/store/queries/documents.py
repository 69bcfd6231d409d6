"""Gives one document's revisions and links, and the documents that runs delivered."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import (
    Connection,
    select,
)

from airflow_provider_monitor.model.document import Document, gallery_id
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.store.schema import documents, events, links, outbox, reprint_texts
from airflow_provider_monitor.store.tables.base import chunks
from airflow_provider_monitor.store.tables.documents import Documents
from airflow_provider_monitor.store.tables.links import Links
from airflow_provider_monitor.store.tables.runs import Runs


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


def delivered_by(db: Connection, run_names: Iterable[tuple[str, str]]) -> Iterator[str]:
    """The documents that these runs delivered, each once and as JSON. A run is a section's id and a name.

    They include the section's new articles that another section had already written to the sink.
    """
    keys = sorted({key for section, name in run_names for key in _revisions_delivered(db, section, name)})
    for chunk in chunks(keys):
        query = select(documents.c.id, documents.c.revision, documents.c.body).order_by(documents.c.revision)
        rows = db.execute(query.where(documents.c.id.in_([id_ for id_, _ in chunk])))
        yield from (body for id_, revision, body in rows.all() if body and (id_, revision) in chunk)


def document_detail(db: Connection, document_id: str) -> DocumentDetail | None:
    query = select(documents).where(documents.c.id == document_id).order_by(documents.c.revision)
    rows = db.execute(query).all()
    if not rows:
        return None
    versions = []
    for row in rows:
        document = row.body and Document.model_validate_json(row.body)
        versions.append(Version(row.revision, row.section, row.created_at, document))
    return DocumentDetail(rows[0].article_id, versions, Links(db).of_documents([rows[0].article_id]))


def other_copies(db: Connection, document: Document) -> list[Document]:
    """The article's original and that original's other reprints, as far as they still have their text."""
    original = document.reprint_of or document.id
    reprints = select(reprint_texts.c.document_id).where(reprint_texts.c.reprint_of == original)
    ids = [original, *db.scalars(reprints.order_by(reprint_texts.c.number))]
    return [copy for id_ in ids if id_ != document.id and (copy := Documents(db).latest(id_))]


def _revisions_delivered(db: Connection, section: str, name: str) -> Iterator[tuple[str, int]]:
    if not (run := Runs(db).find(section, name)):
        raise UsageError(f"the store has no run `{name}` of {section}; it may have been pruned")
    sent = db.execute(select(outbox.c.document_id, outbox.c.revision).where(outbox.c.run == run)).all()
    yield from ((id_, revision) for id_, revision in sent)
    finished = (events.c.run == run, events.c.stage == Stage.EMIT, events.c.state == State.DELIVERED)
    articles = db.scalars(select(links.c.document_id).where(events.c.link == links.c.id, *finished))
    shared = {id_ for each in articles for id_ in (each, gallery_id(each))} - {id_ for id_, _ in sent}
    yield from {each.id: each.revision for each in Documents(db).by_id(shared)}.items()  # the latest
