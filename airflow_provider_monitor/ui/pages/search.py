"""The Documents page: a search, and its results as a download."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BeforeValidator

from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.sinks.jsonl import on_one_line
from airflow_provider_monitor.store.queries.documents import Search, find_documents
from airflow_provider_monitor.store.queries.sections import current_headlines, section_ids
from airflow_provider_monitor.store.tables.base import chunks
from airflow_provider_monitor.ui.access import LoggedIn
from airflow_provider_monitor.ui.context import PAGE_SIZE, Db, Paged
from airflow_provider_monitor.ui.highlight import excerpt, marked
from airflow_provider_monitor.ui.rendering import render

router = APIRouter()

_Day = Annotated[date | None, BeforeValidator(lambda typed: typed or None)]  # a form sends empty fields too

_MEDIA_TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl; charset=utf-8"}
_COLUMNS = tuple(Document.model_fields)
_FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass
class SearchForm:
    q: str = ""
    site: str = ""
    section: str = ""
    group: str = ""
    since: _Day = None
    until: _Day = None

    def search(self, readable: list[str]) -> Search:
        if self.group and not self.site and len(_sites(readable)) > 1:
            raise UsageError("Content groups belong to a site. Choose the site as well.")
        of_site = [id_ for id_ in readable if not self.site or id_.startswith(f"{self.site}/")]
        placed_in = [id_ for id_ in of_site if not self.section or id_ == f"{self.site}/{self.section}"]
        return Search(
            sections=of_site if placed_in else [],
            words=self.q,
            placed_in=placed_in if self.section or self.group else (),
            group=self.group.strip(),
            since=self.since,
            until=self.until,
        )


def _readable(user: LoggedIn, db: Db) -> list[str]:
    return [id_ for id_ in section_ids(db) if id_ in user.sections]


_Form = Annotated[SearchForm, Depends()]
_Readable = Annotated[list[str], Depends(_readable)]


@router.get("/documents")
def search_page(request: Request, db: Db, form: _Form, readable: _Readable, paging: Paged) -> Response:
    sites = _sites(readable)
    form.site = form.site or (sites[0] if len(sites) == 1 else "")
    search = form.search(readable)
    found = list(map(Document.model_validate_json, find_documents(db, search, paging.skip, PAGE_SIZE + 1)))
    of_site = sorted(id_ for id_ in readable if id_.startswith(f"{form.site}/"))
    pockets = (headline.pocket for headline in current_headlines(db, of_site[:PAGE_SIZE]))
    return render(
        request,
        "search",
        form=form,
        is_narrowed=any((form.q, form.section, form.group, form.since, form.until)),
        sites=sites,
        slugs=[id_.partition("/")[2] for id_ in of_site],
        pockets={pocket.key: pocket.title for pocket in pockets if pocket},
        results=[
            (each, marked(each.title or each.url, search.terms), excerpt(each.text, search.terms))
            for each in found[:PAGE_SIZE]
        ],
        paging=paging,
        has_more=len(found) > PAGE_SIZE,
    )


@router.get("/documents.{ending}")
def download(ending: Literal["csv", "jsonl"], db: Db, form: _Form, readable: _Readable) -> Response:
    bodies = find_documents(db, form.search(readable))
    lines = _csv_lines(bodies) if ending == "csv" else (f"{on_one_line(body)}\n" for body in bodies)
    blocks = map("".join, chunks(lines, 200))  # each piece of a streamed response costs a change of thread
    saved_as = {"Content-Disposition": f'attachment; filename="documents.{ending}"'}
    return StreamingResponse(blocks, media_type=_MEDIA_TYPES[ending], headers=saved_as)


def _sites(sections: list[str]) -> list[str]:
    return sorted({id_.partition("/")[0] for id_ in sections})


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
    """The value for a CSV cell. An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False) if value else ""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value
