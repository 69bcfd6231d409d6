"""Lets the core ask Airflow for its `[monitor]` options and its connections."""

from airflow.sdk import Connection as AirflowConnection
from airflow.sdk import conf
from airflow.sdk.exceptions import AirflowNotFoundException
from airflow.sdk.log import mask_secret

from airflow_provider_monitor.config.connection import Connection
from airflow_provider_monitor.config.deployment import Deployment, adopt
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.errors import UsageError

_PARTS = ("conn_type", "host", "port", "schema", "login", "password", "extra")


class AirflowDeployment(Deployment):
    def option(self, name: str) -> str | None:
        return (conf.get("monitor", name, fallback=None) or "").strip() or None  # `_cmd` leaves a line end

    def connection(self, id_: str) -> Connection:
        try:
            stored = AirflowConnection.get(id_)
            found = Connection.of(id_, {part: getattr(stored, part) for part in _PARTS})
        except AirflowNotFoundException:
            raise UsageError(f"Airflow has no connection `{id_}`; add it under Admin > Connections") from None
        except (ValueError, TypeError):
            raise UsageError(f"the extra of the connection `{id_}` is not a JSON object") from None
        for secret in found.secrets:  # by itself Airflow masks no header or cookie
            mask_secret(secret)
        return found


def airflow_settings() -> Settings:
    """The settings of a task or of the UI. From here on, this process gets its connections from Airflow.

    A connection is looked up only when it is used, which for most tasks is never.
    """
    adopt(AirflowDeployment())
    settings = Settings.configured()
    settings.update_store_marker()
    return settings
