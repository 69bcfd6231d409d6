"""Makes links due because a person asks for it: `add` and `refetch`."""

from collections import Counter
from collections.abc import Iterable

from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.states import Count, Stage, State
from airflow_provider_monitor.pipeline.frontier.enqueue import Enqueuer, headlines_for
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.store import Tables
from airflow_provider_monitor.store.tables.base import chunks


def add_urls(run: Run, urls: Iterable[str]) -> Counter[str]:
    """A person's word overrides `exclude`, a quarantine and any pause. A known story is read again."""
    headlines = headlines_for(urls)
    with run.write() as tables:
        known = [
            link for link in tables.links.by_key(run.section.id, headlines).values() if link.can_be_requeued
        ]
        again = [link.again(Stage.FETCH, "added by hand", run.now()) for link in known]
        tables.links.save(
            [link if link.document_id else link.replace(days=None) for link in again], run.origin()
        )
        enqueuer = Enqueuer(run.section, run.now()).consider(headlines, tables)
        enqueuer.save(run, tables)
        return enqueuer.counts


def refetch(run: Run) -> Counter[str]:
    """Makes the known links due that the order names. Excluded ones must be asked for by their state."""
    with run.store.read() as tables:
        ids = tables.links.all_ids(run.section.id)
    counts = Counter[str]({Count.REOPENED: 0})
    for chunk in chunks(ids):
        with run.write() as tables:
            chosen = [link for link in tables.links.by_id(chunk) if _is_ordered(link, run, tables)]
            tables.links.save(
                [link.again(Stage.FETCH, "ordered to be read again", run.now()) for link in chosen],
                run.origin(),
            )
        counts[Count.REOPENED] += len(chosen)
    return counts


def _is_ordered(link: Link, run: Run, tables: Tables) -> bool:
    states = set(State).intersection(run.params.refetch_only)
    flags = set(run.params.refetch_only) - states
    if not link.can_be_requeued or link.state not in (states or set(State) - {State.EXCLUDED}):
        return False
    if run.params.days and not run.params.days.holds(link.day_in(run.section.timezone)):
        return False
    document = tables.documents.latest(link.document_id) if flags and link.document_id else None
    return not flags or bool(
        flags.intersection(document.flags if document else link.fingerprint.flags if link.fingerprint else ())
    )
