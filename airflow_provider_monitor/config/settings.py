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

_SIGNPOST = "store-is-elsewhere"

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
        """For a command, whose shell may lack the variables that Airflow was started with."""
        settings = cls.configured()
        if settings.has_embedded_store and (signpost := settings.home / _SIGNPOST).exists():
            raise UsageError(
                "Airflow's tasks use a store that no setting here names; set MONITOR_STORE or "
                f"`[monitor] store_conn_id` as it is set for them. If that is over, remove {signpost}"
            )
        return settings

    @classmethod
    def configured(cls) -> Self:
        default = cls.at(_folder("home") or airflow_home() / "monitor")
        return cls(default.home, _store() or default.store, _setting("archive") or default.archive)

    @classmethod
    def at(cls, home: Path) -> Self:
        return cls(home, store=f"sqlite:///{home / 'monitor.db'}", archive=str(home / "archive"))

    def leave_signpost(self) -> None:
        """Lets commands on this machine know whether the home folder's own store is the one in use."""
        signpost = self.home / _SIGNPOST
        with suppress(OSError):  # a worker's disk may be read-only
            if self.has_embedded_store:
                signpost.unlink(missing_ok=True)
            elif not signpost.exists():
                self.home.mkdir(parents=True, exist_ok=True)
                signpost.touch()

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
    own, airflows = os.environ.get(variable), deployment.option(name)
    if own and airflows and own != airflows:
        _warn_of_override(variable, name)
    return own or airflows


def _warn_of_override(variable: str, option: str) -> None:
    log.warning("%s overrides `[monitor] %s`, which tasks without that variable use", variable, option)


def _folder(name: str) -> Path | None:
    value = _setting(name)
    return Path(value).expanduser().absolute() if value else None
