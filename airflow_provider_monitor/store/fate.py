"""The ledger's answer to "what happened to this URL?"."""

import json
from dataclasses import dataclass
from datetime import datetime
from itertools import permutations, product
from typing import Any

from sqlalchemy import Connection, Row, select

from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.model.urls import resolve, url_key
from airflow_provider_monitor.store.schema import aliases, events, links, runs

_MAX_SHUFFLED_PARAMETERS = 4


@dataclass(frozen=True)
class Event:
    at: datetime
    section: str
    run: str | None
    stage: str
    state: str
    text: str


@dataclass(frozen=True)
class Placement:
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


@dataclass(frozen=True)
class Fate:
    """The state and reason are those of the placement that fared best."""

    url: str
    state: str
    reason: str
    document_id: str | None
    placements: list[Placement]
    history: list[Event]


def fate_of(db: Connection, typed: str, visible: set[str] | None = None) -> Fate:
    """`visible` limits the answer to some sections."""
    url = resolve(typed if "://" in typed else f"https://{typed.strip()}")
    if url is None:
        raise UsageError(f"`{typed}` is not a web address")
    key = url_key(url)
    rows = _rows(db, [key]) or _rows(db, _other_spellings(key))
    placements = [_placement(row) for row in rows if visible is None or row.section in visible]
    if not placements:
        return Fate(url, "unknown", "no listing has shown this URL; `monitor add` fetches it", None, [], [])
    best = min(placements, key=lambda placement: list(State).index(State(placement.state)))
    return Fate(best.url, best.state, best.reason, best.document_id, placements, _history(db, placements))


def _rows(db: Connection, keys: list[str]) -> list[Row[Any]]:
    leading_here = select(aliases.c.link).where(aliases.c.key.in_(keys))
    for condition in (links.c.key.in_(keys), links.c.id.in_(leading_here)):
        if rows := list(db.execute(select(links).where(condition).order_by(links.c.id))):
            return rows
    return []


def _other_spellings(key: str) -> list[str]:
    """The ledger keeps these apart, to be safe. A person who pastes one means any of them."""
    path, _, query = key.partition("://")[2].removeprefix("www.").partition("?")
    pairs = query.split("&")
    orders = permutations(pairs) if len(pairs) <= _MAX_SHUFFLED_PARAMETERS else [pairs]
    queries = [f"?{'&'.join(order)}" for order in orders] if query else [""]
    parts = product(("https://", "http://"), ("", "www."), [path.rstrip("/")], ("", "/"), queries)
    return ["".join(spelling) for spelling in parts]


def _placement(row: Row[Any]) -> Placement:
    headline = json.loads(row.headline)
    return Placement(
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
    )


def _history(db: Connection, placements: list[Placement]) -> list[Event]:
    section_of = {placement.link: placement.section for placement in placements}
    query = select(events, runs.c.name).outerjoin(runs, runs.c.id == events.c.run)
    rows = db.execute(query.where(events.c.link.in_(section_of)).order_by(events.c.id))
    return [Event(row.at, section_of[row.link], row.name, row.stage, row.state, row.text) for row in rows]
