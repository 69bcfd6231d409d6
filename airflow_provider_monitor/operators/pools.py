"""Link pools in XCom. Each is kept under its name, and any task may read it or add to it."""

from collections.abc import Callable, Iterable
from typing import Any

from airflow.sdk import Context, get_current_context

from airflow_provider_monitor.model.pool import LinkPool, PulledPool

_Pushes = dict[str, tuple[Any, LinkPool]]
"""Tasks by id, each with the pool that it pushed."""


def pull_pool(name: str, context: Context | None = None) -> LinkPool:
    """The pool as the nearest upstream task left it. Where branches meet, their pools are joined."""
    context = context or get_current_context()
    return _joined(_nearest_pools(name, context["task"], context))


def pull_with_changes(name: str, is_stage: Callable[[Any], bool], context: Context) -> PulledPool:
    """`pull_pool`, with the URLs that other tasks have added or taken out since the last stage."""
    nearest = _nearest_pools(name, context["task"], context)
    added, removed, pushes = list[str](), dict[str, str](), list(nearest.values())
    for task, pool in pushes:
        if not is_stage(task):
            earlier = _nearest_pools(name, task, context)
            before = _joined(earlier)
            added += [url for url in pool if url not in before]
            removed = {url: task.task_id for url in before if url not in pool} | removed
            pushes += earlier.values()
    urls = _joined(nearest)
    gone = {url: task_id for url, task_id in removed.items() if url not in urls}
    return PulledPool(urls, [url for url in added if url in urls], gone)


def push_pool(name: str, urls: Iterable[str], context: Context | None = None) -> LinkPool:
    """Makes these URLs the pool, for the tasks downstream."""
    pool = urls if isinstance(urls, LinkPool) else LinkPool(urls)
    context = context or get_current_context()
    context["ti"].xcom_push(key=name, value={"count": len(pool), "urls": list(pool)})
    return pool


def add_to_pool(name: str, urls: Iterable[str], context: Context | None = None) -> LinkPool:
    """Adds to what this task, or else the tasks upstream, put in the pool."""
    context = context or get_current_context()
    ti = context["ti"]
    # Airflow logs an error for a named index that has no value yet, so only a mapped task names one.
    index: dict[str, Any] = {} if ti.map_index in (None, -1) else {"map_indexes": ti.map_index}
    own = _records(ti.xcom_pull(task_ids=ti.task_id, key=name, **index))
    pool = LinkPool(own[0]["urls"]) if own else pull_pool(name, context)
    pool.extend(urls)
    return push_pool(name, pool, context)


def _nearest_pools(name: str, below: Any, context: Context) -> _Pushes:
    """The pool of the nearest task that pushed one, on each way up from the task `below`."""
    pushes, asked, tasks = _Pushes(), set[str](), list(below.upstream_list)
    for task in tasks:
        if task.task_id not in asked:
            asked.add(task.task_id)
            if records := _records(context["ti"].xcom_pull(task_ids=task.task_id, key=name)):
                pushes[task.task_id] = task, LinkPool(url for record in records for url in record["urls"])
            else:
                tasks += task.upstream_list
    replaced = {id_ for task, _ in pushes.values() for id_ in task.get_flat_relative_ids(upstream=True)}
    return {id_: push for id_, push in pushes.items() if id_ not in replaced}


def _joined(pushes: _Pushes) -> LinkPool:
    return LinkPool(url for _, pool in pushes.values() for url in pool)


def _records(value: Any) -> list[dict[str, Any]]:
    """An XCom value as a list. A mapped task gives a list, but a bare value if it had a single instance."""
    return [value] if isinstance(value, dict) else [record for record in value or () if record]
