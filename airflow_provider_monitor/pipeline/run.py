"""`Run`, which every stage is given, its parameters and observer, and the report that a stage returns."""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import get_args

from airflow_provider_monitor.config.emit import Destination
from airflow_provider_monitor.config.fetching import Strategy
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.article import Flag
from airflow_provider_monitor.model.errors import RenamedError, UsageError
from airflow_provider_monitor.model.health import Finding, Level, level_of
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.poll import CrawlState
from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.model.time import Days
from airflow_provider_monitor.sinks.base import Sink, open_sink
from airflow_provider_monitor.store.archive import Archive
from airflow_provider_monitor.store.store import Store, Tables
from airflow_provider_monitor.store.tables.leases import new_lease_owner
from airflow_provider_monitor.store.tables.links import EventOrigin


@dataclass(frozen=True)
class RunParams:
    """What a run is asked to do. With nothing set, it is a live poll."""

    days: Days | None = None
    """Backfill these days or, with `replay` or `refetch`, take only their stories."""
    in_series: bool = False
    """Whether it is one of the runs of an Airflow backfill, which share their listing pages."""
    urls: Sequence[str] = ()
    """Collect these articles, and fetch no listing."""
    replay: bool = False
    retry: bool = False
    """Try waiting and quarantined links now, without their pauses."""
    refetch: bool = False
    """Request known links again. `days` then says which."""
    refetch_only: Sequence[str] = ()
    """States or flags. Only links with one of the states, and one of the flags, are requested again."""
    scheduled: bool = False
    has_watcher: bool = False
    """Whether the run's DAG has a watcher, whose checks are then expected."""
    asked_by_watcher: bool = False
    strategy: Strategy | None = None
    """Replaces the section's own."""
    variables: Mapping[str, Sequence[str]] = field(default_factory=dict)
    asked_at: datetime = field(default_factory=lambda: datetime.now(UTC), compare=False)

    def __post_init__(self) -> None:
        if self.days and self.days.first > self.days.last:
            raise UsageError(f"`since` ({self.days.first}) is later than `until` ({self.days.last})")
        LinkPool(self.urls)  # refuses what is no web address
        if self.urls and (self.days or self.replay or self.refetch):
            raise UsageError("`urls` does not go with `since`, `until`, `replay` or `refetch`")
        if self.replay and self.refetch:
            raise UsageError("`replay` reads stored pages and `refetch` requests them again; choose one")
        if self.refetch_only and not self.refetch:
            raise UsageError("a state or a flag goes with `refetch`")
        known = [*State, *get_args(Flag)]
        if unknown := next((word for word in self.refetch_only if word not in known), None):
            raise UsageError(f"`{unknown}` is no state or flag; use {', '.join(known)}")

    @property
    def kind(self) -> str:
        asked = {"replay": self.replay, "refetch": self.refetch, "add": self.urls, "backfill": self.days}
        return next((kind for kind, is_asked in asked.items() if is_asked), "live")

    @property
    def is_live(self) -> bool:
        return self.kind == "live"

    @property
    def backfill(self) -> Days | None:
        return self.days if self.kind == "backfill" else None


@dataclass
class StageReport:
    counts: Counter[str] = field(default_factory=Counter)
    pools: dict[str, LinkPool] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    is_quiet: bool = False
    """The section is healthy and nothing is due, so the stages after this one need not run."""

    @property
    def is_broken(self) -> bool:
        return level_of(self.findings) == Level.BROKEN


class Observer:
    """Receives a stage's progress, for a log or a progress bar. This base class ignores it."""

    def begin(self, stage: Stage) -> None:
        pass

    def expect(self, links: int) -> None:
        """The stage has this many links to work through."""

    def done(self, link: Link) -> None:
        """The stage is done with the link, whose `history` says what became of it."""

    def info(self, message: str) -> None:
        pass


@dataclass
class Run:
    """One run of one section: what it is asked to do, and the store, archive and sinks that it uses."""

    section: Section
    name: str
    settings: Settings
    store: Store
    params: RunParams = field(default_factory=RunParams)
    observer: Observer = field(default_factory=Observer)

    id: int = field(init=False, default=0)
    stage: Stage = field(init=False, default=Stage.LISTING)
    config_changed: bool = field(init=False, default=False)
    left_to_others: set[int] = field(init=False, default_factory=set)
    """The ids of the run's links that are not in this task's pool."""

    @cached_property
    def owner(self) -> str:
        return new_lease_owner()

    @cached_property
    def archive(self) -> Archive:
        return Archive(self.settings.archive)

    @cached_property
    def routes(self) -> list[tuple[Destination, Sink]]:
        return [(each, open_sink(each, self.section, self.settings)) for each in self.section.emit]

    @cached_property
    def sinks(self) -> dict[str, Sink]:
        return {sink.id: sink for _, sink in self.routes}

    @cached_property
    def section_to_fetch(self) -> Section:
        """The section with the fetch strategy of the run's parameters, if they name one."""
        return self.section.with_strategy(self.params.strategy) if self.params.strategy else self.section

    @property
    def budget(self) -> timedelta | None:
        interval, budget = self.section.schedule, self.section.fetch.budget
        if not self.params.scheduled:
            return None
        return min(budget, interval) if isinstance(interval, timedelta) else budget

    def now(self) -> datetime:
        return datetime.now(UTC)

    def origin(self) -> EventOrigin:
        return EventOrigin(self.now(), self.stage, self.id or None)

    @contextmanager
    def write(self) -> Iterator[Tables]:
        """A transaction under the site's lock, since the sections of one site share documents."""
        with self.store.write(self.section.site) as tables:
            if self.id and tables.runs.section_of(self.id) != self.section.id:
                raise RenamedError(f"{self.section.id} was renamed or forgotten during this run")
            yield tables

    def due(self, stage: Stage) -> list[int]:
        """The ids of the links that the stage has to work on."""
        # A backfill leaves live links to live runs, whose requests have a higher priority.
        backfill_only = stage == Stage.FETCH and self.params.backfill is not None
        with self.store.read() as tables:
            due = tables.links.due(self.section.id, self.now(), stage, backfill_only=backfill_only)
        return [id_ for id_ in due if id_ not in self.left_to_others]

    def has_work(self, tables: Tables) -> bool:
        """Whether a poll, a link or a document waits for the stages after the listing."""
        section = self.section
        return bool(
            tables.sections.open_polls(section.id, Stage.TITLES, Stage.GROUPS)
            or tables.links.any_due(section.id, self.now(), backfill_only=self.params.backfill is not None)
            or tables.outbox.has_pending(section.site, section.id, list(self.sinks))
        )

    def crawl_state(self, tables: Tables) -> CrawlState:
        state = tables.sections.state(self.section.id)
        return state.crawl_state if state else CrawlState()

    def archived_pages(self, warc_refs: Iterable[str]) -> list[Page]:
        return [self.archive.read(warc_ref) for warc_ref in warc_refs]

    def refetch(self, tables: Tables, links: Iterable[Link], reason: str) -> None:
        """Makes the links due for fetching."""
        tables.links.save([link.requeued(Stage.FETCH, reason, self.now()) for link in links], self.origin())


def run_name(prefix: str) -> str:
    """A name for a run that Airflow did not start."""
    return f"{prefix}__{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}_{uuid.uuid4().hex[:6]}"
