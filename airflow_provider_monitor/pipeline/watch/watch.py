"""When a section is checked, and when its checks ask for a run."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.cost import Cost
from airflow_provider_monitor.model.health import Finding, FindingKind, Level, level_of
from airflow_provider_monitor.model.time import is_recent
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.pipeline.watch.check import CheckState, check, phase_of
from airflow_provider_monitor.pipeline.watch.pace import SHORTEST, local, shortest_interval
from airflow_provider_monitor.store.store import Store, Tables
from airflow_provider_monitor.store.tables.watches import MISSED_CHECKS, WatchOrders

_URGENT_RUNS_EVERY = timedelta(minutes=5)
_OTHER_RUNS_EVERY = timedelta(minutes=30)
_SAVE_COST_EVERY = timedelta(minutes=5)
_IDLE = timedelta(seconds=10)


class Watch:
    """Checks one section with the config that the store has. Call `step` after each wait."""

    def __init__(self, section_id: str, config_digest: str, settings: Settings, store: Store) -> None:
        """`config_digest` is of the section's file. Until the store has it, runs are asked for."""
        self._id, self._settings, self._store = section_id, settings, store
        self._expected_config: str | None = config_digest
        self._has_asked_for_edit = False
        self._config: str | None = None
        self._section: Section | None = None
        self._state = CheckState()
        self._reported = _health(())
        self._looked_for_work_at: datetime | None = None
        self._cost = Cost()
        self._cost_saved_at: datetime | None = None
        self._wake_at = self._due_at = _now()

    def seconds_to_wait(self) -> float:
        """Never long, since work may fall due between two checks."""
        return min(self._wake_at - _now(), _URGENT_RUNS_EVERY).total_seconds()

    def step(self) -> str | None:
        """Makes a check if one is due. Returns why the section needs a run, if it does."""
        with self._cost.measuring(time.thread_time):  # other sections are checked in other threads
            reason = self._step()
        if self._cost.requests and (reason or not is_recent(self._cost_saved_at, _now(), _SAVE_COST_EVERY)):
            with self._store.autocommit() as tables:
                tables.costs.add(self._id, self._cost, _now())
            self._cost, self._cost_saved_at = Cost(), _now()
        return reason

    def _step(self) -> str | None:
        self._wake_at = _now() + _IDLE
        with self._store.read() as tables:
            orders = tables.watches.orders(self._id)
        if not orders or orders.config != self._config:
            orders = self._load()
        if orders.is_paused:
            return None
        if reason := self._config_to_apply(orders) or self._checked(orders):
            self._state = self._state.replace(has_updates=False)
            self._reported = _health(self._state.findings)
            with self._store.autocommit() as tables:
                tables.watches.note_request(self._id, _now())
        return reason

    def _load(self) -> WatchOrders:
        """Takes up the stored config, and what earlier checks have learnt."""
        with self._store.autocommit() as tables:
            orders, state, due_at = tables.watches.begin(self._id)
            stored = tables.sections.state(self._id)
        self._section = section = stored.section() if stored and stored.config else None
        self._config, self._state = orders.config, CheckState.model_validate_json(state)
        if self._state.config != orders.config:
            self._state = CheckState(pace=self._state.pace)
        self._reported = _health(self._state.findings)
        if section:
            now, span = _now(), min(shortest_interval(section), SHORTEST)
            soon = now + (phase_of(self._id) * span - timedelta(seconds=now.timestamp())) % span
            self._due_at = min(due_at, now + self._interval(section)) if due_at and due_at > now else soon
        return orders

    def _config_to_apply(self, orders: WatchOrders) -> str | None:
        has_run_lately = is_recent(orders.run_at, _now(), _URGENT_RUNS_EVERY)
        if not orders.config:
            return None if has_run_lately else "it has never run"
        if orders.config == self._expected_config:
            self._expected_config = None  # a later edit has a watch of its own
        if not self._expected_config or (self._has_asked_for_edit and has_run_lately):
            return None
        self._has_asked_for_edit = True
        return "its config was edited"

    def _checked(self, orders: WatchOrders) -> str | None:
        if not (self._section and self._section.watch):
            return None
        run = Run(self._section, "check", self._settings, self._store)
        time_left = self._due_at - _now()
        has_clock_gone_back = time_left > 2 * self._interval(run.section)
        has_new_stories = (time_left <= timedelta() or has_clock_gone_back) and self._check(run)
        self._wake_at = self._due_at
        return "it lists new stories" if has_new_stories else self._shared_run(run, orders.run_at)

    def _check(self, run: Run) -> bool:
        """Makes a check and records it. Returns whether it stored new stories."""
        started_at, values = _now(), dict[str, Any]()
        if polled := check(run, self._state):
            self._state = polled
            faults = [each.model_dump(mode="json") for each in polled.findings if each.level == Level.BROKEN]
            values = {"state": polled.model_dump_json(), "findings": faults}
        now, interval = _now(), self._interval(run.section)
        # After a delay the section keeps its place in the interval, and makes up for no check.
        self._due_at += interval * (1 + (now - self._due_at) // interval)
        late_at = self._due_at + MISSED_CHECKS * max(interval, now - started_at)
        with self._store.autocommit() as tables:
            tables.watches.set(self._id, checked_at=now, due_at=self._due_at, late_at=late_at, **values)
        return bool(polled and polled.has_new_stories)

    def _interval(self, section: Section) -> timedelta:
        if section.watch == "auto" and self._state.pace:
            return self._state.pace.interval(local(_now(), section))
        return shortest_interval(section)

    def _shared_run(self, run: Run, run_at: datetime | None) -> str | None:
        """Why the section needs a run other than for new stories. Such needs share runs."""
        now = _now()
        if is_recent(run_at, now, _URGENT_RUNS_EVERY):
            return None
        if _health(self._state.findings) != self._reported:
            return "its health has changed"
        if is_recent(self._looked_for_work_at, now, _URGENT_RUNS_EVERY):
            return None
        self._looked_for_work_at = now
        with self._store.read() as tables:
            if tables.sections.has_work_left(self._id, due_by=now):
                return "it has stories that are not delivered"
            return None if is_recent(run_at, now, _OTHER_RUNS_EVERY) else self._other_work(run, tables)

    def _other_work(self, run: Run, tables: Tables) -> str | None:
        if Level.BROKEN in (tables.sections.level(self._id), level_of(self._state.findings)):
            return "it is broken"
        return "stories are to be read again" if self._state.has_updates or run.has_work(tables) else None


def _health(findings: Iterable[Finding]) -> set[tuple[FindingKind, Level]]:
    return {(each.kind, each.level) for each in findings}


def _now() -> datetime:
    return datetime.now(UTC)
