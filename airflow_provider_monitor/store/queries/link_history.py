"""The ledger's answer to "what happened to this URL?"."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, select

from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.store.queries.alerts import DocumentMatch, matches_of
from airflow_provider_monitor.store.queries.sections import is_removed
from airflow_provider_monitor.store.queries.url_lookup import look_up
from airflow_provider_monitor.store.schema import events, runs, sections


@dataclass(frozen=True)
class HistoryEvent:
    at: datetime
    section: str
    run: str | None
    stage: str
    state: str
    text: str


@dataclass(frozen=True)
class LinkPlacement:
    """A link in one section."""

    link: int
    section: str
    url: str
    state: str
    reason: str
    headline: str | None
    rank: int | None
    pocket: dict[str, str] | None
    document_id: str | None
    first_seen: datetime
    due_at: datetime | None
    is_section_removed: bool


@dataclass(frozen=True)
class LinkHistory:
    """All that is known of a URL. The state and reason are those of the placement that got furthest."""

    url: str
    state: str
    reason: str
    document_id: str | None
    placements: list[LinkPlacement]
    history: list[HistoryEvent]
    ignored: list[str]
    """How the address that was asked about differs from the stored one."""
    similar: list[LinkPlacement]
    """For an unknown address: links to the same path whose parameters may mean another story."""
    alerts: list[DocumentMatch]


def link_history(db: Connection, pasted: str, visible: set[str] | None = None) -> LinkHistory:
    """The history of a pasted address, in all sections or only in the `visible` ones."""
    found = look_up(db, pasted)
    placements, similar = (
        [_placement(db, row) for row in rows if visible is None or row.section in visible]
        for rows in (found.links, found.similar)
    )
    if not placements:
        reason = "no listing has shown this URL; `monitor add` fetches it"
        return LinkHistory(found.url, "unknown", reason, None, [], [], [], similar, [])
    best = min(placements, key=lambda placement: list(State).index(State(placement.state)))
    history = _history(db, placements)
    matched = matches_of(db, {each.document_id for each in placements if each.document_id})
    alerts = [each for each in matched if visible is None or each.section in visible]
    return LinkHistory(
        best.url, best.state, best.reason, best.document_id, placements, history, found.ignored, [], alerts
    )


def _placement(db: Connection, row: Row[Any]) -> LinkPlacement:
    path = db.scalar(select(sections.c.path).where(sections.c.id == row.section))
    headline = json.loads(row.headline)
    return LinkPlacement(
        link=row.id,
        section=row.section,
        url=headline["url"],
        state=row.state,
        reason=row.reason,
        headline=headline.get("title"),
        rank=headline.get("rank"),
        pocket=headline.get("pocket"),
        document_id=row.document_id,
        first_seen=row.first_seen,
        due_at=row.due_at,
        is_section_removed=not path or is_removed(Path(path)),
    )


def _history(db: Connection, placements: list[LinkPlacement]) -> list[HistoryEvent]:
    section_of = {placement.link: placement.section for placement in placements}
    query = select(events, runs.c.name).outerjoin(runs, runs.c.id == events.c.run)
    rows = db.execute(query.where(events.c.link.in_(section_of)).order_by(events.c.id))
    return [
        HistoryEvent(row.at, section_of[row.link], row.name, row.stage, row.state, row.text) for row in rows
    ]
