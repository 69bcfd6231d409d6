"""Makes one DAG for each section file, one for each alert's digest, and one that looks after the alerts."""

import gc
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from airflow.sdk import (
    DAG,
    AssetOrTimeSchedule,
    CronTriggerTimetable,
    chain,
    get_parsing_context,
)

from airflow_provider_monitor import operators
from airflow_provider_monitor.config.alert import ALERTS_DAG_ID, ALERTS_FOLDER, DIGEST_DAG_PREFIX
from airflow_provider_monitor.config.alert_files import (
    alert_paths,
    alerts_folder_of,
    has_alerts,
    load_alerts,
    read_alerts,
)
from airflow_provider_monitor.config.loader import files_named, section_id_at
from airflow_provider_monitor.config.section import Section, dag_id_of, section_id_of, stages_of
from airflow_provider_monitor.config.settings import configs_folder
from airflow_provider_monitor.config.values import BROKEN_CONFIG_TAG
from airflow_provider_monitor.model.errors import ConfigError
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.operators.maintenance import BrokenConfigOperator
from airflow_provider_monitor.operators.params import dag_params
from airflow_provider_monitor.shards import Shard, is_in, load_digests, load_only, load_shard
from airflow_provider_monitor.timetable import CronTimetable, SpreadTimetable
from airflow_provider_monitor.triggers.listings import listings_asset

# Fixed, since a moving date would make a new DAG version on every parse.
_START_DATE = datetime(2000, 1, 1, tzinfo=UTC)
_DEFAULT_ARGS = {
    "owner": "monitor",
    "retries": 1,
    "retry_delay": timedelta(seconds=10),
    "weight_rule": "upstream",  # else a story is not delivered while any other run waits to begin
}
_OPERATORS = (
    operators.FetchListingOperator,
    operators.FilterTitlesOperator,
    operators.AssignGroupsOperator,
    operators.FetchArticlesOperator,
    operators.FilterContentOperator,
    operators.FilterGalleryOperator,
    operators.DedupOperator,
    operators.MatchAlertsOperator,
    operators.EmitOperator,
    operators.CheckHealthOperator,
)

_BROKEN_HEADING = "### This section is not polled until its file is mended\n\n"
_ALERTS_DOCS = """\
Retries the alerts' failing sinks and lets mended alerts catch up, even while no section runs.
It fails while an alert's file has a mistake, or its sink or digest is failing.
"""
_HOW_TO = """\
### Trigger it with

| Parameter | To |
|---|---|
| `since`, `until` | Backfill those days in one run. |
| `urls` | Add missed articles. |
| `replay` | Run today's filters over stored pages, with no request. |
| `retry` | Try failed and quarantined links now. |

Airflow's own **Backfill** works too: each run collects the whole days that its interval touches, in {zone}.
Airflow skips dates that already have a run, as every date that was polled does. To collect those again,
choose **All Runs** (`--reprocess-behavior completed`), or use `since` and `until`.
"""


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    # All that we build stays alive, and searching it for garbage takes a fifth of the time.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_garbage_collection()
def build_dags(
    folder: Path | str, *, default_args: Mapping[str, Any] | None = None, shard: Shard = (0, 1)
) -> dict[str, DAG]:
    """DAGs by id, for `globals().update`. MONITOR_CONFIGS, if set, replaces `folder`.

    :param default_args: for every task, such as `on_failure_callback` with a notifier.
    :param shard: `(index, count)`, to spread a large fleet over several DAG files; see `shard_of`.
    """
    root, running = configs_folder(Path(folder)), get_parsing_context().dag_id
    fleet = load_only(running, root, shard) if running else load_shard(root, shard)
    broken = [
        _broken_dag(path, error, default_args)
        for path, error in fleet.broken.items()
        if section_id_of(dag_id_of(section_id_at(path)))
    ]
    with_alerts = has_alerts(root / ALERTS_FOLDER)
    sections = [build_dag(section, default_args, with_alerts=with_alerts) for section in fleet.sections]
    of_alerts = _alert_dags(root / ALERTS_FOLDER, default_args, shard, running) if with_alerts else ()
    return {dag.dag_id: dag for dag in (*broken, *sections, *of_alerts)}


def raise_config_errors(folder: Path | str, *, shard: Shard = (0, 1)) -> None:
    """Shows every mistake as an import error. That stops a file's DAGs, so call it in a file with none."""
    root = configs_folder(Path(folder))
    files = read_alerts(path for path in alert_paths(root) if is_in(shard, path.stem))
    if issues := load_shard(root, shard).issues + load_alerts(files, [root / ALERTS_FOLDER])[1]:
        raise ConfigError(*issues)


def build_dag(
    section: Section, default_args: Mapping[str, Any] | None = None, *, with_alerts: bool | None = None
) -> DAG:
    """`with_alerts` adds the task `match_alerts`. By default it is there if the fleet has alerts."""
    with_alerts = has_alerts(alerts_folder_of(section.path)) if with_alerts is None else with_alerts
    dag = _section_dag(
        section.id,
        default_args,
        schedule=_schedule(section),
        description=section.name or section.url[0],
        doc_md=_section_docs(section),
        is_paused_upon_creation=section.paused,
    )
    dag.tags |= set(section.tags)
    # Until Airflow next parses the file, it still starts a task that an edit has made needless.
    wanted = {*stages_of(section, has_alerts=with_alerts), get_parsing_context().task_id}
    kinds = [kind for kind in _OPERATORS if kind.stage in wanted]
    tasks = [kind(task_id=kind.stage.value, section=section, dag=dag) for kind in kinds]
    for task in tasks:
        task.operator_extra_links = ()  # the plugin's StageLink replaces it
    chain(*tasks)
    # Last, or each task gets its own copy, which Airflow validates whenever it serialises the DAG.
    dag.params.update(dag_params(section))
    return dag


def _broken_dag(path: Path, error: ConfigError, default_args: Mapping[str, Any] | None) -> DAG:
    """The DAG of a section whose config does not load: one task, which fails with the issues."""
    section_id, issues = section_id_at(path), list(map(str, error.issues))
    dag = _section_dag(
        section_id,
        default_args,
        schedule=_timetable(section_id, timedelta(minutes=15), "UTC"),
        description="Its config is broken",
        doc_md=_BROKEN_HEADING + _fenced("\n".join(issues), "text"),
        is_paused_upon_creation=_says_paused(path),
    )
    dag.tags.add(BROKEN_CONFIG_TAG)
    # Until Airflow next parses the file, it starts the tasks that the section had.
    task_id = get_parsing_context().task_id or Stage.HEALTH.value
    BrokenConfigOperator(task_id=task_id, path=path, issues=issues, dag=dag)
    return dag


def _alert_dags(
    folder: Path, default_args: Mapping[str, Any] | None, shard: Shard, running: str | None
) -> Iterator[DAG]:
    # With a start date, a new digest would be sent at once, for the time that has just passed.
    common: dict[str, Any] = {"default_args": default_args, "is_paused_upon_creation": False}
    if is_in(shard, ALERTS_DAG_ID):
        dag = _dag(ALERTS_DAG_ID, "alerts", schedule=timedelta(minutes=5), doc_md=_ALERTS_DOCS, **common)
        operators.CheckAlertsOperator(task_id="check_alerts", folder=folder, dag=dag)
        yield dag
    for alert in load_digests(folder, shard, running):
        digest = alert.digest
        assert digest
        when = digest.schedule
        schedule = (
            when if isinstance(when, timedelta) else CronTriggerTimetable(when, timezone=digest.timezone)
        )
        description = f"Mails the report of the alert {alert.name}"
        dag = _dag(
            DIGEST_DAG_PREFIX + alert.name, "digest", schedule=schedule, description=description, **common
        )
        operators.SendDigestOperator(
            task_id="send_digest", alert=alert.name, digest=digest, folder=folder, dag=dag
        )
        yield dag


def _section_dag(section_id: str, default_args: Mapping[str, Any] | None, **options: Any) -> DAG:
    site = section_id.partition("/")[0]
    return _dag(dag_id_of(section_id), site, default_args, start_date=_START_DATE, **options)


def _dag(dag_id: str, tag: str, default_args: Mapping[str, Any] | None, **options: Any) -> DAG:
    return DAG(
        dag_id,
        catchup=False,
        max_active_runs=1,
        tags={"monitor", tag},
        default_args=_DEFAULT_ARGS | dict(default_args or {}),
        auto_register=False,
        **options,
    )


def _schedule(section: Section) -> Any:
    timetable = _timetable(section.id, section.schedule, section.timezone)
    if not section.watch:
        return timetable
    assets = [listings_asset(section)]
    return AssetOrTimeSchedule(timetable=timetable, assets=assets) if timetable else assets


def _timetable(section_id: str, schedule: timedelta | str | None, zone: str) -> Any:
    if isinstance(schedule, timedelta):
        return SpreadTimetable.of(section_id, schedule, zone)
    return schedule and CronTimetable(schedule, zone)


def _says_paused(path: Path) -> bool:
    """Whether a broken config says `paused`. Airflow reads that only when it first sees a DAG."""
    files = [*files_named(path.parent, path.stem), *files_named(path.parent, "_site")]
    said = (
        re.search(rb"(?im)^paused: *(\w+)", file.read_bytes()) for file in files if os.access(file, os.R_OK)
    )
    return next((found[1].lower() in (b"true", b"yes", b"on") for found in said if found), False)


def _section_docs(section: Section) -> str:
    parts = [f"### {section.path.name}", _fenced(section.source, "yaml")]
    if section.site_source:
        parts += ["### The site's defaults", _fenced(section.site_source, "yaml")]
    return "\n\n".join([*parts, _HOW_TO.format(zone=section.timezone)])


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
