"""Finds documents by a query, their sections and their days.

The database only proposes candidates, and the query decides, so every database gives the same answer.
"""

import json
from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, Connection, Select, exists, false, func, or_, select

from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.headline import Headline, Pocket
from airflow_provider_monitor.query.keys import is_decided_by_keys, requirements
from airflow_provider_monitor.query.matching import Hit, match
from airflow_provider_monitor.query.syntax import Query
from airflow_provider_monitor.query.text import Text
from airflow_provider_monitor.query.tokens import tokenise
from airflow_provider_monitor.store.schema import documents, links, outbox, searchable, sections
from airflow_provider_monitor.store.tables.base import by_first_column
from airflow_provider_monitor.store.tables.search_index import ITS_DOCUMENT, SearchIndex

MOST_COUNTED = 1000
"""A total is estimated from this many candidates, unless the index alone can give it."""
MOST_READ = 10_000
"""A page gives up after this many candidates that do not match."""

_FEW_SECTIONS = 100  # up to here it is quicker to start from the sections than from the dates
_BATCH = 100


@dataclass(frozen=True)
class Search:
    sections: Collection[str]
    """The sections that collected the documents."""
    query: Query | None = None
    placed_in: Collection[str] = ()
    """If given, one of these sections must list the story."""
    groups: Collection[str] | None = None
    """If given, the keys of content groups, in one of which `placed_in` must list it."""
    since: date | None = None
    until: date | None = None
    zone: str | None = None
    """The time zone of `since` and `until`. By default, that of each document's section."""

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise UsageError(f"the first day ({self.since}) is later than the last ({self.until})")

    def period(self, zone: str) -> tuple[datetime, datetime]:
        first, last = (
            ZoneInfo(zone) if day and 1 < day.year < 9999 else UTC for day in (self.since, self.until)
        )
        return (
            datetime.combine(self.since or date.min, time.min, first),
            datetime.combine(self.until or date.max, time.max, last),
        )


class Found(NamedTuple):
    document: Document
    hits: list[Hit]
    json: str
    """The document as it was delivered."""


class Results(NamedTuple):
    found: list[Found]
    total: int = 0
    is_exact: bool = True
    """Whether the total was counted, and not estimated."""
    has_more: bool = False
    is_cut_short: bool = False
    """Whether the page gave up before it was full, so that older documents may match too."""


def find_documents(db: Connection, search: Search) -> Iterator[Found]:
    """The latest revisions, the last published first. An undated one sorts by its fetch time."""
    if search.sections:
        yield from filter(None, _evaluated(db, _candidates(db, search), search.query))


def search_page(db: Connection, search: Search, skip: int, limit: int) -> Results:
    """Some of what `find_documents` gives, and a total, in a time that suits a web page."""
    if not search.sections:
        return Results([])
    candidates, query = _candidates(db, search), search.query
    count = db.scalar(candidates.with_only_columns(func.count(searchable.c.number)).order_by(None)) or 0
    if not query or (is_decided_by_keys(query) and SearchIndex(db).is_complete()):
        page = _evaluated(db, candidates.offset(skip).limit(limit), query)
        return Results(list(filter(None, page)), count, has_more=count > skip + limit)
    found, matched, read = [], 0, 0
    with closing(_evaluated(db, candidates, query)) as evaluated:
        for read, each in enumerate(evaluated, 1):
            matched += bool(each)
            found += [each] if each and skip < matched <= skip + limit else []
            if (read >= MOST_COUNTED and matched > skip + limit) or read - matched >= MOST_READ:
                break
    is_exact, has_more = read >= count, matched > skip + limit
    total = matched if is_exact else round(count * matched / max(read, 1))
    return Results(found, total, is_exact, has_more, is_cut_short=not (is_exact or has_more))


def count_pruned(db: Connection, search: Search) -> int:
    """How many documents of those sections and days, in UTC, have lost their text and so cannot be found."""
    dated = func.coalesce(documents.c.published, documents.c.fetched_at)
    chosen = documents.c.section.in_(search.sections), dated.between(*search.period("UTC"))
    is_searchable = exists().where(searchable.c.document_id == documents.c.id)
    return db.scalar(select(func.count(documents.c.id.distinct())).where(*chosen, ~is_searchable)) or 0


def groups_called(db: Connection, name: str, section_ids: Collection[str]) -> list[Pocket]:
    """The sections' content groups, past ones too, with this key or title. Case and accents do not count."""
    grouped = links.c.section.in_(section_ids), links.c.headline.contains('"pocket":{')
    pockets = {
        Headline.model_validate_json(each).pocket
        for each in db.scalars(select(links.c.headline).where(*grouped))
    }
    wanted = _folded(name)
    return [
        each for each in pockets if each and wanted in (_folded(each.key), _folded(each.title or each.key))
    ]


def undelivered(db: Connection, document_ids: Collection[str]) -> set[str]:
    """Those of the documents that a sink is still to get."""
    pending = outbox.c.document_id.in_(document_ids), outbox.c.delivered_at.is_(None)
    return set(db.scalars(select(outbox.c.document_id).where(*pending)))


def section_zones(db: Connection) -> dict[str, str]:
    return by_first_column(db.execute(select(sections.c.id, sections.c.timezone)))


def _candidates(db: Connection, search: Search) -> Select[Any]:
    # An expression in place of a column keeps the planner off its index. Using both would try every pair.
    is_few = len(search.sections) <= _FEW_SECTIONS
    section = searchable.c.section if is_few else searchable.c.section + ""
    number = searchable.c.number + 0 if is_few else searchable.c.number
    conditions: list[ColumnElement[bool]] = [section.in_(search.sections)]
    if search.query:
        conditions += SearchIndex(db).meeting(requirements(search.query), number)
    if search.since or search.until:
        conditions += _in_period(db, search)
    if search.placed_in:
        conditions.append(exists().where(ITS_DOCUMENT, documents.c.article_id.in_(_listed(search))))
    newest_first = searchable.c.dated.desc(), searchable.c.document_id.desc()
    return select(searchable.c.document_id).where(*conditions).order_by(*newest_first)


def _in_period(db: Connection, search: Search) -> list[ColumnElement[bool]]:
    if search.zone:
        return [searchable.c.dated.between(*search.period(search.zone))]
    periods = {zone: search.period(zone) for zone in {"UTC", *section_zones(db).values()}}
    starts, ends = zip(*periods.values(), strict=True)
    in_own_zone = (
        searchable.c.dated.between(*period)
        & (searchable.c.section + "").in_(select(sections.c.id).where(sections.c.timezone == zone))
        for zone, period in periods.items()
    )
    return [searchable.c.dated.between(min(starts), max(ends)), or_(*in_own_zone)]


def _listed(search: Search) -> Select[Any]:
    listed = select(links.c.document_id).where(links.c.section.in_(search.placed_in))
    if search.groups is None:
        return listed
    keys = (f'"key":{json.dumps(key, ensure_ascii=False)}' for key in search.groups)
    return listed.where(or_(false(), *(links.c.headline.contains(key, autoescape=True) for key in keys)))


def _evaluated(
    db: Connection, candidates: Select[Any], query: Query | None
) -> Generator[Found | None, None, None]:
    """Each candidate in turn, or None if it does not match. Texts are read in batches, and are not sorted."""
    stored = select(documents.c.id, documents.c.body).join(searchable, ITS_DOCUMENT)
    with closing(db.scalars(candidates.execution_options(yield_per=_BATCH))) as ids:
        for batch in ids.partitions():
            bodies = by_first_column(db.execute(stored.where(searchable.c.document_id.in_(batch))))
            for body in filter(None, map(bodies.get, batch)):  # one may have been pruned meanwhile
                document = Document.model_validate_json(body)
                hits = match(query, Text(document)) if query else []
                yield None if hits is None else Found(document, hits, body)


def _folded(name: str) -> str:
    return " ".join(token.key for token in tokenise(name)) or name
