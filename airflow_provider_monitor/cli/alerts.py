"""The commands `alerts backfill` and `report`, and the alerts' part of other commands."""

from collections.abc import Sequence
from datetime import UTC, datetime, time
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

from typer import Argument, Exit, Option, Typer

from airflow_provider_monitor.cli.arguments import AsJson, Until
from airflow_provider_monitor.cli.output import (
    WRONG_CALL,
    format_time,
    report,
    say,
    show,
    show_json,
    show_verbatim,
)
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.time import parse_day

if TYPE_CHECKING:
    from airflow_provider_monitor.store.queries.alerts import DocumentMatch
    from airflow_provider_monitor.store.queries.link_history import LinkHistory
    from airflow_provider_monitor.store.store import Store

app = Typer()
alerts = Typer(help="Work with the alerts in `_alerts`.", no_args_is_help=True)
app.add_typer(alerts, name="alerts")

_Name = Annotated[str, Argument(metavar="NAME", help="The alert: its file's name without `.yaml`.")]
_Since = Annotated[str, Option(metavar="DAY", help="The first day, such as 2027-01-01.")]


class Format(StrEnum):
    HTML = "html"
    CSV = "csv"
    TEXT = "text"


@alerts.command()
def backfill(name: _Name, since: _Since, until: Until = None, as_json: AsJson = False) -> None:
    """Run an alert over the stored documents of those days, and deliver what it has not had."""
    from airflow_provider_monitor.model.states import Count
    from airflow_provider_monitor.pipeline.alerts import commands
    from airflow_provider_monitor.pipeline.alerts.sending import MatchSender
    from airflow_provider_monitor.pipeline.run import Observer
    from airflow_provider_monitor.store.store import Store

    first, last = parse_day(since, "UTC"), parse_day(until, "UTC") if until else None
    settings = Settings.from_environment()
    store = Store.open(settings.store, create=False)
    counts = commands.backfill(commands.alert_named(name, store, settings), first, last, store)
    MatchSender(store, settings, Observer(), datetime.now(UTC)).send_all(only=name)
    if as_json:
        show_json({"alert": name, **counts})
    else:
        show(f"{name}: {counts[Count.MATCHES]} new matches, and {counts[Count.KNOWN]} that it had already")
    if pruned := counts[commands.PRUNED]:
        say(f"Documents of those days that were not searched, since their text has been pruned: {pruned:,}")
    raise Exit(report_alerts(store, only=name))


@app.command("report")
def write_report(
    name: _Name,
    since: _Since,
    format_: Annotated[
        Format, Option("--format", case_sensitive=False, help="HTML is fit for e-mail.")
    ] = Format.HTML,
) -> None:
    """Print the stories that an alert has matched since a day, with reprints under their original."""
    from airflow_provider_monitor.pipeline.alerts.commands import alert_named
    from airflow_provider_monitor.pipeline.alerts.report import Report
    from airflow_provider_monitor.store.store import Store

    settings = Settings.from_environment()
    store = Store.open(settings.store, create=False)
    alert = alert_named(name, store, settings)
    day = parse_day(since, alert.time_zone)
    start = datetime.combine(day, time.min, ZoneInfo(alert.time_zone) if day.year > 1 else UTC)
    with store.read() as tables:
        found = Report(name, f"since {day}", alert.time_zone, tables.matches.clippings(name, since=start))
    show_verbatim(getattr(found, format_)())
    say(f"{found.summary}{f'; {found.pruned} more have been pruned' * bool(found.pruned)}")
    raise Exit(report_alerts(store, only=name) & WRONG_CALL)  # a failing sink takes nothing from the report


def report_alerts(store: "Store", only: str | None = None) -> int:
    """Prints the alerts' findings. Returns `WRONG_CALL` for a mistake in a file, and `BROKEN` for a sink."""
    from airflow_provider_monitor.store.queries.alerts import alert_statuses

    with store.connection() as db:
        statuses = [each for each in alert_statuses(db) if only in (None, each.alert.name)]
    status = max([report(each.findings, f"alert {each.alert.name}") for each in statuses], default=0)
    return WRONG_CALL if any(each.alert.issues and not each.alert.removed_at for each in statuses) else status


def show_matches(matches: Sequence["DocumentMatch"]) -> None:
    if matches:
        show("\nAlerts that it matched:")
    for each in matches:
        what = f"{each.kind}, revision {each.revision}{', removed' * each.is_removed}"
        state = "delivered" if each.is_delivered else "waiting"
        show(f"  {format_time(each.at)}  {each.name}  {what}: {state}")


def show_explanation(name: str, story: "LinkHistory", store: "Store", *, as_json: bool) -> None:
    from airflow_provider_monitor.pipeline.alerts.commands import alert_named, explain_alert

    found = explain_alert(alert_named(name, store, Settings.from_environment()), story, store)
    if as_json:
        show_json(found)
    else:
        show(f"{story.url}\n{'matched' if found.matched else 'did not match'} the alert {name}")
        for reason in found.reasons:
            show(f"  {reason}")
        show_matches([each for each in story.alerts if each.name == name])
    report_alerts(store, only=name)
