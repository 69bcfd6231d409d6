"""What is still to be delivered: one row for each document, revision and sink, a section's or an alert's."""

import uuid
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple, Self

from sqlalchemy import ColumnElement, Result, Text, delete, exists, func, select, tuple_, update

from airflow_provider_monitor.model.document import Batch, BatchItem, Document
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.store.schema import documents, links, outbox
from airflow_provider_monitor.store.tables.base import TableGateway
from airflow_provider_monitor.store.tables.leases import LEASE_DURATION, is_lease_over

BATCH_SIZE = 500
NO_SECTION = ""
"""The section of an alert's deliveries."""

_ITS_DOCUMENT = (documents.c.id == outbox.c.document_id) & (documents.c.revision == outbox.c.revision)
_BODY = func.coalesce(outbox.c.body, documents.c.body)
_OF_BATCH_ITEM = ("document_id", "revision", "article_id", "body")
_NO_MATCH = outbox.c.alert.is_(None)
_PENDING_MATCH = (outbox.c.delivered_at.is_(None), outbox.c.alert.is_not(None))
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
    alert: str | None = None

    @classmethod
    def of_alert(cls, alert: str, sink: str, document: Document, body: str) -> Self:
        key, site = alert_sink_key(alert, sink), document.site or ""
        return cls(document.id, document.revision, key, document.article_id, site, NO_SECTION, body, alert)


def alert_sink_key(alert: str, sink: str) -> str:
    """What the outbox calls an alert's sink. Unlike sections, alerts with one sink share no deliveries."""
    return f"{alert} {sink}"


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
        query = select(outbox.c.article_id).where(*_pending(site), _of_section(section), _NO_MATCH)
        return list(dict.fromkeys(self.db.scalars(query.order_by(outbox.c.id))))

    def pending_deliveries(self, site: str, articles: Collection[str]) -> list[Delivery]:
        """The articles' pending deliveries, oldest first, each with its body."""
        wanted = (*_pending(site), _NO_MATCH, outbox.c.article_id.in_(articles))
        return list(map(Delivery._make, self._with_body(*wanted, columns=Delivery._fields)))

    def pending_of_alerts(self) -> dict[tuple[str, str], dict[str, int]]:
        """For each alert and sink's id, how many matches wait, by site."""
        place = (outbox.c.alert, outbox.c.sink, outbox.c.site)
        found = defaultdict[tuple[str, str], dict[str, int]](dict)
        counts = select(*place, func.count()).where(*_PENDING_MATCH).group_by(*place)
        for alert, key, site, count in self.db.execute(counts):
            found[alert, key.removeprefix(alert_sink_key(alert, ""))][site] = count
        return dict(found)

    def rename_alert(self, old: str, new: str) -> None:
        """Gives the new name the pending matches, in the batches that they are in."""
        key, other = new + func.substr(outbox.c.sink, len(old) + 1, type_=Text), outbox.alias()
        same = (other.c.document_id == outbox.c.document_id, other.c.revision == outbox.c.revision)
        lacking = (*_PENDING_MATCH, outbox.c.alert == old, ~exists().where(*same, other.c.sink == key))
        self.db.execute(update(outbox).where(*lacking).values(alert=new, sink=key))

    def reroute_alert(self, alert: str, sinks: Collection[str]) -> None:
        """Gives these sinks the alert's pending matches that wait for any other."""
        keys = [alert_sink_key(alert, sink) for sink in sinks]
        obsolete = (*_PENDING_MATCH, outbox.c.alert == alert, outbox.c.sink.not_in(keys))
        owed = map(Delivery._make, self._with_body(*obsolete, columns=Delivery._fields))
        self.add([each._replace(sink=key) for each in owed for key in keys])
        self.db.execute(delete(outbox).where(*obsolete))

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
        stored = self._with_body(*waiting, outbox.c.batch == name, columns=_OF_BATCH_ITEM)
        items = list(map(BatchItem._make, stored))
        return Batch(name, site, items) if items else None

    def finish_batch(
        self,
        batch: Batch,
        sink: str,
        run: int | None,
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

    def _with_body(self, *conditions: ColumnElement[bool], columns: Sequence[str]) -> Result[Any]:
        """These columns of the deliveries, oldest first. The body is the document's where they have none."""
        query = select(*(_BODY if name == "body" else outbox.c[name] for name in columns))
        query = query.select_from(outbox).join(documents, _ITS_DOCUMENT)
        return self.db.execute(query.where(*conditions).order_by(outbox.c.id))


def _pending(site: str) -> tuple[ColumnElement[bool], ...]:
    return outbox.c.delivered_at.is_(None), outbox.c.site == site


def _of_section(section: str) -> ColumnElement[bool]:
    """The section's own deliveries, and those of a shared article that another section has yet to make."""
    emitting = (links.c.section == section, links.c.due_at.is_not(None), links.c.stage == Stage.EMIT)
    shared = select(links.c.document_id).where(*emitting)
    return (outbox.c.section == section) | outbox.c.article_id.in_(shared)
