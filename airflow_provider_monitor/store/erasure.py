"""Finds what the store has of a story or a site, and removes its text.

Tables are found by their columns, so a new one needs no code here. A row that names a forgotten
`document_id` or `link` is deleted, unless its table is in `_KEPT`. In the site's other rows, quotes of the
story are replaced.
"""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Self

from sqlalchemy import JSON, Column, Connection, Table, Text, cast, delete, func, select, update

from airflow_provider_monitor.model.document import gallery_id
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.fingerprint import FORGOTTEN
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.store import schema
from airflow_provider_monitor.store.archive import file_of
from airflow_provider_monitor.store.queries.sections import is_removed, section_ids, sections_called
from airflow_provider_monitor.store.queries.url_lookup import look_up
from airflow_provider_monitor.store.schema import (
    aliases,
    document_columns,
    documents,
    forgotten,
    links,
    listings,
    outbox,
    pages,
    reprint_keys,
    reprint_texts,
    section_column,
    sections,
)
from airflow_provider_monitor.store.tables.base import TableGateway, chunks
from airflow_provider_monitor.store.tables.documents import Documents
from airflow_provider_monitor.store.tables.leases import is_lease_over
from airflow_provider_monitor.store.tables.links import EventOrigin, Links
from airflow_provider_monitor.store.tables.matches import Matches
from airflow_provider_monitor.store.tables.pages import Pages
from airflow_provider_monitor.store.tables.search_index import SearchIndex
from airflow_provider_monitor.store.tables.sections import Sections

# These rows stop repeats, or say which sinks have a document. They lose only their text.
_KEPT = (documents, outbox, schema.matches, links, aliases)
_OF_A_SITE_KEPT = (sections, schema.former_names)
_CONFIG_COLUMNS = ("source", "site_source")
_FETCHED_BEFORE_FOUND = timedelta(days=1)
_HIDDEN = "[forgotten]"
_SHORTEST_QUOTE = 20  # bytes; a shorter one may be part of anything, so only a whole value is replaced
_QUOTED_LENGTHS = (80, 100)  # at which findings cut what they quote


@dataclass(frozen=True)
class Stories:
    """The stories to forget: one with all its addresses, or all of a site."""

    site: str | None
    sections: list[str]
    link_ids: list[int]
    document_ids: list[str]

    @classmethod
    def named(cls, db: Connection, name: str) -> Self:
        """The stories of a site's name or of a URL."""
        if "." in name or ":" in name:
            return cls._at(db, name)
        if "/" in (site := name.strip("/")):
            raise UsageError(f"`{name}` is neither a story's URL nor a site's name")
        ids = sections_called(site, section_ids(db))
        listed = db.execute(select(links.c.id, links.c.document_id).where(links.c.section.in_(ids))).all()
        stored = db.scalars(select(documents.c.id).where(documents.c.section.in_(ids)).distinct())
        return cls(site, ids, [id_ for id_, _ in listed], list(stored))

    @classmethod
    def _at(cls, db: Connection, url: str) -> Self:
        found = look_up(db, url)
        if not found.links:
            similar = "".join(f"; did you mean {row.key}?" for row in found.similar[:1])
            raise UsageError(f"the store has no story at {found.url}{similar}")
        articles = {row.document_id for row in found.links if row.document_id}
        # An address may have had earlier editions, which no link names any more.
        of_sections = documents.c.section.in_({row.section for row in found.links})
        for key in {row.key for row in found.links}:
            was_here = cast(documents.c.addresses, Text).startswith(json.dumps([key])[:-1], autoescape=True)
            articles.update(db.scalars(select(documents.c.article_id).where(of_sections, was_here)))
        placed = {row.id: row.section for row in found.links}
        placed |= {link.id: link.section for link in Links(db).of_documents(articles)}
        stored = Documents(db).by_id(articles | set(map(gallery_id, articles)))
        return cls(None, sorted(set(placed.values())), sorted(placed), sorted({each.id for each in stored}))

    @property
    def sites(self) -> list[str]:
        return sorted({id_.partition("/")[0] for id_ in self.sections})


class Eraser(TableGateway):
    def article_pages(self, stories: Stories) -> set[str]:
        """The `warc_ref` of every copy of the stories' pages."""
        refs = {ref for link in self._links(stories) for ref in link.archived}
        if stories.site:
            return refs.union(self.db.scalars(select(pages.c.warc_ref).where(pages.c.site == stories.site)))
        later_pages = (row.key for row in self._where_in(select(pages.c.key), pages.c.warc_ref, refs))
        keys = {*self._addresses(stories), *later_pages}
        return refs | {row.warc_ref for row in self._where_in(select(pages.c.warc_ref), pages.c.key, keys)}

    def listing_pages(self, stories: Stories) -> list[str]:
        """The `warc_ref` of each listing that may show the story."""
        first = min(link.first_seen for link in self._links(stories)) - _FETCHED_BEFORE_FOUND
        of_sections = select(pages.c.warc_ref).where(pages.c.section.in_(stories.sections))
        return list(
            self.db.scalars(of_sections.where(pages.c.role == Role.LISTING, pages.c.fetched_at >= first))
        )

    def alerts(self, stories: Stories) -> set[str]:
        """The names of the alerts that matched, and those that they had when they delivered."""
        sent = select(outbox.c.alert).where(outbox.c.alert.is_not(None)).distinct()
        names = {row.alert for row in self._where_in(sent, outbox.c.document_id, stories.document_ids)}
        return names.union(*Matches(self.db).alerts_of(stories.document_ids).values())

    def indexed_files(self, section_ids: Iterable[str]) -> set[str]:
        return {
            file_of(row.warc_ref)
            for row in self._where_in(select(pages.c.warc_ref), pages.c.section, section_ids)
        }

    def deliveries(self, stories: Stories) -> set[tuple[str, str]]:
        """Each sink that was sent one of the documents, with the batch."""
        sent = select(outbox.c.sink, outbox.c.batch).where(outbox.c.batch.is_not(None)).distinct()
        return {
            (sink, batch) for sink, batch in self._where_in(sent, outbox.c.document_id, stories.document_ids)
        }

    def sinks_being_written(self, stories: Stories, now: datetime) -> set[str]:
        """The sinks to which a run is sending one of the documents at this moment."""
        leases = select(outbox.c.sink, outbox.c.owner, outbox.c.leased_until).where(
            outbox.c.owner.is_not(None)
        )
        rows = self._where_in(leases, outbox.c.document_id, stories.document_ids)
        return {sink for sink, owner, until in rows if not is_lease_over(owner, until, now)}

    def erase(self, stories: Stories, warc_refs: Collection[str], origin: EventOrigin) -> None:
        if stories.site:
            self._clear_sections(stories.sections)
        else:
            self._hide_quotes(stories)
            keys = [{"key": key} for key in self._addresses(stories)]
            self.db.execute(self._insert(forgotten).on_conflict_do_nothing(), keys)
            self.db.execute(delete(listings).where(listings.c.section.in_(stories.sections)))
        Pages(self.db).remove(warc_refs)
        self._erase_documents(stories.document_ids)
        for chunk in chunks(stories.link_ids):
            self._clear_rows("link", chunk)
            Links(self.db).forget(chunk, origin)

    def drop_removed_sections(self, site: str) -> None:
        removed = [id_ for id_, path in Sections(self.db).paths(site).items() if is_removed(path)]
        self.db.execute(delete(sections).where(sections.c.id.in_(removed)))

    def _links(self, stories: Stories) -> Iterator[Link]:
        return (link for chunk in chunks(stories.link_ids) for link in Links(self.db).by_id(chunk))

    def _addresses(self, stories: Stories) -> set[str]:
        others = select(aliases.c.key).where(
            aliases.c.link.in_(stories.link_ids), aliases.c.key.like("http%")
        )
        return {link.key for link in self._links(stories)}.union(self.db.scalars(others))

    def _erase_documents(self, ids: list[str]) -> None:
        SearchIndex(self.db).remove(ids)
        for chunk in chunks(ids):
            is_pending = outbox.c.delivered_at.is_(None)
            self.db.execute(delete(outbox).where(outbox.c.document_id.in_(chunk), is_pending))
            self.db.execute(
                update(documents).where(documents.c.id.in_(chunk)).values(content=FORGOTTEN, body=None)
            )
            self._clear_rows("document_id", chunk)
        self.db.execute(
            delete(reprint_keys).where(reprint_keys.c.number.not_in(select(reprint_texts.c.number)))
        )

    def _clear_rows(self, column: str, values: list[Any]) -> None:
        for table in (table for table in schema.metadata.tables.values() if column in table.c):
            chosen = table.c[column].in_(values)
            if table not in _KEPT:
                self.db.execute(delete(table).where(chosen))
            elif texts := document_columns(table):
                self.db.execute(update(table).where(chosen).values(dict.fromkeys(texts)))

    def _clear_sections(self, ids: list[str]) -> None:
        """Leaves the sections as if they had never run."""
        for table, section in _tables_of_sections():
            if table not in _OF_A_SITE_KEPT:
                self.db.execute(delete(table).where(section.in_(ids)))
        blank = {"crawl_state": "{}", "headlines": [], "findings": [], "level": 0}
        self.db.execute(update(sections).where(sections.c.id.in_(ids)).values(blank))

    def _hide_quotes(self, stories: Stories) -> None:
        """Replaces the story's headlines and first words, which findings and the states of listings quote."""
        of_sites = select(sections.c.id).where(sections.c.site.in_(stories.sites)).correlate(None)
        hidden = dict(_replacements(self._quotes(stories)))
        for table, section in _tables_of_sections():
            for column in (each for each in table.c if _may_quote(each)):
                text, kind = cast(column, Text), Text() if self.db.dialect.name == "sqlite" else column.type
                for quote in sorted(hidden, key=len, reverse=True):
                    rows = update(table).where(section.in_(of_sites), text.contains(quote, autoescape=True))
                    self.db.execute(
                        rows.values({column: cast(func.replace(text, quote, hidden[quote]), kind)})
                    )

    def _quotes(self, stories: Stories) -> Iterator[str | None]:
        for link in self._links(stories):
            yield from (link.headline.title, link.headline.subtitle, *link.titles)
            yield link.fingerprint.uncaptured if link.fingerprint else None
        for document in filter(None, map(Documents(self.db).latest, stories.document_ids)):
            yield from (document.title, document.text[: max(_QUOTED_LENGTHS)])


def _tables_of_sections() -> Iterator[tuple[Table, Column[str]]]:
    """The tables whose rows belong to a section, and to no one story."""
    for table in schema.metadata.tables.values():
        if (
            (section := section_column(table)) is not None
            and table not in _KEPT
            and "document_id" not in table.c
        ):
            yield table, section


def _may_quote(column: Column[Any]) -> bool:
    is_text = isinstance(column.type, Text | JSON) and not column.primary_key
    return is_text and column.name not in _CONFIG_COLUMNS


def _replacements(quotes: Iterable[str | None]) -> Iterator[tuple[str, str]]:
    """Each quote whole and cut, as it stands in JSON of either kind, with what hides it."""
    parts = {quote[:length] for quote in quotes if quote for length in (None, *_QUOTED_LENGTHS)}
    for part in (part for part in parts if " " in part or not part.isascii()):  # one word may be a key
        is_short = len(part.encode()) < _SHORTEST_QUOTE
        for value in (json.dumps(part, ensure_ascii=escapes) for escapes in (True, False)):
            yield (value, json.dumps(_HIDDEN)) if is_short else (value[1:-1], _HIDDEN)
