"""Shows what a replay would change."""

import difflib
from collections.abc import Callable, Sequence
from contextlib import closing

from airflow_provider_monitor.cli.output import printable, say, show, show_json
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.pipeline.replay import Difference, differences
from airflow_provider_monitor.pipeline.run import Run, RunParams
from airflow_provider_monitor.store.store import Store

_COMPARED = {
    "title",
    "authors",
    "published",
    "language",
    "image",
    "fields",
    "slides",
    "flags",
    "extracted_by",
}


def show_differences(
    sections: Sequence[Section], order: Callable[[Section], RunParams], *, as_json: bool
) -> None:
    settings = Settings.from_environment()
    with closing(Store.open(settings.store, create=False)) as store:
        for section in sections:
            found = list(differences(Run(section, "dry run", settings, store, order(section))))
            for each in found:
                if each.documents or each.outcome != "unchanged":
                    _show(each, as_json)
            documents = sum(len(each.documents) for each in found)
            say(f"{section.id}: a replay of {len(found)} stored articles would deliver {documents} documents")


def _show(difference: Difference, as_json: bool) -> None:
    link, outcome = difference.link, difference.outcome
    diff = [line for before, after in difference.documents for line in _diff(before, after)]
    if as_json:
        show_json({"url": link.url, "outcome": outcome, "notes": link.history, "diff": diff})
    else:
        show(printable("\n  ".join([f"{outcome}: {link.url}", *link.history, *diff])))


def _diff(before: Document | None, after: Document) -> list[str]:
    changes = difflib.unified_diff(_lines(before), _lines(after), lineterm="", n=0)
    return [
        f"{after.kind}, revision {after.revision}:",
        *(line for line in list(changes)[2:] if line[0] in "+-"),
    ]


def _lines(document: Document | None) -> list[str]:
    if document is None:
        return []
    details = document.model_dump(mode="json", include=_COMPARED)
    return [*(f"{name}: {value}" for name, value in details.items() if value), *document.text.splitlines()]
