"""A DAG written without the factory: it fills a link pool, renders its pages and delivers them.

Trigger it with the addresses of some stories of the demo newspaper.
"""

from pathlib import Path

from airflow.sdk import DAG, Param, task

from airflow_provider_monitor import operators
from airflow_provider_monitor.config.settings import configs_folder

SECTION = configs_folder(Path(__file__).parent.parent / "section_configs") / "demo" / "local.yaml"

with DAG(
    "monitor_by_hand",
    params={"stories": Param([], type="array", description="Addresses of articles, one a line.")},
    tags=["monitor"],
    doc_md=__doc__,
    is_paused_upon_creation=False,
):

    @task
    def collect_tips(params):
        operators.add_to_pool("tips", params["stories"])

    (
        collect_tips()
        >> operators.RenderPagesOperator(task_id="render", section=SECTION, link_pool="tips")
        >> operators.FilterContentOperator(task_id="filter_content", section=SECTION)
        >> operators.FilterGalleryOperator(task_id="filter_gallery", section=SECTION)
        >> operators.DedupOperator(task_id="dedup", section=SECTION)
        >> operators.EmitOperator(task_id="emit", section=SECTION)
    )
