"""Documents as the lines of a file."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.sinks.jsonl import on_one_line
from airflow_provider_monitor.store.table import chunks

_COLUMNS = tuple(Document.model_fields)
_FORMULA_STARTS = ("=", "+", "-", "@")


def in_blocks(lines: Iterable[str]) -> Iterator[str]:
    """Each piece of a streamed response costs a change of thread."""
    return map("".join, chunks(lines, 200))


def _json_lines(bodies: Iterable[str]) -> Iterator[str]:
    return (f"{on_one_line(body)}\n" for body in bodies)


def _csv_lines(bodies: Iterable[str]) -> Iterator[str]:
    yield "\ufeff" + _row(_COLUMNS)  # without the mark, Excel does not read UTF-8
    for document in map(json.loads, bodies):
        values = document | {
            "authors": "; ".join(document["authors"]),
            "flags": " ".join(document["flags"]),
            "pocket": document["pocket"] and document["pocket"]["key"],
        }
        yield _row(_cell(values.get(column)) for column in _COLUMNS)


def _row(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()


def _cell(value: Any) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False) if value else ""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value


FORMATS: dict[str, tuple[str, Callable[[Iterable[str]], Iterator[str]]]] = {
    "csv": ("text/csv; charset=utf-8", _csv_lines),
    "jsonl": ("application/jsonl; charset=utf-8", _json_lines),
}
