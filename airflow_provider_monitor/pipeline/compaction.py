"""Replaces the many small files of past days, in the page archive and in JSON Lines sinks, by a few."""

from collections import Counter
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.errors import SinkError, UsageError
from airflow_provider_monitor.sinks.jsonl import JsonLinesSink
from airflow_provider_monitor.store.archive import Archive
from airflow_provider_monitor.store.store import Store

_ARCHIVE_DAYS = 2  # by then most of a day's pages have been read for the last time


def compact(settings: Settings, jsonl_days: int | None = None) -> Counter[str]:
    """Compacts the archive and, given `jsonl_days`, older JSON Lines. Counts the files that were replaced."""
    now, archive = datetime.now(UTC), Archive(settings.archive)
    with closing(Store.open(settings.store, create=False)) as store:
        with store.read() as tables:
            section_ids = list(tables.sections.paths())
            sites = sorted(tables.names.by_folder())
        before = now - timedelta(days=_ARCHIVE_DAYS)
        replaced = Counter({"merged archive files": sum(archive.merge(site, before) for site in sites)})
        if jsonl_days is None:
            return replaced
        targets = _jsonl_targets(store, section_ids)
    failures = dict[str, str]()
    for target, site in sorted(targets):
        sink = JsonLinesSink(target, settings.home)
        try:
            replaced["compacted batches"] += sink.compact(site, now - timedelta(days=jsonl_days))
        except (OSError, UsageError) as error:  # the other sinks are still compacted
            failures[sink.id] = f"the sink {sink.id} was not compacted: {error}"
    if failures:
        raise SinkError("; ".join(failures.values()))
    return replaced


def _jsonl_targets(store: Store, section_ids: list[str]) -> set[tuple[str, str]]:
    """Each folder that a section last wrote to, with the section's site."""
    targets = set[tuple[str, str]]()
    for id_ in section_ids:
        with store.read() as tables:
            state = tables.sections.state(id_)
        with suppress(UsageError):  # its config has never loaded
            if section := state and state.section():
                targets.update((each.jsonl, section.site) for each in section.emit if each.jsonl)
    return targets
