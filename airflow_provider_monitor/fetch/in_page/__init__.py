"""The script that the browser runs in each page, before the page's own."""

import json
from importlib.resources import files

from parsel import css2xpath

from airflow_provider_monitor.model.page import BOX_ATTRIBUTE, MAX_PAGE_BYTES

_PARTS = ("activity.js", "snapshot.js", "actions.js", "main.js")


def script(consent: str | None) -> str:
    """The parts share one scope, which the page cannot see into."""
    settings = {"boxAttribute": BOX_ATTRIBUTE, "maxBytes": MAX_PAGE_BYTES, "consent": selector(consent)}
    parts = "\n".join(files(__name__).joinpath(part).read_text("utf-8") for part in _PARTS)
    return f"((settings) => {{\n{parts}\n}})({json.dumps(settings)});"


def selector(css: str | None) -> dict[str, str] | None:
    """A CSS selector in the form that the script takes."""
    return {"css": css, "xpath": css2xpath(css)} if css else None
