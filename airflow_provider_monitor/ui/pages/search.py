"""The Documents page: a search, and its results as a download."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BeforeValidator
from sqlalchemy import Connection

from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.headline import Pocket
from airflow_provider_monitor.model.spreadsheet import csv_lines
from airflow_provider_monitor.query.matching import Hit
from airflow_provider_monitor.query.parser import parse
from airflow_provider_monitor.query.snippet import Snippet, snippet
from airflow_provider_monitor.sinks.jsonl import on_one_line
from airflow_provider_monitor.store.queries.search import (
    Results,
    Search,
    find_documents,
    groups_called,
    search_page,
    section_zones,
    undelivered,
)
from airflow_provider_monitor.store.queries.sections import current_headlines
from airflow_provider_monitor.store.tables.base import chunks
from airflow_provider_monitor.store.tables.sections import Sections
from airflow_provider_monitor.ui.context import PAGE_SIZE, Db, Paged, ReadableSections
from airflow_provider_monitor.ui.rendering import render

router = APIRouter()

_Day = Annotated[date | None, BeforeValidator(lambda typed: typed or None)]  # a form sends empty fields too

_MEDIA_TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl; charset=utf-8"}
_COLUMNS = tuple(Document.model_fields)


@dataclass
class SearchForm:
    q: str = ""
    site: str = ""
    section: str = ""
    tag: str = ""
    group: str = ""
    since: _Day = None
    until: _Day = None

    def of_site(self, readable: list[str]) -> list[str]:
        return sorted(id_ for id_ in readable if not self.site or id_.startswith(f"{self.site}/"))

    def search(self, db: Connection, readable: list[str]) -> tuple[Search, list[Pocket]]:
        """The search, and the content groups that it is in."""
        group, of_site = self.group.strip(), self.of_site(readable)
        if group and len(_sites(of_site)) > 1:
            raise UsageError("Content groups belong to a site. Choose the site as well.")
        placed_in = [id_ for id_ in of_site if not self.section or id_ == f"{self.site}/{self.section}"]
        if self.tag:
            placed_in = sorted(set(placed_in).intersection(Sections(db).tagged([self.tag])))
        groups = groups_called(db, group, placed_in) if group else []
        if group and not groups:
            raise UsageError(f"No story has been listed in a content group called `{group}`.")
        search = Search(
            sections=of_site if placed_in else [],
            query=parse(self.q, strict=False) if self.q.strip() else None,
            placed_in=placed_in if self.section or self.tag or group else (),
            groups={each.key for each in groups} or None,
            since=self.since,
            until=self.until,
        )
        return search, groups


_Form = Annotated[SearchForm, Depends()]


@router.get("/documents")
def documents_page(
    request: Request, db: Db, form: _Form, readable: ReadableSections, paging: Paged
) -> Response:
    sites = _sites(readable)
    form.site = form.site or (sites[0] if len(sites) == 1 else "")
    try:
        search, groups = form.search(db, readable)
        results, mistake = search_page(db, search, paging.skip, PAGE_SIZE), None
    except UsageError as error:  # shown under the form, which keeps what was typed
        results, groups, mistake = Results([]), [], error
    of_site = form.of_site(readable) if form.site else []
    pockets = (headline.pocket for headline in current_headlines(db, of_site[:PAGE_SIZE]))
    zones, tags = section_zones(db), Sections(db).tags()
    return render(
        request,
        "search",
        status=400 if mistake else 200,
        form=form,
        mistake=mistake,
        is_narrowed=any((form.q, form.section, form.tag, form.group, form.since, form.until)),
        sites=sites,
        tags=sorted({tag for id_ in readable for tag in tags[id_]}, key=str.casefold),
        slugs=[id_.partition("/")[2] for id_ in of_site],
        group_titles=sorted({pocket.title or pocket.key for pocket in pockets if pocket}),
        searched_group=" / ".join(sorted({each.title or each.key for each in groups})),
        results=results,
        rows=[
            (each, *_marked(each, hits), zones.get(each.section or "", "UTC"))
            for each, hits, _ in results.found
        ],
        waiting=undelivered(db, [found.document.id for found in results.found]),
        paging=paging,
    )


@router.get("/documents.{ending}")
def download(ending: Literal["csv", "jsonl"], db: Db, form: _Form, readable: ReadableSections) -> Response:
    search, _ = form.search(db, readable)
    bodies = (found.json for found in find_documents(db, search))
    lines = (
        csv_lines(_COLUMNS, _csv_rows(bodies))
        if ending == "csv"
        else (f"{on_one_line(body)}\n" for body in bodies)
    )
    blocks = map("".join, chunks(lines, 200))  # each piece of a streamed response costs a change of thread
    saved_as = {"Content-Disposition": f'attachment; filename="documents.{ending}"'}
    return StreamingResponse(blocks, media_type=_MEDIA_TYPES[ending], headers=saved_as)


def _marked(document: Document, hits: list[Hit]) -> tuple[Snippet, Snippet]:
    """The title, and a snippet of the rest."""
    return Snippet.whole(document, hits), snippet(document, [hit for hit in hits if hit.field != "title"])


def _sites(sections: list[str]) -> list[str]:
    return sorted({id_.partition("/")[0] for id_ in sections})


def _csv_rows(bodies: Iterable[str]) -> Iterator[list[object]]:
    for document in map(json.loads, bodies):
        values = document | {
            "authors": "; ".join(document["authors"]),
            "tags": "; ".join(document.get("tags", ())),
            "flags": " ".join(document["flags"]),
            "pocket": document["pocket"] and document["pocket"]["key"],
        }
        yield [values.get(column) for column in _COLUMNS]
