"""The filter workbench, and the parts of the Section page that run filters too."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from airflow_provider_monitor.hooks.settings import airflow_settings
from airflow_provider_monitor.model.page import Page, Role
from airflow_provider_monitor.store.archive import Archive
from airflow_provider_monitor.store.queries.sections import has_page, stored_pages
from airflow_provider_monitor.store.tables.sections import Sections, SectionState
from airflow_provider_monitor.ui.context import Db, ReadableSection
from airflow_provider_monitor.ui.highlight import unified_patch
from airflow_provider_monitor.ui.pages.section import by_group
from airflow_provider_monitor.ui.rendering import render
from airflow_provider_monitor.ui.security import STORED_PAGE_POLICY
from airflow_provider_monitor.ui.workbench import jobs
from airflow_provider_monitor.ui.workbench.worker import JobProcess

router = APIRouter(prefix="/sections/{site}/{slug}")

_PAGES_OFFERED = 30
_PAGES_COUNTED = 5
_quick, _slow = JobProcess(seconds=20), JobProcess(seconds=120)  # typing never waits for a repair


def _state(section: ReadableSection, db: Db) -> SectionState | None:
    """The section's stored state, or None if it has never run."""
    state = Sections(db).state(section.id)
    return state if state and state.source else None


_State = Annotated[SectionState | None, Depends(_state)]


def _config(state: _State) -> jobs.ConfigText:
    """The config as it was last run."""
    if state is None:
        raise HTTPException(404, "This section has not run yet.")
    return jobs.ConfigText(state.source, Path(state.path), state.site_source)


def _page(section: ReadableSection, db: Db, warc_ref: str) -> Page:
    if not has_page(db, section.id, warc_ref):
        raise HTTPException(404, "This section has no such stored page. It may have been pruned.")
    return Archive(airflow_settings().archive).read(warc_ref)


_Config = Annotated[jobs.ConfigText, Depends(_config)]
_Page = Annotated[Page, Depends(_page)]


@router.get("/workbench")
def workbench(request: Request, section: ReadableSection, db: Db, state: _State) -> Response:
    pages = stored_pages(db, section.id, _PAGES_OFFERED) if state else []
    return render(request, "workbench", section=section, state=state, pages=pages)


@router.get("/workbench/page")
def outline(request: Request, config: _Config, page: _Page) -> Response:
    framed = render(request, "stored_page", outline=_quick.run(jobs.outline, config, page))
    return HTMLResponse(framed.body, headers=STORED_PAGE_POLICY)


@router.post("/workbench/try")
def try_config(request: Request, config: _Config, page: _Page, text: Annotated[str, Form()] = "") -> Response:
    trial = _quick.run(jobs.try_config, config._replace(text=text), page)
    groups, lines = by_group(trial.headlines), text.splitlines()
    return render(request, "parts/trial", trial=trial, groups=groups, lines=lines, path=config.path)


@router.get("/workbench/selectors")
def selectors(request: Request, config: _Config, page: _Page, element: int) -> Response:
    return render(request, "parts/selectors", suggestions=_quick.run(jobs.suggest, config, page, element))


@router.get("/filters")
def filter_matches(request: Request, section: ReadableSection, db: Db, config: _Config) -> Response:
    archive, stored = Archive(airflow_settings().archive), stored_pages(db, section.id, _PAGES_COUNTED)
    pages = [archive.read(each.warc_ref) for each in stored]
    listings = sum(page.role == Role.LISTING for page in pages)
    counts = _quick.run(jobs.count_matches, config, pages)
    return render(request, "parts/filters", counts=counts, listings=listings, articles=len(pages) - listings)


@router.get("/repair")
def repair(request: Request, config: _Config) -> Response:
    proposal = _slow.run(jobs.repair, config, airflow_settings())
    changes = unified_patch(config.text, proposal.text, config.path.name) if proposal.changed else []
    return render(request, "parts/repair", proposal=proposal, changes=changes)
