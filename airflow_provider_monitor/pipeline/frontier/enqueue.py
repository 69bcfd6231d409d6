"""Adds headlines to the ledger, and decides what a known link's new headline calls for."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from airflow_provider_monitor.config.deployment import REDACTED
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.similarity import without_counters
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.link import UNTAKEN, Cause, HoldReason, Link
from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.model.states import Count, Stage, State
from airflow_provider_monitor.model.time import Days, day_of, is_recent
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.alerts.queueing import queue_regrouped
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.store import Tables

_TITLES_REMEMBERED = 20
_MAX_RANK_REVISITED = 200  # a sitemap may list years of stories
_RETRY_LISTED_AFTER = timedelta(hours=23)  # under a day, so that a daily poll does not skip every other


class LeftOutLink(NamedTuple):
    """A link that is not collected. The ledger keeps it, to be able to say why."""

    headline: Headline
    hold: HoldReason
    reason: str


@dataclass
class Enqueuer:
    """Works out the changes to the ledger that headlines call for. Nothing is written until `save`."""

    section: Section
    now: datetime
    days: Days | None = None
    awaits_groups: bool = False
    """Whether the headlines have yet to be given their content groups."""
    is_past: bool = False
    is_live_pool: bool = False
    """Whether a live poll found the links in the config's own pool, and so wants them whatever their day."""
    is_pulled_pool: bool = False
    """Whether the links have passed the users' tasks, and are about to be fetched."""
    counts: Counter[str] = field(default_factory=Counter)
    forbidden: list[Link] = field(default_factory=list)
    """The known links among them that robots.txt forbade."""
    more_wanted: list[Link] = field(default_factory=list)
    """The known links among them that stand in a new group, or that only backfills had wanted."""
    forgotten: set[str] = field(default_factory=set)
    """The keys of the stories among them that were erased."""
    _new: list[Link] = field(default_factory=list)
    _reopened: list[Link] = field(default_factory=list)
    _updated: list[Link] = field(default_factory=list)
    _regrouped: set[str] = field(default_factory=set)

    @property
    def has_news(self) -> bool:
        """Whether anything changed, apart from ranks."""
        return bool(self._new or self._reopened or any(link.history for link in self._updated))

    @property
    def unread(self) -> list[Link]:
        """The links that are new to the ledger, kept or excluded, or are wanted for the first time."""
        changed = (link for link in (*self._new, *self._reopened) if link.history)
        return [
            link
            for link in changed
            if not (link.fetched_at or link.failures or link.hold == HoldReason.REFUSAL)
        ]

    def consider(self, headlines: Mapping[str, Headline], tables: Tables) -> "Enqueuer":
        known = tables.links.by_key(self.section.id, headlines)
        self.forgotten |= tables.links.forgotten_among(headlines.keys() - known.keys())
        for key, headline in headlines.items():
            link = known.get(key) or Link(self.section.id, key, headline, self.now)
            if link.is_forgotten:
                self.forgotten.add(key)
                self.counts[Count.EXCLUDED] += 1
                continue
            is_new = not link.id or link.hold in UNTAKEN
            self.counts[(self._add_new if is_new else self._update_known)(link, headline)] += 1
        return self

    def save(self, run: Run, tables: Tables) -> None:
        origin = run.origin()
        tables.links.add(self._new, origin)
        tables.links.save(self._reopened, origin)
        tables.links.place(self._updated, origin)
        queue_regrouped(run, tables, self._regrouped)
        for link in (*self._new, *self._reopened, *self._updated):
            run.observer.done(link)

    def _add_new(self, link: Link, headline: Headline) -> str:
        """Adds a link that is taken for the first time, and returns the word to count it under."""
        titles = (headline.title,) if headline.title else ()
        link = link.replace(headline=headline, titles=titles, days=self.days and (self.days,))
        changed = self._reopened if link.id else self._new
        if headline.excluded:
            changed.append(link.put_on_hold(HoldReason.PATTERN, headline.excluded, self.now))
            return Count.EXCLUDED
        found = _how_found(headline) + (f" by a backfill of {self.days}" if self.days else "")
        changed.append(link.becomes(State.WAITING, found, stage=self._first_stage, due_at=self.now))
        return Count.NEW

    def _update_known(self, link: Link, headline: Headline) -> str:
        if link.cause == Cause.ROBOTS and not headline.excluded:
            self.forbidden.append(link)
        updated = self._with_headline(link, headline)
        if self.days and headline.excluded:  # no page keeps a backfill's headlines, so the history must
            updated = updated.with_events(headline.excluded)
        has_new_group = len(updated.headline.pockets) > len(link.headline.pockets)
        if link.document_id and has_new_group:
            self._regrouped.add(link.document_id)
        if has_new_group or (link.days is not None and updated.days is None and not link.document_id):
            self.more_wanted.append(updated)
        if reopened := self._reopen(link, updated):
            self._reopened.append(reopened)
        elif updated != link:
            self._updated.append(updated)
        is_reopened = reopened and link.stage != Stage.GROUPS
        return Count.EXCLUDED if headline.excluded else Count.REOPENED if is_reopened else Count.KNOWN

    @property
    def _first_stage(self) -> Stage:
        return Stage.GROUPS if self.awaits_groups else Stage.FETCH

    def _with_headline(self, link: Link, headline: Headline) -> Link:
        """The link updated from its new headline. Only a live listing says where a link stands now."""
        if self.days and link.days is not None and self.days not in link.days:
            link = link.with_events(f"wanted by a backfill of {self.days}", days=(*link.days, self.days))
        if self.is_live_pool:
            link = link.replace(days=None)
        is_indirect = self.days or self.is_past or not headline.is_listed
        if is_indirect and link.stage != Stage.GROUPS:
            return link
        if self.awaits_groups:
            headline = headline.replace(pocket=link.headline.pocket)
        url = headline.url if REDACTED in link.url else link.url  # the newer placeholder names its secret
        headline = headline.replace(url=url).filled_from(link.headline)
        headline = headline.also_under(link.headline.pockets, may_lead=False)
        known = {pocket.key for pocket in link.headline.pockets}
        joined = [f"stands in the group `{p.key}`" for p in headline.pockets if p.key not in known]
        link = link.with_events(*joined, headline=headline, days=link.days if is_indirect else None)
        if headline.title and headline.title not in link.titles:
            titles = (*link.titles, headline.title)[-_TITLES_REMEMBERED:]
            return link.with_events(f"its headline is now “{headline.title}”", titles=titles)
        return link

    def _reopen(self, before: Link, link: Link) -> Link | None:
        """The link with new work to do, or None if the new headline calls for none."""
        if link.headline.excluded and not before.headline.excluded and not link.document_id:
            return link.put_on_hold(HoldReason.PATTERN, link.headline.excluded, self.now)
        if link.hold == HoldReason.PATTERN and not link.headline.excluded:
            return link.requeued(Stage.FETCH, "no longer excluded", self.now).replace(stage=self._first_stage)
        if link.hold == HoldReason.TASK and self.is_pulled_pool and not link.fetched_at:
            return link.requeued(Stage.FETCH, "back in the link pool", self.now)
        if link.stage == Stage.GROUPS and not self.awaits_groups:
            return link.replace(stage=Stage.FETCH)
        if link.hold == HoldReason.OTHER_DAY and self._is_wanted(link):
            return link.requeued(Stage.CONTENT, "another run wants its day", self.now)
        is_idle = link.can_be_requeued and not (link.headline.excluded or _is_due_by(link, self.now))
        return self._reopen_idle(before, link) if is_idle else None

    def _reopen_idle(self, before: Link, link: Link) -> Link | None:
        if link.state == State.QUARANTINED and self._is_time_to_retry(link):
            # It keeps its count of failures, so one more puts it back in quarantine.
            reason = "tried again, since it is still listed"
            return link.becomes(State.WAITING, reason, stage=Stage.FETCH, due_at=self.now)
        if before.titles and link.titles != before.titles and link.hold != HoldReason.REFUSAL:
            return link.requeued(Stage.FETCH, "read again, since its headline changed", self.now)
        if revisited := self._revisit(before, link):
            return revisited
        has_new_group = len(link.headline.pockets) > len(before.headline.pockets)
        if has_new_group and link.fingerprint and any(sink.groups for sink in self.section.emit):
            return link.requeued(Stage.CONTENT, "offered to the sinks of its new group", self.now)
        return None

    def _revisit(self, before: Link, link: Link) -> Link | None:
        """The link due for another reading, if the listing says that it changed or has shown it for long."""
        fingerprint, read_at, rank = link.fingerprint, link.fetched_at, link.headline.rank
        if self.days or self.is_past or not (link.document_id and fingerprint and read_at):
            return None
        if sign := _sign_of_change(before.headline, link.headline, read_at):
            due_at = max(self.now, read_at + fingerprint.pause_after_announcement)
            if fingerprint.validators or not _is_due_by(link, due_at):
                again = link.requeued(Stage.FETCH, f"to be read again, since {sign}", self.now)
                return again.replace(due_at=min(due_at, link.due_at or due_at))
        is_start_url = self.section.revisit and rank and rank <= _MAX_RANK_REVISITED and not link.failures
        if is_start_url and self.now - read_at >= fingerprint.pause_while_listed(read_at):
            return link.requeued(Stage.FETCH, "read again, since it is still listed", self.now)
        return None

    def _is_time_to_retry(self, link: Link) -> bool:
        return not (self.days or self.is_past or is_recent(link.tried_at, self.now, _RETRY_LISTED_AFTER))

    def _is_wanted(self, link: Link) -> bool:
        published = link.fingerprint and link.fingerprint.published
        return not published or link.wanted_on(day_of(published, self.section.timezone))


def leave_out(
    run: Run, tables: Tables, links: Iterable[LeftOutLink], excluding: Collection[str] = ()
) -> None:
    """Stores those of the links that the ledger lacks, except the keys in `excluding`."""
    by_key = {key: each for each in links if (key := url_key(each.headline.url)) not in excluding}
    known, now = tables.links.by_key(run.section.id, by_key), run.now()
    new = [
        Link(run.section.id, key, headline, now).put_on_hold(hold, reason, now)
        for key, (headline, hold, reason) in by_key.items()
        if key not in known
    ]
    tables.links.add(new, run.origin())
    for link in new:
        run.observer.done(link)


def headlines_for(urls: Iterable[str]) -> dict[str, Headline]:
    """Headlines with only a URL, by key."""
    return {url_key(url): Headline(url=url) for url in LinkPool(urls)}


def _is_due_by(link: Link, moment: datetime) -> bool:
    return link.stage == Stage.FETCH and link.due_at is not None and link.due_at <= moment


def _how_found(headline: Headline) -> str:
    if not headline.rank:
        return "found in the section's `feed`" if headline.found_by == "feed" else "found in a link pool"
    return f"found {'automatically ' * (headline.found_by == 'auto')}at rank {headline.rank}"


def _sign_of_change(before: Headline, now: Headline, read_at: datetime) -> str | None:
    if now.modified and now.modified != before.modified and (before.modified or now.modified > read_at):
        return "its feed says that it changed"
    if now.date and now.date != before.date and now.date > read_at:
        return "its listing gives it a later time"
    if set(now.fragments) - set(before.fragments):
        return "its listing links to a new place in it"
    summaries = {without_counters(text) for text in (before.subtitle, now.subtitle) if text}
    return "its summary changed" if len(summaries) > 1 else None
