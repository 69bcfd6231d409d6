"""A check: a poll outside any run, which stores the listings only if they have new stories."""

import logging
import zlib
from collections.abc import Mapping
from datetime import datetime, timedelta

from airflow_provider_monitor.model.errors import MonitorError, StoreError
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
    except StoreError:
        raise
    except Exception as error:
        log.exception("Checking %s failed", run.section.id)
        cause = str(error) if isinstance(error, MonitorError) else repr(error)
        failure = broken(FindingKind.CRASH, f"The check of its listings failed: {cause}.")
        return CheckState(findings=(failure,), pace=last.pace)


def _period(run: Run, moment: datetime) -> int:
    return int(moment.timestamp() / _POLL_EVERY.total_seconds() + phase_of(run.section.id))


def _poll(run: Run, last: CheckState, fetched: Mapping[str, Page]) -> CheckState:
    with run.store.read() as tables:  # first, since a run may move them to the ledger meanwhile
        waiting = tables.sections.open_polls(run.section.id, Stage.TITLES, Stage.GROUPS).values()
    stored = {(key, each.excluded) for poll in waiting for key, each in poll.headlines.items()}
    poll = LivePoll(run, fetched=fetched)
    findings = tuple(poll.report.findings)
    unread = [link for link in poll.enqueuer.unread if (link.key, link.headline.excluded) not in stored]
    if unread:
        store_poll(run, poll.results, days=None, findings=findings)
    with run.write() as tables:
        poll.save(tables)
    new = [link.key for link in unread if not link.headline.excluded]
    is_whole = not any(each.kind in _UNREAD and each.level == Level.BROKEN for each in findings)
    pace = last.pace
    if is_whole and run.section.watch == "auto":
        pace = (pace or Pace()).after(local(run.now(), run.section), poll.headlines, new)
    return CheckState(
        config=run.section.config_digest(),
        polled_at=run.now(),
        snapshots=snapshots_of(poll.results) if is_whole else (),
        findings=findings,
        has_new_stories=bool(new or poll.report.counts[Count.NEW]),
        has_updates=poll.enqueuer.has_news,
        pace=pace,
    )
