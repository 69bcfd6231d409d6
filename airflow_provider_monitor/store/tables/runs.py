"""What each run counted and found."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime

from sqlalchemy import select, update

from airflow_provider_monitor.model.health import Finding
from airflow_provider_monitor.model.states import Count, Stage
from airflow_provider_monitor.store.schema import runs
from airflow_provider_monitor.store.tables.base import TableGateway

_NOT_STARTED = ""  # as a run's kind


class Runs(TableGateway):
    def begin(self, section: str, name: str, kind: str, now: datetime) -> int:
        """Adds the run if it is new, and returns its id. Every task of one run gets the same id."""
        if known := self.find(section, name):
            self.db.execute(update(runs).filter_by(id=known, kind=_NOT_STARTED).values(kind=kind))
            return known
        new = runs.insert().values(section=section, name=name, kind=kind, started_at=now)
        return int(self.db.execute(new.returning(runs.c.id)).scalar_one())

    def record_refusal(self, section: str, name: str, findings: Sequence[Finding], now: datetime) -> None:
        """Saves why a task could not start its stage. The run's health check would replace that."""
        run = self.begin(section, name, _NOT_STARTED, now)
        self.record(run, Stage.HEALTH, {}, findings)
        self.finish(run, now)

    def find(self, section: str, name: str) -> int | None:
        return self.db.scalars(select(runs.c.id).filter_by(section=section, name=name)).first()

    def section_of(self, run: int) -> str | None:
        return self.db.scalars(select(runs.c.section).where(runs.c.id == run)).first()

    def started_at(self, run: int) -> datetime:
        """When the run first began. Clearing it in Airflow does not change that."""
        moment: datetime = self.db.execute(select(runs.c.started_at).where(runs.c.id == run)).scalar_one()
        return moment

    def record(self, run: int, stage: Stage, counts: Mapping[str, int], findings: Sequence[Finding]) -> None:
        """Saves a stage's counts and findings. If it ran before, the counts add up and the findings go."""
        row = self.db.execute(select(runs.c.counts, runs.c.findings).where(runs.c.id == run)).one()
        total = Counter(counts)
        if stage != Stage.HEALTH and row.counts.get(stage):  # that stage counts states, and not work
            total.update(row.counts[stage])
            total[Count.REPEATS] += 1
        all_counts = row.counts | {stage: dict(total)}
        all_findings = row.findings | {stage: [finding.model_dump(mode="json") for finding in findings]}
        if stage == Stage.LISTING:  # the run starts over, and may skip the stages that failed before
            all_findings = {stage: all_findings[stage]}
        self.db.execute(update(runs).where(runs.c.id == run).values(counts=all_counts, findings=all_findings))

    def finish(self, run: int, now: datetime) -> None:
        self.db.execute(update(runs).where(runs.c.id == run).values(finished_at=now))

    def is_overtaken(self, run: int) -> bool:
        """Whether a run of its kind began later and has finished. Not if this one has started over."""
        own = self.db.execute(select(runs).where(runs.c.id == run)).one()
        if own.counts.get(Stage.LISTING, {}).get(Count.REPEATS):
            return False
        later = select(runs.c.id).filter_by(section=own.section, kind=own.kind)
        later = later.where(runs.c.started_at > own.started_at, runs.c.id > run)
        return self.db.scalar(later.where(runs.c.finished_at.is_not(None)).limit(1)) is not None

    def findings(self, run: int) -> dict[str, list[Finding]]:
        stored = self.db.execute(select(runs.c.findings).where(runs.c.id == run)).scalar_one()
        return {stage: list(map(Finding.model_validate, listed)) for stage, listed in stored.items()}
