"""Erases a story or a site from the store, the archive and the sinks that can delete."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property

from airflow_provider_monitor.config.deployment import redact
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.pipeline.alerts.sending import sinks_of
from airflow_provider_monitor.pipeline.upkeep.forgotten_listings import linking_to
from airflow_provider_monitor.sinks.base import ErasingSink, Sink, erasing, open_sink
from airflow_provider_monitor.sinks.jsonl import JsonLinesSink
from airflow_provider_monitor.store.archive import Archive, file_of
from airflow_provider_monitor.store.erasure import Eraser, Stories
from airflow_provider_monitor.store.queries.documents import other_copies
from airflow_provider_monitor.store.queries.sections import is_removed
from airflow_provider_monitor.store.store import Store, Tables
from airflow_provider_monitor.store.tables.alerts import LOCK
from airflow_provider_monitor.store.tables.links import EventOrigin
from airflow_provider_monitor.store.tables.outbox import alert_sink_key

_INDEXED_WITHIN = timedelta(hours=1)  # an older file that the index lacks was left by a crash


class Erasure:
    """What forgetting a URL or a site would change. Nothing changes until `carry_out`."""

    def __init__(self, name: str, settings: Settings, store: Store) -> None:
        self._settings, self._store, self._archive = settings, store, Archive(settings.archive)
        with store.connection() as db:
            self.stories = stories = Stories.named(db, name)
            tables, eraser = Tables(db), Eraser(db)
            self._own_pages, self._deliveries = eraser.article_pages(stories), eraser.deliveries(stories)
            self._listings = [] if stories.site else eraser.listing_pages(stories)
            links = [] if stories.site else tables.links.by_id(stories.link_ids)
            self.urls = sorted({link.url for link in links})
            """The addresses of the one story. A site's are not listed."""
            self._alerts = tables.alerts.named(eraser.alerts(stories)).values()
            self._sinks = dict(self._open_sinks(tables))
            by_folder = tables.names.by_folder().items()
            self._folders = {folder: ids for folder, ids in by_folder if set(ids) & set(stories.sections)}
            originals = filter(
                None, map(tables.documents.latest, () if stories.site else stories.document_ids)
            )
            self.reprints = [copy.url for each in originals for copy in other_copies(db, each)]
            """The URLs of other outlets' copies, which are not erased."""
            paths = tables.sections.paths(stories.site).values() if stories.site else ()
            self.is_still_polled = not all(map(is_removed, paths))

    @cached_property
    def pages(self) -> set[str]:
        """The `warc_ref` of the stories' own pages, and of the listings that link to them."""
        return self._own_pages | linking_to(self.urls, self._listings, self._archive)

    @property
    def erasing_sinks(self) -> list[ErasingSink]:
        return list(filter(None, map(erasing, self._sinks.values())))

    def out_of_reach(self) -> Iterator[str]:
        """The files and receivers that have the documents, and that cannot be changed."""
        batches = defaultdict(list)
        for sink_id, batch in sorted(self._deliveries):
            batches[sink_id].append(batch)
        for sink_id, names in batches.items():
            sink = self._sinks.get(sink_id)
            if isinstance(sink, JsonLinesSink) and not self.stories.site:
                try:
                    yield from sink.files_with(self.stories.document_ids, self._folders, names)
                except (OSError, MonitorError):
                    yield sink_id
            elif isinstance(sink, JsonLinesSink):
                yield from map(sink.folder_of, self._folders)
            elif not (sink and erasing(sink)):
                yield sink_id
        yield from (f"the e-mails of the alert {alert.name}" for alert in self._alerts if alert.has_digest)

    def carry_out(self) -> tuple[list[str], str | None]:
        """Returns the sinks' failures, and where deleted bytes remain. It can be run again."""
        stories, now = self.stories, datetime.now(UTC)
        self._erase_pages(now)  # first, since the store says where they are
        with self._store.transaction(*stories.sites, LOCK) as db:
            busy = Eraser(db).sinks_being_written(stories, now)
            Eraser(db).erase(stories, self.pages, EventOrigin(now, "forget"))
        failures = [f"{sink}: a run is writing the story to it just now" for sink in sorted(busy)]
        failures += self._erase_from_sinks()
        if stories.site and not failures:
            with self._store.transaction(stories.site) as db:
                Eraser(db).drop_removed_sections(stories.site)
        return failures, self._store.wipe_deleted()

    def _open_sinks(self, tables: Tables) -> Iterator[tuple[str, Sink]]:
        """The sinks of the sections and of the alerts that matched, by their names in the outbox."""
        for site in self.stories.sites:
            for section in tables.sections.configs(site=site).values():
                if section.id in self.stories.sections:
                    opened = (open_sink(each, section, self._settings) for each in section.emit)
                    yield from ((sink.id, sink) for sink in opened)
        for alert in self._alerts:
            with suppress(ValueError):  # it names a plugin that this machine lacks, so it is out of reach
                sinks = sinks_of(alert.alert(), self._settings).items()
                yield from ((alert_sink_key(alert.name, id_), sink) for id_, (_, sink) in sinks)

    def _erase_pages(self, now: datetime) -> None:
        files = set(map(file_of, self.pages)) if self.stories.site else set[str]()
        with self._store.connection() as db:
            if files:  # another site's pages are in files of its own, which a moved section may point to
                files &= Eraser(db).indexed_files(self.stories.sections)
            for folder, section_ids in self._folders.items():
                files |= self._archive.files(folder, now - _INDEXED_WITHIN) - Eraser(db).indexed_files(
                    section_ids
                )
        self._archive.remove(files)
        self._archive.erase(ref for ref in self.pages if file_of(ref) not in files)

    def _erase_from_sinks(self) -> Iterator[str]:
        for sink in self.erasing_sinks:
            try:
                sink.erase(self.stories.document_ids)
            except Exception as error:  # another package's code, and the other sinks must still be erased
                yield f"{sink.id}: {redact(str(error))}"
