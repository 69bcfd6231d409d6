"""The commands that fetch and deliver: `run`, `add` and `audit`."""

from datetime import UTC, datetime
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from airflow_provider_monitor.cli.arguments import AsJson, Config, Paths, Since, Until, require_sections
from airflow_provider_monitor.cli.output import WRONG_CALL, report, say, show_json, show_table
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.time import Days

app = Typer()


@app.command()
def run(
    paths: Paths,
    since: Since = None,
    until: Until = None,
    replay: Annotated[bool, Option("--replay", help="Run today's filters over stored pages.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what a replay would change.")] = False,
    retry: Annotated[bool, Option("--retry", help="Try failed and quarantined links now.")] = False,
    refetch: Annotated[bool, Option("--refetch", help="Request known links again.")] = False,
    state: Annotated[
        list[str] | None, Option("--state", metavar="STATE", help="Refetch only links in this state.")
    ] = None,
    flag: Annotated[
        list[str] | None, Option("--flag", metavar="FLAG", help="Refetch only stories with this flag.")
    ] = None,
    param: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="Fill a pool's variable.")] = None,
    jobs: Annotated[int, Option("--jobs", "-j", min=1, help="Work on this many sites at once.")] = 8,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Say what becomes of each link.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run sections once. With --since, backfill those days."""
    from airflow_provider_monitor.cli.run_summary import run_all, show_differences
    from airflow_provider_monitor.config.loader import load_fleet
    from airflow_provider_monitor.config.section import Section
    from airflow_provider_monitor.pipeline.run import RunParams

    def params(section: Section) -> RunParams:
        return RunParams(
            days=Days.parse(since, until, datetime.now(UTC), section.timezone),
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
        show_differences(fleet.sections, params, as_json=as_json)
    elif fleet.sections:
        status = run_all(fleet.sections, params, as_json=as_json, verbose=verbose, jobs=jobs)
    raise Exit(WRONG_CALL if fleet.broken else status)


@app.command()
def add(
    config: Config,
    urls: Annotated[list[str], Argument(metavar="URL...", help="The articles' addresses.")],
    as_json: AsJson = False,
) -> None:
    """Put missed articles through a section's pipeline."""
    from airflow_provider_monitor.cli.run_summary import run_all
    from airflow_provider_monitor.config.loader import load_section
    from airflow_provider_monitor.pipeline.run import RunParams

    section = load_section(config)
    raise Exit(run_all([section], lambda _: RunParams(urls=urls), as_json=as_json, verbose=True))


@app.command()
def audit(
    config: Config,
    collect: Annotated[bool, Option("--collect", help="Fetch and deliver what was missed.")] = False,
    since: Since = None,
    until: Until = None,
    as_json: AsJson = False,
) -> None:
    """List what the site's feed, sitemap or listing has and we did not deliver."""
    from airflow_provider_monitor.cli.run_summary import run_all
    from airflow_provider_monitor.config.loader import load_section
    from airflow_provider_monitor.config.settings import Settings
    from airflow_provider_monitor.pipeline.run import RunParams
    from airflow_provider_monitor.pipeline.run_kinds.audit import audit as audit_section
    from airflow_provider_monitor.store.store import Store

    section = load_section(config)
    days = Days.parse(since, until, datetime.now(UTC), section.timezone)
    found = audit_section(section, Store.open(Settings.from_environment().store, create=collect), days)
    missed = [miss for miss in found.missing if miss.can_be_collected]
    if as_json:
        for miss in missed:
            show_json(miss)
    elif missed:
        rows = ((miss.url, miss.state, miss.reason, miss.seen_in) for miss in missed)
        show_table(("URL", "State", "Reason", "Seen in"), rows)
    excluded = len(found.missing) - len(missed)
    say(f"{found.checked} stories checked: {len(missed)} missed, {excluded} excluded on purpose")
    status = report(found.findings)
    if collect and missed:
        urls = [miss.url for miss in missed]
        status = max(status, run_all([section], lambda _: RunParams(urls=urls), as_json=as_json))
    raise Exit(status)


def _variables(pairs: list[str]) -> dict[str, list[str]]:
    """The values of each name in the `--param` pairs."""
    variables: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise UsageError(f"--param takes NAME=VALUE, not `{pair}`")
        variables.setdefault(name, []).append(value)
    return variables
