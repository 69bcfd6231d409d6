"""Drops duplicates, numbers revisions, and queues what is new in the outbox."""

from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.states import Count, Stage
from airflow_provider_monitor.pipeline.alerts.queueing import queue_changed
from airflow_provider_monitor.pipeline.articles.deduplicator import Deduplicator
from airflow_provider_monitor.pipeline.leases import LinkOutcome
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.store.store import Tables
from airflow_provider_monitor.store.tables.base import chunks

_BATCH = 200
_GOES_OUT = (Count.NEW, Count.REVISED, Count.KNOWN_FROM_ANOTHER_SECTION)


def dedup(run: Run, pool: LinkPool) -> StageReport:
    report = StageReport(pools={ARTICLES: LinkPool()})
    due = sorted(run.due(Stage.DEDUP))  # of two copies, the one found first is the original
    run.observer.expect(len(due))
    for ids in chunks(due, _BATCH):
        with run.write() as tables:  # under the site's lock, so two runs cannot both find an article new
            links = [link for link in tables.links.by_id(ids) if link.stage == Stage.DEDUP]
            deduplicator = Deduplicator(run, links, tables)
            outcomes = [deduplicator.decide(link) for link in links]
            tables.documents.add(deduplicator.revisions, run.now())
            deduplicator.reprints.save()
            tables.outbox.add(deduplicator.deliveries)
            queue_changed(run, tables, deduplicator, outcomes)
            tables.links.add_aliases(deduplicator.aliases)
            tables.links.save([link for _, link in outcomes], run.origin())
            reason = "read again, since another link casts doubt on its page"
            run.refetch(tables, deduplicator.to_refetch.values(), reason)
            if not run.params.replay:
                _refetch_in_other_sections(run, tables, outcomes)
        run.archive.erase(deduplicator.pages_to_erase)
        for counted_as, link in outcomes:
            report.counts[counted_as] += 1
            report.pools[ARTICLES].extend([link.url] if counted_as in _GOES_OUT else [])
            run.observer.done(link)
    return report


def _refetch_in_other_sections(run: Run, tables: Tables, outcomes: list[LinkOutcome]) -> None:
    """Has other sections extract each revised article from the page that we stored, for their own sinks."""
    revised = (link.document_id for counted_as, link in outcomes if counted_as == Count.REVISED)
    links = tables.links.of_documents(filter(None, revised))
    others = [link for link in links if link.section != run.section.id and link.can_be_requeued]
    run.refetch(tables, others, f"read again, since it changed in {run.section.id}")
