"""What Airflow reads when it discovers the provider. Every process imports this, so it stays light."""

from typing import Any

_PACKAGE = "airflow_provider_monitor"


def _option(description: str, example: str, *, sensitive: bool = False) -> dict[str, Any]:
    return {
        "description": description,
        "version_added": None,
        "type": "string",
        "example": example,
        "default": None,  # an empty one would be written to airflow.cfg, and hide `store_cmd` there
        "sensitive": sensitive,
    }


_OPTIONS = {
    "home": _option(
        "The folder of the embedded store, the page archive and the default sink.\n"
        "By default `monitor` in Airflow's home.",
        "/var/lib/monitor",
    ),
    "configs": _option("The folder of section configs.", "/opt/airflow/section_configs"),
    "store": _option(
        "The store's SQL URL. By default a SQLite file in the home folder.",
        "postgresql://monitor@db/monitor",
        sensitive=True,
    ),
    "store_conn_id": _option("A `postgres` connection to the store, in place of `store`.", "monitor_store"),
    "archive": _option(
        "The page archive's folder or fsspec URL. A name before `@` is a connection.",
        "s3://lake@bucket/pages",
    ),
}


def get_provider_info() -> dict[str, Any]:
    return {
        "package-name": "airflow-provider-monitor",
        "name": "Monitor",
        "description": "Media monitoring: one DAG for each section of a news site.",
        "operators": [
            {
                "integration-name": "Monitor",
                "python-modules": [f"{_PACKAGE}.operators.stages", f"{_PACKAGE}.operators.maintenance"],
            }
        ],
        "triggers": [{"integration-name": "Monitor", "python-modules": [f"{_PACKAGE}.triggers.listings"]}],
        "config": {
            "monitor": {
                "description": "Media monitoring. A variable such as MONITOR_HOME overrides its option.",
                "options": _OPTIONS,
            }
        },
        "extra-links": [f"{_PACKAGE}.ui.mounting.RunPageLink"],
        "cli": [f"{_PACKAGE}.airflow_cli.get_cli_commands"],
    }
