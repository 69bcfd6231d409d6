"""How Airflow finds the pages: their address, and the button on a task. Every process imports this."""

from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from airflow.sdk import BaseOperatorLink, conf

if TYPE_CHECKING:
    from airflow.sdk.types import TaskInstanceKey

PREFIX = "/monitor"
NAV_ROUTE = "monitor"
OPEN = "/open"


class RunPageLink(BaseOperatorLink):
    """The button that leads from a task to its stage on the Run page. Airflow keeps its URL as an XCom."""

    name = "Monitor: this run"

    def get_link(self, operator: Any, *, ti_key: "TaskInstanceKey") -> str:
        return run_page_url(operator.section_id, ti_key.run_id, operator.stage)


def run_page_url(section_id: str, run_id: str, stage: str) -> str:
    base = urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/")
    return f"{base}{PREFIX}{OPEN}/sections/{section_id}/run?name={quote(run_id)}#{stage}"
