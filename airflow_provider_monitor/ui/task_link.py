"""The button on a task that leads to its stage on the Run page."""

from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from airflow.sdk import BaseOperatorLink, conf

from airflow_provider_monitor.config.loader import section_id_at
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.ui.mounting import NAV_ROUTE, PREFIX

if TYPE_CHECKING:
    from airflow.sdk.types import TaskInstanceKey


class RunPageLink(BaseOperatorLink):
    name = "Monitor: this run"

    def get_link(self, operator: Any, *, ti_key: "TaskInstanceKey") -> str:
        section = operator.section
        section_id = section.id if isinstance(section, Section) else section_id_at(Path(section))
        base = urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/")
        page = f"{base}{PREFIX}/sections/{section_id}/run?name={quote(ti_key.run_id)}#{operator.stage}"
        return f"{base}/plugin/{NAV_ROUTE}{page}"  # Airflow opens the rest of this path in the plugin's frame
