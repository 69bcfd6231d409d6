"""The index of the page archive."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, select

from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.store.archive import WarcRecord
from airflow_provider_monitor.store.schema import pages
from airflow_provider_monitor.store.tables.base import TableGateway, chunks

_ENTRY = select(pages.c.warc_ref, pages.c.key, pages.c.fetched_at)


class ArchivedPage(NamedTuple):
    """An entry of the index."""

    warc_ref: str
    key: str
    fetched_at: datetime


class Pages(TableGateway):
    def add(self, section: str, archived: Mapping[str, WarcRecord], *, live: bool) -> None:
        rows = [
            {
                "warc_ref": warc_ref,
                "site": section.partition("/")[0],
                "section": section,
                "key": url_key(page.requested_url),
                "role": page.role,
                "rendered": page.rendered,
                "live": live,
                "fetched_at": page.fetched_at,
            }
            for warc_ref, page in archived.items()
        ]
        if rows:
            self.db.execute(pages.insert(), rows)

    def remove(self, warc_refs: Iterable[str]) -> None:
        for chunk in chunks(warc_refs):
            self.db.execute(delete(pages).where(pages.c.warc_ref.in_(chunk)))

    def newest_articles(self, site: str, keys: Iterable[str]) -> dict[str, ArchivedPage]:
        """The latest copy that any section of the site has of each article."""
        query = _ENTRY.where(pages.c.site == site, pages.c.role == Role.ARTICLE)
        found = map(ArchivedPage._make, self._where_in(query, pages.c.key, keys))
        return {entry.key: entry for entry in sorted(found, key=lambda entry: entry.fetched_at)}

    def first_listing_since(self, site: str, url: str, since: datetime) -> ArchivedPage | None:
        same = (pages.c.key == url_key(url), pages.c.site == site, pages.c.role == Role.LISTING)
        row = self.db.execute(_ENTRY.where(*same, pages.c.fetched_at >= since).order_by("fetched_at")).first()
        return ArchivedPage(*row) if row else None

    def latest(self, section: str, role: Role, limit: int | None = None) -> list[ArchivedPage]:
        """The pages that polls fetched, newest first. Those of backfills are left out."""
        query = _ENTRY.where(pages.c.section == section, pages.c.role == role, pages.c.live)
        rows = self.db.execute(query.order_by(pages.c.fetched_at.desc()).limit(limit))
        return [ArchivedPage(*row) for row in rows]
