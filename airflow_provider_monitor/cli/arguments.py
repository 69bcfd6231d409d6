"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Config = Annotated[Path, Argument(metavar="CONFIG", help="A section's YAML file.")]
Paths = Annotated[list[Path], Argument(metavar="PATH...", help="Section files, or folders of them.")]
Input = Annotated[
    Path | None, Option("--input", metavar="FILE", help="Read this saved page, and request nothing.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON, one value a line.")]
Since = Annotated[
    str | None, Option(metavar="DAY", help="The first day, such as 2027-01-01, in the section's zone.")
]
Until = Annotated[str | None, Option(metavar="DAY", help="The last day, included. Today if left out.")]
