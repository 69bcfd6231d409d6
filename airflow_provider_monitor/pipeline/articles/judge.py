"""Decides whether a story is new, a duplicate, a revision or nothing to deliver. It writes nothing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from airflow_provider_monitor.model.days import day_of
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.headline import Pocket
from airflow_provider_monitor.model.link import Hold, Link, Reading
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.model.story import Story
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.articles.documents import (
    article_id,
    content_of,
    documents_of,
    gallery_id,
    reading_of,
)
from airflow_provider_monitor.pipeline.claims import Outcome, held
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.documents import Documents, Revision
from airflow_provider_monitor.store.outbox import Delivery

SAME_STORY_WITHIN = timedelta(hours=12)
_PLAINLY_LATER = timedelta(minutes=10)


class Judge:
    """Knows the stored documents that one batch of links may meet, and those that the batch adds."""

    def __init__(self, run: Run, links: Sequence[Link], stored: Documents) -> None:
        self._run = run
        self._section = run.section
        self._readings = {link.id: reading_of(link.story, link, run.section) for link in links if link.story}
        self._latest: dict[str, Revision] = {}
        self._alike: dict[str, list[Revision]] = defaultdict(list)
        alike = stored.by_identity({reading.identity for reading in self._readings.values()})
        articles = {article_id(run.section.site, link.key) for link in links} | {r.article_id for r in alike}
        self._learn(stored.by_id(articles | {gallery_id(id_) for id_ in articles}))
        self.revisions: list[tuple[Revision, Document]] = []
        self.deliveries: list[Delivery] = []
        self.aliases: list[tuple[str, int]] = []

    def judge(self, link: Link) -> Outcome:
        assert link.story
        story, before, reading = link.story, link.reading, self._readings[link.id]
        self.aliases += [(key, link.id) for key in _addresses(link, story)[1:]]
        if story.uncaptured:
            samples = "; ".join(f"“{text[:80]}”" for text in story.uncaptured[:5])
            link = link.noting(f"no filter took: {samples}")
        read = link.but(reading=reading, story=None, stage=Stage.EMIT)
        if obstacle := self._reason_to_hold(link, story):
            return held(link if link.document_id else read, *obstacle, self._run)
        own_id = article_id(self._section.site, link.key)
        own = self._latest.get(own_id)
        if own and own.complete and story.flags and story.fetched_at > own.fetched_at and link.document_id:
            return held(link, Hold.PAGE, f"the page is now {' and '.join(story.flags)}", self._run)
        if not (own and self._has_had(own_id, reading)) and (twin := self._twin(read, story, own_id)):
            return self._duplicate(read, story, twin, is_delivered=own is not None and bool(link.document_id))
        return self._deliver(read, story, own_id, _change(before, reading, own))

    def _reason_to_hold(self, link: Link, story: Story) -> tuple[Hold, str] | None:
        day = day_of(story.published, self._section.timezone) if link.days and story.published else None
        if day and not link.wanted_on(day):
            reason = f"published on {day}, outside the backfill; a run that covers that day takes it"
            return Hold.OTHER_DAY, reason
        if story.missing:
            return Hold.PAGE, "lacks the required field " + ", ".join(f"`{name}`" for name in story.missing)
        if not self._routes(link):
            groups = ", ".join(f"`{pocket.key}`" for pocket in link.headline.pockets)
            return Hold.GROUP, "no sink takes " + (f"its group {groups}" if groups else "stories in no group")
        return None

    def _has_had(self, id_: str, reading: Reading) -> bool:
        return any(revision.article_id == id_ for revision in self._alike[reading.identity])

    def _twin(self, link: Link, story: Story, own_id: str) -> Revision | None:
        """A daily notice may repeat word for word, so only an address joins stories far apart in time."""
        assert link.reading
        addresses, content = set(_addresses(link, story)), None
        if story.title_is_borrowed:  # untitled pages may share a notice, so their headlines must agree too
            content = content_of(documents_of(story, link.headline, own_id, link.section)[0], self._section)
        for other in reversed(self._alike[link.reading.identity]):
            is_alike = _are_close(other.published, story.published) and content in (None, other.content)
            if other.article_id != own_id and (is_alike or addresses & set(other.addresses)):
                return other
        return None

    def _duplicate(self, link: Link, story: Story, twin: Revision, is_delivered: bool) -> Outcome:
        """Its own sinks still get the story, if they have not had it."""
        for document in documents_of(story, link.headline, twin.article_id, link.section):
            if latest := self._latest.get(document.id):
                stored = twin if twin.id == document.id else latest
                self._queue(link, document.but(revision=stored.revision))
        reason = f"the same story as {twin.addresses[0]}"
        if is_delivered:
            return "unchanged", link.noting(f"is now {reason}")
        if link.document_id == twin.article_id:
            return "unchanged", link.noting("read again, with no change")
        return "duplicate", link.becomes(State.DUPLICATE, reason, document_id=twin.article_id)

    def _deliver(self, link: Link, story: Story, id_: str, change: str | None) -> Outcome:
        is_new, made = id_ not in self._latest, []
        for document in documents_of(story, link.headline, id_, link.section):
            latest = self._latest.get(document.id)
            differs = latest and latest.content != content_of(document, self._section)
            if not latest or change == "corrected" or (change and differs):
                document = document.but(revision=latest.revision + 1 if latest else 1)
                self._add(link, story, document)
                self._queue(link, document, is_stored=True)
                made.append(document)
            else:
                self._queue(link, document.but(revision=latest.revision))
        if link.document_id != id_:
            link = link.but(state=State.WAITING, reason="in the outbox", document_id=id_)
            if is_new or not made:
                return "new" if is_new else "known from another section", link
        if not made:
            return "unchanged", link.noting("read again, with no change")
        return "revised", link.noting(
            *(f"changed: revision {new.revision} of its {new.kind}" for new in made)
        )

    def _add(self, link: Link, story: Story, document: Document) -> None:
        assert link.reading
        revision = Revision(
            id=document.id,
            revision=document.revision,
            article_id=document.article_id,
            site=self._section.site,
            section=self._section.id,
            identity=link.reading.identity,
            content=content_of(document, self._section),
            addresses=_addresses(link, story),
            complete=not story.flags,
            published=story.published,
            fetched_at=story.fetched_at,
        )
        self._learn([revision])
        self.revisions.append((revision, document))

    def _queue(self, link: Link, document: Document, is_stored: bool = False) -> None:
        for sink, pocket in self._routes(link).items():
            as_stored = is_stored and pocket == document.pocket
            body = None if as_stored else document.but(pocket=pocket).model_dump_json()
            place = (self._section.site, self._section.id)
            self.deliveries.append(
                Delivery(document.id, document.revision, sink, document.article_id, *place, body)
            )

    def _routes(self, link: Link) -> dict[str, Pocket | None]:
        """The sinks that take the link, each with the group that it takes it for."""
        headline, routes = link.headline, dict[str, Pocket | None]()
        for destination, sink in self._run.routes:
            if chosen := destination.chosen(headline.pockets) if destination.groups else [headline.pocket]:
                routes.setdefault(sink.id, chosen[0])
        return routes

    def _learn(self, revisions: Iterable[Revision]) -> None:
        for revision in revisions:
            self._latest[revision.id] = revision
            self._alike[revision.identity].append(revision)


def _change(before: Reading | None, now: Reading, stored: Revision | None) -> str | None:
    """Each link is compared with its own last reading, since two sections may read one page differently."""
    if before is None:
        return "reworded" if stored and now.fetched_at > stored.fetched_at + _PLAINLY_LATER else None
    if now.identity != before.identity:
        return "reworded"
    # On the very same page, only our filters can have changed the details.
    return "corrected" if now.fetched_at == before.fetched_at and now.details != before.details else None


def _are_close(one: datetime | None, other: datetime | None) -> bool:
    return one is None or other is None or abs(one - other) <= SAME_STORY_WITHIN


def _addresses(link: Link, story: Story) -> list[str]:
    return list(dict.fromkeys([link.key, *(url_key(url) for url in (story.url, story.canonical) if url)]))
