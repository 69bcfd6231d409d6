"""Removes old pages from the archive and merges small files, once a day."""

from airflow.sdk import DAG

from airflow_provider_monitor.operators import PruneOperator

with DAG(
    "monitor_maintenance",
    schedule="17 3 * * *",
    tags=["monitor"],
    doc_md=__doc__,
    is_paused_upon_creation=False,
):
    # With compact_days=30, each day's *.jsonl files then become one *.jsonl.gz. Tell their readers first.
    PruneOperator(task_id="prune", days=30, compact_days=None)
