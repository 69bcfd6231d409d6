"""The filter workbench, and the parts of the Section page that run filters too."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from airflow_provider_monitor.hooks.settings import airflow_settings
from airflow_provider_monitor.model.errors import ConfigError
from airflow_provider_monitor.model.page import Page, Role
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.store.archive import Archive
from airflow_provider_monitor.store.queries.sections import StoredPage, has_page, stored_pages
from airflow_provider_monitor.store.tables.sections import Sections
from airflow_provider_monitor.ui.context import Db, ReadableSection
from airflow_provider_monitor.ui.current_config import current_config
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


def _last_run(section: ReadableSection, db: Db) -> jobs.ConfigText | None:
    """The config as it was last run, or None if the section never has."""
    state = Sections(db).state(section.id)
    return (
        jobs.ConfigText(state.source, Path(state.path), state.site_source) if state and state.source else None
    )


_LastRun = Annotated[jobs.ConfigText | None, Depends(_last_run)]


def _config(section: ReadableSection, last_run: _LastRun) -> jobs.ConfigText:
    """The config as it is now or, if that has a mistake, as it was last run."""
    if last_run is None:
        raise HTTPException(404, "This section has not run yet.")
    current = current_config(section.dag, last_run)
    try:
        current.section()
    except ConfigError:
        return last_run
    return current


def _page(section: ReadableSection, db: Db, warc_ref: str) -> Page:
    if not has_page(db, section.id, warc_ref):
        raise HTTPException(404, "This section has no such stored page. It may have been pruned.")
    return Archive(airflow_settings().archive).read(warc_ref)


_Config = Annotated[jobs.ConfigText, Depends(_config)]
_Page = Annotated[Page, Depends(_page)]
_Text = Annotated[str, Form()]


@router.get("/workbench")
def workbench(request: Request, section: ReadableSection, db: Db, last_run: _LastRun) -> Response:
    if last_run is None:
        return render(request, "workbench", section=section, pages=[])
    pages = stored_pages(db, section.id, _config(section, last_run).section().url, _PAGES_OFFERED)
    config = current_config(section.dag, last_run)
    return render(request, "workbench", section=section, config=config, pages=pages)


@router.get("/workbench/page")
def outline(request: Request, config: _Config, page: _Page) -> Response:
    framed = render(request, "stored_page", outline=_quick.run(jobs.outline, config, page))
    return HTMLResponse(framed.body, headers=STORED_PAGE_POLICY)


@router.post("/workbench/try")
def try_config(
    request: Request, config: _Config, page: _Page, text: _Text = "", defaults: _Text = ""
) -> Response:
    trial = _quick.run(jobs.try_config, jobs.ConfigText(text, config.path, defaults), page)
    mistakes = [
        (issue, _line(text if issue.path == config.path else defaults, issue.line)) for issue in trial.issues
    ]
    return render(request, "parts/trial", trial=trial, groups=by_group(trial.headlines), mistakes=mistakes)


@router.get("/workbench/selectors")
def selectors(request: Request, config: _Config, page: _Page, element: int) -> Response:
    return render(request, "parts/selectors", suggestions=_quick.run(jobs.suggest, config, page, element))


@router.get("/filters")
def filter_matches(request: Request, section: ReadableSection, db: Db, config: _Config) -> Response:
    start_urls = config.section().url
    stored = _without_outdated(stored_pages(db, section.id, start_urls, _PAGES_COUNTED), start_urls)
    archive = Archive(airflow_settings().archive)
    pages = [archive.read(each.warc_ref) for each in stored]
    listings = sum(page.role == Role.LISTING for page in pages)
    counts = _quick.run(jobs.count_matches, config, pages)
    return render(
        request,
        "parts/filters",
        counts=counts,
        reads_newest=any(numbers[0] for (kind, _), numbers in counts.items() if kind == "content"),
        listings=listings,
        articles=len(pages) - listings,
    )


@router.get("/repair")
def repair(request: Request, config: _Config) -> Response:
    proposal = _slow.run(jobs.repair, config, airflow_settings())
    changes = unified_patch(config.text, proposal.text, config.path.name) if proposal.changed else []
    return render(request, "parts/repair", proposal=proposal, changes=changes)


def _without_outdated(pages: list[StoredPage], start_urls: Sequence[str]) -> list[StoredPage]:
    """Leaves out the listings from before the latest start page, which may have a former design."""
    keys = set(map(url_key, start_urls))
    polled_at = max((page.fetched_at for page in pages if page.key in keys), default=None)
    return [
        page
        for page in pages
        if page.role != Role.LISTING or page.key in keys or not polled_at or page.fetched_at >= polled_at
    ]


def _line(text: str, number: int) -> str:
    return "".join(text.splitlines()[number - 1 : number])
