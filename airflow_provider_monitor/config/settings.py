"""Where things are kept. The CLI and the DAGs read the same settings, so they see the same store."""

import logging
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from airflow_provider_monitor.config import deployment
from airflow_provider_monitor.config.deployment import airflow_home
from airflow_provider_monitor.model.errors import UsageError

KEEP_PAGES_DAYS = 30

_MARKER = "store-is-elsewhere"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    home: Path
    store: str = field(repr=False)
    """A SQL URL, which may hold a password."""
    archive: str
    """An fsspec URL. `s3://lake@bucket/pages` uses the connection `lake`."""

    @classmethod
    def from_environment(cls) -> Self:
        """The settings for a command. Raises if Airflow's tasks use a store that this shell does not name."""
        settings = cls.configured()
        if settings.has_embedded_store and (marker := settings.home / _MARKER).exists():
            raise UsageError(
                "Airflow's tasks use a store that no setting here names; set MONITOR_STORE or "
                f"`[monitor] store_conn_id` as it is set for them. If that is over, remove {marker}"
            )
        return settings

    @classmethod
    def configured(cls) -> Self:
        default = cls.at(_folder("home") or airflow_home() / "monitor")
        return cls(default.home, _store() or default.store, _setting("archive") or default.archive)

    @classmethod
    def at(cls, home: Path) -> Self:
        return cls(home, store=f"sqlite:///{home / 'monitor.db'}", archive=str(home / "archive"))

    def update_store_marker(self) -> None:
        """Records, for commands on this machine, whether the store in use is the home folder's own."""
        marker = self.home / _MARKER
        with suppress(OSError):  # a worker's disk may be read-only
            if self.has_embedded_store:
                marker.unlink(missing_ok=True)
            elif not marker.exists():
                self.home.mkdir(parents=True, exist_ok=True)
                marker.touch()

    @property
    def has_embedded_store(self) -> bool:
        return self.store == self.at(self.home).store


def configs_folder(default: Path) -> Path:
    return _folder("configs") or default


def _store() -> str | None:
    connection_id = deployment.option("store_conn_id")
    if not connection_id:
        return _setting("store")
    if deployment.option("store"):
        raise UsageError("`[monitor] store` and `store_conn_id` both name a store; keep one")
    if own := os.environ.get("MONITOR_STORE"):
        _warn_of_override("MONITOR_STORE", "store_conn_id")
    return own or deployment.connection(connection_id).sql_url


def _setting(name: str) -> str | None:
    variable = f"MONITOR_{name.upper()}"
    own, from_airflow = os.environ.get(variable), deployment.option(name)
    if own and from_airflow and own != from_airflow:
        _warn_of_override(variable, name)
    return own or from_airflow


def _warn_of_override(variable: str, option: str) -> None:
    log.warning("%s overrides `[monitor] %s`, which tasks without that variable use", variable, option)


def _folder(name: str) -> Path | None:
    value = _setting(name)
    return Path(value).expanduser().absolute() if value else None
