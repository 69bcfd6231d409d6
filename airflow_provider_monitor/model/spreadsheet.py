"""CSV that a spreadsheet opens as it is meant."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@")
_LONGEST_CELL = 32_767
_CUT = " … [cut to fit a spreadsheet; JSON Lines has the whole text]"


def csv_lines(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    yield "\ufeff" + _row(columns)  # without the mark, Excel does not read UTF-8
    yield from (_row(map(_cell, row)) for row in rows)


def _row(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()


def _cell(value: Any) -> object:
    """The value for a CSV cell. An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False) if value else ""
    if not isinstance(value, str):
        return value
    text = f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value
    units = text.encode("utf-16-le")  # which is what Excel counts
    if len(units) <= 2 * _LONGEST_CELL:
        return text
    return units[: 2 * (_LONGEST_CELL - len(_CUT))].decode("utf-16-le", errors="ignore") + _CUT
