"""Removes old pages. The ledger and the documents' digests stay, so nothing is ever delivered twice."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, delete, exists, select, update

from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.store.archive import Archive, file_of
from airflow_provider_monitor.store.schema import (
    alert_queue,
    alerts,
    documents,
    links,
    listings,
    matches,
    outbox,
    pages,
    polls,
    reprint_keys,
    reprint_texts,
    runs,
)
from airflow_provider_monitor.store.store import Store
from airflow_provider_monitor.store.tables.alerts import LOCK as ALERTS_LOCK
from airflow_provider_monitor.store.tables.alerts import RETURNS_WITHIN
from airflow_provider_monitor.store.tables.base import chunks
from airflow_provider_monitor.store.tables.names import Names
from airflow_provider_monitor.store.tables.search_index import ITS_DOCUMENT, SearchIndex


def prune(settings: Settings, page_days: int, document_days: int | None = None) -> Counter[str]:
    """Removes old pages and runs and, given `document_days`, old documents' text. Counts what it removed."""
    store, archive = Store.open(settings.store, create=False), Archive(settings.archive)
    now = datetime.now(UTC)
    pages_before = now - timedelta(days=page_days)
    texts_before = None if document_days is None else now - timedelta(days=document_days)
    with store.connection() as db:
        by_folder = Names(db).by_folder()
    removed = Counter({"files": 0, "pages": 0, "runs": 0})
    for folder, section_ids in by_folder.items():
        old, sites = archive.files(folder, pages_before), {id_.partition("/")[0] for id_ in section_ids}
        with store.transaction(*sites) as db:
            old -= _files_in_use(db, section_ids)
            removed["pages"] += _drop_references(db, section_ids, old, pages_before)
            old_runs = delete(runs).where(runs.c.section.in_(section_ids), runs.c.started_at < pages_before)
            removed["runs"] += db.execute(old_runs).rowcount
            if texts_before:
                removed["document texts"] += _empty_documents(db, sites, section_ids, texts_before)
        archive.remove(old)  # after the index, so a crash leaves a spare file and never a missing one
        removed["files"] += len(old)
    if removed["document texts"]:
        with store.transaction("reprint index") as db:
            _drop_reprint_keys(db)
    with store.transaction(ALERTS_LOCK) as db:
        if dropped := _drop_matches_of_removed(db, min(pages_before, now - RETURNS_WITHIN)):
            removed["undelivered matches of removed alerts"] = dropped
        if texts_before:
            _empty_clippings(db, texts_before)
    return removed


def _files_in_use(db: Connection, section_ids: list[str]) -> set[str]:
    """The files with a page of an undelivered link, of an unfinished poll, or a listing's latest copy."""
    unfinished = links.c.state.in_([State.WAITING, State.QUARANTINED]) | (links.c.stage != Stage.FETCH)
    of_links = db.scalars(select(links.c.pages).where(links.c.section.in_(section_ids), unfinished))
    of_listings = db.scalars(select(listings.c.page).where(listings.c.section.in_(section_ids)))
    of_polls = db.scalars(select(polls.c.poll).where(polls.c.section.in_(section_ids)))
    warc_refs = [warc_ref for listed in of_links for warc_ref in json.loads(listed)]
    warc_refs += [json.loads(page)["place"] for page in of_listings]
    warc_refs += [page["place"] for poll in of_polls for page in json.loads(poll)["pages"]]
    return set(map(file_of, warc_refs))


def _drop_references(db: Connection, section_ids: list[str], files: set[str], before: datetime) -> int:
    """Takes the files' pages out of the index and off their links, and returns how many there were."""
    indexed = select(pages.c.warc_ref).where(pages.c.section.in_(section_ids), pages.c.fetched_at < before)
    warc_refs = [warc_ref for warc_ref in db.scalars(indexed) if file_of(warc_ref) in files]
    for chunk in chunks(warc_refs):
        db.execute(delete(pages).where(pages.c.warc_ref.in_(chunk)))
    with_pages = select(links.c.id, links.c.pages).where(links.c.pages != "[]")
    stored = db.execute(with_pages.where(links.c.section.in_(section_ids)))
    without_pages = [id_ for id_, listed in stored if files.intersection(map(file_of, json.loads(listed)))]
    for chunk in chunks(without_pages):
        db.execute(update(links).where(links.c.id.in_(chunk)).values(pages="[]"))
    return len(warc_refs)


def _empty_documents(db: Connection, sites: set[str], section_ids: list[str], before: datetime) -> int:
    undelivered = select(outbox.c.document_id).where(
        outbox.c.site.in_(sites), outbox.c.delivered_at.is_(None)
    )
    unmatched = select(alert_queue.c.document_id)
    old = documents.c.section.in_(section_ids), documents.c.created_at < before
    delivered = (
        documents.c.body.is_not(None),
        documents.c.id.not_in(undelivered),
        documents.c.id.not_in(unmatched),
    )
    SearchIndex(db).remove(db.scalars(select(documents.c.id).where(ITS_DOCUMENT, *old, *delivered)).all())
    return db.execute(update(documents).where(*old, *delivered).values(body=None)).rowcount


def _empty_clippings(db: Connection, before: datetime) -> None:
    """Keeps those that a digest has yet to send."""
    unsent = (alerts.c.removed_at.is_(None), alerts.c.digested_to < matches.c.id)
    is_owed = exists().where(alerts.c.name == matches.c.alert, *unsent)
    old = update(matches).where(matches.c.at < before, matches.c.clipping.is_not(None), ~is_owed)
    db.execute(old.values(clipping=None))


def _drop_matches_of_removed(db: Connection, before: datetime) -> int:
    """Gives up on what alerts whose files are long gone could not deliver."""
    removed = select(alerts.c.name).where(alerts.c.removed_at < before)
    return db.execute(
        delete(outbox).where(outbox.c.delivered_at.is_(None), outbox.c.alert.in_(removed))
    ).rowcount


def _drop_reprint_keys(db: Connection) -> None:
    """Frees the keys of the texts that are gone, since nothing can be compared with those."""
    has_text = exists().where(documents.c.id == reprint_texts.c.document_id, documents.c.body.is_not(None))
    gone = select(reprint_texts.c.number).where(~has_text)
    db.execute(delete(reprint_keys).where(reprint_keys.c.number.in_(gone)))
