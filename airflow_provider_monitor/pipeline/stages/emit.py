"""Delivers the outbox, sink by sink. A sink that is down delays only itself."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from airflow_provider_monitor.model.document import Batch, BatchItem, RejectedError
from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.model.health import FindingKind, broken
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.states import Count, Stage, State
from airflow_provider_monitor.pipeline.routing import require_shared_home
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.sinks.base import Sink
from airflow_provider_monitor.store.tables.base import chunks

_REJECTIONS_NAMED = 3
_REJECTED = "Rejected documents, {} in all, stay in the outbox, and each run offers them again."


@dataclass
class _SinkResult:
    """What became of one sink's part of the outbox."""

    sent: list[BatchItem] = field(default_factory=list)
    rejected: dict[BatchItem, str] = field(default_factory=dict)
    """With a sentence that names the sink and its reason."""
    failure: str | None = None


def emit(run: Run, pool: LinkPool) -> StageReport:
    with ThreadPoolExecutor() as threads:
        results = list(threads.map(lambda sink: _send_outbox(run, sink), run.sinks.values()))
    sent = {item for result in results for item in result.sent}
    failures = [result.failure for result in results if result.failure]
    rejections = {item.article_id: why for result in results for item, why in result.rejected.items()}
    delivered = _mark_delivered(run, rejections, next(iter(failures), None))
    counts = Counter[str](map(_counted_as, sent))
    counts += Counter({Count.DOCUMENTS: len(sent), Count.STORIES: len(delivered)})
    findings = [broken(FindingKind.SINK, failure) for failure in failures]
    for reasons in (list(result.rejected.values()) for result in results if result.rejected):
        advice = _REJECTED.format(len(reasons))
        findings.append(broken(FindingKind.SINK, " ".join([*reasons[:_REJECTIONS_NAMED], advice])))
    return StageReport(counts, {ARTICLES: delivered}, findings)


def _send_outbox(run: Run, sink: Sink) -> _SinkResult:
    """Sends the sink its batches. Each is recorded first, so after a crash the same one is written again."""
    site, section, result = run.section.site, run.section.id, _SinkResult()
    rejected: dict[str, dict[BatchItem, str]] = {}  # by batch, so that this run does not offer them again
    while not result.failure:
        with run.write() as tables:
            batch = tables.outbox.lease_batch(site, section, sink.id, run.owner, run.now(), rejected)
        if batch is None:
            break
        if reasons := _write(run, sink, batch, result):
            rejected[batch.name] = reasons
    for name, reasons in rejected.items():
        with run.write() as tables:
            owed = tables.outbox.requeue(site, sink.id, name)
        result.rejected |= {
            item: f"The sink {sink.id} rejected document {item.id} revision {item.revision}: {reason}."
            for item, reason in reasons.items()
            if (item.id, item.revision) in owed
        }
    return result


def _write(run: Run, sink: Sink, batch: Batch, result: _SinkResult) -> dict[BatchItem, str]:
    """Notes the outcome in `result`, and returns the items that the sink rejected, with its reasons."""
    delivered_at, rejected = None, dict[BatchItem, str]()
    try:
        require_shared_home(run, sink.id)
        sink.write(batch)
        delivered_at = run.now()
    except RejectedError as error:
        delivered_at = run.now()
        rejected = {item._replace(json=""): why for item, why in error.reasons.items()}
    except Exception as error:  # a sink may come from another package, and raise anything
        cause = str(error) if isinstance(error, MonitorError | OSError) else repr(error)
        advice = "What it has not taken stays in the outbox for the next run."
        result.failure = f"The sink {sink.id} failed: {cause}. {advice}"
        return {}
    finally:
        with run.write() as tables:
            tables.outbox.finish_batch(batch, sink.id, run.id, delivered_at, rejected)
    taken = [key for item in batch.items if (key := item._replace(json="")) not in rejected]
    result.sent += taken
    run.observer.info(f"Delivered {len(taken)} documents to {sink.id} as batch {batch.name}")
    return rejected


def _mark_delivered(run: Run, rejections: dict[str, str], failure: str | None) -> LinkPool:
    """Marks and returns the links whose documents every sink has. The others get the reason why they wait."""
    delivered, section = LinkPool(), run.section
    due = sorted(run.due(Stage.EMIT))
    run.observer.expect(len(due))
    for ids in chunks(due):
        with run.write() as tables:
            links = [link for link in tables.links.by_id(ids) if link.stage == Stage.EMIT]
            articles = [link.document_id for link in links if link.document_id]
            pending = tables.outbox.pending_articles(section.site, section.id, list(run.sinks), articles)
            done = [link for link in links if link.document_id not in pending]
            changed = [_finished(link, run) for link in done]
            for link in links:
                if link.state == State.WAITING and link.document_id in pending:
                    reason = rejections.get(link.document_id, failure)
                    if reason and reason != link.reason:  # so a long outage is one line of its history
                        changed.append(link.becomes(State.WAITING, reason))
            tables.links.save(changed, run.origin())
        delivered.extend(link.url for link in done if link.state == State.WAITING)
        for link in changed:
            run.observer.done(link)
    return delivered


def _finished(link: Link, run: Run) -> Link:
    if link.state == State.WAITING:
        link = link.becomes(State.DELIVERED, f"every sink has document {link.document_id}")
    return link.finished(run.section.revisit, run.now())


def _counted_as(item: BatchItem) -> Count:
    if item.revision > 1:
        return Count.REVISIONS
    return Count.ARTICLES if item.id == item.article_id else Count.GALLERIES
