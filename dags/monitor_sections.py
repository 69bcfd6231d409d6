"""One Airflow DAG for each file in section_configs/<site>/.

Airflow limits the time for parsing a file. So the numbered files beside this one each run it for a share of
the sections, and what you change here holds for all.
"""

from pathlib import Path

from airflow_provider_monitor.factory import build_dags
from airflow_provider_monitor.shards import shard_of

shard = shard_of(globals().get("DAG_FILE", __file__))
dags = build_dags(Path(__file__).parent.parent / "section_configs", shard=shard)
globals().update(dags)
