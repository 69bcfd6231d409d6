"""Gathers the commands, and turns errors into exit statuses."""

import gc
import logging
from collections.abc import Sequence
from typing import Annotated

from typer import Exit, Option, Typer

from airflow_provider_monitor import __version__
from airflow_provider_monitor.cli import (
    alerts,
    capture,
    check,
    demo,
    discover,
    init,
    rename_forget,
    run,
    search,
    why_status_prune,
)
from airflow_provider_monitor.cli.output import BROKEN, WRONG_CALL, say
from airflow_provider_monitor.model.errors import ConfigError, MonitorError, UsageError

app = Typer(
    name="monitor",
    help="Monitor news sites: write a section, run it, and ask the ledger what became of a link.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (run, check, discover, capture, search, alerts, why_status_prune, rename_forget, init, demo):
    app.add_typer(commands.app)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(__version__)
        raise Exit


@app.callback()
def _options(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    gc.set_threshold(50_000)  # imports and pages make many objects and few cycles
    # Ctrl-C may cancel a connection just as it opens, which asyncio then logs as a fault.
    logging.getLogger("asyncio").addFilter(lambda record: "_sock_connect_cb" not in record.getMessage())
    try:
        app(arguments, prog_name="monitor")
    except MonitorError as error:
        say(str(error) if isinstance(error, ConfigError) else f"Error: {error}")
        raise SystemExit(WRONG_CALL if isinstance(error, UsageError) else BROKEN) from None
    finally:
        gc.freeze()  # spares the interpreter a last search through all that was imported
