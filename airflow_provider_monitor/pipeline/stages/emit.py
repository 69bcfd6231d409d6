"""Delivers the outbox, sink by sink. A sink that is down delays only itself."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from airflow_provider_monitor.model.batch import Item
from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.model.health import Finding, Trouble, broken
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.pipeline.run import Report, Run
from airflow_provider_monitor.sinks.sink import Sink
from airflow_provider_monitor.store.table import chunks


def emit(run: Run, pool: LinkPool) -> Report:
    with ThreadPoolExecutor() as threads:
        results = list(threads.map(lambda sink: _drain(run, sink), run.sinks.values()))
    sent = {item for items, _ in results for item in items}
    findings = [finding for _, finding in results if finding]
    delivered = _settle(run, findings)
    counts = Counter(map(_word, sent)) + Counter(documents=len(sent), stories=len(delivered))
    return Report(counts, {ARTICLES: delivered}, findings)


def _drain(run: Run, sink: Sink) -> tuple[list[Item], Finding | None]:
    """A batch is recorded before it is written, so after a crash the same one is written again."""
    sent: list[Item] = []
    while True:
        with run.write() as tables:
            batch = tables.outbox.claim_batch(run.section.site, run.section.id, sink.id, run.owner, run.now())
        if batch is None:
            return sent, None
        delivered_at = None
        try:
            sink.write(batch)
            delivered_at = run.now()
        except Exception as error:  # a sink may come from another package, and raise anything
            cause = str(error) if isinstance(error, MonitorError | OSError) else repr(error)
            advice = "What it has not taken stays in the outbox for the next run."
            return sent, broken(Trouble.SINK, f"The sink {sink.id} failed: {cause}. {advice}")
        finally:
            with run.write() as tables:
                tables.outbox.settle(batch, sink.id, delivered_at)
        sent += [item._replace(json="") for item in batch.items]
        run.observer.tell(f"Delivered {len(batch.items)} documents to {sink.id} as batch {batch.name}")


def _settle(run: Run, findings: list[Finding]) -> LinkPool:
    """A link is delivered when every sink of the section has its documents."""
    delivered = LinkPool()
    due = sorted(run.due(Stage.EMIT))
    run.observer.expect(len(due))
    for ids in chunks(due):
        with run.write() as tables:
            links = [link for link in tables.links.by_id(ids) if link.stage == Stage.EMIT]
            articles = [link.document_id for link in links if link.document_id]
            pending = tables.outbox.pending_articles(run.section.site, list(run.sinks), articles)
            done = [link for link in links if link.document_id not in pending]
            settled = [_finished(link, run) for link in done]
            owed = [link for link in links if link.document_id in pending]
            stalled = _stalled(owed, findings[0].message) if findings else []
            tables.links.save([*settled, *stalled], run.stamp())
        delivered.extend(link.url for link in done if link.state == State.WAITING)
        for link in (*settled, *stalled):
            run.observer.done(link)
    return delivered


def _finished(link: Link, run: Run) -> Link:
    if link.state == State.WAITING:
        link = link.becomes(State.DELIVERED, f"every sink has document {link.document_id}")
    return link.finished(run.section.revisit, run.now())


def _stalled(owed: list[Link], cause: str) -> list[Link]:
    """Only those whose reason changes, so that a long outage is one line of their history."""
    waiting = (link for link in owed if link.state == State.WAITING)
    return [link.becomes(State.WAITING, cause) for link in waiting if link.reason != cause]


def _word(item: Item) -> str:
    return "revisions" if item.revision > 1 else "articles" if item.id == item.article_id else "galleries"
