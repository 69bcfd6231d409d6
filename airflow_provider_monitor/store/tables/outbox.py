"""What is still to be delivered: one row for each document, revision and sink."""

import uuid
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Result, delete, exists, func, select, tuple_, update

from airflow_provider_monitor.model.document import Batch, BatchItem
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.store.schema import documents, links, outbox
from airflow_provider_monitor.store.tables.base import TableGateway
from airflow_provider_monitor.store.tables.leases import LEASE_DURATION, is_lease_over

BATCH_SIZE = 500

_ITS_DOCUMENT = (documents.c.id == outbox.c.document_id) & (documents.c.revision == outbox.c.revision)
_BODY = func.coalesce(outbox.c.body, documents.c.body)
_END_LEASE = update(outbox).values(owner=None, leased_until=None)


class Delivery(NamedTuple):
    document_id: str
    revision: int
    sink: str
    article_id: str
    site: str
    section: str
    body: str | None
    """None when the sink gets the document just as it is stored."""


class Outbox(TableGateway):
    def add(self, deliveries: Sequence[Delivery]) -> None:
        """What a sink has had, or is about to get, is not added again."""
        if deliveries:
            rows = [delivery._asdict() for delivery in deliveries]
            self.db.execute(self._insert(outbox).on_conflict_do_nothing(), rows)

    def pending_articles(
        self, site: str, section: str, sinks: Collection[str], among: Collection[str]
    ) -> set[str]:
        """The articles that one of the sinks lacks, or that the section has queued for any other."""
        relevant = outbox.c.sink.in_(sinks) | (outbox.c.section == section)
        query = select(outbox.c.article_id).where(*_pending(site), relevant, outbox.c.article_id.in_(among))
        return set(self.db.scalars(query))

    def has_pending(self, site: str, section: str, sinks: Collection[str]) -> bool:
        return self._any(*_pending(site), outbox.c.section == section, outbox.c.sink.in_(sinks))

    def has_pending_for_other_sinks(self, site: str, section: str, sinks: Collection[str]) -> bool:
        return self._any(*_pending(site), outbox.c.section == section, outbox.c.sink.not_in(sinks))

    def articles_to_deliver(self, site: str, section: str) -> list[str]:
        """The articles with pending deliveries that the section must make, oldest first."""
        query = select(outbox.c.article_id).where(*_pending(site), _of_section(section)).order_by(outbox.c.id)
        return list(dict.fromkeys(self.db.scalars(query)))

    def pending_deliveries(self, site: str, articles: Collection[str]) -> list[Delivery]:
        """The articles' pending deliveries, oldest first, each with its body."""
        rows = self._with_body(Delivery._fields[:-1], *_pending(site), outbox.c.article_id.in_(articles))
        return [Delivery._make(row) for row in rows]

    def withdraw(
        self,
        site: str,
        section: str,
        articles: Collection[str],
        excluding: Collection[str],
        new_sections: Mapping[str, str],
    ) -> None:
        """Drops a section's deliveries to sinks that it no longer has, or gives them to another section.

        `new_sections` names that section for each article that has one.
        """
        obsolete = (*_pending(site), outbox.c.section == section, outbox.c.sink.not_in(excluding))
        for article, new_section in new_sections.items():
            of_article = update(outbox).where(*obsolete, outbox.c.article_id == article)
            self.db.execute(of_article.values(section=new_section))
        self.db.execute(delete(outbox).where(*obsolete, outbox.c.article_id.in_(articles)))

    def lease_batch(
        self, site: str, section: str, sink: str, owner: str, now: datetime, excluding: Collection[str] = ()
    ) -> Batch | None:
        """Leases an abandoned batch, which keeps its name and items, or else a new one."""
        waiting, of_section = (*_pending(site), outbox.c.sink == sink), _of_section(section)
        leases = select(outbox.c.batch, outbox.c.owner, outbox.c.leased_until).where(*waiting, of_section)
        rows = self.db.execute(leases.where(outbox.c.batch.is_not(None)).distinct().order_by(outbox.c.batch))
        free = (row.batch for row in rows.all() if is_lease_over(row.owner, row.leased_until, now))
        name = next((batch for batch in free if batch not in excluding), None)
        if name:
            member = outbox.c.batch == name
        else:
            name = f"{now:%Y%m%dT%H%M%S%fZ}-{uuid.uuid4().hex[:8]}"
            unbatched = select(outbox.c.id).where(*waiting, of_section, outbox.c.batch.is_(None))
            member = outbox.c.id.in_(unbatched.order_by(outbox.c.id).limit(BATCH_SIZE).correlate(None))
        lease = update(outbox).values(batch=name, owner=owner, leased_until=now + LEASE_DURATION)
        self.db.execute(lease.where(*waiting, member))
        stored = self._with_body(("document_id", "revision", "article_id"), *waiting, outbox.c.batch == name)
        items = list(map(BatchItem._make, stored))
        return Batch(name, site, items) if items else None

    def finish_batch(
        self,
        batch: Batch,
        sink: str,
        run: int,
        delivered_at: datetime | None,
        rejected: Collection[BatchItem] = (),
    ) -> None:
        """Marks all but the rejected items delivered. With no `delivered_at`, only ends the lease."""
        members = (*_pending(batch.site), outbox.c.sink == sink, outbox.c.batch == batch.name)
        keys = [(item.id, item.revision) for item in rejected]
        accepted = [tuple_(outbox.c.document_id, outbox.c.revision).not_in(keys)] if keys else []
        done = {"delivered_at": delivered_at, "run": run, "body": None} if delivered_at else {}
        self.db.execute(_END_LEASE.where(*members, *accepted).values(**done))

    def requeue(self, site: str, sink: str, batch: str) -> set[tuple[str, int]]:
        """Frees a batch's rejected documents for a new batch, and returns their ids and revisions.

        A document is dropped if the sink has accepted a later revision of it.
        """
        members = (*_pending(site), outbox.c.sink == sink, outbox.c.batch == batch)
        later = outbox.alias()
        same = (later.c.document_id == outbox.c.document_id, later.c.sink == sink)
        accepted = (later.c.revision > outbox.c.revision, later.c.delivered_at.is_not(None))
        self.db.execute(delete(outbox).where(*members, exists().where(*same, *accepted)))
        freed = _END_LEASE.where(*members).values(batch=None)
        rows = self.db.execute(freed.returning(outbox.c.document_id, outbox.c.revision))
        return {(row.document_id, row.revision) for row in rows}

    def _any(self, *conditions: ColumnElement[bool]) -> bool:
        return self.db.scalar(select(outbox.c.id).where(*conditions).limit(1)) is not None

    def _with_body(self, columns: tuple[str, ...], *conditions: ColumnElement[bool]) -> Result[Any]:
        """These columns of the deliveries and then the body, oldest first."""
        query = select(*outbox.c[columns], _BODY).join(documents, _ITS_DOCUMENT)
        return self.db.execute(query.where(*conditions).order_by(outbox.c.id))


def _pending(site: str) -> tuple[ColumnElement[bool], ...]:
    return outbox.c.delivered_at.is_(None), outbox.c.site == site


def _of_section(section: str) -> ColumnElement[bool]:
    """The section's own deliveries, and those of a shared article that another section has yet to make."""
    emitting = (links.c.section == section, links.c.due_at.is_not(None), links.c.stage == Stage.EMIT)
    shared = select(links.c.document_id).where(*emitting)
    return (outbox.c.section == section) | outbox.c.article_id.in_(shared)
