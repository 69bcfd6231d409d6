"""Matches documents against the alerts, and puts what is new in the outbox."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from airflow_provider_monitor.config.alert import Placement
from airflow_provider_monitor.model.clipping import Clipping
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.time import Deadline
from airflow_provider_monitor.pipeline.articles.documents_and_digests import REMOVED
from airflow_provider_monitor.query.index import QueryIndex
from airflow_provider_monitor.query.matching import Hit, match
from airflow_provider_monitor.query.parser import parse
from airflow_provider_monitor.query.snippet import snippet
from airflow_provider_monitor.query.text import Text
from airflow_provider_monitor.store.store import Store, Tables
from airflow_provider_monitor.store.tables.alerts import LOCK, StoredAlert
from airflow_provider_monitor.store.tables.matches import Match, Queued
from airflow_provider_monitor.store.tables.outbox import Delivery


class Mention(NamedTuple):
    """A document that an alert's query finds."""

    alert: StoredAlert
    document: Document
    hits: Sequence[Hit]
    at: datetime


class Matcher:
    """Works through the queue in batches. One is matched again if the alerts change before it is stored."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._version = 0
        self._index = QueryIndex.build({})
        self.documents = 0
        self.matches = Counter[str]()
        """The new ones, by alert."""

    def match_waiting(self, section: str) -> None:
        while True:
            with self._store.read() as tables:
                rows = tables.alert_queue.waiting(section)
            if not (rows and self.load()):
                return
            self._match(
                rows, _is_news, lambda tables, done: tables.alert_queue.note_matched(done, self._version)
            )

    def catch_up(self, budget: timedelta | None) -> None:
        """Gives mended and returned alerts the documents that they missed. Another task can carry it on."""
        deadline = Deadline(budget)
        while not deadline.has_passed and self._catch_up_one_batch():
            pass

    def load(self) -> bool:
        """Loads the present index of the queries, and compiles it if no task has. False if there is none."""
        with self._store.read() as tables:
            version = tables.alerts.version()
            if not version or version.number == self._version:
                return version is not None
            saved = tables.alerts.compiled(version.number)
            index = QueryIndex.loads(saved) if saved else None
            alerts = tables.alerts.all().values() if index is None else ()
        if index is None:
            index = QueryIndex.build({each.name: parse(each.query) for each in alerts if each.is_active})
            with self._store.write(LOCK) as tables:
                if _version_in(tables) == version.number:
                    tables.alerts.keep_compiled(version.number, index.dumps())
        self._version, self._index = version.number, index
        return True

    def _catch_up_one_batch(self) -> bool:
        """False if no alert is behind."""
        with self._store.read() as tables:
            if not tables.alerts.behind():
                return False
        self.load()
        with self._store.read() as tables:
            behind = tables.alerts.behind()  # after the index, so that the check of its version covers them
            missed = {name: alert.missed_from or 0 for name, alert in behind.items()}
            after = min((alert.caught_up_to for alert in behind.values()), default=0)
            versions = range(min(missed.values(), default=self._version), self._version)
            rows = tables.alert_queue.matched_with(versions, after)

        def has_missed(alert: StoredAlert, row: Queued) -> bool:
            return missed.get(alert.name, self._version) <= (row.matched_with or 0) and _is_news(alert, row)

        def note_done(tables: Tables, done: Sequence[Queued]) -> None:
            tables.alerts.note_caught_up(behind, done[-1].id if done else None)

        self._match(rows, has_missed, note_done)
        return True

    def _match(
        self,
        rows: Sequence[Queued],
        is_wanted: Callable[[StoredAlert, Queued], bool],
        note_done: Callable[[Tables, Sequence[Queued]], None],
    ) -> None:
        now, documents = datetime.now(UTC), [(row, row.document) for row in rows if row.document]
        found = [
            (row, document, name, hits)
            for row, document in documents
            if "removed" not in document.flags
            for name, hits in self._index.matches(Text(document)).items()
        ]
        with self._store.read() as tables:
            alerts = tables.alerts.named({name for _, _, name, _ in found})
            wanted = [
                Mention(alerts[n], d, hits, now) for row, d, n, hits in found if is_wanted(alerts[n], row)
            ]
            mentions = in_scope(tables, wanted)
        with self._store.write(LOCK) as tables:
            if _version_in(tables) == self._version:
                new = record(tables, mentions, {document.id for _, document in documents})
                self.matches.update(each.alert for each in new)
                self.documents += len(rows)
                note_done(tables, rows)
                tables.alert_queue.drop_matched(tables.alerts.first_missed(now) or self._version + 1)


def placements_of(tables: Tables, documents: Iterable[Document]) -> dict[str, list[Placement]]:
    """Where each article is listed. A document names its own section, whose link may have a new story now."""
    placements: dict[str, list[Placement]] = defaultdict(list)
    for document in documents:
        own = Placement(document.section or "", document.tags, [document.pocket] if document.pocket else [])
        if own not in placements[document.article_id]:
            placements[document.article_id].append(own)
    links = tables.links.of_documents(list(placements))
    tags = tables.sections.tags({link.section for link in links})
    for link in links:
        placement = Placement(link.section, tags.get(link.section, ()), link.headline.pockets)
        placements[link.document_id or ""].append(placement)
    return placements


def in_scope(tables: Tables, mentions: Sequence[Mention]) -> list[Mention]:
    """Those whose alert applies to the document."""
    placements = placements_of(tables, (mention.document for mention in mentions))
    return [
        each
        for each in mentions
        if not any(each.alert.scope.reasons_against(each.document, placements[each.document.article_id]))
    ]


def record(tables: Tables, mentions: Sequence[Mention], document_ids: Iterable[str]) -> list[Match]:
    """Stores and returns the new matches, and then those of the documents that have since been removed."""
    return _add(tables, mentions) + _add(tables, list(_removals(tables, document_ids)))


def _is_news(alert: StoredAlert, row: Queued) -> bool:
    """False for a story from before the alert that is listed again, unless its place is what counts."""
    goes_by_place = alert.scope.sections or alert.scope.tags or alert.scope.groups
    return bool(not row.is_relisted or row.stored_at >= alert.added_at or goes_by_place)


def _removals(tables: Tables, document_ids: Iterable[str]) -> Iterator[Mention]:
    """Latest revisions that say `removed`, for each alert that had the story, whatever its query is now."""
    latest = {revision.id: revision for revision in tables.documents.by_id(document_ids)}
    removed = (id_ for id_, revision in latest.items() if revision.content == REMOVED)
    for id_, names in tables.matches.alerts_of(removed).items():
        if document := tables.documents.latest(id_):
            text = Text(document)
            for alert in (each for each in tables.alerts.named(names).values() if each.is_active):
                yield Mention(alert, document, match(parse(alert.query), text) or (), datetime.now(UTC))


def _add(tables: Tables, mentions: Sequence[Mention]) -> list[Match]:
    by_key = {(found := _match_of(each)).key: (found, each) for each in mentions}
    added = tables.matches.add([found for found, _ in by_key.values()])
    new = [pair for key, pair in by_key.items() if key in added]
    tables.outbox.add([delivery for found, mention in new for delivery in _deliveries(mention, found)])
    return [found for found, _ in new]


def _match_of(mention: Mention) -> Match:
    document, excerpt = mention.document, snippet(mention.document, mention.hits)
    clipping = Clipping(
        id=document.id,
        revision=document.revision,
        kind=document.kind,
        reprint_of=document.reprint_of,
        headline=document.title or document.headline or document.url,
        url=document.url,
        outlet=document.site or "",
        time=document.dated,
        snippet=excerpt.text,
        marks=excerpt.marks,
        is_removed="removed" in document.flags,
    )
    return Match(mention.alert.name, document.section or "", mention.at, clipping)


def _deliveries(mention: Mention, found: Match) -> Iterator[Delivery]:
    document, hits = mention.document, [hit._asdict() for hit in mention.hits]
    alert = {"name": found.alert, "hits": hits, "snippet": found.clipping.snippet}
    added = json.dumps(alert, ensure_ascii=False, separators=(",", ":"))
    body = f'{document.model_dump_json().removesuffix("}")},"alert":{added}}}'
    return (Delivery.of_alert(found.alert, sink, document, body) for sink in mention.alert.sinks)


def _version_in(tables: Tables) -> int | None:
    version = tables.alerts.version()
    return version and version.number
