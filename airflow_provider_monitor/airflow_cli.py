"""`airflow monitor ...`: the commands that need Airflow."""

import json
from argparse import Namespace
from datetime import UTC, datetime

from airflow.cli.cli_config import ActionCommand, Arg, CLICommand, GroupCommand


def get_cli_commands() -> list[CLICommand]:
    backfill = ActionCommand(
        name="backfill",
        help="Trigger one run with `since` and `until` for every section of a site",
        func=backfill_site,
        args=(
            Arg(("site",), help="The site's folder name"),
            Arg(("--since",), help="The first day, such as 2027-01-01", required=True),
            Arg(("--until",), help="The last day, included. Today if left out"),
        ),
    )
    return [GroupCommand(name="monitor", help="Monitor news sites", subcommands=[backfill])]


def backfill_site(arguments: Namespace) -> None:
    from airflow.api.client import get_current_api_client
    from airflow.models import DagModel
    from airflow.utils.session import create_session
    from sqlalchemy import select

    from airflow_provider_monitor.config.section import dag_id_of
    from airflow_provider_monitor.model.days import Days
    from airflow_provider_monitor.model.errors import UsageError

    try:
        Days.typed(arguments.since, arguments.until, datetime.now(UTC), "UTC")
    except UsageError as error:
        raise SystemExit(f"Error: {error}") from None
    of_site = DagModel.dag_id.startswith(dag_id_of(f"{arguments.site}/"), autoescape=True)
    with create_session() as session:
        query = select(DagModel.dag_id, DagModel.is_paused).where(of_site, ~DagModel.is_stale)
        dags = session.execute(query.order_by(DagModel.dag_id)).all()
    if not dags:
        raise SystemExit(f"Error: Airflow has no section of the site `{arguments.site}`")
    for dag_id, is_paused in dags:
        conf = json.dumps({"since": arguments.since, "until": arguments.until})
        get_current_api_client().trigger_dag(dag_id=dag_id, conf=conf)
        print(f"{dag_id}: triggered" + (", and waits until the DAG is unpaused" if is_paused else ""))
