"""One Airflow DAG for each file in section_configs/<site>/."""

from pathlib import Path

from airflow_provider_monitor.factory import build_dags

globals().update(build_dags(Path(__file__).parent.parent / "section_configs"))
