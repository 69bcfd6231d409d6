"""Finds the first copy of each new article, on any site, and indexes the article for later copies."""

from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property
from operator import itemgetter

from airflow_provider_monitor.extract.reprints import (
    is_reprint,
    is_traceable,
    keys_of,
    keys_to_seek,
    keys_to_store,
)
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.store.store import Tables
from airflow_provider_monitor.store.tables.reprints import IndexedText

_CANDIDATES = 5
_SHARED_KEYS_ACROSS_SITES = 0.15
_SHARED_KEYS_ON_ONE_SITE = 0.6


class ReprintTracer:
    """Traces one batch of articles, inside the transaction that stores them. `save` ends its work."""

    def __init__(self, tables: Tables, texts: Iterable[str]) -> None:
        self._tables, self._texts = tables, list(texts)
        self._keys_of = cache(keys_of)
        self._last_number = 0
        self._new: dict[str, IndexedText] = {}
        self._new_owners: dict[int, int] = {}
        self._articles: dict[int, Document | None] = {}

    def traced(self, document: Document) -> Document:
        """A new revision of one of the texts, with its `reprint_of`. Once decided, that never changes."""
        indexed = self._indexed(document.id) if document.revision > 1 else None
        if is_traceable(document):
            if not indexed:
                original = self._find_original(document)
                self._last_number += 1
                indexed = self._new[document.id] = IndexedText(self._last_number, document.id, original)
            self._add_keys(document, indexed.number)
        if indexed:
            document = document.replace(reprint_of=indexed.reprint_of) if indexed.reprint_of else document
            self._articles[indexed.number] = document
        return document

    def original_of(self, document_id: str) -> str | None:
        """The `reprint_of` of a known document."""
        indexed = self._indexed(document_id)
        return indexed.reprint_of if indexed else None

    def save(self) -> None:
        self._tables.reprints.add(self._new.values(), self._new_owners)

    @cached_property
    def _owners(self) -> dict[int, int]:
        """The text that each of the batch's keys belongs to. Read under a lock that all sites share."""
        keys = {key for text in self._texts for key in keys_to_seek(self._keys_of(text))}
        self._last_number = self._tables.reprints.lock()
        return self._tables.reprints.owners(keys)

    def _indexed(self, document_id: str) -> IndexedText | None:
        return self._new.get(document_id) or self._tables.reprints.of_document(document_id)

    def _add_keys(self, document: Document, number: int) -> None:
        for key in keys_to_store(self._keys_of(document.text), taken=self._owners):
            self._owners[key] = self._new_owners[key] = number

    def _find_original(self, document: Document) -> str | None:
        owners = self._owners
        numbers = [owners[key] for key in self._keys_of(document.text) if key in owners]
        hits = Counter(sorted(numbers, reverse=True))  # among equals, the newest is likeliest
        articles = filter(None, (self._article(number) for number, _ in hits.most_common(_CANDIDATES)))
        shares = [(self._share_of_keys(document, other), other) for other in articles]
        for share, other in sorted(shares, key=itemgetter(0), reverse=True):
            needed = _SHARED_KEYS_ON_ONE_SITE if document.site == other.site else _SHARED_KEYS_ACROSS_SITES
            if share >= needed and is_reprint(document, other):
                return other.reprint_of or other.id
        return None

    def _article(self, number: int) -> Document | None:
        if number not in self._articles:
            indexed = self._tables.reprints.by_number(number)
            self._articles[number] = indexed and self._tables.documents.latest(indexed.document_id)
        return self._articles[number]

    def _share_of_keys(self, one: Document, other: Document) -> float:
        """A quick measure, which spares most candidates the comparison of their words."""
        ours, theirs = set(self._keys_of(one.text)), set(self._keys_of(other.text))
        return len(ours & theirs) / min(len(ours), len(theirs)) if theirs else 0
