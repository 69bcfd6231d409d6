"""Where things are kept. The CLI and the DAGs read the same variables, so they see the same store."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

KEEP_PAGES_DAYS = 30


@dataclass(frozen=True)
class Settings:
    home: Path
    store: str
    """A SQL URL."""
    archive: str
    """An fsspec URL."""

    @classmethod
    def from_environment(cls) -> Self:
        home = _folder("MONITOR_HOME") or airflow_home() / "monitor"
        default = cls.at(home)
        return cls(
            home,
            store=os.environ.get("MONITOR_STORE") or default.store,
            archive=os.environ.get("MONITOR_ARCHIVE") or default.archive,
        )

    @classmethod
    def at(cls, home: Path) -> Self:
        return cls(home, store=f"sqlite:///{home / 'monitor.db'}", archive=str(home / "archive"))


def airflow_home() -> Path:
    return _folder("AIRFLOW_HOME") or Path.home() / "airflow"


def configs_folder(default: Path) -> Path:
    return _folder("MONITOR_CONFIGS") or default


def _folder(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None
