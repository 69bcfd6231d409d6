"""Commands that look at the store, or tidy it. None of them creates one."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from airflow_provider_monitor.cli.arguments import AsJson
from airflow_provider_monitor.cli.output import (
    BROKEN,
    format_time,
    printable,
    say,
    show,
    show_json,
    show_table,
)
from airflow_provider_monitor.config.settings import KEEP_PAGES_DAYS, Settings

if TYPE_CHECKING:
    from airflow_provider_monitor.store.queries.sections import SectionStatus

app = typer.Typer()


@app.command()
def why(url: Annotated[str, typer.Argument(metavar="URL")], as_json: AsJson = False) -> None:
    """Say what became of a link, and why."""
    from airflow_provider_monitor.store.queries.link_history import link_history
    from airflow_provider_monitor.store.store import Store

    store = Store.open(Settings.from_environment().store, create=False)
    with store.connection() as db:
        found = link_history(db, url)
    if not found.placements:
        say(f"Looked in {store}")
    if as_json:
        show_json(found)
        return
    show(printable(f"{found.url}\n{found.state}: {found.reason}"))
    for difference in found.ignored:
        show(printable(f"Ignored {difference}"))
    if found.similar:
        show("\nThese have other parameters, and may be other stories:")
    for other in found.similar:
        show(printable(f"  {other.url} ({other.state} in {other.section})"))
    for placement in found.placements:
        due = f", due again {format_time(placement.due_at)}" if placement.due_at else ""
        show(f"\nIn {placement.section} ({placement.state}{due}):")
        for event in (event for event in found.history if event.section == placement.section):
            show(printable(f"  {format_time(event.at)}  {event.stage:<14}  {event.text}"))


@app.command()
def status(as_json: AsJson = False) -> None:
    """List the health of all sections, worst first."""
    from airflow_provider_monitor.model.health import Level
    from airflow_provider_monitor.store.queries.sections import fleet_status
    from airflow_provider_monitor.store.store import Store

    store = Store.open(Settings.from_environment().store, create=False)
    with store.connection() as db:
        fleet = fleet_status(db, datetime.now(UTC))
    say(f"{len(fleet)} sections in {store}")
    if as_json:
        for each in fleet:
            findings = [vars(finding) | {"level": finding.level.name.lower()} for finding in each.findings]
            show_json(vars(each) | {"level": each.level.name.lower(), "findings": findings})
    else:
        _show_fleet(fleet)
    raise typer.Exit(BROKEN if fleet and fleet[0].level == Level.BROKEN else 0)


@app.command()
def prune(
    days: Annotated[
        int, typer.Option(min=0, help="Keep the pages and runs of this many days.")
    ] = KEEP_PAGES_DAYS,
    document_days: Annotated[
        int | None, typer.Option(min=0, help="Also drop the text of older documents.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Remove old pages. What stops a repeat delivery is never removed."""
    from airflow_provider_monitor.store import retention

    removed = retention.prune(Settings.from_environment(), days, document_days)
    if as_json:
        show_json(removed)
    else:
        show("Removed " + ", ".join(f"{count} {what}" for what, count in removed.items()))


def _show_fleet(fleet: "list[SectionStatus]") -> None:
    rows = (
        (
            s.section,
            s.level.name.lower(),
            format_time(s.polled_at),
            format_time(s.news_at),
            s.waiting,
            s.quarantined,
        )
        for s in fleet
    )
    show_table(("Section", "Health", "Last poll", "Last new story", "Waiting", "Quarantined"), rows)
    for each in fleet:
        if each.findings:
            show(f"\n{each.section}")
        for finding in each.findings:
            show(printable(f"  {finding.kind}: {finding.message}"))
