"""The web app. The login and the origin are checked here, so no route can forget them."""

import gc
from pathlib import Path
from urllib.parse import quote

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, RedirectResponse
from starlette.exceptions import HTTPException as StarletteHTTPException

from airflow_provider_monitor.model.errors import MonitorError, UsageError
from airflow_provider_monitor.ui.access import LoggedIn, User
from airflow_provider_monitor.ui.mounting import NAV_ROUTE, OPEN, PREFIX
from airflow_provider_monitor.ui.pages import (
    alerts,
    backfill,
    document,
    fleet,
    run,
    search,
    section,
    why,
    workbench,
)
from airflow_provider_monitor.ui.rendering import render
from airflow_provider_monitor.ui.security import refuse_nul, require_same_origin, with_strict_headers

_STATIC = {file.name: file for file in Path(__file__).with_name("static").iterdir()}
_TITLES = {401: "Log in to Airflow to see this page", 403: "Not allowed", 404: "Nothing here"}

app = FastAPI(
    openapi_url=None, dependencies=[Depends(User), Depends(require_same_origin), Depends(refuse_nul)]
)
app.middleware("http")(with_strict_headers)
for page in (fleet, section, backfill, run, search, document, alerts, why, workbench):
    app.include_router(page.router)

# A page about thousands of sections sets off a full garbage collection every few requests. That would scan
# all that Airflow has imported, which takes longer than the page does.
gc.freeze()


def static_file(request: Request) -> Response:
    if not (file := _STATIC.get(request.path_params["name"])):
        raise HTTPException(404)
    return FileResponse(file, headers={"Cache-Control": "private, max-age=300"})


# A plain route needs no login, so the page that asks for one has its style.
app.add_route("/static/{name}", static_file)


@app.get(OPEN + "/{path:path}")
def open_page(request: Request, user: LoggedIn, path: str) -> Response:
    """Leads to a page in Airflow's frame, or to the bare page if the user may not see plugins."""
    root = request.scope["root_path"]
    frame = f"{root.removesuffix(PREFIX)}/plugin/{NAV_ROUTE}" if user.sees_plugins else ""
    return RedirectResponse(f"{frame}{root}/{quote(path)}?{request.url.query}".removesuffix("?"), 303)


@app.exception_handler(StarletteHTTPException)
def refused(request: Request, error: StarletteHTTPException) -> Response:
    return _problem(request, error.status_code, error.detail)


@app.exception_handler(RequestValidationError)
def invalid(request: Request, error: RequestValidationError) -> Response:
    return _problem(request, 400, " ".join(f"`{e['loc'][-1]}`: {e['msg']}." for e in error.errors()))


@app.exception_handler(MonitorError)
def failed(request: Request, error: MonitorError) -> Response:
    return _problem(request, 400 if isinstance(error, UsageError) else 503, str(error))


def _problem(request: Request, status: int, message: str) -> Response:
    title = _TITLES.get(status, "That did not work")
    return render(request, "problem", status=status, title=title, message=message, needs_login=status == 401)
