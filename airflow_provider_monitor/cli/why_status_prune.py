"""Commands that look at the store, or tidy it. None of them creates one."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from airflow_provider_monitor.cli.arguments import AsJson
from airflow_provider_monitor.cli.output import BROKEN, format_time, say, show, show_json, show_table
from airflow_provider_monitor.config.settings import KEEP_PAGES_DAYS, Settings

if TYPE_CHECKING:
    from airflow_provider_monitor.store.queries.sections import SectionStatus

app = Typer()


@app.command()
def why(url: Annotated[str, Argument(metavar="URL")], as_json: AsJson = False) -> None:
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
    show(f"{found.url}\n{found.state}: {found.reason}")
    for difference in found.ignored:
        show(f"Ignored {difference}")
    if found.similar:
        show("\nThese have other parameters, and may be other stories:")
    for other in found.similar:
        show(f"  {other.url} ({other.state} in {other.section})")
    for placement in found.placements:
        due = f", due again {format_time(placement.due_at)}" if placement.due_at else ""
        show(f"\nIn {placement.section} ({placement.state}{due}):")
        for event in (event for event in found.history if event.section == placement.section):
            show(f"  {format_time(event.at)}  {event.stage:<14}  {event.text}")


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
    raise Exit(BROKEN if fleet and fleet[0].level == Level.BROKEN else 0)


@app.command()
def prune(
    days: Annotated[int, Option(min=0, help="Keep the pages and runs of this many days.")] = KEEP_PAGES_DAYS,
    document_days: Annotated[int | None, Option(min=0, help="Also drop the text of older documents.")] = None,
    compact_days: Annotated[int | None, Option(min=1, help="Gzip older JSON Lines, a file a day.")] = None,
    as_json: AsJson = False,
) -> None:
    """Remove old pages and merge small files. What stops a repeat delivery is never removed."""
    from airflow_provider_monitor.pipeline.compaction import compact
    from airflow_provider_monitor.store import retention

    settings = Settings.from_environment()
    removed = {**retention.prune(settings, days, document_days), **compact(settings, compact_days)}
    if as_json:
        show_json(removed)
    else:
        show("Removed " + ", ".join(f"{count} {what}" for what, count in removed.items()))


def _show_fleet(fleet: "list[SectionStatus]") -> None:
    rows = []
    for each in fleet:
        times = format_time(each.checked_at), format_time(each.news_at)
        rows.append((each.section, each.level.name.lower(), *times, each.waiting, each.quarantined))
    show_table(("Section", "Health", "Last check", "Last new story", "Waiting", "Quarantined"), rows)
    for each in fleet:
        if each.findings:
            show(f"\n{each.section}")
        for finding in each.findings:
            show(f"  {finding.kind}: {finding.message}")
