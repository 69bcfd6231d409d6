"""Finds documents by their words, section and date, and gives one document's revisions and links."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    Select,
    Text,
    case,
    column,
    exists,
    func,
    literal_column,
    select,
    table,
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

_TERM = re.compile(r'["“„]([^"“”]*)["”“]|([^\s"]+)')
# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words, so no index of words can find them.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_FEW_SECTIONS = 100  # up to here it is quicker to start from the sections than from the dates

_DATED = case(
    (documents.c.published < documents.c.fetched_at, documents.c.published), else_=documents.c.fetched_at
)
_VECTOR = literal_column("documents.search_vector", Text)  # only in PostgreSQL; the next two only in SQLite
_ROW = literal_column("documents.rowid", Integer)
_WORDS = table("search_words", column("rowid", Integer), column("search_words"))
_ROW_BITS = 32
_LAST_MINUTE = 2**31 - 1


@dataclass(frozen=True)
class Search:
    sections: Collection[str]
    """The sections that collected the documents."""
    words: str = ""
    """Each must be in the title or the text. Quotes make a phrase."""
    placed_in: Collection[str] = ()
    """If given, one of these sections must list the story."""
    group: str = ""
    """The key of the content group in which one of `placed_in` lists it."""
    since: date | None = None
    until: date | None = None
    zone: str = "UTC"
    """The time zone of `since` and `until`."""

    @property
    def terms(self) -> list[str]:
        typed = (phrase or word for phrase, word in _TERM.findall(self.words))
        return [term for term in typed if any(map(str.isalnum, term))]

    @property
    def period(self) -> tuple[datetime, datetime]:
        first, last = (
            ZoneInfo(self.zone) if day and 1 < day.year < 9999 else UTC for day in (self.since, self.until)
        )
        return (
            datetime.combine(self.since or date.min, time.min, first),
            datetime.combine(self.until or date.max, time.max, last),
        )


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


def find_documents(db: Connection, search: Search, skip: int = 0, limit: int | None = None) -> Iterator[str]:
    """The latest revisions as JSON, the last published first. An undated one sorts by its fetch time."""
    if search.sections:
        yield from db.scalars(_query(db, search).offset(skip).limit(limit).execution_options(yield_per=200))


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


def _query(db: Connection, search: Search) -> Select[Any]:
    later = documents.alias()
    is_latest = ~exists().where(later.c.id == documents.c.id, later.c.revision > documents.c.revision)
    query = select(documents.c.body).where(documents.c.body.is_not(None), is_latest)
    spaced = [term for term in search.terms if not _UNSPACED.search(term)]
    for term in set(search.terms).difference(spaced):
        query = query.where(documents.c.body.contains(term, autoescape=True))
    if db.dialect.name == "sqlite":
        return _by_words(query, search, spaced) if spaced else _by_date(query, search)
    phrases = (_VECTOR.bool_op("@@")(func.phraseto_tsquery("simple", term)) for term in spaced)
    return _by_date(query.where(*phrases), search)


def _by_date(query: Select[Any], search: Search) -> Select[Any]:
    query = query.where(*_in_sections(search)).order_by(_DATED.desc(), documents.c.id.desc())
    return query.where(_DATED.between(*search.period)) if search.since or search.until else query


def _by_words(query: Select[Any], search: Search, terms: list[str]) -> Select[Any]:
    """The query on SQLite's index of words, which is in date order, so it stops at the last hit needed."""
    row = _WORDS.c.rowid.bitwise_and(2**_ROW_BITS - 1)
    first, last = (min(max(0, int(moment.timestamp()) // 60), _LAST_MINUTE) for moment in search.period)
    query = query.select_from(_WORDS.join(documents, row == _ROW)).where(
        _WORDS.c.search_words.match(" ".join(f'"{term}"' for term in terms)),
        _WORDS.c.rowid.between(first << _ROW_BITS, ((last + 1) << _ROW_BITS) - 1),
    )
    if len(search.sections) > _FEW_SECTIONS:
        return query.where(*_in_sections(search)).order_by(_WORDS.c.rowid.desc())
    # Compared by row id, so that a hit in another section does not load its document.
    placed = select(_ROW).select_from(documents).where(*_in_sections(search)).correlate(None)
    return query.where((row + 0).in_(placed)).order_by(_WORDS.c.rowid.desc())


def _in_sections(search: Search) -> list[ColumnElement[bool]]:
    # An expression in place of the column keeps the planner off the index of sections.
    section = documents.c.section if len(search.sections) <= _FEW_SECTIONS else documents.c.section + ""
    if not search.placed_in:
        return [section.in_(search.sections)]
    listed = select(links.c.document_id).where(links.c.section.in_(search.placed_in))
    if search.group:
        key = json.dumps(search.group, ensure_ascii=False)
        listed = listed.where(links.c.headline.contains(f'"key":{key}', autoescape=True))
    return [documents.c.section.in_(search.sections), documents.c.article_id.in_(listed)]
