"""Arguments that several commands take."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from airflow_provider_monitor.model.errors import UsageError

if TYPE_CHECKING:
    from airflow_provider_monitor.config.loader import Fleet


class Strategy(StrEnum):
    AUTO = "auto"
    HTTP = "http"
    BROWSER = "browser"


StrategyOption = Annotated[Strategy, Option(help="Pin how pages are requested.")]
Config = Annotated[Path, Argument(metavar="CONFIG", help="A section's YAML file.")]
Paths = Annotated[list[Path], Argument(metavar="PATH...", help="Section files, or folders of them.")]
SavedAt = Annotated[
    datetime | None,
    Option(
        formats=["%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%dT%H:%M%z"],
        metavar="TIME",
        help="When --input was saved, as in 2027-01-04T09:30Z. Relative dates count from it. Default: now.",
    ),
]
Input = Annotated[
    Path | None, Option("--input", metavar="FILE", help="Read this saved page, and request nothing.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON, one value a line.")]
Tags = Annotated[
    list[str] | None, Option("--tag", metavar="TAG", help="Only sections with this tag. May be repeated.")
]
Since = Annotated[
    str | None, Option(metavar="DAY", help="The first day, such as 2027-01-01, in the section's zone.")
]
Until = Annotated[str | None, Option(metavar="DAY", help="The last day, included. Today if left out.")]


def require_sections(fleet: "Fleet", paths: Paths) -> None:
    if not (fleet.sections or fleet.broken):
        raise UsageError(f"there is no section file in {', '.join(map(str, paths))}")
