"""Decides what a headline means for the ledger."""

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
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.store import Tables

_TITLES_REMEMBERED = 20
_RANKS_WATCHED = 200  # a sitemap may list years of stories
_RETRY_LISTED_AFTER = timedelta(hours=23)  # under a day, so that a daily poll does not skip every other


class LeftOutLink(NamedTuple):
    """A link that the ledger is to know, and that is not collected."""

    headline: Headline
    hold: HoldReason
    reason: str


@dataclass
class Enqueuer:
    """The changes that some headlines call for. Nothing is written until `save`."""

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
    _new: list[Link] = field(default_factory=list)
    _reopened: list[Link] = field(default_factory=list)
    _placed: list[Link] = field(default_factory=list)

    @property
    def has_news(self) -> bool:
        """A change of rank alone is none."""
        return bool(self._new or self._reopened or any(link.history for link in self._placed))

    def consider(self, headlines: Mapping[str, Headline], tables: Tables) -> "Enqueuer":
        known = tables.links.by_key(self.section.id, headlines)
        for key, headline in headlines.items():
            link = known.get(key) or Link(self.section.id, key, headline, self.now)
            is_new = not link.id or link.hold in UNTAKEN
            self.counts[self._see(link, headline) if is_new else self._see_again(link, headline)] += 1
        return self

    def leave_out(
        self, links: Iterable[LeftOutLink], tables: Tables, excluding: Collection[str]
    ) -> "Enqueuer":
        """Notes those that the ledger lacks, so that it can say why they were not collected."""
        by_key = {key: each for each in links if (key := url_key(each.headline.url)) not in excluding}
        known = tables.links.by_key(self.section.id, by_key)
        self._new += [
            Link(self.section.id, key, headline, self.now).put_on_hold(hold, reason, self.now)
            for key, (headline, hold, reason) in by_key.items()
            if key not in known
        ]
        return self

    def save(self, run: Run, tables: Tables) -> None:
        origin = run.origin()
        tables.links.add(self._new, origin)
        tables.links.save(self._reopened, origin)
        tables.links.place(self._placed, origin)
        for link in (*self._new, *self._reopened, *self._placed):
            run.observer.done(link)

    def _see(self, link: Link, headline: Headline) -> str:
        """For a link that is taken for the first time."""
        titles = (headline.title,) if headline.title else ()
        link = link.replace(headline=headline, titles=titles, days=self.days and (self.days,))
        changed = self._reopened if link.id else self._new
        if headline.excluded:
            changed.append(link.put_on_hold(HoldReason.PATTERN, headline.excluded, self.now))
            return Count.EXCLUDED
        found = _found(headline) + (f" by a backfill of {self.days}" if self.days else "")
        changed.append(link.becomes(State.WAITING, found, stage=self._first_stage, due_at=self.now))
        return Count.NEW

    def _see_again(self, link: Link, headline: Headline) -> str:
        if link.cause == Cause.ROBOTS and not headline.excluded:
            self.forbidden.append(link)
        seen = self._placement(link, headline)
        if reopened := self._reopening(link, seen):
            self._reopened.append(reopened)
        elif seen != link:
            self._placed.append(seen)
        is_reopened = reopened and link.stage != Stage.GROUPS
        return Count.EXCLUDED if headline.excluded else Count.REOPENED if is_reopened else Count.KNOWN

    @property
    def _first_stage(self) -> Stage:
        return Stage.GROUPS if self.awaits_groups else Stage.FETCH

    def _placement(self, link: Link, headline: Headline) -> Link:
        """Only a live listing says where a link stands now."""
        if self.days and link.days is not None and self.days not in link.days:
            link = link.with_events(f"wanted by a backfill of {self.days}", days=(*link.days, self.days))
        if self.is_live_pool:
            link = link.replace(days=None)
        is_second_hand = self.days or self.is_past or not headline.is_listed
        if is_second_hand and link.stage != Stage.GROUPS:
            return link
        if self.awaits_groups:
            headline = headline.replace(pocket=link.headline.pocket)
        url = headline.url if REDACTED in link.url else link.url  # the newer placeholder names its secret
        headline = headline.replace(url=url).filled_from(link.headline)
        headline = headline.also_under(link.headline.pockets, may_lead=False)
        known = {pocket.key for pocket in link.headline.pockets}
        joined = [f"stands in the group `{p.key}`" for p in headline.pockets if p.key not in known]
        link = link.with_events(*joined, headline=headline, days=link.days if is_second_hand else None)
        if headline.title and headline.title not in link.titles:
            titles = (*link.titles, headline.title)[-_TITLES_REMEMBERED:]
            return link.with_events(f"its headline is now “{headline.title}”", titles=titles)
        return link

    def _reopening(self, before: Link, link: Link) -> Link | None:
        """The link with new work to do, if the sighting calls for any."""
        if link.headline.excluded and not before.headline.excluded and not link.document_id:
            return link.put_on_hold(HoldReason.PATTERN, link.headline.excluded, self.now)
        if link.hold == HoldReason.PATTERN and not link.headline.excluded:
            return link.again(Stage.FETCH, "no longer excluded", self.now).replace(stage=self._first_stage)
        if link.hold == HoldReason.TASK and self.is_pulled_pool and not link.fetched_at:
            return link.again(Stage.FETCH, "back in the link pool", self.now)
        if link.stage == Stage.GROUPS and not self.awaits_groups:
            return link.replace(stage=Stage.FETCH)
        if link.hold == HoldReason.OTHER_DAY and self._is_wanted(link):
            return link.again(Stage.CONTENT, "another run wants its day", self.now)
        is_idle = link.can_be_requeued and not (link.headline.excluded or self._is_due(link))
        return self._reopening_at_rest(before, link) if is_idle else None

    def _reopening_at_rest(self, before: Link, link: Link) -> Link | None:
        if link.state == State.QUARANTINED and self._is_time_to_retry(link):
            # Its failures stand, so one more puts it back in quarantine.
            return link.becomes(
                State.WAITING, "tried again, since it is still listed", stage=Stage.FETCH, due_at=self.now
            )
        if before.titles and link.titles != before.titles and link.hold != HoldReason.REFUSAL:
            return link.again(Stage.FETCH, "read again, since its headline changed", self.now)
        if revisited := self._revisit(before, link):
            return revisited
        has_new_group = len(link.headline.pockets) > len(before.headline.pockets)
        if has_new_group and link.fingerprint and any(place.groups for place in self.section.emit):
            return link.again(Stage.CONTENT, "offered to the sinks of its new group", self.now)
        return None

    def _revisit(self, before: Link, link: Link) -> Link | None:
        """The link due for another reading, if the listing says that it changed or has shown it for long."""
        fingerprint, read_at, rank = link.fingerprint, link.fetched_at, link.headline.rank
        if self.days or self.is_past or not (link.document_id and fingerprint and read_at):
            return None
        if sign := _sign_of_change(before.headline, link.headline, read_at):
            due_at = max(self.now, read_at + fingerprint.pause_after_announcement)
            if not (
                link.stage == Stage.FETCH
                and link.due_at
                and link.due_at <= due_at
                and not fingerprint.validators
            ):
                due_at = min(due_at, link.due_at or due_at)
                return link.again(Stage.FETCH, f"to be read again, since {sign}", self.now).replace(
                    due_at=due_at
                )
        is_start_url = self.section.revisit and rank and rank <= _RANKS_WATCHED and not link.failures
        if is_start_url and self.now - read_at >= fingerprint.pause_while_listed(read_at):
            return link.again(Stage.FETCH, "read again, since it is still listed", self.now)
        return None

    def _is_time_to_retry(self, link: Link) -> bool:
        return not (self.days or self.is_past or is_recent(link.tried_at, self.now, _RETRY_LISTED_AFTER))

    def _is_wanted(self, link: Link) -> bool:
        published = link.fingerprint and link.fingerprint.published
        return not published or link.wanted_on(day_of(published, self.section.timezone))

    def _is_due(self, link: Link) -> bool:
        return link.stage == Stage.FETCH and link.due_at is not None and link.due_at <= self.now


def headlines_for(urls: Iterable[str]) -> dict[str, Headline]:
    """Headlines with only a URL, by key."""
    return {url_key(url): Headline(url=url) for url in LinkPool(urls)}


def _found(headline: Headline) -> str:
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
