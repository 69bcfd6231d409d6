"""A share of the Airflow DAGs of monitor_sections.py. For more shares, copy this file to the next number."""

from pathlib import Path
from runpy import run_path

sections = Path(__file__).with_name("monitor_sections.py")
globals().update(run_path(str(sections), {"DAG_FILE": __file__})["dags"])
