"""Which story is this page? The address is weighed first, then the stated time and the text.

1. At a story's own address, a page is that story, unless it is a new edition: later, and with another text.
2. At another address that leads to a story (by redirect, canonical link, number or feed id), it is that story
   if it shares half its text or its exact time.
3. With no such address, it takes the same time and a text that was only edited, or the very same text.
4. The same text joins short pages only if their headlines, times and media agree too.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from enum import Enum, auto
from urllib.parse import urlsplit

from airflow_provider_monitor.extract.dates import date_in_url
from airflow_provider_monitor.extract.likeness import overlap, share_found, without_counters, words_of
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.reading import Reading
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.model.story import Story, is_short
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.articles.documents import article_id, gallery_id
from airflow_provider_monitor.store.documents import Revision
from airflow_provider_monitor.store.store import Tables

SAME_STORY_WITHIN = timedelta(hours=12)
_EDITIONS_APART = timedelta(hours=3)  # an editor who rewrites a first report may restate its time
_SHARED_TEXT = 0.5
_NEWEST_AT_AN_ADDRESS = 5
_ENTRY_OF_A_FEED = re.compile(r"#![0-9a-f]{12}$")
# Eight digits that begin with a century are a day, which many stories share.
_NUMBER = re.compile(
    r"(?<![a-z\d])(?!(?:19|20)\d\d[01]\d[0-3]\d(?!\d))(?:\d{5,}|(?=[a-f]*\d)[a-f\d]{8,})(?![a-z\d])"
)
_ID_PARAMETER = re.compile(r"(?:^|&)(?:(?:article|story|news|post)?_?id|p)=(\d{4,})(?:&|$)")


class Tie(Enum):
    """What joins a page to a story."""

    OWN_ADDRESS = auto()
    OTHER_ADDRESS = auto()
    TEXT = auto()


@dataclass(frozen=True)
class Marks:
    """The keys under which a story can be found again."""

    urls: list[str]
    """The link, where it ends, and its canonical link."""
    ids: list[str]
    """From the story's number and the feed's id."""
    times: list[str]
    """From its exact time, with its title and with its first line."""

    @classmethod
    def of(cls, link: Link, story: Story, site: str) -> "Marks":
        stated = (url_key(url) for url in (story.url, story.canonical) if url)
        urls = list(dict.fromkeys([link.key, *stated, _ENTRY_OF_A_FEED.sub("", link.key)]))
        ids = [*filter(None, map(_number_in, urls)), *filter(None, [link.headline.feed_id])]
        moment = story.published and _is_exact(story.published) and story.published.astimezone(UTC)
        parts = (story.title, story.text.partition("\n")[0]) if moment and not story.is_short else ()
        return cls(
            urls,
            [f"id:{digest(site, id_)[:16]}" for id_ in dict.fromkeys(ids)],
            [f"time:{digest(site, moment, part)[:16]}" for part in parts],
        )

    def __iter__(self) -> Iterator[str]:
        return iter((*self.urls, *self.ids, *self.times))


class KnownStories:
    """The stored stories that one batch of pages may meet, and those that the batch adds."""

    def __init__(
        self,
        site: str,
        tables: Tables,
        marks: Iterable[Marks],
        readings: Iterable[Reading],
        ids: Iterable[str],
    ) -> None:
        self._site, self._tables = site, tables
        keys = {key for each in marks for key in each}
        self._listed_at = tables.links.documents_by_key(site, keys)
        self._leading_to = tables.links.documents_by_alias(site, keys)
        self._latest: dict[str, Revision] = {}
        self._alike: dict[str, list[Revision]] = defaultdict(list)
        self._bodies: dict[str, Document | None] = {}
        alike = tables.documents.by_identity({reading.identity for reading in readings})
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

    def has_had(self, id_: str, reading: Reading) -> bool:
        return any(revision.article_id == id_ for revision in self._alike[reading.identity])

    def learn(self, revision: Revision, document: Document | None = None) -> None:
        self._latest[revision.id] = revision
        self._alike[revision.identity].append(revision)
        if document:
            self._bodies[document.id] = document

    def bind(self, marks: Marks, id_: str) -> None:
        for key in marks:
            self._leading_to[key].insert(0, id_)

    def new_id(self, link: Link, reading: Reading) -> str:
        """The first story at an address has its id from the address alone."""
        first = article_id(self._site, link.key)
        return first if first not in self._latest else digest(first, reading.identity, reading.published)

    def find(self, link: Link, story: Story, reading: Reading, marks: Marks) -> tuple[str, Tie] | None:
        """The article that the page is, and what says so. None for a new story."""
        own = self.at_own_address(link, story, marks)
        linked = self._at(marks.urls)
        same_text = {revision.article_id: revision for revision in reversed(self._alike[reading.identity])}
        if id_ := next((id_ for id_ in (*own, *linked) if id_ in same_text), None):
            return id_, Tie.OWN_ADDRESS if id_ in own else Tie.OTHER_ADDRESS
        is_same_page = link.reading and link.reading.fetched_at == reading.fetched_at
        if own and (is_same_page or not self._is_new_edition(link, story, own[0])):
            return own[0], Tie.OWN_ADDRESS
        copied = [link.document_id] if link.document_id and link.document_id not in own else []
        for id_ in dict.fromkeys([*linked, *self._at(marks.ids), *copied]):
            if id_ not in own and self._is_akin(story, id_, is_linked=id_ in linked):
                return id_, Tie.OTHER_ADDRESS
        if id_ := next((id_ for id_, twin in same_text.items() if self._is_copy(link, story, twin)), None):
            return id_, Tie.TEXT
        edited = next((id_ for id_ in self._at(marks.times) if self._is_edit(story, id_)), None)
        return (edited, Tie.OTHER_ADDRESS) if edited else None

    def at_own_address(self, link: Link, story: Story, marks: Marks) -> list[str]:
        """The editions that this very address has had, in any section. The newest first."""
        ids = [link.document_id] if link.document_id and link.state != State.DUPLICATE else []
        ids += [id_ for id_ in self._at(marks.urls) if self._was_read_at(id_, link, story)]
        known = (id_ for id_ in dict.fromkeys(ids) if id_ in self._latest)
        return sorted(known, key=lambda id_: self._latest[id_].fetched_at, reverse=True)

    def _was_read_at(self, id_: str, link: Link, story: Story) -> bool:
        if (latest := self._latest.get(id_)) and latest.addresses[0] == link.key:
            return True
        body = self.body(id_)
        return bool(
            body
            and url_key(_ENTRY_OF_A_FEED.sub("", body.url)) == url_key(_ENTRY_OF_A_FEED.sub("", story.url))
        )

    def _at(self, keys: Iterable[str]) -> list[str]:
        found = ([*self._listed_at[key], *self._leading_to[key]][:_NEWEST_AT_AN_ADDRESS] for key in keys)
        return list(dict.fromkeys(id_ for ids in found for id_ in ids))

    def _is_new_edition(self, link: Link, story: Story, id_: str) -> bool:
        latest, body, headline = self._latest[id_], self.body(id_), link.headline.title
        if (
            body
            and body.headline == headline
            and share_found(headline, body.title) == 0
            and share_found(headline, story.title) == 1
        ):
            return False  # what was delivered only stood in for this story
        if story.published and latest.published:
            are_long = body and not (story.is_short or is_short(body.text))
            is_later = story.published - latest.published > (timedelta() if are_long else _EDITIONS_APART)
        else:
            is_as_long = body and 2 * len(story.text) > len(body.text)
            is_other = body and not story.is_short and not is_short(body.text) and story.title != body.title
            is_later = bool(
                is_as_long and (is_other or story.fetched_at - latest.fetched_at > SAME_STORY_WITHIN)
            )
        return is_later and not (body and overlap(story.text, body.text) >= _SHARED_TEXT)

    def _is_akin(self, story: Story, id_: str, is_linked: bool) -> bool:
        """A site may give many stories one canonical link or one id, so an address alone is not enough."""
        if not (body := self.body(id_)):
            return False
        has_same_time = story.published == body.published and _is_exact(story.published)
        if story.is_short and story.title != body.title and not (is_linked and has_same_time):
            return False
        if overlap(story.text, body.text) >= _SHARED_TEXT:
            return is_linked or _are_close(story.published, body.published)
        return has_same_time and story.title == body.title and not story.is_short

    def _is_edit(self, story: Story, id_: str) -> bool:
        """Stories from one template differ within their lines, and have titles of their own."""
        if not (body := self.body(id_)):
            return False
        if story.title == body.title:
            return overlap(story.text, body.text) >= _SHARED_TEXT
        before, after = (set(without_counters(text).split("\n")) for text in (body.text, story.text))
        return before <= after and not is_short(body.text)

    def _is_copy(self, link: Link, story: Story, twin: Revision) -> bool:
        """A notice may repeat word for word, and many videos may share one blurb."""
        if not (story.is_short or story.title_is_borrowed):
            return _are_close(story.published, twin.published)
        if not (body := self.body(twin.id)):
            return False
        headlines = {tuple(words_of(text)) for text in (link.headline.title, body.headline) if text}
        if not story.title_is_borrowed:
            headlines.discard(tuple(words_of(story.title or "")))
        if story.published and body.published:
            has_same_time = story.published == body.published
        else:
            days = {day for url in (story.url, body.url) if (day := date_in_url(url, "UTC"))}
            has_same_time = len(days) < 2 and _are_close(story.fetched_at, body.fetched_at)
        return (
            len(headlines) < 2 and has_same_time and (story.image == body.image or twin.id != twin.article_id)
        )


def _number_in(key: str) -> str | None:
    """The story's number: an id in its query, or the numbers in the last two steps of its path."""
    parts = urlsplit(key.lower())
    numbers = _ID_PARAMETER.findall(parts.query) or _NUMBER.findall(
        "/".join(parts.path.rstrip("/").split("/")[-2:])
    )
    return " ".join(numbers) or None


def _is_exact(moment: datetime | None) -> bool:
    return moment is not None and moment.time() != time()


def _are_close(one: datetime | None, other: datetime | None) -> bool:
    return one is None or other is None or abs(one - other) <= SAME_STORY_WITHIN
