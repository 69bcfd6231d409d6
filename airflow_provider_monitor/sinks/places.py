"""The folder that a config's path stands for."""

import os
from pathlib import Path

from airflow_provider_monitor.config.emit import Destination
from airflow_provider_monitor.store.folder import Folder


def folder_at(target: str, home: Path) -> tuple[Folder, str]:
    """The folder, and a name for it that is the same for all its spellings."""
    target = target.removeprefix("file://").rstrip("/")
    if "://" in target:
        return Folder(target), target
    path = Path(os.path.normpath(home / Path(target).expanduser()))
    # Moving the home folder must not make it a new sink.
    return Folder(str(path)), str(path.relative_to(home) if path.is_relative_to(home) else path)


def is_in_home(destination: Destination, home: Path) -> bool:
    target = destination.atom.path if destination.atom else destination.jsonl
    return target is not None and Path(folder_at(target, home)[0].url).is_relative_to(home)
