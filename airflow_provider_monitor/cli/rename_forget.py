"""The commands that rename and erase what has been collected."""

import sys
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from airflow_provider_monitor.cli.output import BROKEN, say, show
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.errors import UsageError

if TYPE_CHECKING:
    from airflow_provider_monitor.pipeline.upkeep.forget import Erasure

app = Typer()


@app.command()
def rename(
    old: Annotated[str, Argument(metavar="OLD", help="A site, or site/section.")],
    new: Annotated[str, Argument(metavar="NEW", help="Its new name.")],
) -> None:
    """Move a site or a section, with its files and its history. Documents keep their ids."""
    from airflow_provider_monitor.pipeline.upkeep import rename as renaming
    from airflow_provider_monitor.store.store import Store

    settings = Settings.from_environment()
    with closing(Store.open(settings.store, create=False)) as store:
        show("\n".join(renaming.rename(old, new, settings, store)))


@app.command()
def forget(
    name: Annotated[str, Argument(metavar="URL|SITE", help="A story's address, or a site's name.")],
    yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Erase a story or a site from the store, the archive and the sinks that can delete."""
    from airflow_provider_monitor.pipeline.upkeep.forget import Erasure
    from airflow_provider_monitor.store.store import Store

    settings = Settings.from_environment()
    with closing(Store.open(settings.store, create=False)) as store:
        erasure = Erasure(name, settings, store)
        _describe(erasure)
        if not yes:
            _confirm()
            erasure = Erasure(name, settings, store)  # runs have gone on meanwhile
        failures, remains = erasure.carry_out()
    show("Erased from the store and the archive." if failures else "Erased.")
    if remains:
        show(f"Deleted bytes remain in {remains}.")
    for failure in failures:
        say(f"Not erased from {failure}. Run this command again when that is over.")
    raise Exit(BROKEN if failures else 0)


def _describe(erasure: "Erasure") -> None:
    stories = erasure.stories
    show(f"To erase, in {', '.join(stories.sections)}:")
    show(f"  links: {len(stories.link_ids):,}\n  documents: {len(stories.document_ids):,}")
    show(f"  archived pages: {len(erasure.pages):,}")
    _show_list("The story's addresses:", erasure.urls)
    _show_list("To delete the documents from:", [sink.id for sink in erasure.erasing_sinks])
    _show_list("These have the text too, and cannot be changed:", list(erasure.out_of_reach()))
    _show_list("Other copies of the story, which are not erased:", erasure.reprints)
    show("Addresses and hashes are kept, so that nothing is collected again.")
    show("Backups, Airflow's logs and saved reports are not changed.")
    if erasure.is_still_polled:
        show(f"The site's new stories are collected until you remove the folder `{stories.site}`.")


def _show_list(heading: str, lines: list[str]) -> None:
    if lines:
        show("\n  ".join([heading, *lines]))


def _confirm() -> None:
    say("This cannot be undone. Go on? [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise UsageError("nothing was erased; answer `y`, or give --yes")
