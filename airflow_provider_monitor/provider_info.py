"""What Airflow reads when it discovers the provider. Every process imports this, so it stays light."""

from typing import Any

_PACKAGE = "airflow_provider_monitor"


def get_provider_info() -> dict[str, Any]:
    return {
        "package-name": "airflow-provider-monitor",
        "name": "Monitor",
        "description": "Media monitoring: one DAG for each section of a news site.",
        "operators": [
            {
                "integration-name": "Monitor",
                "python-modules": [f"{_PACKAGE}.operators.stages", f"{_PACKAGE}.operators.upkeep"],
            }
        ],
        "cli": [f"{_PACKAGE}.airflow_cli.get_cli_commands"],
    }
