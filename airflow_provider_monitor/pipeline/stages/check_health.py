"""Gathers what the run's stages found wrong, adds what the ledger shows, and closes the run."""

from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.health.articles import close_run, diagnose
from airflow_provider_monitor.pipeline.run import Run, StageReport


def check_health(run: Run, pool: LinkPool) -> StageReport:
    with run.write() as tables:
        by_stage = tables.runs.findings(run.id)
        earlier = (finding for stage in Stage if stage != Stage.HEALTH for finding in by_stage.get(stage, []))
        findings = list(dict.fromkeys([*earlier, *diagnose(run, tables)]))
        close_run(run, tables, findings)
        return StageReport(tables.links.states_after(run.id), findings=findings)
