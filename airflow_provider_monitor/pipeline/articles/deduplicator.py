"""Decides whether an article is new, a duplicate, a revision or nothing to deliver. It writes nothing."""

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
from airflow_provider_monitor.pipeline.articles.documents_and_digests import (
    REMOVED,
    content_of,
    credits_of,
    documents_of,
    fingerprint_of,
)
from airflow_provider_monitor.pipeline.articles.false_pages import FalsePageSign, SharedTexts, false_page_sign
from airflow_provider_monitor.pipeline.articles.identity import (
    ArticleKeys,
    ArticleMatch,
    Candidate,
    KnownArticles,
    MatchedBy,
)
from airflow_provider_monitor.pipeline.articles.reprints import ReprintTracer
from airflow_provider_monitor.pipeline.leases import LinkOutcome, hold_outcome
from airflow_provider_monitor.pipeline.routing import routes_of
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.store import Tables
from airflow_provider_monitor.store.tables.documents import Revision
from airflow_provider_monitor.store.tables.outbox import Delivery

_CLEARLY_LATER = timedelta(minutes=10)
_NO_CHANGE = "read again, with no change"


class Change(Enum):
    EDITED = auto()
    """The page says something else. Only the documents that differ are revised."""
    REFILTERED = auto()
    """New filters extract other details from the same page."""


class Deduplicator:
    """Decides on one batch of links, and collects what the caller has to write."""

    def __init__(self, run: Run, links: Sequence[Link], tables: Tables) -> None:
        self._run, self._section, self._tables = run, run.section, tables
        self._salt = tables.names.salt(run.section.site)
        self._batch = {link.id for link in links}
        self._candidates = {link.id: self._candidate(link, link.article) for link in links if link.article}
        self._gone = self._batch - self._candidates.keys()
        ids = [link.document_id for link in links if link.document_id]
        self._known = KnownArticles(run.section.site, self._salt, tables, self._candidates.values(), ids)
        self._texts = SharedTexts(self._salt, links, tables)
        self.reprints = ReprintTracer(tables, (new.article.text for new in self._candidates.values()))
        self.revisions: list[tuple[Revision, Document]] = []
        self.deliveries: list[Delivery] = []
        self.aliases: list[tuple[str, int]] = [(key, id_) for id_, key in self._texts.keys.items()]
        self.pages_to_erase: list[str] = []
        self.to_refetch: dict[int, Link] = {}
        """Links outside the batch whose pages may be false or gone too."""

    def decide(self, link: Link) -> LinkOutcome:
        """What becomes of one link of the batch. A link without an article is one whose page is gone."""
        if not (new := self._candidates.get(link.id)):
            return self._page_gone(link)
        if new.article.uncaptured:
            samples = "; ".join(f"“{text[:80]}”" for text in new.article.uncaptured[:5])
            link = link.with_events(f"no filter took: {samples}")
        match = self._match(new)
        if self._known.is_forgotten(new, match):
            self.pages_to_erase += link.archived
            return Count.EXCLUDED, link.forgotten()
        change = self._change(new, match) if match else None
        if sign := self._false_page_sign(new, match, change):
            if not self._texts.has_lasted(link, sign, self._run.now()):
                return self._reject_page(link, new, sign)
            if sign.flags_partial:
                new = new._replace(article=new.article.flagged("partial"))
        if not link.partial_reason:
            link = link.replace(failures=0, failing_since=None)
        accepted = link.replace(fingerprint=new.fingerprint, article=None, stage=Stage.EMIT)
        if hold := self._reason_to_hold(link, new.article, match.id if match and change else None):
            return hold_outcome(link if link.document_id else accepted, *hold, self._run)
        match = match or ArticleMatch(self._known.new_id(new), MatchedBy.OWN_ADDRESS)
        self._known.add_aliases(new.keys, match.id)
        self.aliases += [(key, link.id) for key in new.keys if key != link.key]
        return self._deliver(accepted, new, match, change)

    def _candidate(self, link: Link, article: Article) -> Candidate:
        keys = ArticleKeys.of(link, article, self._salt)
        return Candidate(link, article, fingerprint_of(article, link, self._section, self._salt), keys)

    def _match(self, new: Candidate) -> ArticleMatch | None:
        """The known article that this is. An unchanged page keeps its id, whatever the rules say today."""
        link = new.link
        if link.document_id and link.fingerprint and not self._compare(link.fingerprint, new.fingerprint):
            is_copy = link.state == State.DUPLICATE
            return ArticleMatch(link.document_id, MatchedBy.TEXT if is_copy else MatchedBy.OWN_ADDRESS)
        return self._known.find(new)

    def _compare(self, before: Fingerprint, now: Fingerprint) -> Change | None:
        """How two versions of one link differ."""
        if now.fetched_at != before.fetched_at:
            has_new_credits = before.credits not in (None, now.credits)
            is_edited = now.identity != before.identity or has_new_credits or before.is_gone
            return Change.EDITED if is_edited else None
        if now.filters == before.filters and not self._run.params.replay:
            return None
        if now.identity != before.identity:
            return Change.EDITED
        return Change.REFILTERED if now.details != before.details else None

    def _change(self, new: Candidate, match: ArticleMatch) -> Change | None:
        """How the candidate changes the known article, if it does."""
        link, fetched_at, latest = new.link, new.article.fetched_at, self._known.latest(match.id)
        assert latest
        if latest.content == REMOVED:
            return Change.EDITED if fetched_at > latest.fetched_at else None
        if match.by is not MatchedBy.OWN_ADDRESS and self._is_poorer_copy(new.article, latest):
            return None
        if link.fingerprint and link.document_id == match.id:
            # With the link's own last version, since two sections may extract one page differently.
            return self._compare(link.fingerprint, new.fingerprint)
        if latest.addresses[0] == link.key:  # another section's link
            return Change.EDITED if fetched_at > latest.fetched_at + _CLEARLY_LATER else None
        is_current = fetched_at > latest.fetched_at - _CLEARLY_LATER
        is_unseen = not self._known.has_version(match.id, new.fingerprint)
        return Change.EDITED if is_current and is_unseen else None

    def _is_poorer_copy(self, article: Article, latest: Revision) -> bool:
        """Whether the article only leaves things out, as a page for printing or for phones does."""
        body = self._known.body(latest.id)
        if not body or (article.flags and latest.complete):
            return True
        lines, known = (set(without_counters(text).split("\n")) for text in (article.text, body.text))
        return article.title == body.title and lines <= known and article.canonical != article.url

    def _false_page_sign(
        self, new: Candidate, match: ArticleMatch | None, change: Change | None
    ) -> FalsePageSign | None:
        link, article = new.link, new.article
        if unrelated := self._texts.unrelated_links(link, article):
            self._refetch(each for each in unrelated if each.document_id)
            reason = f"the same text is shown under several unrelated headlines: “{article.text[:80]}”"
            return FalsePageSign(reason)
        if (match and not change) or (new.is_from_old_page and link.document_id):
            return None
        earlier = [match.id] if match else self._known.at_own_address(new)
        before = self._known.body(earlier[0]) if earlier else None
        return false_page_sign(link, article, before, is_new_edition=not match)

    def _reject_page(self, link: Link, new: Candidate, sign: FalsePageSign) -> LinkOutcome:
        is_unchanged = link.fingerprint and not self._compare(link.fingerprint, new.fingerprint)
        if link.state == State.DUPLICATE and is_unchanged:  # it was only ever a copy of the false page
            link = link.replace(document_id=None, fingerprint=None)
        link = link.page_rejected(sign.reason, self._run.now())
        return Count.QUARANTINED if link.hold else Count.NOT_THE_STORY, link

    def _refetch(self, links: Iterable[Link]) -> None:
        ready = (link for link in links if link.can_be_requeued and not link.failures)
        self.to_refetch |= {link.id: link for link in ready if link.id not in self._batch}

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
            names = ", ".join(f"`{name}`" for name in article.missing)
            return HoldReason.PAGE, f"lacks the required field {names}"
        if not routes_of(self._run, link.headline):
            groups = ", ".join(f"`{pocket.key}`" for pocket in link.headline.pockets)
            unwanted = f"its group {groups}" if groups else "stories in no group"
            return HoldReason.GROUP, f"no sink takes {unwanted}"
        latest = self._known.latest(revised) if revised and revised == link.document_id else None
        if _is_cut_short(link, article, latest):
            return HoldReason.PAGE, f"the page is now {' and '.join(article.flags)}"
        return None

    def _deliver(self, link: Link, new: Candidate, match: ArticleMatch, change: Change | None) -> LinkOutcome:
        """Queues the article's documents for the link's sinks, as new revisions where they have changed."""
        before, latest, added = new.link.fingerprint, self._known.latest(match.id), list[Document]()
        if _is_cut_short(new.link, new.article, latest):
            change = None
        for document in documents_of(new.article, link.headline, match.id, link.section, self._section.tags):
            if self._is_revised(document, change):
                added.append(self._add(link, document))
            else:
                self._queue_known(link, document, match.by)
        had_gallery = before and before.has_gallery and before.filters == new.fingerprint.filters
        if change and had_gallery and not new.article.captions:
            added += self._remove(link, gallery_id(match.id))
        is_same_article, revised = link.document_id == match.id, added if latest else []
        fingerprint = new.fingerprint.after(before if is_same_article else None, is_changed=bool(revised))
        events = (f"changed: revision {each.revision} of its {each.kind}" for each in revised)
        link = link.with_events(*events, fingerprint=fingerprint)
        if is_same_article:
            return (Count.REVISED, link) if added else (Count.UNCHANGED, link.with_events(_NO_CHANGE))
        if latest and not added and latest.addresses[0] != link.key:
            reason = f"the same story as {latest.addresses[0]}"
            return Count.DUPLICATE, link.becomes(State.DUPLICATE, reason, document_id=match.id)
        if link.document_id and not latest:
            fingerprint = fingerprint.replace(has_editions=True)
            link = link.with_events("has a new story at its address", fingerprint=fingerprint)
        link = link.replace(state=State.WAITING, reason="in the outbox", document_id=match.id)
        return Count.NEW if not latest else Count.REVISED if added else Count.KNOWN_FROM_ANOTHER_SECTION, link

    def _is_revised(self, document: Document, change: Change | None) -> bool:
        if not (latest := self._known.latest(document.id)) or change is Change.REFILTERED:
            return True
        if not change:
            return False
        if latest.content != content_of(document, self._section):
            return True
        body = self._known.body(document.id)
        return bool(body and credits_of(body) != credits_of(document))

    def _page_gone(self, link: Link) -> LinkOutcome:
        """Removes the link's documents if all their addresses are gone. The article may only have moved."""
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
            self._refetch(elsewhere)
            event = f"keeps its document, since the story is also at {elsewhere[0].url}"
            return Count.UNCHANGED, link.with_events(event)
        added = [*self._remove(link, id_), *self._remove(link, gallery_id(id_))]
        link = link.with_events(*(f"removed: revision {each.revision} of its {each.kind}" for each in added))
        return Count.REVISED if added else Count.UNCHANGED, link

    def _remove(self, link: Link, id_: str) -> list[Document]:
        """Adds and returns a revision with the last text and the flag `removed`, unless there is one."""
        if not (latest := self._known.latest(id_)):
            return []
        body = self._known.body(id_) or _without_text(link, latest)
        body = body.replace(section=link.section, tags=self._section.tags)
        if latest.content == REMOVED:
            self._queue(link, body)
            return []
        return [self._add(link, body.replace(fetched_at=self._run.now(), flags=(*body.flags, "removed")))]

    def _add(self, link: Link, document: Document) -> Document:
        """Adds and queues the document as its next revision, and returns it with that number."""
        assert link.fingerprint
        latest, new = self._known.latest(document.id), self._candidates.get(link.id)
        document = self.reprints.traced(document.replace(revision=latest.revision + 1 if latest else 1))
        revision = Revision(
            id=document.id,
            revision=document.revision,
            article_id=document.article_id,
            site=self._section.site,
            section=self._section.id,
            identity=link.fingerprint.identity,
            content=content_of(document, self._section),
            addresses=new.keys.urls if new else [link.key],
            complete=not set(document.flags) - {"removed"},
            published=document.published,
            fetched_at=document.fetched_at,
        )
        self._known.add(revision, document)
        self.revisions.append((revision, document))
        self._queue(link, document, is_stored=True)
        return document

    def _queue_known(self, link: Link, document: Document, matched_by: MatchedBy) -> None:
        """Queues the latest revision for the link's own sinks, which may not have had it."""
        latest = self._known.latest(document.id)
        assert latest
        is_poorer = document.flags and latest.complete
        keeps_own_text = matched_by is MatchedBy.OWN_ADDRESS and latest.content != REMOVED and not is_poorer
        if not (keeps_own_text or latest.content == content_of(document, self._section)):
            old = self._known.body(document.id) or document
            document = document.replace(title=old.title, text=old.text, slides=old.slides, flags=old.flags)
        original = self.reprints.original_of(document.id)
        self._queue(link, document.replace(revision=latest.revision, reprint_of=original))

    def _queue(self, link: Link, document: Document, is_stored: bool = False) -> None:
        """Adds a delivery for each sink. One that equals the stored revision needs no body of its own."""
        id_, revision, site = document.id, document.revision, self._section.site
        for sink, pocket in routes_of(self._run, link.headline).items():
            as_stored = is_stored and pocket == document.pocket
            body = None if as_stored else document.replace(pocket=pocket).model_dump_json()
            delivery = Delivery(id_, revision, sink, document.article_id, site, self._section.id, body)
            self.deliveries.append(delivery)


def _is_cut_short(link: Link, article: Article, latest: Revision | None) -> bool:
    """Whether a later fetch gave only a teaser or a part of an article that we have whole."""
    if not (latest and latest.complete and article.flags and article.fetched_at > latest.fetched_at):
        return False
    # A newer release may flag the very page that was delivered as whole.
    is_from_this_link = (latest.section, latest.addresses[0]) == (link.section, link.key)
    return not (is_from_this_link and link.fingerprint and link.fingerprint.flags == article.flags)


def _without_text(link: Link, latest: Revision) -> Document:
    """A substitute for a document whose text has been pruned."""
    title, published = link.headline.title, latest.published
    article = Article(url=link.url, fetched_at=latest.fetched_at, title=title, published=published)
    [document] = documents_of(article, link.headline, latest.article_id, link.section)
    gallery = {} if latest.id == latest.article_id else {"kind": "gallery", "parent_id": latest.article_id}
    return document.replace(id=latest.id, revision=latest.revision, **gallery)
