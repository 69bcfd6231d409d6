"""Commands that fetch and deliver."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from airflow_provider_monitor.cli.arguments import AsJson, Config, Paths, Since, Until, require_sections
from airflow_provider_monitor.cli.output import BROKEN, WRONG_CALL, say, say_findings, show_json, show_table
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.time import Days

app = typer.Typer()


@app.command()
def run(
    paths: Paths,
    since: Since = None,
    until: Until = None,
    replay: Annotated[bool, typer.Option("--replay", help="Run today's filters over stored pages.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what a replay would change.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="Try failed and quarantined links now.")] = False,
    refetch: Annotated[bool, typer.Option("--refetch", help="Request known links again.")] = False,
    state: Annotated[
        list[str] | None, typer.Option("--state", metavar="STATE", help="Refetch only links in this state.")
    ] = None,
    flag: Annotated[
        list[str] | None, typer.Option("--flag", metavar="FLAG", help="Refetch only stories with this flag.")
    ] = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Fill a pool's variable.")
    ] = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Say what becomes of each link.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run sections once. With --since, backfill those days."""
    from airflow_provider_monitor.cli.run_summary import run_all
    from airflow_provider_monitor.config.loader import load_fleet
    from airflow_provider_monitor.config.section import Section
    from airflow_provider_monitor.pipeline.run import RunParams

    def params(section: Section) -> RunParams:
        days = Days.parse(since, until, datetime.now(UTC), section.timezone)
        return RunParams(
            days=days,
            replay=replay,
            retry=retry,
            refetch=refetch,
            refetch_only=[*(state or ()), *(flag or ())],
            variables=_variables(param or []),
        )

    if dry_run and not replay:
        raise UsageError("--dry-run goes with --replay; `monitor preview` shows what a poll would find")
    fleet, status = load_fleet(paths), 0
    for issue in fleet.issues:
        say(str(issue))
    require_sections(fleet, paths)
    if fleet.sections and dry_run:
        from airflow_provider_monitor.cli.run_summary import show_differences

        show_differences(fleet.sections, params, as_json=as_json)
    elif fleet.sections:
        status = run_all(fleet.sections, params, as_json=as_json, verbose=verbose)
    raise typer.Exit(WRONG_CALL if fleet.broken else status)


@app.command()
def add(
    config: Config,
    urls: Annotated[list[str], typer.Argument(metavar="URL...", help="The articles' addresses.")],
    as_json: AsJson = False,
) -> None:
    """Put missed articles through a section's pipeline."""
    from airflow_provider_monitor.cli.run_summary import run_all
    from airflow_provider_monitor.config.loader import load_section
    from airflow_provider_monitor.pipeline.run import RunParams

    raise typer.Exit(
        run_all([load_section(config)], lambda _: RunParams(urls=urls), as_json=as_json, verbose=True)
    )


@app.command()
def audit(
    config: Config,
    collect: Annotated[bool, typer.Option("--collect", help="Fetch and deliver what was missed.")] = False,
    since: Since = None,
    until: Until = None,
    as_json: AsJson = False,
) -> None:
    """List what the site's feed, sitemap or listing has and we did not deliver."""
    from airflow_provider_monitor.cli.run_summary import run_all
    from airflow_provider_monitor.config.loader import load_section
    from airflow_provider_monitor.config.settings import Settings
    from airflow_provider_monitor.model.health import Level, level_of
    from airflow_provider_monitor.pipeline.commands.audit import audit as audit_section
    from airflow_provider_monitor.pipeline.run import RunParams
    from airflow_provider_monitor.store.store import Store

    section = load_section(config)
    days = Days.parse(since, until, datetime.now(UTC), section.timezone)
    found = audit_section(section, Store.open(Settings.from_environment().store, create=collect), days)
    missed = [miss for miss in found.missing if miss.can_be_collected]
    if as_json:
        for miss in missed:
            show_json(miss)
    elif missed:
        show_table(
            ("URL", "State", "Reason", "Seen in"), ((m.url, m.state, m.reason, m.seen_in) for m in missed)
        )
    excluded = len(found.missing) - len(missed)
    say(f"{found.checked} stories checked: {len(missed)} missed, {excluded} excluded on purpose")
    say_findings(found.findings)
    status = BROKEN if level_of(found.findings) == Level.BROKEN else 0
    if collect and missed:
        status |= run_all([section], lambda _: RunParams(urls=[miss.url for miss in missed]), as_json=as_json)
    raise typer.Exit(status)


def _variables(pairs: list[str]) -> dict[str, list[str]]:
    variables: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise UsageError(f"--param takes NAME=VALUE, not `{pair}`")
        variables.setdefault(name, []).append(value)
    return variables
