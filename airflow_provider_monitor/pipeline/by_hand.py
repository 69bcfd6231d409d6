"""Links that a person or another task hands to a section."""

from collections import Counter
from collections.abc import Iterable

from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.admission import Admission
from airflow_provider_monitor.pipeline.edits import retried
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.store import Tables


def admit_pool(run: Run, pool: LinkPool) -> None:
    """Adds the links that the ledger lacks. Most pools hold only what the stages before have made due."""
    with run.write() as tables:
        due = set() if run.order.backfill else tables.links.due_keys(run.section.id, run.now(), Stage.FETCH)
        _admit(run, tables, _as_headlines(url for url in pool if url_key(url) not in due))


def add_urls(run: Run, urls: Iterable[str]) -> Counter[str]:
    """A person's word also overrides `exclude`, a quarantine and the pause after a failure."""
    headlines = _as_headlines(urls)
    with run.write() as tables:
        known = tables.links.by_key(run.section.id, headlines).values()
        stuck = [
            link for link in known if link.is_resting and link.state not in (State.DELIVERED, State.DUPLICATE)
        ]
        tables.links.save([retried(link, "added by hand", run.now()) for link in stuck], run.stamp())
        return _admit(run, tables, headlines)


def _admit(run: Run, tables: Tables, headlines: dict[str, Headline]) -> Counter[str]:
    admission = Admission(run.section, run.now(), run.order.backfill).consider(headlines, tables)
    admission.save(run, tables)
    return admission.counts


def _as_headlines(urls: Iterable[str]) -> dict[str, Headline]:
    return {url_key(url): Headline(url=url) for url in LinkPool(urls)}
