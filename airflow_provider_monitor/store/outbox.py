"""What is still to be delivered: one row for each document, revision and sink."""

import uuid
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, select, update

from airflow_provider_monitor.model.batch import Batch, Item
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.store.owners import LEASE, is_free
from airflow_provider_monitor.store.schema import documents, links, outbox
from airflow_provider_monitor.store.table import Queries

BATCH_SIZE = 500

_PENDING = outbox.c.delivered_at.is_(None)


class Delivery(NamedTuple):
    document_id: str
    revision: int
    sink: str
    article_id: str
    site: str
    section: str
    body: str | None
    """None when the sink gets the document just as it is stored."""


class Outbox(Queries):
    def add(self, deliveries: Sequence[Delivery]) -> None:
        """What a sink has had, or is about to get, is not added again."""
        if deliveries:
            rows = [delivery._asdict() for delivery in deliveries]
            self.db.execute(self._insert(outbox).on_conflict_do_nothing(), rows)

    def pending_articles(self, site: str, sinks: Collection[str], among: Collection[str]) -> set[str]:
        query = select(outbox.c.article_id).where(*_owed(site, sinks), outbox.c.article_id.in_(among))
        return set(self.db.scalars(query))

    def has_pending(self, site: str, section: str, sinks: Collection[str]) -> bool:
        own = (*_owed(site, sinks), outbox.c.section == section)
        return self.db.scalar(select(outbox.c.id).where(*own).limit(1)) is not None

    def withdraw(self, site: str, section: str, but_for: Collection[str]) -> set[str]:
        """Drops a section's deliveries to sinks that it no longer has, and names their articles."""
        gone = (_PENDING, outbox.c.site == site, outbox.c.section == section, outbox.c.sink.not_in(but_for))
        return set(self.db.scalars(delete(outbox).where(*gone).returning(outbox.c.article_id)))

    def claim_batch(self, site: str, section: str, sink: str, owner: str, now: datetime) -> Batch | None:
        """A batch that was begun and abandoned, with the same name and content, or else a new one.

        It is the section's own deliveries, and those of a shared story that another section has yet to make.
        """
        waiting = (_PENDING, outbox.c.site == site, outbox.c.sink == sink)
        emitting = (links.c.section == section, links.c.due_at.is_not(None), links.c.stage == Stage.EMIT)
        ours = (outbox.c.section == section) | outbox.c.article_id.in_(
            select(links.c.document_id).where(*emitting)
        )
        begun = select(outbox.c.batch, outbox.c.owner, outbox.c.claimed_until).distinct()
        rows = self.db.execute(
            begun.where(*waiting, ours, outbox.c.batch.is_not(None)).order_by(outbox.c.batch)
        )
        name = next((row.batch for row in rows.all() if is_free(row.owner, row.claimed_until, now)), None)
        if name:
            members = (*waiting, outbox.c.batch == name)
        else:
            name = f"{now:%Y%m%dT%H%M%S%fZ}-{uuid.uuid4().hex[:8]}"
            oldest = select(outbox.c.id).where(*waiting, ours, outbox.c.batch.is_(None)).order_by(outbox.c.id)
            members = (*waiting, outbox.c.id.in_(oldest.limit(BATCH_SIZE).correlate(None)))
        self.db.execute(
            update(outbox).where(*members).values(batch=name, owner=owner, claimed_until=now + LEASE)
        )
        items = self._items(*waiting, outbox.c.batch == name)
        return Batch(name, site, items) if items else None

    def settle(self, batch: Batch, sink: str, delivered_at: datetime | None) -> None:
        """Marks the batch delivered or, with None, lets any run try it again."""
        members = (_PENDING, outbox.c.site == batch.site, outbox.c.sink == sink, outbox.c.batch == batch.name)
        done = {"delivered_at": delivered_at, "body": None} if delivered_at else {}
        self.db.execute(update(outbox).where(*members).values(owner=None, claimed_until=None, **done))

    def _items(self, *members: ColumnElement[bool]) -> list[Item]:
        stored = (documents.c.id == outbox.c.document_id) & (documents.c.revision == outbox.c.revision)
        body = func.coalesce(outbox.c.body, documents.c.body)
        query = select(outbox.c.document_id, outbox.c.revision, outbox.c.article_id, body)
        rows = self.db.execute(query.join(documents, stored).where(*members).order_by(outbox.c.id))
        return [Item(*row) for row in rows]


def _owed(site: str, sinks: Collection[str]) -> tuple[ColumnElement[bool], ...]:
    return _PENDING, outbox.c.site == site, outbox.c.sink.in_(sinks)
