"""`airflow monitor ...`: the `monitor` command with Airflow's settings and connections, and `backfill`."""

import json
import os
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

from airflow.cli.cli_config import ActionCommand, Arg, CLICommand

if TYPE_CHECKING:
    import typer


class _RemainingArguments(Arg):
    """Takes all that follows as it is, options and `--help` too."""

    def add_to_parser(self, parser: ArgumentParser) -> None:
        parser.prefix_chars = "\0"  # so that argparse takes nothing for an option
        super().add_to_parser(parser)


def get_cli_commands() -> list[CLICommand]:
    """The `monitor` subcommand. Every `airflow` command calls this, so it loads none of ours."""
    arguments = _RemainingArguments(("arguments",), nargs="*", help=SUPPRESS)  # type: ignore[no-untyped-call]
    return [ActionCommand(name="monitor", help="Monitor news sites", func=_monitor, args=[arguments])]


def _monitor(parsed: Namespace) -> None:
    from airflow.sdk.log import configure_logging

    from airflow_provider_monitor.cli.app import app, main
    from airflow_provider_monitor.config.deployment import adopt
    from airflow_provider_monitor.hooks.settings import AirflowDeployment

    configure_logging(log_level="WARNING", output=sys.stderr)  # Airflow logs to stdout, where our results go
    # As `airflow connections` does. Without it, connections in Airflow's database are not found.
    os.environ["_AIRFLOW_PROCESS_CONTEXT"] = "server"
    adopt(AirflowDeployment())
    _add_backfill(app)
    main(parsed.arguments)


def _add_backfill(app: "typer.Typer") -> None:
    import typer

    from airflow_provider_monitor.cli.arguments import Until

    @app.command()
    def backfill(
        site: Annotated[str, typer.Argument(help="The site's folder name.")],
        since: Annotated[str, typer.Option(metavar="DAY", help="The first day, such as 2027-01-01.")],
        until: Until = None,
    ) -> None:
        """Trigger one run with `since` and `until` for every section of a site."""
        _backfill_site(site, since, until)


def _backfill_site(site: str, since: str, until: str | None) -> None:
    from airflow.api.client import get_current_api_client
    from airflow.models import DagModel
    from airflow.utils.session import create_session
    from sqlalchemy import select

    from airflow_provider_monitor.config.section import dag_id_of
    from airflow_provider_monitor.model.errors import UsageError
    from airflow_provider_monitor.model.time import Days

    Days.parse(since, until, datetime.now(UTC), "UTC")
    of_site = DagModel.dag_id.startswith(dag_id_of(f"{site}/"), autoescape=True)
    with create_session() as session:
        query = select(DagModel.dag_id, DagModel.is_paused).where(of_site, ~DagModel.is_stale)
        dags = session.execute(query.order_by(DagModel.dag_id)).all()
    if not dags:
        raise UsageError(f"Airflow has no section of the site `{site}`")
    for dag_id, is_paused in dags:
        get_current_api_client().trigger_dag(dag_id=dag_id, conf=json.dumps({"since": since, "until": until}))
        print(f"{dag_id}: triggered" + (", and waits until the DAG is unpaused" if is_paused else ""))
