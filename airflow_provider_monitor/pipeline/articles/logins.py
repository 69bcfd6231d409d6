"""Notices that a section's login has stopped working, and requests its teasers again once it works."""

from collections.abc import Sequence
from contextlib import suppress

from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.process_pool import ProcessPool
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.store import Tables

_LINKS_FOR_LOGIN = 10
_FEWEST_TEASERS = 2  # on most sites only some articles are sold
_PROBES = 2


def teasers_despite_login(section: Section, tables: Tables) -> list[Link]:
    """The teasers among the newest articles, if they are too many for a login that works."""
    newest = tables.links.recent(section.id, _LINKS_FOR_LOGIN) if section.fetch.connection else []
    teasers = [link for link in newest if link.fingerprint and "paywalled" in link.fingerprint.flags]
    return teasers if len(teasers) >= _FEWEST_TEASERS else []


def probe_teasers(run: Run) -> list[int]:
    """Makes a few teasers due, to see whether the login works now, and returns their ids."""
    if not (run.section.fetch.connection and run.params.is_live):
        return []
    with run.write() as tables:
        teasers = [link for link in teasers_despite_login(run.section, tables) if link.can_be_requeued]
        probes = sorted(teasers, key=lambda link: link.fetched_at or link.first_seen)[:_PROBES]
        run.refetch(tables, probes, "read again, to try the login")
    return [link.id for link in probes]


def reopen_teasers(run: Run, probes: Sequence[int]) -> bool:
    """Makes all teasers due if a probe has come back whole, and says whether it did."""
    with run.store.read() as tables:
        fetched = [link for link in tables.links.by_id(probes) if link.stage == Stage.CONTENT]
    with ProcessPool(run.section) as processes:
        if not any(_is_whole(run, processes, link) for link in fetched):
            return False
    with run.write() as tables:
        teasers = tables.links.by_id(tables.links.teasers(run.section.id))
        reason = "read again, since the login works again"
        run.refetch(tables, [link for link in teasers if link.can_be_requeued], reason)
    return True


def _is_whole(run: Run, processes: ProcessPool, probe: Link) -> bool:
    from airflow_provider_monitor.extract.dom.html import Html
    from airflow_provider_monitor.pipeline.articles.extraction import extract_article

    with suppress(MonitorError):  # `filter_content` meets it again, and reports it
        pages = [Html(page, run.section.encoding) for page in run.archived_pages(probe.pages)]
        return not processes.submit(extract_article, pages).result().flags
    return False
