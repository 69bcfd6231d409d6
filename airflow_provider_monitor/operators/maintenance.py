"""Operators that are not stages."""

from contextlib import closing
from pathlib import Path
from typing import Any

from airflow.sdk import BaseOperator, Context

from airflow_provider_monitor.config.loader import section_id_at
from airflow_provider_monitor.config.settings import KEEP_PAGES_DAYS
from airflow_provider_monitor.hooks.settings import airflow_settings
from airflow_provider_monitor.model.health import FindingKind, Level, broken
from airflow_provider_monitor.operators.base import record_refusal, send_health, task_failure


class PruneOperator(BaseOperator):
    """Does what `monitor prune` does, and finishes the work of sections whose files are gone.

    :param days: keep the pages and runs of this many days.
    :param document_days: also drop the text of documents older than this.
    :param compact_days: gzip JSON Lines that are older than this, into a file for each site and day.
    """

    def __init__(
        self,
        *,
        days: int = KEEP_PAGES_DAYS,
        document_days: int | None = None,
        compact_days: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.days = days
        self.document_days = document_days
        self.compact_days = compact_days

    def execute(self, context: Context) -> dict[str, int]:
        from airflow_provider_monitor.pipeline.compaction import compact
        from airflow_provider_monitor.pipeline.runner import finish_removed
        from airflow_provider_monitor.store.retention import prune
        from airflow_provider_monitor.store.store import Store

        settings = airflow_settings()
        with closing(Store.open(settings.store)) as store:  # on a new installation this makes the store
            stranded = finish_removed(context["run_id"], settings, store)
        removed = {**prune(settings, self.days, self.document_days), **compact(settings, self.compact_days)}
        if stranded:
            raise task_failure(*(finding.message for finding in stranded))
        return removed


class BrokenConfigOperator(BaseOperator):
    """Stands in for a section whose file cannot be loaded, so that its DAG turns red and does not vanish."""

    def __init__(self, *, path: Path, issues: list[str], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.path = path
        self.issues = issues

    def execute(self, context: Context) -> None:
        from airflow_provider_monitor.store.store import Store

        section = section_id_at(self.path)
        send_health(section, Level.BROKEN)
        site = section.partition("/")[0]
        findings = [broken(FindingKind.CONFIG, issue) for issue in self.issues]
        with closing(Store.open(airflow_settings().store)) as store, store.write(site) as tables:
            tables.sections.mark_unloadable(section, str(self.path), findings)
        record_refusal(section, context, *self.issues)
        raise task_failure("The section is not polled until its file is mended.", *self.issues)
