"""One row of the ledger: a link in one section, and how far it has come."""

from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import Any, Self

from airflow_provider_monitor.model.article import Article
from airflow_provider_monitor.model.fingerprint import Fingerprint
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.model.time import Days, day_of

GIVE_UP_AFTER = timedelta(days=7)
_HOUR = timedelta(hours=1)
_MOST_A_TRY_COUNTS = timedelta(days=1)
_PAUSES = tuple(timedelta(minutes=minutes) for minutes in (0, 1, 4, 15, 60, 180, 360))


class HoldReason(StrEnum):
    """What keeps a link excluded or quarantined, and so what can free it."""

    PATTERN = "pattern"
    REFUSAL = "refusal"
    OTHER_DAY = "other day"
    GROUP = "group"
    FAILURE = "failure"
    PAGE = "page"
    LEFT_OUT = "left out"
    """It stands in a box that the title filters have never taken."""
    IGNORED = "ignored"
    """It stands under `ignore`, in a menu or in a feed's archive."""
    TASK = "task"
    """A user's task took it out of the link pool."""
    PROCESSOR = "processor"
    FORGOTTEN = "forgotten"
    """It was erased, and nothing frees it."""


class Cause(StrEnum):
    """Why a link last failed or was refused, where code has to tell."""

    BLOCKED = "blocked"
    """The site keeps us out, by a status or a block page, or redirects to what robots.txt forbids."""
    ROBOTS = "robots"
    """robots.txt forbids the link's own URL."""
    FALSE_PAGE = "false page"
    """Its page does not seem to be the article."""


UNTAKEN = (HoldReason.LEFT_OUT, HoldReason.IGNORED)
"""Nothing has taken these links yet, so they count as new once something does."""


@dataclass(frozen=True, slots=True)
class Link:
    section: str
    key: str
    headline: Headline
    first_seen: datetime
    id: int = 0
    titles: tuple[str, ...] = ()
    """Every headline text that it has had, so a site that tests two headlines costs two fetches."""
    days: tuple[Days, ...] | None = None
    """The days that backfills want it for. None once a live run has seen it."""

    state: State = State.WAITING
    reason: str = ""
    cause: Cause | None = None
    hold: HoldReason | None = None
    stage: Stage | None = None
    """What is to be done next, at `due_at`."""
    due_at: datetime | None = None
    failures: int = 0
    failing_since: datetime | None = None
    """When its failures began, moved on by any time in which it was not tried."""
    tried_at: datetime | None = None
    """When it last failed or was put on hold."""

    pages: tuple[str, ...] = ()
    """The `warc_ref` of each page, the article's own page first."""
    fetched_at: datetime | None = None
    partial_reason: str | None = None
    """Why some of its pages are missing."""
    needs_inspection: bool | None = None
    """Whether its page was archived without being parsed, so that `filter_content` has to check it."""
    article: Article | None = None
    """Kept only between the stages that extract and compare it."""

    fingerprint: Fingerprint | None = None
    document_id: str | None = None

    history: tuple[str, ...] = ()
    """What happened since it was loaded. Saving the link appends this to its stored history."""
    changed: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    """The names of what changed since it was loaded. Saving the link writes only these."""

    @property
    def url(self) -> str:
        return self.headline.url

    @property
    def archived(self) -> tuple[str, ...]:
        """The `warc_ref` of its latest pages, and of those that gave its document."""
        return (*self.pages, *(self.fingerprint.pages if self.fingerprint else ()))

    @property
    def is_forgotten(self) -> bool:
        return self.hold == HoldReason.FORGOTTEN

    @property
    def can_be_requeued(self) -> bool:
        """Whether it is not in the middle of the stages, where requeueing it would discard their work."""
        return self.stage in (None, Stage.FETCH, Stage.EMIT) and not self.is_forgotten

    def day_in(self, zone: str) -> date:
        """The day on which its story was published, or else found."""
        return day_of((self.fingerprint and self.fingerprint.published) or self.first_seen, zone)

    def wanted_on(self, day: date) -> bool:
        return self.days is None or any(days.holds(day) for days in self.days)

    def replace(self, **changes: Any) -> Self:
        names = (name for name, value in changes.items() if value is not getattr(self, name))
        return replace(self, **changes, changed=self.changed.union(names))

    def with_events(self, *events: str, **changes: Any) -> Self:
        return self.replace(history=(*self.history, *events), **changes)

    def with_article(self, article: Article) -> Self:
        """The link with what its pages gave, flagged if some of them are missing."""
        return self.replace(article=article.flagged("partial") if self.partial_reason else article)

    def becomes(self, state: State, reason: str, **changes: Any) -> Self:
        changes = {"hold": None, "cause": None} | changes
        return self.with_events(reason, state=state, reason=reason, **changes)

    def put_on_hold(self, hold: HoldReason, reason: str, now: datetime, cause: Cause | None = None) -> Self:
        """The link excluded or quarantined until something frees it. What was delivered stays delivered."""
        if self.document_id:
            return self.unchanged(f"keeps its document: {reason}", now)
        state = State.QUARANTINED if hold in (HoldReason.FAILURE, HoldReason.PAGE) else State.EXCLUDED
        stopped = self.replace(stage=None, due_at=None, article=None, tried_at=now)
        return stopped.becomes(state, reason, hold=hold, cause=cause)

    def forgotten(self) -> "Link":
        """The link with nothing but its address and its document's id."""
        blank = Link(self.section, self.key, Headline(url=self.url), self.first_seen, self.id)
        reason = "erased by `monitor forget`, and never collected again"
        erased = blank.becomes(
            State.EXCLUDED, reason, hold=HoldReason.FORGOTTEN, document_id=self.document_id
        )
        return replace(erased, changed=frozenset(each.name for each in fields(self)))

    def requeued(self, stage: Stage, reason: str, now: datetime) -> Self:
        """The link due at once for `stage`, or for fetching if no page is stored."""
        if self.is_forgotten:
            return self
        stage = stage if self.pages else Stage.FETCH
        changes: dict[str, Any] = {"stage": stage, "due_at": now, "article": None}
        if self.fingerprint:  # a server that is wrong about "not modified" must not overrule the reason
            changes["fingerprint"] = self.fingerprint.replace(validators=None)
        if self.state in (State.DELIVERED, State.DUPLICATE):
            return self.with_events(reason, **changes)
        return self.becomes(State.WAITING, reason, failures=0, failing_since=None, **changes)

    def with_failure(self, now: datetime) -> Self:
        """The link with one more failure counted."""
        idle = max(timedelta(), now - (self.tried_at or self.due_at or now) - _MOST_A_TRY_COUNTS)
        since = self.failing_since + idle if self.failing_since else now
        return self.replace(failures=self.failures + 1, failing_since=since, tried_at=now)

    def failed(
        self, reason: str, now: datetime, not_before: datetime | None = None, cause: Cause | None = None
    ) -> Self:
        """The link after a failure: due at the next run, then after growing pauses, for a week at most."""
        link = self.with_failure(now)
        link = link.replace(stage=Stage.FETCH, due_at=max(link._retry_time(now), not_before or now))
        if now - (link.failing_since or now) >= GIVE_UP_AFTER:
            reason += "; given up after seven days of tries"
            return link.put_on_hold(HoldReason.FAILURE, reason, now, cause)
        if self.document_id:
            return link.with_events(f"could not be read again: {reason}")
        return link.becomes(State.WAITING, reason, cause=cause)

    def page_rejected(self, reason: str, now: datetime) -> Self:
        """`failed`, for a page that may not be the article. A link with a document is retried slowly."""
        link = self.replace(article=None, pages=self.fingerprint.pages if self.fingerprint else ())
        pause = min(max(_HOUR, 3 * (now - (self.failing_since or now))), 12 * _HOUR)
        return link.failed(reason, now, now + pause if self.document_id else None, Cause.FALSE_PAGE)

    def unchanged(self, event: str, now: datetime) -> Self:
        """The link after a fetch that gave nothing new to extract."""
        settled = self.replace(article=None, failures=0, failing_since=None, fetched_at=now)
        pages = self.fingerprint.pages if self.fingerprint and self.fingerprint.pages else self.pages
        return settled.with_events(event, pages=pages, stage=Stage.EMIT, due_at=now)

    def finished(self, revisits: tuple[timedelta, ...], now: datetime) -> Self:
        """The link after its last stage: due at its next revisit, to retry a missing part, or never."""
        times = [self._retry_time(now)] if self.failing_since else []
        if self.days is None and self.fingerprint and self.fetched_at:  # old articles no longer grow
            times += self.fingerprint.next_revisits(revisits, self.fetched_at)
        return self.replace(stage=Stage.FETCH if times else None, due_at=min(times, default=None))

    def _retry_time(self, now: datetime) -> datetime:
        return now + _PAUSES[min(self.failures, len(_PAUSES)) - 1]
