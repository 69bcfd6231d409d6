"""The Airflow plugin. The scheduler and every task import it, so it loads nothing heavy."""

# ruff: noqa: RUF012 (Airflow reads lists from the plugin class)

import asyncio
import threading
from importlib import import_module
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from airflow.listeners import hookimpl
from airflow.plugins_manager import AirflowPlugin

from airflow_provider_monitor.timetable import CronTimetable, SpreadTimetable
from airflow_provider_monitor.ui.mounting import NAV_ROUTE, PREFIX, RunPageLink, run_page_url

if TYPE_CHECKING:
    from airflow.sdk.types import TaskInstanceKey
    from starlette.types import Receive, Scope, Send

# Filled, since Airflow shows the same picture on the light menu and on its dark, chosen button.
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="{}" stroke="{}" stroke-width="1.8"'
    ' stroke-linecap="round" stroke-linejoin="round">'
    '<path d="M7 9H2v10a2 2 0 0 0 2 2h16a2 2 0 0 0 2-2V3H7z"/>'
    '<path fill="none" d="M7 9v9M11 8h7M11 12h7M11 16h4"/></svg>'
)


class Preloader:
    """Loads the stages in the scheduler and the DAG processor, so that the processes they fork have them."""

    @hookimpl
    def on_starting(self, component: object) -> None:
        if type(component).__name__ == "Job":  # a task calls this too, and should load only its own stage
            import_module("airflow_provider_monitor.preload")


class PauseCopier:
    """Starts a thread in the triggerer that tells the checks which DAGs are paused."""

    @hookimpl
    def on_starting(self, component: Any) -> None:
        def copy_pauses() -> None:
            if component.job_type == "TriggererJob":
                import_module("airflow_provider_monitor.triggers.pauses").keep_pauses_current()

        if type(component).__name__ == "Job":
            # By then the job has its type, and the triggerer has made its only fork.
            timer = threading.Timer(5, copy_pauses)
            timer.daemon = True
            timer.start()


class StageLink(RunPageLink):
    """The button on a section's tasks. The API server builds its URL, so a task need not store one."""

    @property
    def operators(self) -> list[Any]:  # type: ignore[override]
        from airflow_provider_monitor.operators.base import StageOperator

        return StageOperator.__subclasses__()

    def get_link(self, operator: Any, *, ti_key: "TaskInstanceKey") -> str:
        from airflow.serialization.definitions.operatorlink import XComOperatorLink

        from airflow_provider_monitor.config.section import section_id_of

        # A plugin's link hides the task's own, in DAGs that are written by hand too.
        if own := XComOperatorLink(self.name, RunPageLink().xcom_key).get_link(operator, ti_key=ti_key):  # type: ignore[arg-type]
            return own
        section_id = section_id_of(ti_key.dag_id)
        return run_page_url(section_id, ti_key.run_id, ti_key.task_id) if section_id else ""


async def _lazy_app(scope: "Scope", receive: "Receive", send: "Send") -> None:
    """The web app, imported at its first request."""
    module = await asyncio.to_thread(import_module, "airflow_provider_monitor.ui.app")
    await module.app(scope, receive, send)


def _view(destination: str, route: str, path: str, **options: Any) -> dict[str, Any]:
    return {
        "name": "Monitor",
        "destination": destination,
        "url_route": route,
        "href": f"{PREFIX[1:]}/{path}",  # relative, for an Airflow that lives under a path
        "icon": "data:image/svg+xml," + quote(_ICON.format("#fff", "#3b5675")),
        "icon_dark_mode": "data:image/svg+xml," + quote(_ICON.format("none", "#dfe5ec")),
        **options,
    }


class MonitorPlugin(AirflowPlugin):
    name = "monitor"
    fastapi_apps: list[Any] = [{"name": "Monitor", "url_prefix": PREFIX, "app": _lazy_app}]
    external_views: list[Any] = [
        _view("nav", NAV_ROUTE, "", nav_top_level=True),
        _view("dag", "monitor-section", "dags/{DAG_ID}"),
        _view("dag_run", "monitor-run", "dags/{DAG_ID}/run?name={RUN_ID}"),
    ]
    timetables = [SpreadTimetable, CronTimetable]
    operator_extra_links = [StageLink()]
    listeners = [Preloader(), PauseCopier()]
