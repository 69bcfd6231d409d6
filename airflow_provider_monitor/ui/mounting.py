"""Where the pages hang in Airflow. Every Airflow process imports this, so the app loads on first use."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

if TYPE_CHECKING:
    from starlette.types import Receive, Scope, Send

PREFIX = "/monitor"
NAV_ROUTE = "monitor"
STAND_IN_TAG = "broken config"
"""By this the pages know the DAG of a section whose file cannot be loaded."""

# Filled, since Airflow shows the same picture on the light menu and on its dark, chosen button.
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="{}" stroke="{}" stroke-width="1.8"'
    ' stroke-linecap="round" stroke-linejoin="round">'
    '<path d="M7 9H2v10a2 2 0 0 0 2 2h16a2 2 0 0 0 2-2V3H7z"/>'
    '<path fill="none" d="M7 9v9M11 8h7M11 12h7M11 16h4"/></svg>'
)


async def lazy_app(scope: "Scope", receive: "Receive", send: "Send") -> None:
    module = await asyncio.to_thread(import_module, f"{__package__}.app")
    await module.app(scope, receive, send)


def _view(destination: str, route: str, path: str, **options: Any) -> dict[str, Any]:
    return {
        "name": "Monitor",
        "destination": destination,
        "url_route": route,
        "href": f"{PREFIX[1:]}/{path}",  # relative, for an Airflow that lives under a path
        "icon": "data:image/svg+xml," + quote(_ICON.format("#fff", "#3b5675")),
        "icon_dark_mode": "data:image/svg+xml," + quote(_ICON.format("none", "#dfe5ec")),
        **options,
    }


APPS: list[Any] = [{"name": "Monitor", "url_prefix": PREFIX, "app": lazy_app}]
VIEWS: list[Any] = [
    _view("nav", NAV_ROUTE, "", nav_top_level=True),
    _view("dag", "monitor-section", "dags/{DAG_ID}"),
    _view("dag_run", "monitor-run", "dags/{DAG_ID}/run?name={RUN_ID}"),
]
