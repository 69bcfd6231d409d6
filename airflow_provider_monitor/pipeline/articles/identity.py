"""Which story is this page? The address is weighed first, then the stated time and the text.

1. At a story's own address, a page is that story, unless it is a new edition: later, and with another text.
2. At an address that leads to a story (a redirect, a canonical link, its number, its id in a feed), it is
   that story if it shares half its text, or its title and exact time.
3. The very same text is the same story. Short pages must also agree in their headlines, times and media.
4. A story's exact time, or a number in its folder, joins an edited text only if the old address has left the
   listing. Stories from one template stand there side by side.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from enum import Enum, auto
from urllib.parse import urlsplit

from airflow_provider_monitor.extract.article.metadata.canonical import names_a_story
from airflow_provider_monitor.extract.fields.dates import date_in_url
from airflow_provider_monitor.extract.similarity import overlap, share_found, words_of
from airflow_provider_monitor.model.article import Article, is_short
from airflow_provider_monitor.model.document import Document, article_id, gallery_id
from airflow_provider_monitor.model.fingerprint import Fingerprint
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.store.store import Tables
from airflow_provider_monitor.store.tables.documents import Revision

SAME_STORY_WITHIN = timedelta(hours=12)
_EDITIONS_APART = timedelta(hours=3)  # an editor who rewrites a first report may restate its time
_SHARED_TEXT, _MOST_TEXT = 0.5, 0.8
_NEWEST_AT_AN_ADDRESS = 5
_ENTRY_OF_A_FEED = re.compile(r"#![0-9a-f]{12}$")
_NUMBER = re.compile(r"(?<![a-z\d])(?:\d{5,}|(?=[a-f]*\d)[a-f\d]{8,})(?![a-z\d])")
_DAY_OR_MONTH = re.compile(r"(?:19|20)\d\d[01]\d(?:[0-3]\d)?")
_ID_PARAMETER = re.compile(r"(?:^|&)(?:(?:article|story|news|post)?_?id|p)=(\d{4,})(?:&|$)")


class MatchedBy(Enum):
    """What joins a page to a story."""

    OWN_ADDRESS = auto()
    OTHER_ADDRESS = auto()
    TEXT = auto()


@dataclass(frozen=True)
class StoryKeys:
    """The keys under which a story can be found again."""

    urls: list[str]
    """The link, where it ends, and its canonical link."""
    ids: list[str]
    """From the story's number and the feed's id."""
    hints: list[str]
    """From a number in its folder, and from its exact time, with its title and alone."""

    @classmethod
    def of(cls, link: Link, article: Article, site: str) -> "StoryKeys":
        stated = (url_key(url) for url in (article.url, article.canonical) if url)
        urls = list(dict.fromkeys([link.key, *stated, _ENTRY_OF_A_FEED.sub("", link.key)]))
        numbers, folders = zip(*map(_numbers_in, urls), strict=True)
        hints: list[object] = [folder for folder in folders if not any(numbers)]
        if article.published and _is_exact(article.published) and not article.is_short:
            hints += [(article.published.astimezone(UTC), title) for title in (article.title, None)]
        return cls(urls, _keys("id", site, [*numbers, link.headline.feed_id]), _keys("hint", site, hints))

    def __iter__(self) -> Iterator[str]:
        return iter((*self.urls, *self.ids, *self.hints))


class KnownStories:
    """The stored stories that one batch of pages may meet, and those that the batch adds."""

    def __init__(
        self,
        site: str,
        tables: Tables,
        story_keys: Iterable[StoryKeys],
        fingerprints: Iterable[Fingerprint],
        ids: Iterable[str],
    ) -> None:
        self._site, self._tables = site, tables
        keys = {key for each in story_keys for key in each}
        self._listed_at = tables.links.documents_by_key(site, keys)
        self._leading_to = tables.links.documents_by_alias(site, keys)
        self._latest: dict[str, Revision] = {}
        self._alike: dict[str, list[Revision]] = defaultdict(list)
        self._listed: dict[str, set[str]] = {}
        self._bodies: dict[str, Document | None] = {}
        alike = tables.documents.by_identity({fingerprint.identity for fingerprint in fingerprints})
        articles = {*ids, *(revision.article_id for revision in alike)}
        articles.update(article_id(site, key) for key in keys if key.startswith("http"))
        articles.update(id_ for key in keys for id_ in self._at([key]))
        for revision in tables.documents.by_id(articles | set(map(gallery_id, articles))):
            self.learn(revision)

    def latest(self, id_: str) -> Revision | None:
        return self._latest.get(id_)

    def body(self, id_: str) -> Document | None:
        """The latest document. None also if its text has been pruned."""
        if id_ not in self._bodies and id_ in self._latest:
            self._bodies[id_] = self._tables.documents.latest(id_)
        return self._bodies.get(id_)

    def has_had(self, id_: str, fingerprint: Fingerprint) -> bool:
        return any(revision.article_id == id_ for revision in self._alike[fingerprint.identity])

    def learn(self, revision: Revision, document: Document | None = None) -> None:
        self._latest[revision.id] = revision
        self._alike[revision.identity].append(revision)
        if document:
            self._bodies[document.id] = document

    def bind(self, story_keys: StoryKeys, id_: str) -> None:
        for key in story_keys:
            self._leading_to[key].insert(0, id_)

    def new_id(self, link: Link, fingerprint: Fingerprint) -> str:
        """The first story at an address has its id from the address alone."""
        first = article_id(self._site, link.key)
        return (
            first if first not in self._latest else digest(first, fingerprint.identity, fingerprint.published)
        )

    def find(
        self, link: Link, article: Article, fingerprint: Fingerprint, story_keys: StoryKeys
    ) -> tuple[str, MatchedBy] | None:
        """The article that the page is, and what says so. None for a new story."""
        same_text = {
            revision.article_id: revision for revision in reversed(self._alike[fingerprint.identity])
        }
        own, linked = self.at_own_address(link, article, story_keys), self._at(story_keys.urls)
        if id_ := next((id_ for id_ in (*own, *linked) if id_ in same_text), None):
            return id_, MatchedBy.OWN_ADDRESS if id_ in own else MatchedBy.OTHER_ADDRESS
        is_same_page = link.fingerprint and link.fingerprint.fetched_at == fingerprint.fetched_at
        if own and (is_same_page or not self._is_new_edition(link, article, own[0])):
            return own[0], MatchedBy.OWN_ADDRESS
        led_to = (
            id_ for id_ in (*linked, *self._at(story_keys.ids), link.document_id) if id_ and id_ not in own
        )
        if id_ := next((id_ for id_ in led_to if self._is_akin(article, id_, is_linked=id_ in linked)), None):
            return id_, MatchedBy.OTHER_ADDRESS
        if id_ := next((id_ for id_, twin in same_text.items() if self._is_copy(link, article, twin)), None):
            return id_, MatchedBy.TEXT
        hinted = (id_ for id_ in self._at(story_keys.hints) if id_ not in own and self._has_left(id_, link))
        return next(((id_, MatchedBy.OTHER_ADDRESS) for id_ in hinted if self._is_edit(article, id_)), None)

    def at_own_address(self, link: Link, article: Article, story_keys: StoryKeys) -> list[str]:
        """The editions that this very address has had, in any section. The newest first."""
        ids = [link.document_id] if link.document_id and link.state != State.DUPLICATE else []
        ids += [id_ for id_ in self._at(story_keys.urls) if self._was_read_at(id_, link, article)]
        known = (
            id_ for id_ in dict.fromkeys([*ids, article_id(self._site, link.key)]) if id_ in self._latest
        )
        return sorted(known, key=lambda id_: self._latest[id_].fetched_at, reverse=True)

    def _was_read_at(self, id_: str, link: Link, article: Article) -> bool:
        if (latest := self._latest.get(id_)) and latest.addresses[0] == link.key:
            return True
        body = self.body(id_)
        return body is not None and _is_same_page(body.url, article.url)

    def _has_left(self, id_: str, link: Link) -> bool:
        """Whether the story's address gave way to the link's, and the two were never known side by side."""
        if link.section not in self._listed:
            self._listed[link.section] = self._tables.sections.listed_keys(link.section)
        latest = self._latest[id_]
        return link.first_seen > latest.fetched_at and latest.addresses[0] not in self._listed[link.section]

    def _at(self, keys: Iterable[str]) -> list[str]:
        found = ([*self._listed_at[key], *self._leading_to[key]][:_NEWEST_AT_AN_ADDRESS] for key in keys)
        return list(dict.fromkeys(id_ for ids in found for id_ in ids))

    def _is_new_edition(self, link: Link, article: Article, id_: str) -> bool:
        latest, body = self._latest[id_], self.body(id_)
        is_dated = bool(article.published and latest.published)
        later_by = (
            article.published - latest.published
            if article.published and latest.published
            else article.fetched_at - latest.fetched_at
        )
        if not body:
            return is_dated and later_by > SAME_STORY_WITHIN
        if (
            article.is_live
            or overlap(article.text, body.text) >= _SHARED_TEXT
            or _stood_in_for(body, link, article)
        ):
            return False
        is_retitled = article.title != body.title
        if is_retitled and not _is_same_page(article.url, body.url) and article.published != body.published:
            return True  # a link that always redirects to the latest story
        if later_by > SAME_STORY_WITHIN:
            is_a_remnant = not is_dated and 2 * len(article.text) < len(body.text)
            return is_retitled or not (names_a_story(urlsplit(article.url).path) or is_a_remnant)
        was_a_first_report = names_a_story(urlsplit(article.url).path) or (
            is_short(body.text) and not article.is_short
        )
        return (
            is_dated
            and not was_a_first_report
            and later_by > (timedelta() if is_retitled else _EDITIONS_APART)
        )

    def _is_akin(self, article: Article, id_: str, is_linked: bool) -> bool:
        """A site may give many stories one canonical link or one id, so an address alone is not enough."""
        if not (body := self.body(id_)):
            return False
        has_same_time = article.published == body.published and _is_exact(article.published)
        if article.is_short and article.title != body.title and not (is_linked and has_same_time):
            return False
        if overlap(article.text, body.text) >= _SHARED_TEXT:
            return is_linked or _are_close(article.published, body.published)
        return has_same_time and article.title == body.title and not article.is_short

    def _is_edit(self, article: Article, id_: str) -> bool:
        if not (body := self.body(id_)):
            return False
        is_same_report = _are_close(article.published, body.published) and not (
            article.is_short or is_short(body.text)
        )
        return is_same_report and overlap(article.text, body.text) >= (
            _SHARED_TEXT if article.title == body.title else _MOST_TEXT
        )

    def _is_copy(self, link: Link, article: Article, twin: Revision) -> bool:
        """A notice may repeat word for word, and many videos may share one blurb."""
        if not (article.is_short or article.title_is_borrowed):
            return _are_close(article.published, twin.published)
        if not (body := self.body(twin.article_id)):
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


def _stood_in_for(body: Document, link: Link, article: Article) -> bool:
    """Whether the document has nothing of the link's headline, and the page has all of it."""
    headline = link.headline.title
    return (
        body.headline == headline
        and not share_found(headline, body.title)
        and share_found(headline, article.title) == 1
    )


def _numbers_in(key: str) -> tuple[str, str]:
    """The numbers that may name the story: in its query or its last step, and in the folder above that."""
    parts = urlsplit(key.lower())
    above_name, _, name = parts.path.rstrip("/").rpartition("/")
    folder = above_name.rpartition("/")[2]
    own, above = (
        [n for n in _NUMBER.findall(step) if not _DAY_OR_MONTH.fullmatch(n)] for step in (name, folder)
    )
    return " ".join(_ID_PARAMETER.findall(parts.query) or own), " ".join(above)


def _keys(kind: str, site: str, values: Iterable[object]) -> list[str]:
    return [f"{kind}:{digest(site, value)[:16]}" for value in dict.fromkeys(values) if value]


def _is_same_page(url: str, other: str) -> bool:
    return url_key(_ENTRY_OF_A_FEED.sub("", url)) == url_key(_ENTRY_OF_A_FEED.sub("", other))


def _is_exact(moment: datetime | None) -> bool:
    return moment is not None and moment.time() != time()


def _are_close(one: datetime | None, other: datetime | None) -> bool:
    return one is None or other is None or abs(one - other) <= SAME_STORY_WITHIN
