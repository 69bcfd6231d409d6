"""Drops duplicates, numbers revisions, and queues what is new in the outbox."""

from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.states import Count, Stage
from airflow_provider_monitor.pipeline.articles.deduplicator import Deduplicator
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.store.store import Tables
from airflow_provider_monitor.store.tables.base import chunks

_BATCH = 200
_GOES_OUT = (Count.NEW, Count.REVISED, Count.KNOWN_FROM_ANOTHER_SECTION)


def dedup(run: Run, pool: LinkPool) -> StageReport:
    """Each batch is one transaction under the site's lock, so two runs cannot both find a story new."""
    report = StageReport(pools={ARTICLES: LinkPool()})
    due = sorted(run.due(Stage.DEDUP))  # of two copies, the one found first is the original
    run.observer.expect(len(due))
    for ids in chunks(due, _BATCH):
        with run.write() as tables:
            links = [link for link in tables.links.by_id(ids) if link.stage == Stage.DEDUP]
            deduplicator = Deduplicator(run, links, tables)
            outcomes = [deduplicator.decide(link) for link in links]
            tables.documents.add(
                [(new, body.model_dump_json()) for new, body in deduplicator.revisions], run.now()
            )
            tables.outbox.add(deduplicator.deliveries)
            tables.links.add_aliases(deduplicator.aliases)
            tables.links.save([link for _, link in outcomes], run.origin())
            reason = "read again, since another link casts doubt on its page"
            tables.links.save(
                [link.again(Stage.FETCH, reason, run.now()) for link in deduplicator.to_read_again.values()],
                run.origin(),
            )
            _wake_other_sections(run, tables, [link for word, link in outcomes if word == Count.REVISED])
        for word, link in outcomes:
            report.counts[word] += 1
            report.pools[ARTICLES].extend([link.url] if word in _GOES_OUT else [])
            run.observer.done(link)
    return report


def _wake_other_sections(run: Run, tables: Tables, revised: list[Link]) -> None:
    """Their sinks are owed the revision too, read by their own rules from the page that we stored."""
    others = [
        link.again(Stage.FETCH, f"read again, since it changed in {run.section.id}", run.now())
        for link in tables.links.of_documents(link.document_id for link in revised if link.document_id)
        if link.section != run.section.id and link.can_be_requeued and not run.params.replay
    ]
    tables.links.save(others, run.origin())
