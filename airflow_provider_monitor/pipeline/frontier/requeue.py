"""Makes known links due again: after an edit of the config, on request, or when robots.txt allows them."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.fetch.robots import Robots
from airflow_provider_monitor.model.errors import FetchError
from airflow_provider_monitor.model.link import HoldReason, Link
from airflow_provider_monitor.model.poll import CrawlState
from airflow_provider_monitor.model.states import Count, Stage, State
from airflow_provider_monitor.pipeline.frontier.enqueue import Enqueuer, headlines_for
from airflow_provider_monitor.pipeline.moved import refuse_if_moved
from airflow_provider_monitor.pipeline.routing import reroute
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.store import Tables
from airflow_provider_monitor.store.tables.base import chunks
from airflow_provider_monitor.store.tables.links import EventOrigin
from airflow_provider_monitor.store.tables.sections import SectionState

_EDITED = "judged again, since the config was edited"


def adopt_config(run: Run, tables: Tables, made_at: datetime | None = None) -> bool:
    """Stores the section's config, and returns whether its meaning changed.

    A run from before an edit, such as a cleared one on a versioned DAG bundle, gets the stored config.
    """
    state = tables.sections.state(run.section.id)
    if not (state and state.config):
        refuse_if_moved(run.section, tables)
    if state and _is_outdated(run, tables, state, made_at):
        run.observer.info("This run is older than the config's last edit, so it uses the edited config")
        run.section = state.section()
    section, config_digest = run.section, run.section.config_digest()
    is_edited = not state or state.config != config_digest
    written = (section.source, section.site_source, str(section.path.absolute()))
    if is_edited:
        _apply_edit(run, tables, state)
    elif state and (state.source, state.site_source, state.path) != written:
        tables.sections.register(section, config_digest, state.crawl_state)
    # A stage that was under way during the edit may since have queued documents for the former sinks.
    if is_edited or tables.outbox.has_pending_for_other_sinks(section.site, section.id, list(run.sinks)):
        reroute(run, tables)
    return is_edited


def retry_all(run: Run, tables: Tables) -> int:
    return retry_links(tables, run.section.id, "tried again on request", run.origin(), lambda _: True)


def retry_links(
    tables: Tables, section: str, reason: str, origin: EventOrigin, chosen: Callable[[Link], bool]
) -> int:
    """Makes failed and quarantined links due, and counts them. A backfill's links keep their days."""
    count = 0
    for ids in chunks(tables.links.stuck(section)):
        links = [link for link in tables.links.by_id(ids) if link.can_be_requeued and chosen(link)]
        _fetch_again(tables, links, reason, origin)
        count += len(links)
    return count


def requeue_allowed(forbidden: Sequence[Link], run: Run) -> None:
    """Makes those of the links due that the stored robots.txt now allows. It requests nothing."""
    if forbidden and (allowed := asyncio.run(_allowed(forbidden, run))):
        with run.write() as tables:
            refused = [link for link in tables.links.by_id(allowed) if link.hold == HoldReason.REFUSAL]
            _fetch_again(tables, refused, "robots.txt now allows it", run.origin())


def add_urls(run: Run, urls: Iterable[str]) -> Counter[str]:
    """Makes the URLs due, despite `exclude`, a quarantine or a pause. A known story is read again."""
    headlines = headlines_for(urls)
    with run.write() as tables:
        known = tables.links.by_key(run.section.id, headlines).values()
        wanted = (link if link.document_id else link.replace(days=None) for link in known)
        _fetch_again(tables, [link for link in wanted if link.can_be_requeued], "added by hand", run.origin())
        enqueuer = Enqueuer(run.section, run.now()).consider(headlines, tables)
        enqueuer.save(run, tables)
        return enqueuer.counts


def refetch(run: Run) -> Counter[str]:
    """Makes the known links due that the run names. Excluded ones are due only if it names their state."""
    with run.store.read() as tables:
        ids = tables.links.all_ids(run.section.id)
    counts = Counter[str]({Count.REOPENED: 0})
    for chunk in chunks(ids):
        with run.write() as tables:
            chosen = [link for link in tables.links.by_id(chunk) if _is_to_refetch(link, run, tables)]
            _fetch_again(tables, chosen, "ordered to be read again", run.origin())
        counts[Count.REOPENED] += len(chosen)
    return counts


def _fetch_again(tables: Tables, links: Iterable[Link], reason: str, origin: EventOrigin) -> None:
    tables.links.save([link.requeued(Stage.FETCH, reason, origin.at) for link in links], origin)


def _is_outdated(run: Run, tables: Tables, state: SectionState, made_at: datetime | None) -> bool:
    """Whether the run's config was replaced after the run was made. If before, the config was reverted."""
    config_digest = run.section.config_digest()
    if state.config in (config_digest, ""):
        return False
    started_at = tables.runs.started_at(run.id)
    since = min(started_at, made_at or started_at)
    return tables.sections.was_replaced(run.section.id, config_digest, since, but_by=run.id)


def _apply_edit(run: Run, tables: Tables, state: SectionState | None) -> None:
    """Stores the edited config, and reopens the links that the edit may affect."""
    section = run.section
    if state and state.config:
        tables.sections.note_replaced(section.id, state.config, run.id, run.now())
    crawl_state = _state_after_edit(state.crawl_state, section) if state else CrawlState()
    tables.sections.register(section, section.config_digest(), crawl_state)
    tables.sections.forget_listings(section.id)
    runaways: dict[str, str] = {}
    for ids in chunks(tables.links.unsettled(section.id)):
        reopened = (_reopened_by_edit(link, section, run.now(), runaways) for link in tables.links.by_id(ids))
        tables.links.save([link for link in reopened if link], run.origin())


def _state_after_edit(state: CrawlState, section: Section) -> CrawlState:
    """The state after an edit. Unchanged filters keep their history, so a later failure is noticed."""
    rules, sources = set(map(str, section.filters.title)), {}
    for name, source in state.sources.items():
        if not source.always_matched.keys() <= rules:  # with a filter gone, less may be wanted
            source = source.replace(yields=(), usual=None)
        if source.always_matched.keys() != rules:
            source = source.replace(left_out=(), wanted_menus=())
        if section.unmatched == "collect":
            source = source.replace(left_out=())
        sources[name] = source.replace(
            is_learning=True, has_next_page=False, needs_browser=False, browser_tried_at=None
        )
    return state.replace(sources=sources, render_articles_until=None, backfilled={})


def _reopened_by_edit(link: Link, section: Section, now: datetime, runaways: dict[str, str]) -> Link | None:
    from airflow_provider_monitor.extract.listing.listing import with_exclusion

    if link.hold == HoldReason.OTHER_DAY:
        has_same_rules = link.fingerprint and link.fingerprint.filters == section.article_rules
        return None if has_same_rules else link.requeued(Stage.CONTENT, _EDITED, now)
    if link.hold == HoldReason.PATTERN:
        headline = with_exclusion(link.headline, section, runaways)
        return (
            None if headline.excluded else link.replace(headline=headline).requeued(Stage.FETCH, _EDITED, now)
        )
    if link.hold == HoldReason.TASK:  # the task that excluded it is no part of the config
        return None
    if link.hold in (HoldReason.PAGE, HoldReason.GROUP, HoldReason.PROCESSOR) or link.article:
        return link.requeued(Stage.CONTENT, _EDITED, now)
    if link.hold or (link.state == State.WAITING and link.failures and link.stage == Stage.FETCH):
        return link.requeued(Stage.FETCH, _EDITED, now)
    return link.replace(stage=Stage.FETCH) if link.stage == Stage.GROUPS and not section.groups else None


async def _allowed(links: Sequence[Link], run: Run) -> list[int]:
    robots, ids = Robots(run.store, run.section.fetch.user_agent), []
    for link in links:
        with suppress(FetchError):
            await robots.permit(link.url)
            ids.append(link.id)
    return ids


def _is_to_refetch(link: Link, run: Run, tables: Tables) -> bool:
    states = set(State).intersection(run.params.refetch_only)
    flags = set(run.params.refetch_only) - states
    if not link.can_be_requeued or link.state not in (states or set(State) - {State.EXCLUDED}):
        return False
    if run.params.days and not run.params.days.holds(link.day_in(run.section.timezone)):
        return False
    if not flags:
        return True
    flagged = (tables.documents.latest(link.document_id) if link.document_id else None) or link.fingerprint
    return bool(flagged and flags.intersection(flagged.flags))
