"""An Atom feed for each section, which many writers can extend at the same time with no lock.

The feed is only a view. Its entries live in part files beside it, which are never changed. A writer adds its
own part, merges all parts into one, writes the feed, and does so again if another part has appeared since.
A part is removed only after a merge that covers it is stored, so no race and no crash loses an entry.
"""

import json
import re
import uuid
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from airflow_provider_monitor.config.emit import Atom
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.model.document import Batch, Document, Version
from airflow_provider_monitor.model.errors import SinkError
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.model.urls import as_uri
from airflow_provider_monitor.store.filesystem import folder_at

_MAX_MERGES = 25
_ATOM = "http://www.w3.org/2005/Atom"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Entry(NamedTuple):
    """A document in a part file. Entries sort by their time of delivery."""

    batch: str
    position: int
    id: str
    revision: int
    json: str

    @property
    def version(self) -> Version:
        return Version.model_validate_json(self.json)


class AtomSink:
    def __init__(self, options: Atom, section: Section, home: Path) -> None:
        self._folder, location = folder_at(options.path, home)
        self._section = section
        self._size = options.entries
        self._feed = f"{section.id}.xml"
        self._own_url = f"{options.url.rstrip('/')}/{self._feed}" if options.url else f"{section.slug}.xml"
        self._parts = f"{section.site}/.{section.slug}"
        # A site's sections share the deliveries of one id, so each feed needs its own.
        self.id = f"atom:{location}/{self._feed}"

    def write(self, batch: Batch) -> None:
        self._add_part(
            [_Entry(batch.name, n, item.id, item.revision, item.json) for n, item in enumerate(batch.items)]
        )
        self._publish()

    def erase(self, document_ids: Collection[str]) -> None:
        if self._list_parts():
            self._publish(without=set(document_ids))

    def move_to(self, other: "AtomSink") -> None:
        """Gives the entries to another feed, and removes this one."""
        if parts := self._list_parts():
            other._add_part(self._entries_in(parts))
            other._publish()
        for name in (self._feed, *parts):
            self._folder.remove(name)

    def _publish(self, without: Collection[str] = ()) -> None:
        if not any(self._merge(without) for _ in range(_MAX_MERGES)):
            raise SinkError("other runs kept changing the feed")

    def _entries_in(self, parts: set[str]) -> list[_Entry]:
        return [_Entry(*entry) for part in parts for entry in json.loads(self._folder.get(part))]

    def _merge(self, without: Collection[str]) -> bool:
        """Merges the parts and writes the feed. False if another writer interfered: do it again."""
        parts = self._list_parts()
        try:
            found = self._entries_in(parts)
        except FileNotFoundError:
            return False  # another writer has merged it
        if not parts:
            return False  # the listing was made in the middle of such a merge
        entries = _latest([entry for entry in found if entry.id not in without])[: self._size]
        merged = self._add_part(entries)
        self._folder.put(
            self._feed, _feed_xml(self._section, self._own_url, [entry.json for entry in entries])
        )
        for part in parts - {merged}:
            self._folder.remove(part)
        return self._list_parts() == {merged}

    def _add_part(self, entries: list[_Entry]) -> str:
        """Writes a part and returns its name: a digest, so that writers of the same merge agree."""
        name = f"{self._parts}/{digest(entries)}.json"
        self._folder.put(name, json.dumps(entries).encode())
        return name

    def _list_parts(self) -> set[str]:
        return {name for name in self._folder.names(self._parts) if name.endswith(".json")}


def _latest(entries: list[_Entry]) -> list[_Entry]:
    """Each document's latest version, newest first."""
    by_id: dict[str, _Entry] = {}
    for entry in sorted(set(entries)):
        if entry.id not in by_id or entry.version.replaces(by_id[entry.id].version):
            by_id[entry.id] = entry
    return sorted(by_id.values(), reverse=True)


def _feed_xml(section: Section, own_url: str, bodies: Sequence[str]) -> bytes:
    documents = [Document.model_validate_json(body) for body in bodies]
    feed = etree.Element(f"{{{_ATOM}}}feed", nsmap={None: _ATOM})
    _add(feed, "id", _urn(section.id))
    _add(feed, "title", section.name or section.id)
    _add(feed, "updated", _time(max((each.fetched_at for each in documents), default=datetime.now(UTC))))
    _add(feed, "link", rel="self", type="application/atom+xml", href=as_uri(own_url))
    if section.url:  # an alert has no listing
        _add(feed, "link", href=as_uri(section.url[0]))
    _add(_add(feed, "author"), "name", section.site)  # the default for entries with no author
    for document in documents:
        _fill_entry(document, _add(feed, "entry"))
    return etree.tostring(feed, encoding="utf-8", xml_declaration=True, pretty_print=True)


def _fill_entry(document: Document, entry: etree._Element) -> None:
    _add(entry, "id", _urn(document.id))
    _add(entry, "title", document.title or document.headline or document.url)
    _add(entry, "link", href=as_uri(document.url))
    _add(entry, "updated", _time(document.fetched_at))
    if document.published:
        _add(entry, "published", _time(document.published))
    for author in document.authors:
        _add(_add(entry, "author"), "name", author)
    _add(entry, "category", term=document.kind)
    if document.pocket:
        _add(entry, "category", term=document.pocket.key)
    if document.subtitle:
        _add(entry, "summary", document.subtitle, type="text")
    _add(entry, "content", document.text, type="text")


def _add(parent: etree._Element, tag: str, text: str | None = None, **attributes: str) -> etree._Element:
    cleaned = {name: _NOT_XML.sub("", value) for name, value in attributes.items()}
    child = etree.SubElement(parent, f"{{{_ATOM}}}{tag}", cleaned)
    child.text = text and _NOT_XML.sub(" ", text)
    return child


def _urn(name: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, f"airflow-provider-monitor:{name}").urn


def _time(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")
