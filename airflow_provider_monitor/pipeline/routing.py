"""Decides which sinks get a document, and checks that all machines share the sinks in the home folder."""

import socket
from collections.abc import Sequence
from contextlib import suppress

from airflow_provider_monitor.config.emit import Destination
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.errors import SinkError
from airflow_provider_monitor.model.headline import Headline, Pocket
from airflow_provider_monitor.model.link import HoldReason, Link
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.sinks.base import is_in_home
from airflow_provider_monitor.store.store import Store, Tables
from airflow_provider_monitor.store.tables.base import chunks
from airflow_provider_monitor.store.tables.outbox import Delivery

_NOT_TAKEN = "the sink that it waited for was taken out of the config, and no other takes its groups"
_MARK = "shared-home"


def routes_of(run: Run, headline: Headline) -> dict[str, Pocket | None]:
    """The ids of the sinks that take the headline, each with the group that it takes it for."""
    routes = dict[str, Pocket | None]()
    for destination, sink in run.routes:
        if chosen := destination.chosen(headline.pockets) if destination.groups else [headline.pocket]:
            routes.setdefault(sink.id, chosen[0])
    return routes


def reroute(run: Run, tables: Tables) -> None:
    """Moves the section's pending deliveries to the sinks that its config names now."""
    site, section = run.section.site, run.section.id
    for articles in chunks(tables.outbox.articles_to_deliver(site, section)):
        links = [link for link in tables.links.of_documents(articles) if link.section == section]
        own = {link.document_id: link for link in links}
        owed = sorted(tables.outbox.pending_deliveries(site, articles), key=lambda o: o.section != section)
        tables.outbox.add([new for each in owed for new in _copies(run, each, own.get(each.article_id))])
        withdraw(run, tables, articles, excluding=list(run.sinks))
        _exclude_unrouted(run, tables, links)


def withdraw(run: Run, tables: Tables, articles: Sequence[str], excluding: Sequence[str]) -> None:
    """Takes the section's pending deliveries of these articles out of the outbox, except for some sinks."""
    for chunk in chunks(articles):
        # Sections share one row for a sink, so another may be waiting for the row that this one gives up.
        waiting = {
            link.document_id: link.section
            for link in tables.links.of_documents(chunk)
            if link.document_id and link.section != run.section.id and link.stage == Stage.EMIT
        }
        tables.outbox.withdraw(run.section.site, run.section.id, chunk, excluding, new_sections=waiting)


def needs_shared_home(destination: Destination, settings: Settings) -> bool:
    """Whether it is in the home folder. Whoever sees an embedded store sees that folder too."""
    return not settings.has_embedded_store and is_in_home(destination, settings.home)


def mark_home(settings: Settings, tables: Tables) -> None:
    """Leaves a marker file in the home folder, unless a machine has done so before."""
    if tables.sections.note_first_mark(_MARK, socket.gethostname()):
        with suppress(OSError):  # `emit` reports it, and the other sinks go on
            settings.home.mkdir(parents=True, exist_ok=True)
            (settings.home / _MARK).touch()


def require_shared_home(settings: Settings, store: Store) -> None:
    """Raises if this machine's home folder lacks the marker file."""
    mark = settings.home / _MARK
    if not mark.exists():
        with store.read() as tables:
            machine = tables.sections.marked_on(_MARK)
        raise SinkError(
            f"{settings.home} is not the home folder that a run used on {machine}, so other machines"
            " would not see the documents. Name a sink that all can reach, or mount one home folder on all"
            f" and create the file {mark} in it"
        )


def _copies(run: Run, owed: Delivery, link: Link | None) -> list[Delivery]:
    assert owed.body
    document, section = Document.model_validate_json(owed.body), run.section.id
    headline = link.headline if link else Headline(url=document.url, pocket=document.pocket)
    return [
        owed._replace(sink=sink, section=section, body=document.replace(pocket=pocket).model_dump_json())
        for sink, pocket in routes_of(run, headline).items()
    ]


def _exclude_unrouted(run: Run, tables: Tables, links: Sequence[Link]) -> None:
    """Excludes the waiting links that no sink takes any more, or `emit` would call them delivered."""
    unrouted = [link for link in links if link.state == State.WAITING and not routes_of(run, link.headline)]
    articles = [link.document_id for link in unrouted if link.document_id]
    pending = tables.outbox.pending_articles(run.section.site, run.section.id, list(run.sinks), articles)
    undelivered = (link.replace(document_id=None) for link in unrouted if link.document_id not in pending)
    excluded = [link.put_on_hold(HoldReason.GROUP, _NOT_TAKEN, run.now()) for link in undelivered]
    tables.links.save(excluded, run.origin())
