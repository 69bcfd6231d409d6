"""A list of outlets gives the same rows however a spreadsheet saved it."""

import zipfile
from dataclasses import replace

import pytest

from airflow_provider_monitor.capture.discover.outlets import Outlet, read_outlets
from airflow_provider_monitor.model.errors import UsageError

ROWS = [
    ["Name", "URL", "Tags", "Language", "Time zone"],
    ["El Faro de Cádiz", "faro.example.com", "España", "Spanish", "Europe/Madrid"],
    ["The Courier", "https://courier.example.com/", "", "en", ""],
]
OUTLETS = [
    Outlet("faro.example.com", "El Faro de Cádiz", ("España",), "es", "Europe/Madrid"),
    Outlet("https://courier.example.com/", "The Courier", (), "en"),
]


def delimited(separator, rows=ROWS):
    return "\r\n".join(map(separator.join, rows))


def read(tmp_path, data):
    (file := tmp_path / "outlets").write_bytes(data)
    return [replace(outlet, place="") for outlet in read_outlets(file)]


@pytest.mark.parametrize(
    "data",
    [
        delimited(",").encode("utf-8-sig"),
        delimited(";").encode("cp1252"),
        delimited("\t").encode("utf-16"),
        f"sep=;\nWebsites\n\n{delimited(';')}\n;;;;\n".encode(),
        delimited(", ", [[cell.upper() for cell in ROWS[0]], ROWS[1], [], ROWS[0], ROWS[2]]).encode(),
    ],
)
def test_text_files(tmp_path, data):
    assert read(tmp_path, data) == OUTLETS


def workbook(tmp_path, rows, links=(), later_rows=()):
    """`links` has the target of each cell that is a hyperlink. C3 is merged with C4."""

    def data(table):
        cells = ("".join(f'<c t="inlineStr"><is><t>{cell}</t></is></c>' for cell in row) for row in table)
        return f"<sheetData><row>{'</row><row>'.join(cells)}</row></sheetData>"

    sheets = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in "ab")
    places = "".join(
        f'<Relationship Id="{name}" Target="worksheets/{name}.xml" Type="http://schemas.openxmlformats.org/'
        'officeDocument/2006/relationships/worksheet"/>'
        for name in "ab"
    )
    anchors = "".join(f'<hyperlink ref="{cell}" r:id="{cell}"/>' for cell in links)
    targets = "".join(
        f'<Relationship Id="{cell}" Target="{links[cell]}" TargetMode="External" Type="http://schemas.'
        'openxmlformats.org/officeDocument/2006/relationships/hyperlink"/>'
        for cell in links
    )
    parts = {
        "_rels/.rels": '<Relationships><Relationship Id="r" Target="xl/workbook.xml" Type="http://'
        'schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>',
        "xl/workbook.xml": f"<workbook><sheets>{sheets}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": f"<Relationships>{places}</Relationships>",
        "xl/worksheets/b.xml": f"<worksheet>{data(later_rows)}</worksheet>",
        "xl/worksheets/a.xml": f"<worksheet>{data(rows)}"
        f'<mergeCells><mergeCell ref="C3:C4"/></mergeCells><hyperlinks>{anchors}</hyperlinks></worksheet>',
        "xl/worksheets/_rels/a.xml.rels": f"<Relationships>{targets}</Relationships>",
    }
    with zipfile.ZipFile(file := tmp_path / "outlets.xlsx", "w") as book:
        for name, text in parts.items():
            book.writestr(name, text)
    return read(tmp_path, file.read_bytes())


def test_a_workbook(tmp_path):
    assert workbook(tmp_path, [["Our list"], *ROWS]) == [replace(each, tags=("España",)) for each in OUTLETS]


@pytest.mark.parametrize(
    ("rows", "column"),
    [
        ([["Outlet", "Editor"], ["Faro", "Ann"], ["Post", "Ben"]], "A"),
        ([["Outlet", "Editor", "Notes", "Web"], ["Faro", "Ann", "", "visit"], ["Post", "Ben", "", ""]], "D"),
    ],
)
def test_a_hyperlink_gives_the_address(tmp_path, rows, column):
    links = {f"{column}2": "https://faro.example/", f"{column}3": "https://post.example/"}
    profiles = {f"B{row}": "https://people.example/" for row in "123"}
    assert workbook(tmp_path, rows, profiles | links) == list(map(Outlet, links.values(), ["Faro", "Post"]))


def test_a_sheet_with_a_known_heading_and_one_outlet_is_not_taken_for_notes(tmp_path):
    later = [["Name", "Sitio"], ["Solo", "solo.example"]]
    assert workbook(tmp_path, ROWS, later_rows=later)[len(OUTLETS) :] == [Outlet("solo.example", "Solo")]
    assert len(workbook(tmp_path, ROWS, later_rows=[["Taken from"], ["list.example"]])) == len(OUTLETS)


def test_no_row_is_dropped_for_a_wrong_value(tmp_path):
    rows = [ROWS[0], ["A", "", "", "", ""], ["B", "ann@example.com"], ["C", "example.com", "", "", "Madrid"]]
    problems = [outlet.problem for outlet in read(tmp_path, delimited(",", rows).encode())]
    assert problems[:2] == ["it has no address", "`ann@example.com` is not a web address"]
    assert "`Madrid` is not a time zone" in problems[2]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'name,url\nA,a.example\n"B,b.example\nC,c.example', "row 3 opens a quote"),
        (b"name\nCourier", "no column of web"),
        (b"PK\x03\x04", "as a workbook"),
    ],
)
def test_other_files_are_refused(tmp_path, data, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, data)
