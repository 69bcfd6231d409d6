"""A DAG run's parameters, and the order that they give the stages."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from airflow.sdk import Context, Param

from airflow_provider_monitor.config.fetching import Strategy
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.model.time import Days

if TYPE_CHECKING:
    from airflow_provider_monitor.pipeline.run import RunParams


def dag_params(config: SectionConfig) -> dict[str, Param]:
    day: dict[str, Any] = {"type": ["null", "string"], "format": "date"}
    words: dict[str, Any] = {"type": ["null", "array", "string"]}
    variables = {
        name: Param(None, description="Values for this variable of the link pools, one a line.", **words)
        for name in config.pool_variables
    }
    return variables | {
        "since": Param(None, description=f"Backfill from this day, in {config.timezone}.", **day),
        "until": Param(None, description="The last day to backfill, included. Today if empty.", **day),
        "urls": Param(None, description="Articles to add by hand, one a line.", **words),
        "replay": Param(False, description="Run today's filters over stored pages.", type="boolean"),
        "retry": Param(False, description="Try failed and quarantined links now.", type="boolean"),
        "refetch": Param(
            False, description="Request known links again, or those of these days.", type="boolean"
        ),
        "refetch_only": Param(
            None, description="Only links with these states or flags, one a line.", **words
        ),
    }


def run_params_of(context: Context, config: SectionConfig, strategy: Strategy | None) -> "RunParams":
    from airflow_provider_monitor.pipeline.run import RunParams

    dag_run = context["dag_run"]
    params = {**context["params"], **(dag_run.conf or {})}
    urls = _words(params.get("urls"))
    days = Days.parse(params.get("since"), params.get("until"), datetime.now(UTC), config.timezone)
    in_series = dag_run.run_type == "backfill"  # not by its id, which a reprocessed run keeps
    start, end = context.get("data_interval_start"), context.get("data_interval_end")
    if in_series and start and end and not (days or urls):
        days = Days.covering(start, end, config.timezone)
    return RunParams(
        days=days,
        in_series=in_series,
        urls=urls,
        replay=bool(params.get("replay")),
        retry=bool(params.get("retry")),
        refetch=bool(params.get("refetch")),
        refetch_only=_words(params.get("refetch_only")),
        scheduled=dag_run.run_type == "scheduled",
        strategy=strategy,
        variables={name: values for name in config.pool_variables if (values := _words(params.get(name)))},
    )


def _words(value: Any) -> list[str]:
    listed = value if isinstance(value, list) else [] if value is None else str(value).splitlines()
    return [word for item in listed if (word := str(item).strip())]
