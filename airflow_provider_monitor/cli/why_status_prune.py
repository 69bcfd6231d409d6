"""Commands that look at the store, or tidy it. None of them creates one."""

from datetime import UTC, datetime
from math import ceil
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from airflow_provider_monitor.cli.alerts import report_alerts, show_explanation, show_matches
from airflow_provider_monitor.cli.arguments import AsJson, Tags
from airflow_provider_monitor.cli.output import BROKEN, format_time, say, show, show_json, show_table
from airflow_provider_monitor.config.settings import KEEP_PAGES_DAYS, Settings
from airflow_provider_monitor.model.cost import Figures, SortKey

if TYPE_CHECKING:
    from airflow_provider_monitor.store.queries.sections import SectionStatus

app = Typer()


@app.command()
def why(
    url: Annotated[str, Argument(metavar="URL")],
    alert: Annotated[str | None, Option(metavar="NAME", help="Say why this alert did not match it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say what became of a link, and why, and which alerts it matched."""
    from airflow_provider_monitor.store.queries.link_history import link_history
    from airflow_provider_monitor.store.store import Store

    store = Store.open(Settings.from_environment().store, create=False)
    with store.connection() as db:
        found = link_history(db, url)
    if not found.placements:
        say(f"Looked in {store}")
    if alert:
        show_explanation(alert, found, store, as_json=as_json)
        return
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
    show_matches(found.alerts)
    for placement in found.placements:
        due = f", due again {format_time(placement.due_at)}" if placement.due_at else ""
        due = "; the section is removed" if placement.is_section_removed else due
        show(f"\nIn {placement.section} ({placement.state}{due}):")
        for event in (event for event in found.history if event.section == placement.section):
            show(f"  {format_time(event.at)}  {event.stage:<14}  {event.text}")


@app.command()
def status(
    sort: Annotated[SortKey | None, Option(help="Sort by a figure, and not by health.")] = None,
    tag: Tags = None,
    as_json: AsJson = False,
) -> None:
    """List the health of all sections, worst first, what each costs and gives, and any alert's problems."""
    from airflow_provider_monitor.model.health import Level
    from airflow_provider_monitor.store.queries.figures import section_figures
    from airflow_provider_monitor.store.queries.sections import fleet_status, sections_tagged
    from airflow_provider_monitor.store.store import Store

    store, now = Store.open(Settings.from_environment().store, create=False), datetime.now(UTC)
    with store.connection() as db:
        fleet = fleet_status(db, now)
        removed = [each.section for each in fleet if each.is_removed]
        if tag:
            tagged = set(sections_tagged(db, tag))
            fleet = [each for each in fleet if each.section in tagged]
        figures = section_figures(db, [each.section for each in fleet], now, stopped=removed)
    if sort:
        fleet.sort(key=lambda each: figures[each.section].rank(sort))
    say(f"{len(fleet)} sections in {store}")
    if as_json:
        for each in fleet:
            findings = [vars(finding) | {"level": finding.level.name.lower()} for finding in each.findings]
            show_json(vars(each) | vars(figures[each.section]) | {"level": each.health, "findings": findings})
    else:
        _show_fleet(fleet, figures)
    of_alerts = report_alerts(store)
    raise Exit(BROKEN if of_alerts or any(each.level == Level.BROKEN for each in fleet) else 0)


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


def _cells(figures: Figures) -> tuple[float | None, ...]:
    share, delay = figures.own_share, figures.delay_seconds
    a_day = figures.stories_a_day, round(figures.requests_a_day), round(figures.cpu_seconds_a_day, 1)
    return *a_day, None if share is None else ceil(100 * share), delay and round(delay / 60, 1)


def _show_fleet(fleet: "list[SectionStatus]", figures: dict[str, Figures]) -> None:
    rows = []
    for each in fleet:
        times = format_time(each.checked_at), format_time(each.news_at)
        counts = (each.waiting, each.quarantined, *_cells(figures[each.section]))
        rows.append((each.section, each.health, *times, *counts))
    head = ("Section", "Health", "Last check", "Last new story", "Waiting", "Quarantined")
    show_table((*head, "Stories/day", "Requests/day", "CPU s/day", "Own %", "Delay min"), rows)
    if needless := [
        each.section for each in fleet if figures[each.section].own_share == 0 and not each.is_removed
    ]:
        show(f"\nThese found no story of their own in seven days: {', '.join(needless)}")
    for each in fleet:
        if each.findings:
            show(f"\n{each.section}")
        for finding in each.findings:
            show(f"  {finding.kind}: {finding.message}")
