"""Reads a list of outlets from a CSV or Excel file, as spreadsheets save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Self

from charset_normalizer import from_bytes
from pydantic import ValidationError
from python_calamine import CalamineError, CalamineWorkbook, HyperlinksNotSupported, MergedCellsNotSupported

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.text import clean
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.urls import resolve

_MAX_BYTES = 10 << 20
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
_ADDRESS = re.compile(
    r"(?:https?://[^\s/?#@]+|(?:localhost|[\w-]+(?:\.[\w-]+)*\.[^\W\d][\w-]+|\d+(?:\.\d+){3})(?::\d+)?)(?:[/?#]\S*)?",
    re.IGNORECASE,
)
_ROW_IN_A_CELL = re.compile(
    r"[,;\t|].*\n(?:.*[,;\t|] ?)?(?:https?://)?[\w-]+\.[\w./:-]*\w/?(?:[,;\t|]|\r?$)", re.MULTILINE
)
# Each column's headings, in lower case and with only their letters.
_HEADINGS = {
    "url": re.compile(r"\w*urls?|(?:web|home)(?:site|page)?s?|(?:web)?address|links?|domain"),
    "name": re.compile(r"(?:outlet|site|publication)?name|outlet|publication"),
    "tags": re.compile("tags?"),
    "language": re.compile("lang(?:uage)?"),
    "timezone": re.compile("(?:time)?zone|tz"),
}


@dataclass(frozen=True)
class _Sheet:
    rows: list[list[str]]
    links: dict[tuple[int, int], str] = field(default_factory=dict)
    """The targets of its hyperlinks, by row and column."""


@dataclass(frozen=True)
class Outlet:
    url: str
    """As it was typed."""
    name: str | None = None
    tags: tuple[str, ...] = ()
    language: str | None = None
    timezone: str | None = None
    place: str = ""
    """Where its file has it, such as `row 7`."""

    @property
    def spellings(self) -> list[str]:
        """The URLs to try. An address without a scheme is tried with `https` first."""
        if not _ADDRESS.fullmatch(self.url):
            return []
        typed = (
            [self.url]
            if re.match("https?://", self.url, re.IGNORECASE)
            else [f"https://{self.url}", f"http://{self.url}"]
        )
        return list(filter(None, map(resolve, typed)))

    @property
    def problem(self) -> str | None:
        """What is wrong with its values."""
        if not self.spellings:
            return f"`{self.url}` is not a web address" if self.url else "it has no address"
        values = {
            "url": self.spellings[0],
            "tags": self.tags,
            "language": self.language,
            "timezone": self.timezone,
        }
        try:
            SectionConfig.model_validate({key: value for key, value in values.items() if value})
        except ValidationError as error:
            return error.errors()[0]["msg"].removeprefix("Value error, ")
        return None

    def checked(self) -> Self:
        if problem := self.problem:
            raise UsageError(problem)
        return self


def read_outlets(file: Path) -> list[Outlet]:
    """An outlet for each row under the header, on every sheet that has a column of addresses."""
    tables = {name: table for name, sheet in _sheets(file).items() if (table := _Table(sheet)).columns}
    tables = {name: table for name, table in tables.items() if not table.is_notes} or tables
    outlets = [
        each
        for name, table in tables.items()
        for each in table.outlets(f"{name}, " if len(tables) > 1 else "")
    ]
    if not outlets:
        raise UsageError(f"{file} has no column of web addresses; give it one with the heading `url`")
    return outlets


class _Table:
    """The part of a sheet from its header down."""

    def __init__(self, sheet: _Sheet) -> None:
        self._rows = rows = [[clean(cell) for cell in row] for row in sheet.rows]
        # A title above the header may be a word such as "Websites", but has fewer cells.
        header = max(rows, key=lambda row: (len(_headings_in(row)), sum(map(bool, row))), default=[])
        named = _headings_in(header)
        # A name or a word such as "visit" may link to the outlet. Other columns link to people or profiles.
        may_link = {*named.get("url", ()), *named.get("name", ())}
        links = {at: url for at, url in sheet.links.items() if at[1] in may_link or not may_link}
        cells = {(number, place): cell for number, row in enumerate(rows) for place, cell in enumerate(row)}
        self._urls = {at: cell for at, cell in cells.items() if _ADDRESS.fullmatch(cell)}
        self._urls |= {
            at: url for at, url in links.items() if at not in self._urls and _ADDRESS.fullmatch(url)
        }
        self.addresses = Counter(place for _, place in self._urls)
        urls = [place for place in named.get("url", ()) if self.addresses[place]] or list(self.addresses)
        self.columns = {key: places[0] for key, places in named.items() if urls}
        self._start = rows.index(header) + 1 if named else 0
        if urls:
            self.columns["url"] = max(urls, key=self.addresses.__getitem__)
        if urls and not named:  # any rows before the first address are a title, or a header in other words
            self._start = min(number for number, _ in self._urls)
        most = max(self.addresses.values(), default=0)
        self.is_notes = not named and (most < 2 or 2 * most < sum(map(any, rows[self._start :])))
        """Whether it has none of the headings, and only mentions an address here and there."""

    def outlets(self, sheet: str) -> Iterator[Outlet]:
        for number, row in enumerate(self._rows[self._start :], self._start):
            values = {
                key: row[place] for key, place in self.columns.items() if place < len(row) and row[place]
            }
            url = self._urls.get((number, self.columns["url"])) or values.get("url", "")
            is_header_again = "url" in _headings_in([url])
            if (url or values) and not is_header_again:
                language = values.get("language", "")
                yield Outlet(
                    url=url,
                    name=values.get("name"),
                    tags=tuple(filter(None, map(str.strip, re.split("[,;|]", values.get("tags", ""))))),
                    language=_language_codes().get(language.casefold(), language) or None,
                    timezone=values.get("timezone"),
                    place=f"{sheet}row {number + 1}",
                )


def _headings_in(row: list[str]) -> dict[str, list[int]]:
    """The places of the cells that name each column. Empty for a row that has an address."""
    if any(map(_ADDRESS.fullmatch, row)):
        return {}
    words = ["".join(filter(str.isalpha, cell.casefold())) for cell in row]
    found = {
        key: [place for place, word in enumerate(words) if heading.fullmatch(word)]
        for key, heading in _HEADINGS.items()
    }
    return {key: places for key, places in found.items() if places}


def _sheets(file: Path) -> dict[str, _Sheet]:
    try:
        with file.open("rb") as opened:
            data = opened.read(_MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}") from None
    if len(data) > _MAX_BYTES:
        raise UsageError(f"{file} is larger than {_MAX_BYTES >> 20} MB, the limit for a list of outlets")
    return _workbook(data, file) if data.startswith(_WORKBOOK) else {"": _Sheet(_delimited(data, file))}


def _workbook(data: bytes, file: Path) -> dict[str, _Sheet]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {name: _cells(book, name) for name in book.sheet_names}
    except CalamineError as error:
        raise UsageError(f"{file} cannot be read as a workbook: {error}") from None


def _cells(book: CalamineWorkbook, name: str) -> _Sheet:
    """A sheet's texts. A cell that is merged down, as a country is beside its outlets, counts in each row."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    rows = [
        [str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell) for cell in row]
        for row in sheet.to_python(skip_empty_area=False)
    ]
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    links: dict[tuple[int, int], str] = {}
    with suppress(HyperlinksNotSupported):  # only .xlsx has them
        for link in book.get_sheet_by_name(name, load_merged_cells=False, load_hyperlinks=True).hyperlinks:
            (top, left), (bottom, _) = link.range
            links |= {(row, left): link.target or "" for row in range(top, min(bottom + 1, len(rows)))}
    return _Sheet(rows, links)


def _delimited(data: bytes, file: Path) -> list[list[str]]:
    """The rows by the separator that gives most addresses and headings."""
    # A few accents fit several code pages equally well, and then the commonest is likeliest.
    decoded = min(
        from_bytes(data),
        key=lambda each: (each.encoding != "utf_8", each.chaos, "cp1252" not in each.could_be_from_charset),
        default=None,
    )
    if decoded is None:
        raise UsageError(f"{file} is neither text nor a workbook; save it as CSV in UTF-8, or as .xlsx")
    streams = {separator: io.StringIO(str(decoded), newline="") for separator in ",;\t|"}
    try:
        readings = [
            list(csv.reader(streams[each], delimiter=each, skipinitialspace=True)) for each in streams
        ]
    except csv.Error as error:
        raise UsageError(f"{file} cannot be read as CSV: {error}") from None
    rows = max(
        readings,
        key=lambda rows: (
            len((table := _Table(_Sheet(rows))).columns),
            table.addresses.total(),
            sum(map(len, rows)),
        ),
    )
    for number, row in enumerate(rows, 1):
        if any(_ROW_IN_A_CELL.search(cell) for cell in row):
            raise UsageError(
                f"{file}: row {number} opens a quote that takes in the next rows; close or remove it"
            )
    return rows


@cache
def _language_codes() -> dict[str, str]:
    """By English name, since a spreadsheet is likelier to say "Spanish" than `es`."""
    from babel import Locale

    return {name.casefold(): code for code, name in Locale("en").languages.items()}
