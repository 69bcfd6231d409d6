"""The commands that write whole sites: `discover` and `import`."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from airflow_provider_monitor.cli.arguments import Input, Strategy, StrategyOption
from airflow_provider_monitor.cli.output import BROKEN, say, show_table
from airflow_provider_monitor.model.errors import UsageError

if TYPE_CHECKING:
    from airflow_provider_monitor.capture.discover.site import Limits, SiteDraft

app = Typer()

_MAX_REQUESTS = 400
_INTO = Option(metavar="FOLDER", help="The folder of configs. Each site gets a folder in it.")
_Delay = Annotated[
    float, Option(min=0, max=3600, help="Seconds between requests to a host, now and in runs.")
]
_MaxRequests = Annotated[int, Option(min=1, help="Request at most this many pages of a site.")]


@app.command()
def discover(
    url: Annotated[str, Argument(metavar="URL", help="The outlet's home page.")],
    into: Annotated[Path | None, _INTO] = None,
    name: Annotated[str | None, Option(help="The outlet's name, which also names its folder.")] = None,
    saved: Input = None,
    strategy: StrategyOption = Strategy.AUTO,
    delay: _Delay = 1,
    max_requests: _MaxRequests = _MAX_REQUESTS,
) -> None:
    """Find an outlet's sections, and write a file for each. No file is overwritten."""
    from airflow_provider_monitor.capture.discover import site as discovery
    from airflow_provider_monitor.capture.discover.folders import SiteFolders
    from airflow_provider_monitor.capture.discover.outlets import Outlet

    outlet = Outlet(url.strip(), name).checked()
    if saved:
        found = discovery.saved_candidates(outlet.spellings[0], saved)
        show_table(
            ("URL", "Label", "Found in", "Left out as"), ((c.url, c.label, c.source, c.reason) for c in found)
        )
        return
    if into is None:
        raise UsageError("name the folder of configs, as in `--into section_configs`")
    sites = SiteFolders(into)
    site = sites.for_outlet(outlet)
    draft = discovery.discover(outlet, site, _limits(strategy, delay, max_requests), say)
    draft.write(site, sites)
    _report(draft, site.path)


@app.command("import")
def import_(
    file: Annotated[Path, Argument(metavar="FILE", help="A CSV or Excel file with a column of home pages.")],
    into: Annotated[Path, _INTO],
    jobs: Annotated[int, Option(min=1, max=64, help="Discover this many outlets at once.")] = 8,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the rows as they are read, and request nothing.")
    ] = False,
    strategy: StrategyOption = Strategy.AUTO,
    delay: _Delay = 1,
    max_requests: _MaxRequests = _MAX_REQUESTS,
) -> None:
    """Discover each outlet of a spreadsheet. Stop it at any time, and run it again to go on."""
    from airflow_provider_monitor.capture.discover.outlets import read_outlets

    outlets = read_outlets(file)
    if dry_run:
        rows = ((o.url, o.name, ", ".join(o.tags), o.language, o.timezone, o.problem) for o in outlets)
        show_table(("URL", "Name", "Tags", "Language", "Time zone", "Problem"), rows)
        raise Exit(BROKEN if any(outlet.problem for outlet in outlets) else 0)

    from airflow_provider_monitor.capture.discover.batch import Verdict, import_outlets

    results = {}
    with closing(import_outlets(outlets, into, _limits(strategy, delay, max_requests), jobs)) as coming:
        for result in coming:
            results[result.outlet] = result
            say(f"{len(results)}/{len(outlets)} {result.outlet.url}: {result.verdict}")
    ordered = sorted(map(results.__getitem__, outlets), key=lambda each: list(Verdict).index(each.verdict))
    show_table(
        ("Result", "Site", "Sections", "URL", "In the file", "Reason"),
        ((r.verdict, r.site, r.sections, r.outlet.url, r.outlet.place, " ".join(r.reasons)) for r in ordered),
    )
    counts = Counter(result.verdict for result in ordered)
    say(", ".join(f"{verdict}: {counts[verdict]}" for verdict in Verdict).capitalize())
    raise Exit(BROKEN if counts[Verdict.FAILED] else 0)


def _limits(strategy: Strategy, delay: float, max_requests: int) -> "Limits":
    from airflow_provider_monitor.capture.discover.site import Limits
    from airflow_provider_monitor.config.fetching import Fetch

    return Limits(Fetch.model_validate({"strategy": strategy.value, "delay": delay}), max_requests)


def _report(draft: "SiteDraft", folder: Path) -> None:
    for candidate in draft.left_out:
        say(f"Left out {candidate.url}: {candidate.reason}")
    if draft.sections:
        rows = ((folder / f"{each.stem}.yaml", each.headlines, each.url) for each in draft.sections)
        show_table(("New file", "Stories", "URL"), rows)
    else:
        say(f"There is no new section for {folder}.")
    for line in (*draft.notes, draft.coverage, *(f"Check: {doubt}" for doubt in draft.doubts)):
        say(str(line))
