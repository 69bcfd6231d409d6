"""Lists broken section files under Airflow's import errors.

An import error stops every DAG of its file, so this file has none.
"""

from pathlib import Path

from airflow_provider_monitor.factory import raise_config_errors

raise_config_errors(Path(__file__).parent.parent / "section_configs")
