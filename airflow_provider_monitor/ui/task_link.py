"""The button on a task that leads to its stage on the Run page. Every Airflow process imports this."""

from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from airflow.sdk import BaseOperatorLink, conf

from airflow_provider_monitor.ui.mounting import NAV_ROUTE, PREFIX

if TYPE_CHECKING:
    from airflow.sdk.types import TaskInstanceKey


class RunPageLink(BaseOperatorLink):
    """A task works it out as it ends, and Airflow keeps it as an XCom."""

    name = "Monitor: this run"

    def get_link(self, operator: Any, *, ti_key: "TaskInstanceKey") -> str:
        return _address(operator.section_id, ti_key.run_id, operator.stage)


class PollLink(RunPageLink):
    """The API server works it out when it is asked, which spares every poll of a section's DAG a request."""

    @property
    def operators(self) -> list[Any]:  # type: ignore[override]
        from airflow_provider_monitor.operators import FetchListingOperator

        return [FetchListingOperator]

    def get_link(self, operator: Any, *, ti_key: "TaskInstanceKey") -> str:
        from airflow.serialization.definitions.operatorlink import XComOperatorLink

        from airflow_provider_monitor.config.section import section_id_of
        from airflow_provider_monitor.model.states import Stage

        # A plugin's link hides the task's own, in DAGs that are written by hand too.
        if own := XComOperatorLink(self.name, RunPageLink().xcom_key).get_link(operator, ti_key=ti_key):  # type: ignore[arg-type]
            return own
        section_id = section_id_of(ti_key.dag_id)
        return _address(section_id, ti_key.run_id, Stage.LISTING) if section_id else ""


def _address(section_id: str, run_id: str, stage: str) -> str:
    base = urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/")
    page = f"{base}{PREFIX}/sections/{section_id}/run?name={quote(run_id)}#{stage}"
    return f"{base}/plugin/{NAV_ROUTE}{page}"  # Airflow opens the rest of this path in the plugin's frame
