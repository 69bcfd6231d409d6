"""The Airflow plugin. The scheduler and every task import it, so it loads nothing heavy."""

from airflow.plugins_manager import AirflowPlugin

from airflow_provider_monitor.timetable import SpreadTimetable
from airflow_provider_monitor.ui.mounting import APPS, VIEWS


class MonitorPlugin(AirflowPlugin):
    name = "monitor"
    fastapi_apps = APPS
    external_views = VIEWS
    timetables = [SpreadTimetable]  # noqa: RUF012 (Airflow reads a list from the class)
