"""Removes old pages from the archive, once a day."""

from airflow.sdk import DAG

from airflow_provider_monitor.operators import PruneOperator

with DAG(
    "monitor_maintenance",
    schedule="17 3 * * *",
    tags=["monitor"],
    doc_md=__doc__,
    is_paused_upon_creation=False,
):
    PruneOperator(task_id="prune", days=30)
