"""What every stage's operator does: pull a pool, call the stage, push its pools."""

from collections.abc import Iterable
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from airflow.sdk import BaseOperator, Context
from airflow.sdk.exceptions import AirflowFailException
from airflow.sdk.observability import stats

from airflow_provider_monitor.config.fetching import Strategy
from airflow_provider_monitor.config.loader import load_section, section_id_at
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.hooks.settings import airflow_settings
from airflow_provider_monitor.model.errors import MonitorError, UsageError
from airflow_provider_monitor.model.health import FindingKind, Level, broken, level_of
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool, PulledPool
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.operators.params import run_params_of
from airflow_provider_monitor.operators.pools import pull_pool, pull_with_changes, push_pool
from airflow_provider_monitor.ui.mounting import RunPageLink

if TYPE_CHECKING:
    from airflow_provider_monitor.pipeline.run import StageReport
    from airflow_provider_monitor.store.store import Store


class StageOperator(BaseOperator):
    """Runs one stage of a section.

    :param section: a section, or the path of its YAML file, which is read when the task runs.
    """

    operator_extra_links: tuple[RunPageLink, ...] = (RunPageLink(),)

    stage: ClassVar[Stage]
    link_pool: str | None = ARTICLES
    """The pool that the task pulls."""
    strategy: Strategy | None = None
    _is_in_stage = False

    def __init__(self, *, section: Section | Path | str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.section = section
        self.section_id = section.id if isinstance(section, Section) else section_id_at(Path(section))

    def execute(self, context: Context) -> None:
        self._is_in_stage = True
        try:
            report = self._run_stage(context)
        except Exception as error:
            send_health(self.section_id, Level.BROKEN)  # or a dashboard would go on showing the last value
            if not isinstance(error, UsageError):
                raise
            if self.stage == Stage.LISTING:  # a later task may have failed for being on the wrong store
                record_refusal(self.section_id, context, str(error))
            raise task_failure(str(error)) from None
        finally:
            self._is_in_stage = False
        self.conclude(report, context)

    def conclude(self, report: "StageReport", context: Context) -> None:
        """Pushes the stage's pools and counts, and fails the task if no later one will report what broke."""
        for name, pool in report.pools.items():
            push_pool(name, pool, context)
        context["ti"].xcom_push(key="counts", value={str(name): n for name, n in report.counts.items()})
        if report.is_broken and not self._is_checked_later():
            raise task_failure(*(each.message for each in report.findings if each.level == Level.BROKEN))

    def on_kill(self) -> None:
        """Stops the stage. On SIGTERM Airflow only calls this, and a SIGKILL would leave links leased."""
        if self._is_in_stage:
            raise SystemExit("Airflow told the task to stop")

    def _run_stage(self, context: Context) -> "StageReport":
        # Here and not at the top, since the DAG processor imports operators and runs none.
        from airflow_provider_monitor.operators.task_log import TaskLog
        from airflow_provider_monitor.pipeline.run import Run
        from airflow_provider_monitor.pipeline.runner import run_stage
        from airflow_provider_monitor.store.store import Store

        section = self.section if isinstance(self.section, Section) else load_section(Path(self.section))
        settings, log = airflow_settings(), TaskLog(self.log)
        params = run_params_of(context, section, self.strategy)
        pool = self._pull(context)
        with closing(Store.open(settings.store)) as store:
            self._require_shared_store(store, context)
            run = Run(section, context["run_id"], settings, store, params, log)
            report = run_stage(run, self.stage, pool, _made_at(context))
        log.summarise(report)
        _send_metrics(section.id, self.stage, report)
        return report

    def _pull(self, context: Context) -> PulledPool:
        if not self.link_pool or self.stage == Stage.LISTING:
            return PulledPool(pull_pool(self.link_pool, context) if self.link_pool else LinkPool())
        pool = pull_with_changes(self.link_pool, lambda task: isinstance(task, StageOperator), context)
        others = (task for task in self._stages_among(self.dag.tasks) if task.task_id != self.task_id)
        if any(task.stage == self.stage for task in others):
            # The other task may want what this one lacks, so nothing counts as removed.
            return pool._replace(removed={}, is_one_of_several=True)
        return pool._replace(is_one_of_several=self.link_pool != ARTICLES)

    def _stages_among(self, tasks: Iterable[object]) -> list["StageOperator"]:
        """Those of the tasks that are stages of this section."""
        stages = (task for task in tasks if isinstance(task, StageOperator))
        return [task for task in stages if task.section_id == self.section_id]

    def _require_shared_store(self, store: "Store", context: Context) -> None:
        """Raises if this task sees another store than earlier ones. It would find no work, and succeed."""
        earlier = sorted(task.task_id for task in self._stages_among(self.get_flat_relatives(upstream=True)))
        if not earlier:
            return
        with store.read() as tables:
            is_known = tables.runs.find(self.section_id, context["run_id"]) is not None
        if not is_known and any(context["ti"].xcom_pull(task_ids=id_, key="counts") for id_ in earlier):
            raise UsageError(
                f"The store at {store} lacks what this run's earlier tasks stored. If tasks run on several"
                " machines, `[monitor] store` must be a PostgreSQL database that all of them share."
                " If the run was pruned, clear all its tasks."
            )

    def _is_checked_later(self) -> bool:
        """Whether a health check follows. A broken section then still collects, and turns red at the end."""
        later = self._stages_among(self.get_flat_relatives(upstream=False))
        return any(task.stage == Stage.HEALTH for task in later)


def record_refusal(section_id: str, context: Context, *reasons: str) -> None:
    """Stores why the run could not start, for its page."""
    from airflow_provider_monitor.store.store import Store

    findings, site = [broken(FindingKind.CONFIG, reason) for reason in reasons], section_id.partition("/")[0]
    with (
        suppress(MonitorError),  # the task's own failure matters more
        closing(Store.open(airflow_settings().store)) as store,
        store.write(site) as tables,
    ):
        tables.runs.record_refusal(section_id, context["run_id"], findings, datetime.now(UTC))


def task_failure(*messages: str) -> AirflowFailException:
    """An error that allows no retry. It is one line, since a notifier may put it in an e-mail's subject."""
    return AirflowFailException(" ".join(" ".join(messages).split()))


def _made_at(context: Context) -> datetime | None:
    """When the DAG run was made. None for a new backfill's runs, which are dated in the past."""
    dag_run = context["dag_run"]
    return None if dag_run.run_type == "backfill" and not dag_run.clear_number else dag_run.run_after


def send_health(section_id: str, level: Level) -> None:
    stats.gauge("monitor.health", int(level), tags=_tags(section_id))


def _send_metrics(section_id: str, stage: Stage, report: "StageReport") -> None:
    for word, count in report.counts.items():
        name = stats.normalize_name_for_stats(f"monitor.{stage}.{word}", log_warning=False)
        stats.incr(name, count, tags=_tags(section_id))
    if stage == Stage.HEALTH or report.is_quiet or report.is_broken:
        send_health(section_id, level_of(report.findings))


def _tags(section_id: str) -> dict[str, str]:
    return {"site": section_id.partition("/")[0], "section": section_id}
