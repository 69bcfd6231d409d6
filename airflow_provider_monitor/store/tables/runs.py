"""What each run counted and found."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from sqlalchemy import select, update

from airflow_provider_monitor.model.health import Finding
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.store.schema import runs
from airflow_provider_monitor.store.tables.base import TableGateway


class Runs(TableGateway):
    def begin(self, section: str, name: str, kind: str, now: datetime) -> int:
        """Adds the run if it is new, and returns its id. Every task of one run gets the same id."""
        known = self.find(section, name)
        new = runs.insert().values(section=section, name=name, kind=kind, started_at=now)
        return int(known or self.db.execute(new.returning(runs.c.id)).scalar_one())

    def find(self, section: str, name: str) -> int | None:
        return self.db.scalars(select(runs.c.id).filter_by(section=section, name=name)).first()

    def section_of(self, run: int) -> str | None:
        return self.db.scalars(select(runs.c.section).where(runs.c.id == run)).first()

    def started_at(self, run: int) -> datetime:
        """When the run first began. Clearing it in Airflow does not change that."""
        moment: datetime = self.db.execute(select(runs.c.started_at).where(runs.c.id == run)).scalar_one()
        return moment

    def record(self, run: int, stage: Stage, counts: Mapping[str, int], findings: Sequence[Finding]) -> None:
        """Saves a stage's counts and findings, in place of any that it saved before."""
        row = self.db.execute(select(runs.c.counts, runs.c.findings).where(runs.c.id == run)).one()
        all_counts = row.counts | {stage: dict(counts)}
        all_findings = row.findings | {stage: [finding.model_dump(mode="json") for finding in findings]}
        if stage == Stage.LISTING:  # the run starts over, and may skip the stages that failed before
            all_findings = {stage: all_findings[stage]}
        self.db.execute(update(runs).where(runs.c.id == run).values(counts=all_counts, findings=all_findings))

    def finish(self, run: int, now: datetime) -> None:
        self.db.execute(update(runs).where(runs.c.id == run).values(finished_at=now))

    def findings(self, run: int) -> dict[str, list[Finding]]:
        stored = self.db.execute(select(runs.c.findings).where(runs.c.id == run)).scalar_one()
        return {stage: list(map(Finding.model_validate, listed)) for stage, listed in stored.items()}
