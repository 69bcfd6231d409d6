"""Link pools in XCom. Each is kept under its name, and any task may read it or add to it."""

from collections.abc import Iterable
from typing import Any

from airflow.sdk import Context, get_current_context

from airflow_provider_monitor.model.pool import LinkPool


def pull_pool(name: str, context: Context | None = None) -> LinkPool:
    """The pool as the nearest upstream task left it. Where branches meet, their pools are joined."""
    context = context or get_current_context()
    pool, asked = LinkPool(), set[str]()
    tasks = list(context["task"].upstream_list)
    for task in tasks:
        if task.task_id not in asked:
            asked.add(task.task_id)
            records = _records(context["ti"].xcom_pull(task_ids=task.task_id, key=name))
            pool.extend(url for record in records for url in record["urls"])
            tasks += [] if records else task.upstream_list
    return pool


def push_pool(name: str, urls: Iterable[str], context: Context | None = None) -> LinkPool:
    """Makes these URLs the pool, for the tasks downstream."""
    pool = urls if isinstance(urls, LinkPool) else LinkPool(urls)
    (context or get_current_context())["ti"].xcom_push(
        key=name, value={"count": len(pool), "urls": list(pool)}
    )
    return pool


def add_to_pool(name: str, urls: Iterable[str], context: Context | None = None) -> LinkPool:
    """Adds to what this task, or else the tasks upstream, put in the pool."""
    context = context or get_current_context()
    ti = context["ti"]
    # Airflow logs an error for a named index that has no value yet, so only a mapped task names one.
    index: dict[str, Any] = {} if ti.map_index in (None, -1) else {"map_indexes": ti.map_index}
    own = _records(ti.xcom_pull(task_ids=ti.task_id, key=name, **index))
    return push_pool(name, [*(own[0]["urls"] if own else pull_pool(name, context)), *urls], context)


def _records(value: Any) -> list[dict[str, Any]]:
    """A mapped task gives a list of values, but a bare one if it had a single instance."""
    return [value] if isinstance(value, dict) else [record for record in value or () if record]
