"""Delivers the outbox, sink by sink. A sink that is down delays only itself."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from airflow_provider_monitor.model.document import BatchItem
from airflow_provider_monitor.model.health import FindingKind, broken
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.states import Count, Stage, State
from airflow_provider_monitor.pipeline.alerts.upkeep import finish_for
from airflow_provider_monitor.pipeline.delivery import Sender, SinkResult
from airflow_provider_monitor.pipeline.routing import needs_shared_home
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.sinks.base import Sink
from airflow_provider_monitor.store.tables.base import chunks


def emit(run: Run, pool: LinkPool) -> StageReport:
    with ThreadPoolExecutor(1) as beside:  # neither the section's sinks nor the alerts' wait for the other
        of_alerts = beside.submit(finish_for, run)
        report = _emit_documents(run)
    of_alerts.result()
    return report


def _emit_documents(run: Run) -> StageReport:
    destinations = {sink.id: destination for destination, sink in run.routes}

    def send(sink: Sink) -> SinkResult:
        site, is_shared = run.section.site, needs_shared_home(destinations[sink.id], run.settings)
        sender = Sender(sink, sink.id, is_shared, run.store, site, run.settings, run.observer, run.id)
        return sender.send(site, run.section.id)

    with ThreadPoolExecutor() as threads:
        results = list(threads.map(send, run.sinks.values()))
    sent = {item for result in results for item in result.sent}
    failure = next((result.failure for result in results if result.failure), None)
    rejections = {item.article_id: why for result in results for item, why in result.rejected.items()}
    delivered = _mark_delivered(run, rejections, failure)
    counts = Counter[str](map(_counted_as, sent))
    counts += Counter({Count.DOCUMENTS: len(sent), Count.STORIES: len(delivered)})
    findings = [broken(FindingKind.SINK, problem) for result in results for problem in result.problems]
    return StageReport(counts, {ARTICLES: delivered}, findings)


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
