"""Links that a person or another task hands to a section."""

from collections import Counter
from collections.abc import Iterable

from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.admission import Admission
from airflow_provider_monitor.pipeline.edits import retried
from airflow_provider_monitor.pipeline.run import Run


def admit_urls(run: Run, urls: Iterable[str]) -> Counter[str]:
    """Adds those that the ledger lacks, and leaves the others as they are."""
    headlines = _as_headlines(urls)
    with run.write() as tables:
        admission = Admission(run.section, run.now(), run.order.backfill).consider(headlines, tables)
        admission.save(run, tables)
    return admission.counts


def add_urls(run: Run, urls: Iterable[str]) -> Counter[str]:
    """A person's word also overrides `exclude`, a quarantine and the pause after a failure."""
    keys = _as_headlines(urls)
    with run.write() as tables:
        known = tables.links.by_key(run.section.id, keys).values()
        stuck = [
            link for link in known if link.is_resting and link.state not in (State.DELIVERED, State.DUPLICATE)
        ]
        tables.links.save([retried(link, "added by hand", run.now()) for link in stuck], run.stamp())
    return admit_urls(run, urls)


def _as_headlines(urls: Iterable[str]) -> dict[str, Headline]:
    return {url_key(url): Headline(url=url) for url in LinkPool(urls)}
