"""Fills templates. Everything is escaped; the few filters that make markup escape their input first."""

import re
from datetime import UTC, datetime
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from airflow_provider_monitor.model.urls import resolve
from airflow_provider_monitor.ui.highlight import tagged
from airflow_provider_monitor.ui.mounting import NAV_ROUTE, PREFIX

_UNITS = (("d", 86400, 2), ("h", 3600, 1), ("min", 60, 1))
_CODE = re.compile(r"`([^`]+)`")


def render(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    root = request.scope["root_path"]

    def link(path: str, **parameters: object) -> str:
        return _address(request, path, {name: value for name, value in parameters.items() if value})

    def here(path: str = "", **changes: object) -> str:
        """This address with some parameters changed, on its first page unless told otherwise."""
        kept = dict(request.query_params) | {"page": None, "retried": None}
        return link(path or request.url.path.removeprefix(root), **(kept | changes))

    common = {
        "link": link,
        "here": here,
        "airflow": root.removesuffix(PREFIX),
        "nav_route": NAV_ROUTE,
        "no_store": getattr(request.state, "no_store", None),
    }
    return HTMLResponse(_templates.get_template(f"{template}.html").render(common | values), status)


def redirect(request: Request, path: str, **parameters: object) -> RedirectResponse:
    return RedirectResponse(_address(request, path, parameters), 303)


def _address(request: Request, path: str, parameters: dict[str, object]) -> str:
    query = f"?{urlencode(parameters)}" if parameters else ""
    return f"{request.scope['root_path']}{path}{query}"


def _timestamp(moment: datetime, zone: str = "UTC") -> str:
    moment = moment.astimezone(ZoneInfo(zone)) if moment.year > 1 else moment
    return f"{moment.day} {moment:%b %Y, %R %Z}"


def _ago(moment: datetime) -> Markup:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    span = _span(abs(seconds))
    words = "just now" if span is None else f"{span} ago" if seconds > 0 else f"in {span}"
    return Markup('<time title="{}">{}</time>').format(_timestamp(moment), words)


def _duration(seconds: float) -> str:
    return _span(round(seconds)) or f"{round(seconds)} s"


def _span(seconds: float) -> str | None:
    spans = (f"{seconds // size:.0f} {unit}" for unit, size, least in _UNITS if seconds >= size * least)
    return next(spans, None)


def _with_code(message: str) -> Markup:
    """The message, with what stands in backticks as code."""
    return tagged(message, _CODE, "code")


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "ago": _ago,
    "duration": _duration,
    "seconds": lambda seconds: _span(seconds) or f"{seconds:.{int(seconds < 10)}f} s",
    "timestamp": _timestamp,
    "with_code": _with_code,
    "counted": _counted,
    "sentence": _sentence,
    "number": "{:,}".format,
    "web_address": resolve,  # None for `javascript:` and the like
}
