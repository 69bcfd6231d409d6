"""Keeps the ledger in step with the link pools that pass between a run's tasks."""

from collections import Counter

from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import FindingKind, warning
from airflow_provider_monitor.model.link import HoldReason, Link
from airflow_provider_monitor.model.pool import LinkPool, PulledPool
from airflow_provider_monitor.model.states import Count, Stage, State
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.frontier.enqueue import Enqueuer, LeftOutLink, headlines_for, leave_out
from airflow_provider_monitor.pipeline.routing import withdraw
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.store.store import Tables

_MANY_LINKS = 3
_STAGES = list(Stage)
# A link that has no use for a stage waits for a later one.
_ALSO_WAITING_FOR = {
    Stage.TITLES: (Stage.GROUPS, Stage.FETCH),
    Stage.GROUPS: (Stage.FETCH,),
    Stage.GALLERY: (Stage.DEDUP,),
    Stage.ALERTS: (Stage.EMIT,),
}


def apply_pool(run: Run, pool: PulledPool) -> StageReport:
    """Applies what users' tasks did to the pool. The report counts the links that this excluded."""
    if not (pool.added or pool.removed or pool.is_one_of_several):
        return StageReport()
    with run.write() as tables:
        if run.params.replay or _STAGES.index(run.stage) > _STAGES.index(Stage.FETCH):  # for a later run
            Enqueuer(run.section, run.now()).consider(headlines_for(pool.added), tables).save(run, tables)
        if pool.is_one_of_several:
            own = set(map(url_key, pool.urls))
            due = tables.links.made_due_by(run.id, run.section.id, run.now(), [run.stage])
            run.left_to_others = {id_ for key, id_ in due.items() if key not in own}
        excluded = _exclude(run, tables, pool) if pool.removed else 0
    report = StageReport(+Counter[str]({Count.EXCLUDED: excluded}))
    if excluded >= _MANY_LINKS and len(pool.urls) == len(pool.added):  # perhaps by mistake
        tasks = ", ".join(f"`{task}`" for task in sorted(set(pool.removed.values())))
        message = f"{tasks} took all {excluded} links out of the pool. To only add URLs, use `add_to_pool`."
        report.findings.append(warning(FindingKind.LOW_YIELD, message))
    return report


def enqueue_pool(run: Run, pool: LinkPool) -> None:
    """Adds the pool's links to the ledger. Most are due already, and are skipped."""
    with run.write() as tables:
        due = set() if run.params.backfill else tables.links.due_keys(run.section.id, run.now(), Stage.FETCH)
        headlines = headlines_for(url for url in pool if url_key(url) not in due)
        enqueuer = Enqueuer(run.section, run.now(), run.params.backfill, is_pulled_pool=True)
        enqueuer.consider(headlines, tables).save(run, tables)


def complete_pool(run: Run, tables: Tables, pool: LinkPool) -> None:
    """Adds to the pool what else the run has made due for later stages, as in an earlier try of the task."""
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
    if run.stage in (Stage.ALERTS, Stage.EMIT):
        _withdraw_documents(run, tables, [link for link, _ in waiting])
    excluded = [
        _undelivered(link).put_on_hold(HoldReason.TASK, reason, run.now()) for link, reason in waiting
    ]
    tables.links.save(excluded, run.origin())
    for link in excluded:
        run.observer.done(link)
    if run.stage == Stage.FETCH:  # a URL that one task added and another took out is new to the ledger
        unknown = (LeftOutLink(Headline(url=url), HoldReason.TASK, reason) for url, reason in reasons.items())
        leave_out(run, tables, unknown)
    return len(excluded)


def _withdraw_documents(run: Run, tables: Tables, removed: list[Link]) -> None:
    """Takes the links' documents out of the outbox, unless another link of the section waits for them."""
    ids, keys = {link.document_id for link in removed if link.document_id}, {link.key for link in removed}
    others = (link for link in tables.links.of_documents(ids) if link.section == run.section.id)
    wanted = {link.document_id for link in others if link.state == State.WAITING and link.key not in keys}
    withdraw(run, tables, sorted(ids - wanted), excluding=())
    tables.alert_queue.withdraw(run.section.id, ids - wanted)


def _waits_for_stage(link: Link, run: Run) -> bool:
    is_due = link.state == State.WAITING or (link.due_at is not None and link.due_at <= run.now())
    return is_due and link.stage in (run.stage, *_ALSO_WAITING_FOR.get(run.stage, ()))


def _undelivered(link: Link) -> Link:
    """The link without its document, if that has not been delivered yet."""
    return link.replace(document_id=None) if link.state == State.WAITING else link
