"""Keeps documents out of a home folder that the store's other machines cannot see.

The first run that will write there leaves a file in it. A home folder without that file is another one.
"""

import socket
from contextlib import suppress

from airflow_provider_monitor.model.errors import SinkError
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.sinks.places import is_in_home
from airflow_provider_monitor.store.store import Tables

_MARK = "shared-home"


def mark_home(run: Run, tables: Tables) -> None:
    if _sinks_to_share(run) and tables.sections.note_first_mark(_MARK, socket.gethostname()):
        with suppress(OSError):  # `emit` reports it, and the other sinks go on
            run.settings.home.mkdir(parents=True, exist_ok=True)
            (run.settings.home / _MARK).touch()


def require_shared_home(run: Run, sink: str) -> None:
    mark = run.settings.home / _MARK
    if sink in _sinks_to_share(run) and not mark.exists():
        with run.store.read() as tables:
            machine = tables.sections.marked_on(_MARK)
        raise SinkError(
            f"{run.settings.home} is not the home folder that a run used on {machine}, so other machines"
            " would not see the documents. Name a sink that all can reach, or mount one home folder on all"
            f" and create the file {mark} in it"
        )


def _sinks_to_share(run: Run) -> set[str]:
    if run.settings.has_embedded_store:  # whoever sees that store sees the folder
        return set()
    return {sink.id for place, sink in run.routes if is_in_home(place, run.settings.home)}
