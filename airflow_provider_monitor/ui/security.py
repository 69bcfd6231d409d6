"""Security headers and request checks, since the pages show crawled text on Airflow's own origin."""

from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response

_NOTHING = "default-src 'none'; style-src 'self'; base-uri 'none'; frame-ancestors 'self'"
_OWN_PAGE = "script-src 'self'; connect-src 'self'; frame-src 'self'; form-action 'self'"
STORED_PAGE_POLICY = {"Content-Security-Policy": f"{_NOTHING}; form-action 'none'; sandbox allow-same-origin"}
_HEADERS = {
    "Content-Security-Policy": f"{_NOTHING}; {_OWN_PAGE}",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


async def with_strict_headers(
    request: Request, respond: Callable[[Request], Awaitable[Response]]
) -> Response:
    response = await respond(request)
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def require_same_origin(request: Request) -> None:
    """Refuses a form that is posted from another host or port, which may carry Airflow's cookie too."""
    if request.method == "GET":
        return
    # Browsers send this only over HTTPS and on loopback. It comes first, since a proxy may rewrite `Host`.
    site = request.headers.get("sec-fetch-site")
    origin = urlsplit(request.headers.get("origin", "")).netloc
    if not (site == "same-origin" if site else origin == request.url.netloc):
        raise HTTPException(403, "This request did not come from an Airflow page, so nothing was changed.")


def refuse_nul(request: Request) -> None:
    """Refuses an address with a NUL character, which PostgreSQL cannot compare."""
    if "\0" in request.scope["path"] or any("\0" in value for value in request.query_params.values()):
        raise HTTPException(400, "The address holds a NUL character.")
