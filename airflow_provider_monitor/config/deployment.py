"""The one way by which the core learns Airflow's `[monitor]` options and its connections.

The deployment is global to the process, like the environment. The default one reads what can be read without
Airflow. A process that has Airflow calls `adopt` with one that asks Airflow.
"""

import configparser
import os
from functools import lru_cache
from pathlib import Path

from airflow_provider_monitor.config.connection import Connection
from airflow_provider_monitor.model.errors import UsageError

REDACTED = "***"
SHORTEST_SECRET = 5  # hiding `es` or `yes` would garble every message
_ASK_AIRFLOW = "run this as `airflow monitor ...`"


class Deployment:
    """Reads Airflow's environment variables and airflow.cfg. Raises for what only Airflow can resolve."""

    def option(self, name: str) -> str | None:
        for indirect in (f"{name}_cmd", f"{name}_secret"):
            if _airflow_option("monitor", indirect):
                raise UsageError(f"only Airflow can follow `[monitor] {indirect}`; {_ASK_AIRFLOW}")
        value = _airflow_option("monitor", name)
        if value and name == "store_conn_id" and _airflow_option("secrets", "backend"):
            # Airflow asks such a backend first, so a variable of that name may not be what the DAGs get.
            raise UsageError(f"the store's connection may be in Airflow's secrets backend; {_ASK_AIRFLOW}")
        return value

    def connection(self, id_: str) -> Connection:
        variable = f"AIRFLOW_CONN_{id_.upper()}"
        if text := os.environ.get(variable):
            return Connection.parse(id_, text)
        raise UsageError(
            f"plain `monitor` cannot see the connection `{id_}` in Airflow; {_ASK_AIRFLOW}, or set {variable}"
        )


_current = Deployment()
_secrets: set[str] = set()


def adopt(deployment: Deployment) -> None:
    global _current
    _current = deployment


def option(name: str) -> str | None:
    return _current.option(name)


def connection(id_: str) -> Connection:
    found = _current.connection(id_)
    _secrets.update(secret for secret in found.secrets if len(secret) >= SHORTEST_SECRET)
    return found


def redact(message: object) -> str:
    """The message without the secrets of any connection that this process has looked up."""
    text = str(message)
    for secret in sorted(_secrets.copy(), key=len, reverse=True):
        text = text.replace(secret, REDACTED)
    return text


def airflow_home() -> Path:
    return Path(_expanded(os.environ.get("AIRFLOW_HOME") or "~/airflow")).absolute()


def _airflow_option(section: str, name: str) -> str | None:
    value = os.environ.get(f"AIRFLOW__{section}__{name}".upper())
    if value is None:
        file = Path(_expanded(os.environ.get("AIRFLOW_CONFIG") or str(airflow_home() / "airflow.cfg")))
        try:
            text = file.read_text(encoding="utf-8") if file.exists() else ""
            value = _parse(text).get(section, name, fallback="")
        except (OSError, ValueError, configparser.Error) as error:  # its text may quote a password
            raise UsageError(
                f"{file} may name the DAGs' store, but cannot be read ({type(error).__name__})"
            ) from None
    return _expanded(value) or None


@lru_cache(maxsize=1)
def _parse(text: str) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(strict=False)
    parser.read_string(text)
    return parser


def _expanded(value: str) -> str:
    return os.path.expanduser(os.path.expandvars(value))  # noqa: PTH111 - a Path would mangle a URL
