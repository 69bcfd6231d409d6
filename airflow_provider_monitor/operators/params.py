"""The parameters of a DAG run, and the `RunParams` that the stages get from them."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from airflow.sdk import Context, Param
from airflow.sdk.definitions.timetables.assets import AssetTriggeredTimetable

from airflow_provider_monitor.config.fetching import Strategy
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.model.time import Days

if TYPE_CHECKING:
    from airflow_provider_monitor.pipeline.run import RunParams


def dag_params(config: SectionConfig) -> dict[str, Param]:
    day: dict[str, Any] = {"type": ["null", "string"], "format": "date"}
    lines: dict[str, Any] = {"type": ["null", "array", "string"]}
    switch: dict[str, Any] = {"type": "boolean"}
    about_variable = "Values for this variable of the link pools, one a line."
    return {name: Param(None, description=about_variable, **lines) for name in config.pool_variables} | {
        "since": Param(None, description=f"Backfill from this day, in {config.timezone}.", **day),
        "until": Param(None, description="The last day to backfill, included. Today if empty.", **day),
        "urls": Param(None, description="Articles to add by hand, one a line.", **lines),
        "replay": Param(False, description="Run today's filters over stored pages.", **switch),
        "retry": Param(False, description="Try failed and quarantined links now.", **switch),
        "refetch": Param(False, description="Request known links again, or those of these days.", **switch),
        "refetch_only": Param(
            None, description="Only links with these states or flags, one a line.", **lines
        ),
    }


def run_params_of(context: Context, config: SectionConfig, strategy: Strategy | None) -> "RunParams":
    from airflow_provider_monitor.pipeline.run import RunParams

    dag_run = context["dag_run"]
    params = {**context["params"], **(dag_run.conf or {})}
    urls = _lines(params.get("urls"))
    days = Days.parse(params.get("since"), params.get("until"), datetime.now(UTC), config.timezone)
    in_series = dag_run.run_type == "backfill"  # not by its id, which a reprocessed run keeps
    start, end = context.get("data_interval_start"), context.get("data_interval_end")
    if in_series and start and end and not (days or urls):
        days = Days.covering(start, end, config.timezone)
    # The factory's DAGs say so by their schedule, and so does one that is written by hand.
    has_watcher = bool(config.watch) and isinstance(context["dag"].timetable, AssetTriggeredTimetable)
    asked_by_watcher = has_watcher and dag_run.run_type == "asset_triggered"
    return RunParams(
        days=days,
        in_series=in_series,
        urls=urls,
        replay=bool(params.get("replay")),
        retry=bool(params.get("retry")),
        refetch=bool(params.get("refetch")),
        refetch_only=_lines(params.get("refetch_only")),
        scheduled=dag_run.run_type == "scheduled" or asked_by_watcher,
        has_watcher=has_watcher,
        asked_by_watcher=asked_by_watcher,
        strategy=strategy,
        variables={name: values for name in config.pool_variables if (values := _lines(params.get(name)))},
    )


def _lines(value: Any) -> list[str]:
    listed = value if isinstance(value, list) else [] if value is None else str(value).splitlines()
    return [line for item in listed if (line := str(item).strip())]
