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
        """The run's id. Every task of one run gets the same."""
        known = self.find(section, name)
        new = runs.insert().values(
            section=section, name=name, kind=kind, started_at=now, counts={}, findings={}
        )
        return int(known or self.db.execute(new.returning(runs.c.id)).scalar_one())

    def find(self, section: str, name: str) -> int | None:
        query = select(runs.c.id).where(runs.c.section == section, runs.c.name == name)
        id_: int | None = self.db.scalar(query)
        return id_

    def started_at(self, run: int) -> datetime:
        """When it first began, however often it has been cleared since."""
        moment: datetime = self.db.execute(select(runs.c.started_at).where(runs.c.id == run)).scalar_one()
        return moment

    def record(self, run: int, stage: Stage, counts: Mapping[str, int], findings: Sequence[Finding]) -> None:
        """A stage that runs again replaces what it recorded."""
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
        return {
            stage: [Finding.model_validate(found) for found in listed] for stage, listed in stored.items()
        }
