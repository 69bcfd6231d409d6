"""Importing this loads what every task needs, so that tasks forked from this process find it ready.

That loading is most of the cost of a poll that finds nothing. Libraries that only some sections use stay out.
"""

import pkgutil
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from pydantic import BaseModel

from airflow_provider_monitor import pipeline
from airflow_provider_monitor.config.block import Block
from airflow_provider_monitor.config.loader import parse_section
from airflow_provider_monitor.config.settings import configs_folder
from airflow_provider_monitor.factory import build_dag
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.record import Record

_ALSO = (
    "airflow.dag_processing.bundles.local",
    "airflow.version",
    "airflow_provider_monitor.operators.task_log",
    "fsspec.implementations.local",
    "jinja2.ext",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
    "warcio",
)
_SAMPLE = "url: https://example.com/\nschedule: 15m\nfilters: {title: [a.story]}"


def _build(model: type[BaseModel]) -> None:
    """Builds the validators of a model and its subclasses, which they put off for the CLI's sake."""
    model.model_rebuild()
    for subclass in model.__subclasses__():
        _build(subclass)


for _name in (
    *(found.name for found in pkgutil.walk_packages(pipeline.__path__, f"{pipeline.__name__}.")),
    *_ALSO,
):
    import_module(_name)
_build(Block)
_build(Record)
with suppress(ImportError):  # an optional extra
    import_module("psycopg2.extras")
with suppress(UsageError):  # a task reports it
    configs_folder(Path())  # which parses airflow.cfg
# Each task builds its DAG and checks its parameters. The first time, that loads and compiles much.
build_dag(parse_section(_SAMPLE, Path("site/section.yaml"))).params.validate()
