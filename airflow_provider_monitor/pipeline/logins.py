"""Notices that a section's login has stopped working, and makes good its teasers once it works again."""

from collections.abc import Sequence

from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.store import Tables

_LINKS_LOOKED_AT = 10
_FEWEST_TEASERS = 2
_PROBES = 2


def teasers_despite_login(section: Section, tables: Tables) -> list[Link]:
    """The teasers among the newest articles, if they are too many for a login that works.

    On most sites only some articles are sold, so a few are enough.
    """
    newest = tables.links.recent(section.id, _LINKS_LOOKED_AT) if section.fetch.connection else []
    teasers = [link for link in newest if link.reading and "paywalled" in link.reading.flags]
    return teasers if len(teasers) >= _FEWEST_TEASERS else []


def probe_teasers(run: Run) -> list[int]:
    """Makes a few teasers due, to see whether the login works now."""
    if not (run.section.fetch.connection and run.order.is_live):
        return []
    with run.write() as tables:
        teasers = [link for link in teasers_despite_login(run.section, tables) if link.is_resting]
        probes = sorted(teasers, key=lambda link: link.fetched_at or link.first_seen)[:_PROBES]
        tables.links.save(
            [link.again(Stage.FETCH, "read again, to try the login", run.now()) for link in probes],
            run.stamp(),
        )
    return [link.id for link in probes]


def reopen_teasers(run: Run, probes: Sequence[int]) -> bool:
    """Makes all teasers due if a probe has come back whole, and says whether it did."""
    if not probes:
        return False
    with run.write() as tables:
        if not any(link.story and not link.story.flags for link in tables.links.by_id(probes)):
            return False
        teasers = (
            link for link in tables.links.by_id(tables.links.teasers(run.section.id)) if link.is_resting
        )
        reason = "read again, since the login works again"
        tables.links.save([link.again(Stage.FETCH, reason, run.now()) for link in teasers], run.stamp())
    return True
