"""The command that starts the demo newspaper, alone or with an Airflow."""

import signal
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from airflow_provider_monitor.cli.output import say, show
from airflow_provider_monitor.config.settings import Settings

app = Typer()


@app.command()
def demo(
    dags: Annotated[Path | None, Option(help="Also start an Airflow on this folder of DAG files.")] = None,
    port: Annotated[int, Option(help="Airflow's port.")] = 8080,
) -> None:
    """Serve the demo newspaper on this computer until Ctrl-C."""
    from airflow_provider_monitor.demo.launcher import LocalAirflow
    from airflow_provider_monitor.demo.newspaper import Newspaper
    from airflow_provider_monitor.demo.server import DEFAULT_PORT, serve

    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as running:
        show(f"Demo newspaper  {running.enter_context(serve(Newspaper(), DEFAULT_PORT))}")
        if dags is None:
            threading.Event().wait()
            return
        home = Settings.from_environment().home
        say("Starting Airflow...")
        # It keeps to a folder of its own, so an Airflow that is already on this computer is left alone.
        airflow = LocalAirflow(home / "demo-airflow", dags, port, {"MONITOR_HOME": str(home)})
        running.enter_context(airflow.running())
        show(f"Airflow         {airflow.url}  (user admin, password {airflow.password})")
        show(f"Documents       {home / 'documents'}")
        show(f"Alert matches   {home / 'alerts'}")
        show(f"Logs            {airflow.home}")
        show(f"Its commands    source {airflow.write_shell_file()}")
        say("Ctrl-C stops everything.")
        for message in airflow.restarts():
            say(message)
