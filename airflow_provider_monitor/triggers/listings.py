"""The trigger that watches a section's listings, and the asset on which its DAG is scheduled."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from airflow.sdk import Asset, AssetWatcher
from airflow.triggers.base import BaseEventTrigger, TriggerEvent

from airflow_provider_monitor.config.section import Section, asset_uri_of, dag_id_of
from airflow_provider_monitor.hooks.settings import airflow_settings
from airflow_provider_monitor.pipeline.watch.processes import WatchProcesses

LISTINGS = "listings"

_processes = WatchProcesses(airflow_settings)


class ListingsTrigger(BaseEventTrigger):
    """Fires whenever the section has work for a run. Other processes make the checks.

    :param config_digest: of the section's config, so that an edit makes a new trigger and starts a run.
    """

    def __init__(self, section_id: str, config_digest: str) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.section_id = section_id
        self.config_digest = config_digest

    def serialize(self) -> tuple[str, dict[str, Any]]:
        arguments = {"section_id": self.section_id, "config_digest": self.config_digest}
        return f"{__name__}.{ListingsTrigger.__name__}", arguments

    async def run(self) -> AsyncIterator[TriggerEvent]:
        reasons, loop = asyncio.Queue[str](), asyncio.get_running_loop()

        def on_request(reason: str) -> None:
            loop.call_soon_threadsafe(reasons.put_nowait, reason)

        with _processes.watching(self.section_id, self.config_digest, on_request):
            while True:
                yield TriggerEvent({"reason": await reasons.get()})


def listings_asset(section: Section) -> Asset:
    """The asset that gets an event whenever a watched section has work for a run."""
    watcher = AssetWatcher(name=LISTINGS, trigger=ListingsTrigger(section.id, section.config_digest()))
    name = f"{dag_id_of(section.id)}.{LISTINGS}"
    return Asset(name=name, uri=asset_uri_of(section.id, LISTINGS), watchers=[watcher])
