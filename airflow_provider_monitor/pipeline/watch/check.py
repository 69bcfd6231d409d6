"""A check: a poll outside any run, which stores the listings only if a story could otherwise be lost."""

import logging
import zlib
from collections.abc import Mapping
from datetime import datetime, timedelta
from itertools import starmap

from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import Finding, FindingKind, Level, broken
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.record import Record
from airflow_provider_monitor.model.states import Count, Stage
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.pipeline.run_kinds.poll import LivePoll, store_poll
from airflow_provider_monitor.pipeline.watch.pace import Pace, local
from airflow_provider_monitor.pipeline.watch.snapshots import Snapshot, changed_pages, snapshots_of

log = logging.getLogger(__name__)

_POLL_EVERY = timedelta(minutes=15)  # even if the first pages look unchanged
_UNREAD = (FindingKind.UNREACHABLE, FindingKind.BLOCKED, FindingKind.BROWSER)


class CheckState(Record):
    """What the last check that polled has left for the next ones."""

    config: str = ""
    """The digest of the config that it used."""
    polled_at: datetime | None = None
    snapshots: tuple[Snapshot, ...] = ()
    findings: tuple[Finding, ...] = ()
    has_new_stories: bool = False
    has_updates: bool = False
    """Whether it saw changes to known stories, which it leaves to a run's own poll."""
    pace: Pace | None = None


def phase_of(section_id: str) -> float:
    """A fixed share of an interval, by which sections that start together are set apart."""
    return zlib.crc32(section_id.encode()) / 2**32


def check(run: Run, last: CheckState) -> CheckState | None:
    """Polls the listings, unless their first pages are unchanged. Then it returns None."""
    try:
        if not (
            last.snapshots and last.polled_at and _period(run, last.polled_at) == _period(run, run.now())
        ):
            return _poll(run, last, {})
        pages = changed_pages(last.snapshots, run.section, run.store)
        return None if pages is None else _poll(run, last, pages)
    except Exception as error:
        log.exception("Checking %s failed", run.section.id)
        cause = str(error) if isinstance(error, MonitorError) else repr(error)
        failure = broken(FindingKind.CRASH, f"The check of its listings failed: {cause}.")
        return CheckState(findings=(failure,), pace=last.pace)


def _period(run: Run, moment: datetime) -> int:
    return int(moment.timestamp() / _POLL_EVERY.total_seconds() + phase_of(run.section.id))


def _poll(run: Run, last: CheckState, fetched: Mapping[str, Page]) -> CheckState:
    waiting = _waiting_headlines(run)  # first, since a run may move them to the ledger meanwhile
    poll = LivePoll(run, fetched=fetched)
    findings = tuple(poll.report.findings)
    unread = [link.key for link in poll.enqueuer.unread]
    to_keep = [*unread, *(link.key for link in poll.enqueuer.more_wanted)]
    if {_placement(key, poll.headlines[key]) for key in to_keep} - set(starmap(_placement, waiting)):
        store_poll(run, poll.results, days=None, findings=findings)
    with run.write() as tables:
        poll.save(tables)
    announced = {key for key, headline in waiting if not headline.excluded}
    new = [key for key in unread if not (poll.headlines[key].excluded or key in announced)]
    is_whole = not any(each.kind in _UNREAD and each.level == Level.BROKEN for each in findings)
    pace = last.pace
    if is_whole and run.section.watch == "auto":
        pace = (pace or Pace()).after(local(run.now(), run.section), poll.headlines, new)
    return CheckState(
        config=run.section.config_digest(),
        polled_at=run.now(),
        snapshots=snapshots_of(poll.results, run.section) if is_whole else (),
        findings=findings,
        has_new_stories=bool(new or poll.report.counts[Count.NEW]),
        has_updates=poll.enqueuer.has_news,
        pace=pace,
    )


def _waiting_headlines(run: Run) -> list[tuple[str, Headline]]:
    """The keys and headlines of the live polls that no run has finished."""
    with run.store.read() as tables:
        polls = tables.sections.open_polls(run.section.id, Stage.TITLES, Stage.GROUPS).values()
    return [each for poll in polls if not (poll.days or poll.is_past) for each in poll.headlines.items()]


def _placement(key: str, headline: Headline) -> tuple[str, str | None, frozenset[str]]:
    """What decides whether a story is collected, and who gets it."""
    return key, headline.excluded, frozenset(pocket.key for pocket in headline.pockets)
