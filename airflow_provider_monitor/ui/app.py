"""The web app. The login, the origin and the security headers are handled here, for every route."""

import gc
from collections.abc import Awaitable, Callable
from pathlib import Path
from urllib.parse import urlsplit

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from starlette.exceptions import HTTPException as Refusal

from airflow_provider_monitor.model.errors import MonitorError, UsageError
from airflow_provider_monitor.ui.access import Visitor
from airflow_provider_monitor.ui.pages import document, documents, fleet, run, section, why, workbench
from airflow_provider_monitor.ui.rendering import render

_NOTHING = "default-src 'none'; style-src 'self'; base-uri 'none'; frame-ancestors 'self'"
_OWN_PAGE = "script-src 'self'; connect-src 'self'; frame-src 'self'; form-action 'self'"
STORED_PAGE_POLICY = {"Content-Security-Policy": f"{_NOTHING}; form-action 'none'; sandbox allow-same-origin"}
_HEADERS = {
    "Content-Security-Policy": f"{_NOTHING}; {_OWN_PAGE}",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

_STATIC = {file.name: file for file in Path(__file__).with_name("static").iterdir()}
_TITLES = {401: "Log in to Airflow to see this page", 403: "Not allowed", 404: "Nothing here"}


async def with_strict_headers(
    request: Request, respond: Callable[[Request], Awaitable[Response]]
) -> Response:
    response = await respond(request)
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def require_same_origin(request: Request) -> None:
    """Airflow's cookie also goes with a form that is posted from a sister host or another port."""
    if request.method == "GET":
        return
    # Browsers say this only over HTTPS and on loopback. It comes first, since a proxy may rewrite `Host`.
    site = request.headers.get("sec-fetch-site")
    origin = urlsplit(request.headers.get("origin", "")).netloc
    if not (site == "same-origin" if site else origin == request.url.netloc):
        raise HTTPException(403, "This request did not come from an Airflow page, so nothing was changed.")


def refuse_nul(request: Request) -> None:
    """PostgreSQL cannot even compare a text that holds one."""
    if "\0" in request.scope["path"] or any("\0" in value for value in request.query_params.values()):
        raise HTTPException(400, "The address holds a NUL character.")


app = FastAPI(
    openapi_url=None, dependencies=[Depends(Visitor), Depends(require_same_origin), Depends(refuse_nul)]
)
app.middleware("http")(with_strict_headers)
for page in (fleet, section, run, documents, document, why, workbench):
    app.include_router(page.router)

# A page about thousands of sections sets off a full garbage collection every few requests. That would walk
# all that Airflow has imported, which takes longer than the page does.
gc.freeze()


@app.get("/static/{name}")
def static_file(name: str) -> Response:
    if name not in _STATIC:
        raise HTTPException(404)
    return FileResponse(_STATIC[name], headers={"Cache-Control": "private, max-age=300"})


@app.exception_handler(Refusal)
def refused(request: Request, error: Refusal) -> Response:
    return _problem(request, error.status_code, error.detail)


@app.exception_handler(RequestValidationError)
def misspelt(request: Request, error: RequestValidationError) -> Response:
    return _problem(request, 400, " ".join(f"`{e['loc'][-1]}`: {e['msg']}." for e in error.errors()))


@app.exception_handler(MonitorError)
def failed(request: Request, error: MonitorError) -> Response:
    return _problem(request, 400 if isinstance(error, UsageError) else 503, str(error))


def _problem(request: Request, status: int, message: str) -> Response:
    title = _TITLES.get(status, "That did not work")
    return render(request, "problem", status=status, title=title, message=message)
