"""Leases the links that are due for a stage, so that no two runs work on one."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from airflow_provider_monitor.model.errors import MonitorError, StoreError
from airflow_provider_monitor.model.link import Cause, HoldReason, Link
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.states import Count, Stage, State
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.store.store import Tables
from airflow_provider_monitor.store.tables.base import chunks
from airflow_provider_monitor.store.tables.leases import LEASE_DURATION

log = logging.getLogger(__name__)

LinkOutcome = tuple[Count, Link]
"""A link that has been worked on, and the word under which to count it."""

_BATCH = 100


class LinkLeases:
    """A context manager that hands out links in batches. On exit it frees those that were not released."""

    def __init__(self, run: Run, batch: int = _BATCH) -> None:
        self._run = run
        self._due = run.due(run.stage)
        self._batches = chunks(self._due, batch)
        self._leased: set[int] = set()
        self._passed: dict[int, str] = {}
        self._report = StageReport()
        run.observer.expect(len(self._due))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._leased:
            with suppress(StoreError), self._run.write() as tables:
                tables.links.extend_leases(self._leased, self._run.owner, self._run.now())

    def __len__(self) -> int:
        return len(self._due)

    def take(self) -> list[Link]:
        """Leases and returns the next batch, which is empty when there is no more."""
        for ids in self._batches:
            with self._run.write() as tables:
                links = tables.links.lease(ids, self._run.stage, self._run.owner, self._run.now())
                self._leased.update(link.id for link in links)
            if links:
                return links
        return []

    def release(self, outcomes: Sequence[LinkOutcome], tables: Tables) -> None:
        """Saves and counts the links, and extends the leases of the others."""
        run = self._run
        saved = {link.id for link in tables.links.release([o[1] for o in outcomes], run.owner, run.origin())}
        self._leased.difference_update(link.id for _, link in outcomes)
        tables.links.extend_leases(self._leased, run.owner, run.now() + LEASE_DURATION)
        for counted_as, link in outcomes:
            if link.id in saved:
                self._report.counts[counted_as] += 1
                run.observer.done(link)
                if link.stage not in (None, Stage.FETCH):
                    self._passed[link.id] = link.url

    def report(self) -> StageReport:
        """The stage's report, whose counts add up to the links that were due."""
        if left := len(self._due) - self._report.counts.total():
            self._report.counts[Count.LEFT_FOR_ANOTHER_RUN] = left
        self._report.pools[ARTICLES] = LinkPool(self._passed[id_] for id_ in self._due if id_ in self._passed)
        return self._report


def error_outcome(link: Link, error: Exception, run: Run) -> LinkOutcome:
    """Quarantines a link whose page raised the error, so that one odd page never stops the others."""
    if not isinstance(error, MonitorError):
        log.exception("Reading %s failed", link.url)
    cause = str(error) if isinstance(error, MonitorError) else f"reading the page failed with {error!r}"
    return hold_outcome(link, HoldReason.PAGE, cause, run)


def hold_outcome(
    link: Link, hold: HoldReason, reason: str, run: Run, cause: Cause | None = None
) -> LinkOutcome:
    """Puts the link on hold. One that keeps its document counts as unchanged."""
    link = link.put_on_hold(hold, reason, run.now(), cause)
    return Count(link.state) if link.state in (State.EXCLUDED, State.QUARANTINED) else Count.UNCHANGED, link
