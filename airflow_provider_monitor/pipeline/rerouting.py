"""Gives the documents that a section still owes to the sinks that it has now. No page is read for this."""

from collections.abc import Sequence

from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.headline import Headline, Pocket
from airflow_provider_monitor.model.link import HoldReason, Link
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.outbox import Delivery
from airflow_provider_monitor.store.store import Tables
from airflow_provider_monitor.store.table import chunks

_NOT_TAKEN = "the sink that it waited for was taken out of the config, and no other takes its groups"


def routes_of(run: Run, headline: Headline) -> dict[str, Pocket | None]:
    """The ids of the sinks that take the headline, each with the group that it takes it for."""
    routes = dict[str, Pocket | None]()
    for destination, sink in run.routes:
        if chosen := destination.chosen(headline.pockets) if destination.groups else [headline.pocket]:
            routes.setdefault(sink.id, chosen[0])
    return routes


def reroute(run: Run, tables: Tables) -> None:
    site, section = run.section.site, run.section.id
    for articles in chunks(tables.outbox.owed_articles(site, section)):
        links = tables.links.of_documents(articles)
        own = {link.document_id: link for link in links if link.section == section}
        owed = sorted(tables.outbox.owed(site, articles), key=lambda each: each.section != section)
        tables.outbox.add([new for each in owed for new in _copies(run, each, own.get(each.article_id))])
        # Sections share one row for a sink, so another may be waiting for the row that this one gives up.
        heirs = {
            link.document_id: link.section
            for link in links
            if link.document_id and link.section != section and link.stage == Stage.EMIT
        }
        tables.outbox.withdraw(site, section, articles, excluding=list(run.sinks), heirs=heirs)
        _exclude_unrouted(run, tables, [link for link in links if link.section == section])


def _copies(run: Run, owed: Delivery, link: Link | None) -> list[Delivery]:
    assert owed.body
    document = Document.model_validate_json(owed.body)
    headline = link.headline if link else Headline(url=document.url, pocket=document.pocket)
    return [
        owed._replace(
            sink=sink, section=run.section.id, body=document.replace(pocket=pocket).model_dump_json()
        )
        for sink, pocket in routes_of(run, headline).items()
    ]


def _exclude_unrouted(run: Run, tables: Tables, links: Sequence[Link]) -> None:
    """With nothing pending, `emit` would call these links delivered."""
    unrouted = [link for link in links if link.state == State.WAITING and not routes_of(run, link.headline)]
    articles = [link.document_id for link in unrouted if link.document_id]
    pending = tables.outbox.pending_articles(run.section.site, run.section.id, list(run.sinks), articles)
    excluded = [
        link.replace(document_id=None).held(HoldReason.GROUP, _NOT_TAKEN, run.now())
        for link in unrouted
        if link.document_id not in pending
    ]
    tables.links.save(excluded, run.stamp())
