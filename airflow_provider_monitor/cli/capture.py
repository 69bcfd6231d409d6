"""The commands that write a config: `capture`, `migrate` and `repair`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from airflow_provider_monitor.cli.arguments import Config, Input, SavedAt, Strategy, StrategyOption
from airflow_provider_monitor.cli.output import BROKEN, say, show_verbatim
from airflow_provider_monitor.model.errors import FetchError, UsageError

if TYPE_CHECKING:
    from airflow_provider_monitor.capture.samples import SamplePages
    from airflow_provider_monitor.config.section import Section

app = Typer()


@app.command()
def capture(
    url: Annotated[str, Argument(metavar="URL", help="A listing, a feed or a sitemap.")],
    saved: Input = None,
    saved_at: SavedAt = None,
    strategy: StrategyOption = Strategy.AUTO,
    items_selector: Annotated[str | None, Option(metavar="CSS", help="The stories' cards.")] = None,
    limit: Annotated[int, Option(min=0, help="Sample at most this many articles.")] = 16,
    max_requests: Annotated[int | None, Option(min=1, help="Request at most this many pages.")] = None,
    max_redirects: Annotated[int | None, Option(min=0, help="Follow at most this many for a page.")] = None,
    explain: Annotated[bool, Option("--explain", help="Give the whole report, as JSON on stderr.")] = False,
) -> None:
    """Draft a section's YAML from its listing and a few of its articles."""
    from airflow_provider_monitor.capture import section
    from airflow_provider_monitor.config.fetching import Fetch

    drafted = section.capture(
        url,
        saved=saved,
        saved_at=saved_at,
        fetch=Fetch.model_validate({"strategy": strategy.value}),
        items_selector=items_selector,
        limit=limit,
        max_requests=max_requests,
        max_redirects=max_redirects,
    )
    show_verbatim(drafted.text)
    say(drafted.report.model_dump_json(indent=2) if explain else "\n".join(drafted.report.summary()))


@app.command()
def migrate(
    config: Config,
    saved: Annotated[
        list[Path] | None,
        Option("--input", metavar="FILE", help="Compare on this listing or article alone. May be repeated."),
    ] = None,
) -> None:
    """Print the config with CSS in place of each regex filter that CSS can match exactly."""
    from airflow_provider_monitor.capture import migrate as migration
    from airflow_provider_monitor.capture.samples import saved_samples
    from airflow_provider_monitor.config.loader import load_draft

    section = load_draft(config)
    if not migration.regex_filters(section):
        say("The section has no regex filter.")
        show_verbatim(section.source)
        return
    pages = saved_samples(section, saved) if saved else _stored_samples(section)
    if not (saved or (pages.listings and pages.articles)):
        pages = _with_live_samples(section, pages)
    result = migration.migrate(section, pages)
    show_verbatim(result.text)
    say("\n".join(result.notes))


@app.command()
def repair(config: Config) -> None:
    """Print the config with new rules in place of those that a redesign broke."""
    from airflow_provider_monitor.capture.repair import repair_from
    from airflow_provider_monitor.config.loader import load_draft

    section = load_draft(config)
    pages = _stored_samples(section)
    try:  # stored pages may be older than the redesign, or too few
        pages = _with_live_samples(section, pages)
    except FetchError as error:
        if not pages.listings:
            raise
        say(f"Judging by stored pages alone. {error}")
    result = repair_from(section, pages)
    show_verbatim(result.text)
    say("\n".join(result.evidence))
    raise Exit(BROKEN if result.has_failed else 0)


def _stored_samples(section: "Section") -> "SamplePages":
    from airflow_provider_monitor.capture.samples import SamplePages, stored_samples
    from airflow_provider_monitor.config.settings import Settings
    from airflow_provider_monitor.store.archive import Archive
    from airflow_provider_monitor.store.store import Store

    settings = Settings.from_environment()
    try:
        store = Store.open(settings.store, create=False)
    except UsageError as error:
        say(f"No stored pages: {error}.")
        return SamplePages()
    with closing(store):
        return stored_samples(section, store, Archive(settings.archive))


def _with_live_samples(section: "Section", stored: "SamplePages") -> "SamplePages":
    from airflow_provider_monitor.capture.repair.live_samples import with_live_samples

    say(f"Reading {section.url[0]} and some of its articles.")
    notes: list[str] = []
    pages = with_live_samples(section, stored, notes)
    for note in notes:
        say(note)
    return pages
