"""Importing this loads what every task needs, so that tasks forked from this process find it ready.

It is most of the cost of a poll that finds nothing. Libraries that only some sections use stay out.
"""

import pkgutil
from importlib import import_module

from pydantic import BaseModel

from airflow_provider_monitor import pipeline
from airflow_provider_monitor.config.block import Block
from airflow_provider_monitor.model.record import Record

_ALSO = (
    "airflow_provider_monitor.factory",
    "airflow_provider_monitor.operators.task_log",
    "fsspec.implementations.local",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
    "warcio",
)


def _build(model: type[BaseModel]) -> None:
    """Our models put off building their validators, which keeps the CLI quick to start."""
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
