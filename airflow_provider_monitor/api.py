"""The public Python API. The names in `__all__` stay stable from release to release."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from datetime import UTC, date, datetime
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow_provider_monitor.config.emit import SinkOptions
from airflow_provider_monitor.config.loader import load_draft, load_section
from airflow_provider_monitor.config.processors import Drop, Processor
from airflow_provider_monitor.config.section import SectionConfig, section_of_asset
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.article import Article, Slide
from airflow_provider_monitor.model.document import Document, RejectedError
from airflow_provider_monitor.model.errors import ConfigError, FetchError, MonitorError, UsageError
from airflow_provider_monitor.model.headline import Pocket
from airflow_provider_monitor.model.health import Finding, Level, RunSummary
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.model.time import Days, parse_day
from airflow_provider_monitor.model.urls import web_address

if TYPE_CHECKING:
    from airflow_provider_monitor.capture.section import Capture

__all__ = [
    "Article", "ConfigError", "Document", "Drop", "FetchError", "Finding", "Level", "MonitorError", "Pocket",
    "Processor", "RejectedError", "RunSummary", "SinkOptions", "Slide", "UsageError",
    "capture", "documents", "extract_article", "run_section",
]  # fmt: skip

_File = str | PathLike[str]
_Day = date | str | None


def run_section(
    path: _File,
    *,
    since: _Day = None,
    until: _Day = None,
    urls: Iterable[str] | None = None,
    replay: bool = False,
) -> RunSummary:
    """Runs a section once, as `monitor run` does. A broken section raises nothing: see the `health`."""
    from airflow_provider_monitor.pipeline.run import Run, RunParams, run_name
    from airflow_provider_monitor.pipeline.runner import run_and_summarise
    from airflow_provider_monitor.store.store import Store

    section, settings = load_section(Path(path)), _settings()
    params = RunParams(
        days=_days(since, until, section.timezone), urls=list(LinkPool(urls or ())), replay=replay
    )
    with closing(Store.open(settings.store, create=not replay)) as store:
        return run_and_summarise(Run(section, run_name("api"), settings, store, params))


def capture(
    url: str, *, saved: _File | None = None, items_selector: str | None = None, limit: int = 16
) -> "Capture":
    """Drafts a section's config from its listing and at most `limit` articles, as `monitor capture` does."""
    from airflow_provider_monitor.capture import section

    return section.capture(
        url, saved=Path(saved) if saved else None, items_selector=items_selector, limit=limit
    )


def extract_article(url: str, html: str | bytes | None = None, *, config: _File | None = None) -> Article:
    """The article at `url`, by the filters in `config` or automatically. `html` spares the request."""
    from airflow_provider_monitor.pipeline.run_kinds.preview import preview_article

    url = web_address(url)
    rules = load_draft(Path(config)) if config else SectionConfig(url=(url,))
    if not isinstance(html, str | bytes | None):
        raise UsageError(f"`html` takes the page itself as text or bytes, not {html!r}")
    if isinstance(html, str):  # whatever its markup declares, it is decoded already
        rules = rules.model_copy(update={"encoding": "utf-8"})
        html = html.encode(errors="replace")
    return preview_article(rules, url, None if html is None else Page(url, html, datetime.now(UTC), url))


def documents(
    section: str | None = None, *, since: _Day = None, until: _Day = None, event: Any = None
) -> Iterator[Document]:
    """Stored documents: the latest revisions of a section, a site or all, or what asset events announced."""
    if event is not None and (section or since or until):
        raise UsageError("`event` does not go with `section`, `since` or `until`")
    found = _stored(section, since, until) if event is None else _announced(event)
    first = list(islice(found, 1))  # so that a wrong call fails here, and not in the caller's loop
    return chain(first, found)


def _stored(name: str | None, since: _Day, until: _Day) -> Iterator[Document]:
    from airflow_provider_monitor.store.queries.search import Search, find_documents, section_zones
    from airflow_provider_monitor.store.queries.sections import sections_called
    from airflow_provider_monitor.store.store import Store

    with closing(Store.open(_settings().store, create=False)) as store, store.connection() as db:
        zones = section_zones(db)
        chosen = sections_called(name, zones) if name else []
        zone = zones[chosen[0]] if chosen else "UTC"
        first, last = (parse_day(str(day), zone) if day else None for day in (since, until))
        search = Search(list(zones), placed_in=chosen, since=first, until=last, zone=zone)
        yield from (found.document for found in find_documents(db, search))


def _announced(events: Any) -> Iterator[Document]:
    from airflow_provider_monitor.store.queries.documents import delivered_by
    from airflow_provider_monitor.store.store import Store

    with closing(Store.open(_settings().store, create=False)) as store, store.connection() as db:
        yield from map(Document.model_validate_json, delivered_by(db, _runs_of(events)))


def _runs_of(events: Any) -> Iterator[tuple[str, str]]:
    """The section and the run of an event, of a list of events, or of a task's `triggering_asset_events`."""
    if hasattr(events, "source_run_id"):
        if not (section := section_of_asset(events.asset.uri)) or not events.source_run_id:
            raise UsageError(f"this event of {events.asset.uri} does not come from a section's `emit` task")
        yield section, events.source_run_id
    elif isinstance(events, Mapping):  # a DAG may be scheduled on other assets too
        ours = (event for each in events.values() for event in each if section_of_asset(event.asset.uri))
        yield from _runs_of(ours)
    elif isinstance(events, Iterable) and not isinstance(events, str):
        yield from (run for event in events for run in _runs_of(event))
    else:
        raise UsageError(f"`event` takes Airflow's asset events, not {events!r}")


def _days(since: _Day, until: _Day, zone: str) -> Days | None:
    return Days.parse(str(since or ""), str(until or ""), datetime.now(UTC), zone)


def _settings() -> Settings:
    """In a task, Airflow's settings and connections. Elsewhere, what the `monitor` command sees."""
    if "airflow.sdk" not in sys.modules:
        return Settings.from_environment()
    from airflow_provider_monitor.hooks.settings import airflow_settings

    return airflow_settings()
