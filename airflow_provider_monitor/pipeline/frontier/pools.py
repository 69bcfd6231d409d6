"""Keeps the ledger in step with the link pools that pass between a run's tasks."""

from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.link import HoldReason, Link
from airflow_provider_monitor.model.pool import LinkPool, PulledPool
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.frontier.enqueue import Enqueuer, LeftOutLink, headlines_for
from airflow_provider_monitor.pipeline.routing import withdraw
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.store import Tables

_STAGES = list(Stage)
# A link that has no use for a stage waits for a later one.
_ALSO_WAITING_FOR = {
    Stage.TITLES: (Stage.GROUPS, Stage.FETCH),
    Stage.GROUPS: (Stage.FETCH,),
    Stage.GALLERY: (Stage.DEDUP,),
}


def apply_pool(run: Run, pool: PulledPool) -> int:
    """Prepares the ledger for the run's stage, and returns how many links it excluded."""
    if not (pool.added or pool.removed or pool.is_a_share):
        return 0
    with run.write() as tables:
        if _STAGES.index(run.stage) > _STAGES.index(Stage.FETCH):  # too late for this run
            Enqueuer(run.section, run.now()).consider(headlines_for(pool.added), tables).save(run, tables)
        if pool.is_a_share:
            own = set(map(url_key, pool.urls))
            due = tables.links.made_due_by(run.id, run.section.id, run.now(), [run.stage])
            run.left_to_others = {id_ for key, id_ in due.items() if key not in own}
        return _exclude(run, tables, pool) if pool.removed else 0


def enqueue_pool(run: Run, pool: LinkPool) -> None:
    """Adds the links that the ledger lacks. Most pools hold only what the stages before have made due."""
    with run.write() as tables:
        due = set() if run.params.backfill else tables.links.due_keys(run.section.id, run.now(), Stage.FETCH)
        headlines = headlines_for(url for url in pool if url_key(url) not in due)
        enqueuer = Enqueuer(run.section, run.now(), run.params.backfill, is_pulled_pool=True)
        enqueuer.consider(headlines, tables).save(run, tables)


def complete_pool(run: Run, tables: Tables, pool: LinkPool) -> None:
    """Adds whatever else the run has made due for later stages, as an earlier try of the task may have."""
    later = _STAGES[_STAGES.index(run.stage) + 1 :]
    due = tables.links.made_due_by(run.id, run.section.id, run.now(), later)
    pool.extend(link.url for link in tables.links.by_id(id_ for key, id_ in due.items() if key not in pool))


def _exclude(run: Run, tables: Tables, pool: PulledPool) -> int:
    reasons = {url: f"the task `{task}` took it out of the link pool" for url, task in pool.removed.items()}
    known = tables.links.by_key(run.section.id, map(url_key, reasons))
    waiting = [
        (link, reason)
        for url, reason in reasons.items()
        if (link := known.get(url_key(url))) and _waits_for_stage(link, run)
    ]
    if run.stage == Stage.EMIT:
        withdraw(run, tables, [link.document_id for link, _ in waiting if link.document_id], excluding=())
    excluded = [
        _undelivered(link).put_on_hold(HoldReason.TASK, reason, run.now()) for link, reason in waiting
    ]
    tables.links.save(excluded, run.origin())
    for link in excluded:
        run.observer.done(link)
    if run.stage == Stage.FETCH:  # a URL that one task added and another took out is new to the ledger
        unknown = (LeftOutLink(Headline(url=url), HoldReason.TASK, reason) for url, reason in reasons.items())
        Enqueuer(run.section, run.now()).leave_out(unknown, tables, excluding=()).save(run, tables)
    return len(excluded)


def _waits_for_stage(link: Link, run: Run) -> bool:
    is_due = link.state == State.WAITING or (link.due_at is not None and link.due_at <= run.now())
    return is_due and link.stage in (run.stage, *_ALSO_WAITING_FOR.get(run.stage, ()))


def _undelivered(link: Link) -> Link:
    """The link without a document that no sink has had for it."""
    return link.replace(document_id=None) if link.state == State.WAITING else link
