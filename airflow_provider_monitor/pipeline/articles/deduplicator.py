"""Decides whether a page is a new story, a duplicate, a revision or nothing to deliver. It writes nothing."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from enum import Enum, auto

from airflow_provider_monitor.extract.similarity import without_counters
from airflow_provider_monitor.model.article import Article
from airflow_provider_monitor.model.document import Document, gallery_id
from airflow_provider_monitor.model.fingerprint import Fingerprint
from airflow_provider_monitor.model.link import HoldReason, Link
from airflow_provider_monitor.model.states import Count, Stage, State
from airflow_provider_monitor.model.time import day_of
from airflow_provider_monitor.pipeline.articles.false_pages import Doubt, SeenTexts, doubt_about, shared_text
from airflow_provider_monitor.pipeline.articles.fingerprint import (
    REMOVED,
    content_of,
    credits_of,
    documents_of,
    fingerprint_of,
)
from airflow_provider_monitor.pipeline.articles.identity import KnownStories, MatchedBy, StoryKeys
from airflow_provider_monitor.pipeline.leases import LinkOutcome, hold_outcome
from airflow_provider_monitor.pipeline.routing import routes_of
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.store import Tables
from airflow_provider_monitor.store.tables.documents import Revision
from airflow_provider_monitor.store.tables.outbox import Delivery

_PLAINLY_LATER = timedelta(minutes=10)
_NO_CHANGE = "read again, with no change"


class Change(Enum):
    EDITED = auto()
    """The page says something else. Only the documents that differ are revised."""
    REFILTERED = auto()
    """New filters read other details from the same page."""


class Deduplicator:
    """Judges one batch of links, and gathers what is to be written."""

    def __init__(self, run: Run, links: Sequence[Link], tables: Tables) -> None:
        self._run, self._section, self._tables = run, run.section, tables
        site = run.section.site
        self._fingerprints = {
            link.id: fingerprint_of(link.article, link, run.section) for link in links if link.article
        }
        self._story_keys = {link.id: StoryKeys.of(link, link.article, site) for link in links if link.article}
        ids = [link.document_id for link in links if link.document_id]
        self._known = KnownStories(site, tables, self._story_keys.values(), self._fingerprints.values(), ids)
        self._texts = SeenTexts(site, links, tables)
        self._batch = {link.id for link in links}
        self._gone = {link.id for link in links if not link.article}
        self.revisions: list[tuple[Revision, Document]] = []
        self.deliveries: list[Delivery] = []
        self.aliases: list[tuple[str, int]] = [(key, id_) for id_, key in self._texts.keys.items()]
        self.to_read_again: dict[int, Link] = {}
        """Links outside the batch on which it has cast doubt."""

    def decide(self, link: Link) -> LinkOutcome:
        if not (article := link.article):
            return self._gone_for_good(link)
        if article.uncaptured:
            samples = "; ".join(f"“{text[:80]}”" for text in article.uncaptured[:5])
            link = link.with_events(f"no filter took: {samples}")
        fingerprint, story_keys = self._fingerprints[link.id], self._story_keys[link.id]
        found = self._story_of(link, article, fingerprint)
        change = self._change(link, article, fingerprint, *found) if found else None
        if doubt := self._doubt(link, article, found, change):
            if not self._texts.has_lasted(link, doubt, self._run.now()):
                self._read_again(
                    each for each in self._texts.strangers_with(link, article) if each.document_id
                )
                return self._doubted(link, doubt)
            article = article.flagged("partial") if doubt.flags_partial else article
        if not link.partial_reason:
            link = link.replace(failures=0, failing_since=None)
        read = link.replace(fingerprint=fingerprint, article=None, stage=Stage.EMIT)
        if obstacle := self._reason_to_hold(link, article, found[0] if found and change else None):
            return hold_outcome(link if link.document_id else read, *obstacle, self._run)
        id_, matched_by = found or (self._known.new_id(link, fingerprint), MatchedBy.OWN_ADDRESS)
        self._known.bind(story_keys, id_)
        self.aliases += [(key, link.id) for key in story_keys if key != link.key]
        return self._deliver(read, link.fingerprint, article, id_, matched_by, change)

    def _story_of(
        self, link: Link, article: Article, fingerprint: Fingerprint
    ) -> tuple[str, MatchedBy] | None:
        """A page that has not changed stays the story that it was, however we read pages now."""
        if link.document_id and link.fingerprint and not self._differs(link.fingerprint, fingerprint):
            return (
                link.document_id,
                MatchedBy.TEXT if link.state == State.DUPLICATE else MatchedBy.OWN_ADDRESS,
            )
        return self._known.find(link, article, fingerprint, self._story_keys[link.id])

    def _differs(self, before: Fingerprint, now: Fingerprint) -> Change | None:
        """A link is compared with its own last reading, since two sections may read a page differently."""
        if now.fetched_at != before.fetched_at:
            has_new_credits = before.credits not in (None, now.credits)
            return (
                Change.EDITED
                if now.identity != before.identity or has_new_credits or before.is_gone
                else None
            )
        if now.filters == before.filters and not self._run.params.replay:
            return None
        if now.identity != before.identity:
            return Change.EDITED
        return Change.REFILTERED if now.details != before.details else None

    def _change(
        self, link: Link, article: Article, fingerprint: Fingerprint, id_: str, matched_by: MatchedBy
    ) -> Change | None:
        latest = self._known.latest(id_)
        assert latest
        if latest.content == REMOVED:
            return Change.EDITED if article.fetched_at > latest.fetched_at else None
        if link.fingerprint and link.document_id == id_:
            change = self._differs(link.fingerprint, fingerprint)
        elif latest.addresses[0] == link.key:  # another section's link
            change = Change.EDITED if article.fetched_at > latest.fetched_at + _PLAINLY_LATER else None
        else:
            is_current = article.fetched_at > latest.fetched_at - _PLAINLY_LATER
            change = Change.EDITED if is_current and not self._known.has_had(id_, fingerprint) else None
        return (
            None
            if matched_by is not MatchedBy.OWN_ADDRESS and self._is_poorer_copy(article, latest)
            else change
        )

    def _is_poorer_copy(self, article: Article, latest: Revision) -> bool:
        """Such as a page for printing or for phones, which only leaves things out."""
        body = self._known.body(latest.id)
        if not body or (article.flags and latest.complete):
            return True
        lines, known = (set(without_counters(text).split("\n")) for text in (article.text, body.text))
        return article.title == body.title and lines <= known and article.canonical != article.url

    def _doubt(
        self, link: Link, article: Article, found: tuple[str, MatchedBy] | None, change: Change | None
    ) -> Doubt | None:
        if self._texts.strangers_with(link, article):
            return shared_text(article)
        is_same_page = link.fingerprint and link.fingerprint.fetched_at == article.fetched_at
        if (found and not change) or (is_same_page and link.document_id):
            return None
        earlier = (
            [found[0]] if found else self._known.at_own_address(link, article, self._story_keys[link.id])
        )
        return doubt_about(
            link, article, self._known.body(earlier[0]) if earlier else None, is_new_edition=not found
        )

    def _doubted(self, link: Link, doubt: Doubt) -> LinkOutcome:
        if (
            link.state == State.DUPLICATE
            and link.fingerprint
            and not self._differs(link.fingerprint, self._fingerprints[link.id])
        ):
            link = link.replace(
                document_id=None, fingerprint=None
            )  # it was only ever a copy of what stands in for it
        link = link.doubted(doubt.reason, self._run.now())
        return Count.QUARANTINED if link.hold else Count.NOT_THE_STORY, link

    def _read_again(self, links: Iterable[Link]) -> None:
        at_rest = (link for link in links if link.can_be_requeued and not link.failures)
        self.to_read_again |= {link.id: link for link in at_rest if link.id not in self._batch}

    def _reason_to_hold(
        self, link: Link, article: Article, revised: str | None
    ) -> tuple[HoldReason, str] | None:
        day = day_of(article.published, self._section.timezone) if link.days and article.published else None
        if day and not link.wanted_on(day):
            reason = f"published on {day}, outside the backfill; a run that covers that day takes it"
            return HoldReason.OTHER_DAY, reason
        if article.dropped:
            return HoldReason.PROCESSOR, article.dropped
        if article.missing:
            return HoldReason.PAGE, "lacks the required field " + ", ".join(
                f"`{name}`" for name in article.missing
            )
        if not routes_of(self._run, link.headline):
            groups = ", ".join(f"`{pocket.key}`" for pocket in link.headline.pockets)
            return HoldReason.GROUP, "no sink takes " + (
                f"its group {groups}" if groups else "stories in no group"
            )
        latest = self._known.latest(revised) if revised and revised == link.document_id else None
        if latest and latest.complete and article.flags and article.fetched_at > latest.fetched_at:
            return HoldReason.PAGE, f"the page is now {' and '.join(article.flags)}"
        return None

    def _deliver(
        self,
        link: Link,
        before: Fingerprint | None,
        article: Article,
        id_: str,
        matched_by: MatchedBy,
        change: Change | None,
    ) -> LinkOutcome:
        assert link.fingerprint
        first, made = self._known.latest(id_), list[Document]()
        if article.flags and first and first.complete and article.fetched_at > first.fetched_at:
            change = None  # a teaser never replaces the whole story
        for document in documents_of(article, link.headline, id_, link.section):
            if self._is_revised(document, change):
                made.append(self._add(link, document))
            else:
                self._queue_known(link, document, matched_by)
        if (
            change
            and before
            and before.has_gallery
            and not article.captions
            and before.filters == link.fingerprint.filters
        ):
            made += self._remove(link, gallery_id(id_))
        is_same_story = link.document_id == id_
        fingerprint = link.fingerprint.after(
            before, is_same_story=is_same_story, is_changed=bool(made and first)
        )
        link = link.replace(fingerprint=fingerprint)
        if made and first:
            link = link.with_events(*(f"changed: revision {new.revision} of its {new.kind}" for new in made))
        if is_same_story:
            return (Count.REVISED, link) if made else (Count.UNCHANGED, link.with_events(_NO_CHANGE))
        if first and not made and first.addresses[0] != link.key:
            reason = f"the same story as {first.addresses[0]}"
            return Count.DUPLICATE, link.becomes(State.DUPLICATE, reason, document_id=id_)
        if link.document_id and not first:
            link = link.with_events(
                "has a new story at its address", fingerprint=fingerprint.replace(has_editions=True)
            )
        link = link.replace(state=State.WAITING, reason="in the outbox", document_id=id_)
        return Count.NEW if not first else Count.REVISED if made else Count.KNOWN_FROM_ANOTHER_SECTION, link

    def _is_revised(self, document: Document, change: Change | None) -> bool:
        if not (latest := self._known.latest(document.id)) or change is Change.REFILTERED:
            return True
        if not change:
            return False
        if latest.content != content_of(document, self._section):
            return True
        body = self._known.body(document.id)
        return bool(body and credits_of(body) != credits_of(document))

    def _gone_for_good(self, link: Link) -> LinkOutcome:
        """The story is removed once all its addresses are gone. One may only have moved."""
        link, id_ = link.replace(stage=Stage.EMIT), link.document_id
        assert id_
        elsewhere = [
            other
            for other in self._tables.links.of_documents([id_])
            if other.key != link.key
            and other.id not in self._gone
            and not (other.fingerprint and other.fingerprint.is_gone)
        ]
        if elsewhere:
            self._read_again(elsewhere)
            return Count.UNCHANGED, link.with_events(
                f"keeps its document, since the story is also at {elsewhere[0].url}"
            )
        made = [*self._remove(link, id_), *self._remove(link, gallery_id(id_))]
        link = link.with_events(*(f"removed: revision {new.revision} of its {new.kind}" for new in made))
        return Count.REVISED if made else Count.UNCHANGED, link

    def _remove(self, link: Link, id_: str) -> list[Document]:
        """A revision with the last text and the flag `removed`, unless there is one."""
        if not (latest := self._known.latest(id_)):
            return []
        body = self._known.body(id_) or _without_text(link, latest)
        document = body.replace(section=link.section, fetched_at=self._run.now())
        if latest.content == REMOVED:
            self._queue(link, body.replace(section=link.section))
            return []
        return [self._add(link, document.replace(flags=(*body.flags, "removed")))]

    def _add(self, link: Link, document: Document) -> Document:
        assert link.fingerprint
        latest, story_keys = self._known.latest(document.id), self._story_keys.get(link.id)
        document = document.replace(revision=latest.revision + 1 if latest else 1)
        revision = Revision(
            id=document.id,
            revision=document.revision,
            article_id=document.article_id,
            site=self._section.site,
            section=self._section.id,
            identity=link.fingerprint.identity,
            content=content_of(document, self._section),
            addresses=story_keys.urls if story_keys else [link.key],
            complete=not set(document.flags) - {"removed"},
            published=document.published,
            fetched_at=document.fetched_at,
        )
        self._known.learn(revision, document)
        self.revisions.append((revision, document))
        self._queue(link, document, is_stored=True)
        return document

    def _queue_known(self, link: Link, document: Document, matched_by: MatchedBy) -> None:
        """The link's own sinks still get the story, if they have not had it."""
        latest = self._known.latest(document.id)
        assert latest
        is_own_reading = (
            matched_by is MatchedBy.OWN_ADDRESS
            and latest.content != REMOVED
            and not (document.flags and latest.complete)
        )
        if not (is_own_reading or latest.content == content_of(document, self._section)):
            stored = self._known.body(document.id) or document
            document = document.replace(
                title=stored.title, text=stored.text, slides=stored.slides, flags=stored.flags
            )
        self._queue(link, document.replace(revision=latest.revision))

    def _queue(self, link: Link, document: Document, is_stored: bool = False) -> None:
        for sink, pocket in routes_of(self._run, link.headline).items():
            as_stored = is_stored and pocket == document.pocket
            body = None if as_stored else document.replace(pocket=pocket).model_dump_json()
            place = (self._section.site, self._section.id)
            self.deliveries.append(
                Delivery(document.id, document.revision, sink, document.article_id, *place, body)
            )


def _without_text(link: Link, latest: Revision) -> Document:
    """Stands in for a document whose text has been pruned."""
    article = Article(
        url=link.url, fetched_at=latest.fetched_at, title=link.headline.title, published=latest.published
    )
    [main] = documents_of(article, link.headline, latest.article_id, link.section)
    gallery = {} if latest.id == latest.article_id else {"kind": "gallery", "parent_id": latest.article_id}
    return main.replace(id=latest.id, revision=latest.revision, **gallery)
