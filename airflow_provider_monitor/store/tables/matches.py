"""The queue of documents that wait for the alerts, and the matches that came of it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, exists, func, select, update

from airflow_provider_monitor.model.clipping import Clipping
from airflow_provider_monitor.model.document import Document, gallery_id
from airflow_provider_monitor.store.schema import alert_queue, documents, matches
from airflow_provider_monitor.store.tables.base import TableGateway, chunks

_BATCH = 100

_ITS_DOCUMENT = (documents.c.id == alert_queue.c.document_id) & (
    documents.c.revision == alert_queue.c.revision
)
_WAITS = alert_queue.c.matched_with.is_(None)


class ToMatch(NamedTuple):
    document_id: str
    revision: int
    body: str | None = None
    """None when it is to be matched just as it is stored."""
    is_relisted: bool = True
    """Whether the revision was known, and only its section or its group is new."""


class Queued(NamedTuple):
    id: int
    is_relisted: bool
    matched_with: int | None
    stored_at: datetime
    document: Document | None
    """None if its text was pruned before it was listed again."""


class Match(NamedTuple):
    alert: str
    section: str
    at: datetime
    clipping: Clipping

    @property
    def key(self) -> tuple[str, str, int]:
        return self.alert, self.clipping.id, self.clipping.revision


class AlertQueue(TableGateway):
    """A row outlives its matching for as long as an alert that missed it may have to catch up."""

    def add(self, section: str, new: Iterable[ToMatch], now: datetime) -> None:
        if rows := [each._asdict() | {"section": section, "queued_at": now} for each in new]:
            self.db.execute(alert_queue.insert(), rows)

    def waiting(self, section: str) -> list[Queued]:
        """The section's next batch."""
        return self._batch(_WAITS, alert_queue.c.section == section)

    def sections_waiting(self, before: datetime) -> list[str]:
        query = select(alert_queue.c.section).where(_WAITS, alert_queue.c.queued_at < before)
        return list(self.db.scalars(query.distinct()))

    def holds(self, document_id: str) -> bool:
        query = select(alert_queue.c.id).where(_WAITS, alert_queue.c.document_id == document_id)
        return self.db.scalar(query.limit(1)) is not None

    def matched_with(self, versions: range, after: int) -> list[Queued]:
        """The next batch of the rows that were matched with these versions of the alerts."""
        chosen = alert_queue.c.matched_with.between(versions.start, versions.stop - 1)
        return self._batch(chosen, alert_queue.c.id > after)

    def note_matched(self, rows: Sequence[Queued], version: int) -> None:
        these = alert_queue.c.id.in_([row.id for row in rows])
        self.db.execute(update(alert_queue).where(these, _WAITS).values(matched_with=version))

    def drop_matched(self, before_version: int) -> None:
        self.db.execute(delete(alert_queue).where(alert_queue.c.matched_with < before_version))

    def withdraw(self, section: str, articles: Iterable[str]) -> None:
        for ids in chunks(id_ for article in articles for id_ in (article, gallery_id(article))):
            these = (alert_queue.c.section == section, alert_queue.c.document_id.in_(ids))
            self.db.execute(delete(alert_queue).where(_WAITS, *these))

    def _batch(self, *conditions: ColumnElement[bool]) -> list[Queued]:
        query = select(alert_queue, documents.c.created_at, documents.c.body.label("stored"))
        query = query.join(documents, _ITS_DOCUMENT).where(*conditions).order_by(alert_queue.c.id)
        return [
            Queued(
                row.id, row.is_relisted, row.matched_with, row.created_at, _document(row.body or row.stored)
            )
            for row in self.db.execute(query.limit(_BATCH))
        ]


class Matches(TableGateway):
    """One row for each alert, document and revision. It is never removed, since it stops repeats."""

    def add(self, found: Sequence[Match]) -> set[tuple[str, str, int]]:
        """Stores the matches that are new, and returns their keys."""
        if not found:
            return set()
        key = ("alert", "document_id", "revision")
        rows = [
            dict(zip(key, match.key, strict=True))
            | {"section": match.section, "at": match.at, "is_removed": match.clipping.is_removed}
            | {"clipping": match.clipping.model_dump_json()}
            for match in found
        ]
        added = self.db.execute(
            self._insert(matches).on_conflict_do_nothing().returning(*matches.c[key]), rows
        )
        return {(alert, id_, revision) for alert, id_, revision in added}

    def alerts_of(self, document_ids: Iterable[str]) -> dict[str, set[str]]:
        """The alerts that each document has matched, in any revision."""
        found, query = defaultdict(set), select(matches.c.document_id, matches.c.alert)
        for id_, alert in self._where_in(query, matches.c.document_id, document_ids):
            found[id_].add(alert)
        return found

    def last_id(self, alert: str, before: datetime | None = None) -> int:
        earlier = [matches.c.at < before] if before else []
        return self.db.scalar(select(func.max(matches.c.id)).where(matches.c.alert == alert, *earlier)) or 0

    def clippings(
        self, alert: str, *, since: datetime | None = None, after: int = 0, up_to: int | None = None
    ) -> list[Clipping | None]:
        """Each document's last match since a time, or between two ids. None for one that is pruned."""
        query = select(matches.c.document_id, matches.c.clipping).filter_by(alert=alert)
        query = query.where(matches.c.at >= since) if since else query.where(matches.c.id > after)
        query = query if up_to is None else query.where(matches.c.id <= up_to)
        last = {row.document_id: row.clipping for row in self.db.execute(query.order_by(matches.c.revision))}
        return [Clipping.model_validate_json(clipping) if clipping else None for clipping in last.values()]

    def rename(self, old: str, new: str) -> None:
        own = matches.alias()
        same = (own.c.document_id == matches.c.document_id, own.c.revision == matches.c.revision)
        is_lacking = ~exists().where(own.c.alert == new, *same)
        self.db.execute(update(matches).where(matches.c.alert == old, is_lacking).values(alert=new))


def _document(body: str | None) -> Document | None:
    return Document.model_validate_json(body) if body else None
