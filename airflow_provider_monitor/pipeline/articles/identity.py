"""Finds the stored article that a newly extracted one is a version of. The rules, in order:

1. At an article's own address, a page is that article, unless it is a new edition: later, with another text.
2. At an address that leads to an article (a redirect, a canonical link, its number, its id in a feed), it is
   that article if it shares half its text, or its title and exact time.
3. The very same text is the same article. Short pages must also agree in their headlines, times and media.
4. An exact time, or a number in the URL's folder, joins an edited text only if the old address has left the
   listing. Different articles that were written from one template are listed side by side.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import urlsplit

from airflow_provider_monitor.extract.article.metadata.canonical import names_a_story
from airflow_provider_monitor.extract.fields.dates import date_in_url
from airflow_provider_monitor.extract.similarity import overlap, share_found, words_of
from airflow_provider_monitor.model.article import Article, is_short
from airflow_provider_monitor.model.document import Document, article_id, gallery_id
from airflow_provider_monitor.model.fingerprint import FORGOTTEN, Fingerprint
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.store.store import Tables
from airflow_provider_monitor.store.tables.documents import Revision

_SAME_ARTICLE_WITHIN = timedelta(hours=12)
_EDITIONS_APART = timedelta(hours=3)  # an editor who rewrites a first report may restate its time
_SHARED_TEXT, _MOST_TEXT = 0.5, 0.8
_NEWEST_AT_AN_ADDRESS = 5
_FEED_ENTRY = re.compile(r"#![0-9a-f]{12}$")
_NUMBER = re.compile(r"(?<![a-z\d])(?:\d{5,}|(?=[a-f]*\d)[a-f\d]{8,})(?![a-z\d])")
_DAY_OR_MONTH = re.compile(r"(?:19|20)\d\d[01]\d(?:[0-3]\d)?")
_ID_PARAMETER = re.compile(r"(?:^|&)(?:(?:article|story|news|post)?_?id|p)=(\d{4,})(?:&|$)")


class MatchedBy(Enum):
    OWN_ADDRESS = auto()
    OTHER_ADDRESS = auto()
    TEXT = auto()


class ArticleMatch(NamedTuple):
    id: str
    by: MatchedBy


@dataclass(frozen=True)
class ArticleKeys:
    """The keys under which an article can be found again."""

    urls: list[str]
    """Of the link, of its last redirect, and of its canonical link."""
    ids: list[str]
    """From the number in its URL, and from its id in a feed."""
    hints: list[str]
    """From a number in its folder, and from its exact time, with its title and alone."""

    @classmethod
    def of(cls, link: Link, article: Article, salt: str) -> "ArticleKeys":
        stated = (url_key(url) for url in (article.url, article.canonical) if url)
        urls = list(dict.fromkeys([link.key, *stated, _FEED_ENTRY.sub("", link.key)]))
        numbers, folders = zip(*map(_numbers_in, urls), strict=True)
        hints: list[object] = [folder for folder in folders if not any(numbers)]
        if article.published and _is_exact(article.published) and not article.is_short:
            hints += [(article.published.astimezone(UTC), title) for title in (article.title, None)]
        return cls(urls, _keys("id", salt, [*numbers, link.headline.feed_id]), _keys("hint", salt, hints))

    def __iter__(self) -> Iterator[str]:
        return iter((*self.urls, *self.ids, *self.hints))


class Candidate(NamedTuple):
    """A newly extracted article, with all that is needed to compare it with the stored ones."""

    link: Link
    """As it was loaded, so its fingerprint is that of the previous version."""
    article: Article
    fingerprint: Fingerprint
    keys: ArticleKeys

    @property
    def is_from_old_page(self) -> bool:
        """Whether it was extracted again from the stored page that gave the previous version."""
        return bool(self.link.fingerprint and self.link.fingerprint.fetched_at == self.article.fetched_at)


class KnownArticles:
    """The stored articles that one batch of candidates may match, and those that the batch adds."""

    def __init__(
        self, site: str, salt: str, tables: Tables, batch: Collection[Candidate], ids: Iterable[str]
    ) -> None:
        self._salt, self._tables = salt, tables
        keys = {key for new in batch for key in new.keys}
        self._by_link_key = tables.links.documents_by_key(site, keys)
        self._by_alias = tables.links.documents_by_alias(site, keys)
        self._latest: dict[str, Revision] = {}
        self._by_identity: dict[str, list[Revision]] = defaultdict(list)
        self._listed: dict[str, set[str]] = {}
        self._bodies: dict[str, Document | None] = {}
        same_text = tables.documents.by_identity({new.fingerprint.identity for new in batch})
        articles = {*ids, *(revision.article_id for revision in same_text)}
        articles.update(article_id(salt, key) for key in keys if key.startswith("http"))
        articles.update(id_ for key in keys for id_ in self._ids_under([key]))
        for revision in tables.documents.by_id(articles | set(map(gallery_id, articles))):
            self.add(revision)

    def latest(self, id_: str) -> Revision | None:
        return self._latest.get(id_)

    def body(self, id_: str) -> Document | None:
        """The latest document, or None if there is none or its text has been pruned."""
        if id_ not in self._bodies and id_ in self._latest:
            self._bodies[id_] = self._tables.documents.latest(id_)
        return self._bodies.get(id_)

    def is_forgotten(self, new: Candidate, match: ArticleMatch | None) -> bool:
        """Whether the candidate is an erased article, or has one of its addresses."""
        known = (self._latest.get(id_) for id_ in ([match.id] if match else self._ids_under(new.keys.urls)))
        return any(each and each.content == FORGOTTEN for each in known)

    def has_version(self, id_: str, fingerprint: Fingerprint) -> bool:
        return any(revision.article_id == id_ for revision in self._by_identity[fingerprint.identity])

    def add(self, revision: Revision, document: Document | None = None) -> None:
        self._latest[revision.id] = revision
        self._by_identity[revision.identity].append(revision)
        if document:
            self._bodies[document.id] = document

    def add_aliases(self, keys: ArticleKeys, id_: str) -> None:
        for key in keys:
            self._by_alias[key].insert(0, id_)

    def new_id(self, new: Candidate) -> str:
        """The id for a new article. The first at an address has its id from the address alone."""
        id_, fingerprint = article_id(self._salt, new.link.key), new.fingerprint
        return digest(id_, fingerprint.identity, fingerprint.published) if id_ in self._latest else id_

    def find(self, new: Candidate) -> ArticleMatch | None:
        """The known article that the candidate is a version of, or None if it is a new one."""
        link, article, fingerprint, keys = new
        same_text = {each.article_id: each for each in reversed(self._by_identity[fingerprint.identity])}
        own, linked = self.at_own_address(new), self._ids_under(keys.urls)
        for id_ in (*own, *linked):
            if id_ in same_text:
                return ArticleMatch(id_, MatchedBy.OWN_ADDRESS if id_ in own else MatchedBy.OTHER_ADDRESS)
        if own and (new.is_from_old_page or not self._is_new_edition(link, article, own[0])):
            return ArticleMatch(own[0], MatchedBy.OWN_ADDRESS)
        for id_ in filter(None, (*linked, *self._ids_under(keys.ids), link.document_id)):
            if id_ not in own and self._is_similar(article, id_, is_linked=id_ in linked):
                return ArticleMatch(id_, MatchedBy.OTHER_ADDRESS)
        for id_, revision in same_text.items():
            if self._is_copy(link, article, revision):
                return ArticleMatch(id_, MatchedBy.TEXT)
        for id_ in self._ids_under(keys.hints):
            if id_ not in own and self._has_moved(id_, link) and self._is_edit(article, id_):
                return ArticleMatch(id_, MatchedBy.OTHER_ADDRESS)
        return None

    def at_own_address(self, new: Candidate) -> list[str]:
        """The ids of the editions that this very address has had, in any section. The newest is first."""
        link = new.link
        ids = [link.document_id] if link.document_id and link.state != State.DUPLICATE else []
        ids += [id_ for id_ in self._ids_under(new.keys.urls) if self._was_fetched_from(id_, new)]
        ids.append(article_id(self._salt, link.key))
        known = (id_ for id_ in dict.fromkeys(ids) if id_ in self._latest)
        return sorted(known, key=lambda id_: self._latest[id_].fetched_at, reverse=True)

    def _was_fetched_from(self, id_: str, new: Candidate) -> bool:
        if (latest := self._latest.get(id_)) and latest.addresses[0] == new.link.key:
            return True
        body = self.body(id_)
        return body is not None and _is_same_page(body.url, new.article.url)

    def _has_moved(self, id_: str, link: Link) -> bool:
        """Whether the article's address gave way to the link's, and the two were never known side by side."""
        if link.section not in self._listed:
            self._listed[link.section] = self._tables.sections.listed_keys(link.section)
        latest = self._latest[id_]
        return link.first_seen > latest.fetched_at and latest.addresses[0] not in self._listed[link.section]

    def _ids_under(self, keys: Iterable[str]) -> list[str]:
        found = ([*self._by_link_key[key], *self._by_alias[key]][:_NEWEST_AT_AN_ADDRESS] for key in keys)
        return list(dict.fromkeys(id_ for ids in found for id_ in ids))

    def _is_new_edition(self, link: Link, article: Article, id_: str) -> bool:
        """Whether the article has replaced the known one at its address, and is no edit of it."""
        latest, body = self._latest[id_], self.body(id_)
        is_dated, later_by = False, article.fetched_at - latest.fetched_at
        if article.published and latest.published:
            is_dated, later_by = True, article.published - latest.published
        if not body:
            return is_dated and later_by > _SAME_ARTICLE_WITHIN
        if article.is_live or _was_false_page(body, link, article):
            return False
        if overlap(article.text, body.text) >= _SHARED_TEXT:
            return False
        is_retitled = article.title != body.title
        if is_retitled and not _is_same_page(article.url, body.url) and article.published != body.published:
            return True  # a link that always redirects to the latest article
        is_permalink = names_a_story(urlsplit(article.url).path)
        if later_by > _SAME_ARTICLE_WITHIN:
            is_cut_down = not is_dated and 2 * len(article.text) < len(body.text)
            return is_retitled or not (is_permalink or is_cut_down)
        was_first_report = is_permalink or (is_short(body.text) and not article.is_short)
        least_gap = timedelta() if is_retitled else _EDITIONS_APART
        return is_dated and not was_first_report and later_by > least_gap

    def _is_similar(self, article: Article, id_: str, is_linked: bool) -> bool:
        """Whether text, title and time confirm a match by address. Many articles may share a URL or an id."""
        if not (body := self.body(id_)):
            return False
        has_same_time = article.published == body.published and _is_exact(article.published)
        if article.is_short and article.title != body.title and not (is_linked and has_same_time):
            return False
        if overlap(article.text, body.text) >= _SHARED_TEXT:
            return is_linked or _are_close(article.published, body.published)
        return has_same_time and article.title == body.title and not article.is_short

    def _is_edit(self, article: Article, id_: str) -> bool:
        if not (body := self.body(id_)) or article.is_short or is_short(body.text):
            return False
        needed = _SHARED_TEXT if article.title == body.title else _MOST_TEXT
        return _are_close(article.published, body.published) and overlap(article.text, body.text) >= needed

    def _is_copy(self, link: Link, article: Article, known: Revision) -> bool:
        """Whether one text means one article. A notice may be repeated, and videos may share a blurb."""
        if not (article.is_short or article.title_is_borrowed):
            return _are_close(article.published, known.published)
        if not (body := self.body(known.article_id)):
            return False
        headlines = {tuple(words_of(text)) for text in (link.headline.title, body.headline) if text}
        if not article.title_is_borrowed:
            headlines.discard(tuple(words_of(article.title or "")))
        if article.published and body.published:
            has_same_time = article.published == body.published
        else:
            days = {day for url in (article.url, body.url) if (day := date_in_url(url, "UTC"))}
            has_same_time = len(days) < 2 and _are_close(article.fetched_at, body.fetched_at)
        return len(headlines) < 2 and has_same_time and article.image == body.image


def _was_false_page(body: Document, link: Link, article: Article) -> bool:
    """Whether the document's title has nothing of the link's headline, and the article's has all of it."""
    headline = link.headline.title
    fits_only_now = not share_found(headline, body.title) and share_found(headline, article.title) == 1
    return body.headline == headline and fits_only_now


def _numbers_in(key: str) -> tuple[str, str]:
    """The numbers that may name the article: in its query or file name, and in the folder above that."""
    parts = urlsplit(key.lower())
    steps = f"/{parts.path.rstrip('/')}".split("/")[-2:]
    above, own = ([n for n in _NUMBER.findall(step) if not _DAY_OR_MONTH.fullmatch(n)] for step in steps)
    return " ".join(_ID_PARAMETER.findall(parts.query) or own), " ".join(above)


def _keys(kind: str, salt: str, values: Iterable[object]) -> list[str]:
    return [f"{kind}:{digest(salt, value)[:16]}" for value in dict.fromkeys(values) if value]


def _is_same_page(url: str, other: str) -> bool:
    return url_key(_FEED_ENTRY.sub("", url)) == url_key(_FEED_ENTRY.sub("", other))


def _is_exact(moment: datetime | None) -> bool:
    return moment is not None and moment.time() != time()


def _are_close(one: datetime | None, other: datetime | None) -> bool:
    return one is None or other is None or abs(one - other) <= _SAME_ARTICLE_WITHIN
