"""The Airflow plugin. The scheduler and every task import it, so it loads nothing heavy."""

from importlib import import_module

from airflow.listeners import hookimpl
from airflow.plugins_manager import AirflowPlugin

from airflow_provider_monitor.timetable import SpreadTimetable
from airflow_provider_monitor.ui.mounting import APPS, VIEWS
from airflow_provider_monitor.ui.task_link import PollLink


class Preloader:
    @hookimpl
    def on_starting(self, component: object) -> None:
        """The scheduler forks the LocalExecutor's tasks, and the DAG processor its parsers."""
        if type(component).__name__ == "Job":  # a task calls this too, and should load only its own stage
            import_module("airflow_provider_monitor.preload")


class MonitorPlugin(AirflowPlugin):
    name = "monitor"
    fastapi_apps = APPS
    external_views = VIEWS
    timetables = [SpreadTimetable]  # noqa: RUF012 (Airflow reads a list from the class)
    operator_extra_links = [PollLink()]  # noqa: RUF012
    listeners = [Preloader()]  # noqa: RUF012
