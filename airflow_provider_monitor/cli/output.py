"""What commands print: results to stdout (`show`), and everything else to stderr (`say`)."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict, is_dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from airflow_provider_monitor.model.health import Finding

BROKEN = 1
WRONG_CALL = 2

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def show(text: str) -> None:
    show_verbatim(f"{printable(text)}\n")


def show_verbatim(text: str) -> None:
    """Prints a file's text, as UTF-8 whatever the locale, so that a file made with `>` is right."""
    sys.stdout.buffer.write(text.removesuffix("\n").encode(errors="replace") + b"\n")
    sys.stdout.buffer.flush()


def show_json(value: object) -> None:
    from airflow_provider_monitor.sinks.jsonl import on_one_line

    show_verbatim(on_one_line(json.dumps(value, ensure_ascii=False, default=_plain)))


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints aligned columns. Nothing is wrapped or cut, so URLs can be copied and lines searched."""
    from rich.cells import cell_len

    def padded(cell: str, width: int, is_numeric: bool) -> str:
        pad = " " * (width - cell_len(cell))
        return pad + cell if is_numeric else cell + pad

    values = [list(row) for row in rows]
    cells = [header, *([printable("" if cell is None else str(cell)) for cell in row] for row in values)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    numeric = [any(isinstance(row[column], int | float) for row in values) for column in range(len(header))]
    for row in cells:
        show("  ".join(map(padded, row, widths, numeric)).rstrip())


def report(findings: Sequence["Finding"], section: str | None = None) -> int:
    """Prints the findings, and returns the exit status that they call for."""
    from airflow_provider_monitor.model.health import Level, level_of

    for finding in findings:
        say(f"{section + ': ' if section else ''}{finding.level.name.lower()}: {finding.message}")
    return BROKEN if level_of(findings) == Level.BROKEN else 0


def printable(text: str) -> str:
    """The text without control characters, by which a page could control a terminal."""
    return _CONTROL.sub("", text)


def format_time(at: datetime | None) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M:%S}" if at else "never"


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return value.model_dump(mode="json")
