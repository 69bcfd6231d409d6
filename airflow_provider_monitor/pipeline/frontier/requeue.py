"""Makes known links due again: after an edit of the config, on request, or when robots.txt allows them."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NoReturn

from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.fetch.robots import Robots
from airflow_provider_monitor.model.errors import FetchError
from airflow_provider_monitor.model.link import HoldReason, Link
from airflow_provider_monitor.model.poll import CrawlState, SourceState
from airflow_provider_monitor.model.states import Count, Stage, State
from airflow_provider_monitor.pipeline.frontier.enqueue import Enqueuer, headlines_for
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
    if state and _is_outdated(run, tables, state, made_at):
        run.observer.info("This run is older than the config's last edit, so it uses the edited config")
        run.section = state.section()
    section, config_digest = run.section, run.section.config_digest()
    is_edited = not state or state.config != config_digest
    written = (section.source, section.site_source, str(section.path.absolute()))
    if is_edited:
        _take_edit(run, tables, state)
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
        tables.links.save([link.again(Stage.FETCH, reason, origin.at) for link in links], origin)
        count += len(links)
    return count


def _is_outdated(run: Run, tables: Tables, state: SectionState, made_at: datetime | None) -> bool:
    """A former config in a run that was made after it was replaced is a revert, and so an edit."""
    config_digest = run.section.config_digest()
    if state.config in (config_digest, ""):
        return False
    started_at = tables.runs.started_at(run.id)
    since = min(started_at, made_at or started_at)
    return tables.sections.was_replaced(run.section.id, config_digest, since, but_by=run.id)


def _take_edit(run: Run, tables: Tables, state: SectionState | None) -> None:
    """Reopens the links that the edit may affect."""
    section = run.section
    if state and state.config:
        tables.sections.note_replaced(section.id, state.config, run.id, run.now())
    memory = _after_edit(state.crawl_state, section) if state else CrawlState()
    tables.sections.register(section, section.config_digest(), memory)
    tables.sections.forget_listings(section.id)
    runaways: dict[str, str] = {}
    for ids in chunks(tables.links.unsettled(section.id)):
        with_exclusion = (
            _judged_again(link, section, run.now(), runaways) for link in tables.links.by_id(ids)
        )
        tables.links.save([link for link in with_exclusion if link], run.origin())


def _after_edit(memory: CrawlState, section: Section) -> CrawlState:
    rules = {str(rule) for rule in section.filters.title}
    sources = {name: _source_after_edit(source, rules) for name, source in memory.sources.items()}
    return memory.replace(sources=sources, render_articles_until=None, backfilled={})


def _source_after_edit(source: SourceState, rules: set[str]) -> SourceState:
    """What is known of the filters that are still there stands, so that no edit hides a broken one."""
    if not source.always_matched.keys() <= rules:  # with a filter gone, less may be wanted
        source = source.replace(yields=(), usual=None)
    if source.always_matched.keys() != rules:
        source = source.replace(left_out=(), wanted_menus=())
    return source.replace(is_learning=True, has_next_page=False, needs_browser=False, browser_tried_at=None)


def _judged_again(link: Link, section: Section, now: datetime, runaways: dict[str, str]) -> Link | None:
    from airflow_provider_monitor.extract.listing.listing import with_exclusion

    if link.hold == HoldReason.OTHER_DAY:
        return link.again(Stage.CONTENT, _EDITED, now) if _reads_dates_anew(link, section) else None
    if link.hold == HoldReason.PATTERN:
        headline = with_exclusion(link.headline, section, runaways)
        return None if headline.excluded else link.replace(headline=headline).again(Stage.FETCH, _EDITED, now)
    if link.hold == HoldReason.TASK:  # the task that excluded it is no part of the config
        return None
    if link.hold in (HoldReason.PAGE, HoldReason.GROUP, HoldReason.PROCESSOR) or link.article:
        return link.again(Stage.CONTENT, _EDITED, now)
    if link.hold or (link.state == State.WAITING and link.failures and link.stage == Stage.FETCH):
        return link.again(Stage.FETCH, _EDITED, now)
    return link.replace(stage=Stage.FETCH) if link.stage == Stage.GROUPS and not section.groups else None


def _reads_dates_anew(link: Link, section: Section) -> bool:
    return link.fingerprint is None or link.fingerprint.filters != section.article_rules


def requeue_allowed(forbidden: Sequence[Link], run: Run) -> None:
    """Makes those of the links due that the stored robots.txt now allows. It requests nothing."""
    if forbidden and (allowed := asyncio.run(_allowed(forbidden, run))):
        with run.write() as tables:
            freed = [
                link.again(Stage.FETCH, "robots.txt now allows it", run.now())
                for link in tables.links.by_id(allowed)
                if link.hold == HoldReason.REFUSAL
            ]
            tables.links.save(freed, run.origin())


async def _allowed(links: Sequence[Link], run: Run) -> list[int]:
    robots, ids = Robots(run.store, run.section.fetch.user_agent, _no_download), []
    for link in links:
        with suppress(FetchError):
            await robots.permit(link.url)
            ids.append(link.id)
    return ids


async def _no_download(url: str) -> NoReturn:
    raise FetchError(f"{url} is not stored")


def add_urls(run: Run, urls: Iterable[str]) -> Counter[str]:
    """A person's word overrides `exclude`, a quarantine and any pause. A known story is read again."""
    headlines = headlines_for(urls)
    with run.write() as tables:
        known = [
            link for link in tables.links.by_key(run.section.id, headlines).values() if link.can_be_requeued
        ]
        again = [link.again(Stage.FETCH, "added by hand", run.now()) for link in known]
        tables.links.save(
            [link if link.document_id else link.replace(days=None) for link in again], run.origin()
        )
        enqueuer = Enqueuer(run.section, run.now()).consider(headlines, tables)
        enqueuer.save(run, tables)
        return enqueuer.counts


def refetch(run: Run) -> Counter[str]:
    """Makes the known links due that the order names. Excluded ones must be asked for by their state."""
    with run.store.read() as tables:
        ids = tables.links.all_ids(run.section.id)
    counts = Counter[str]({Count.REOPENED: 0})
    for chunk in chunks(ids):
        with run.write() as tables:
            chosen = [link for link in tables.links.by_id(chunk) if _is_ordered(link, run, tables)]
            tables.links.save(
                [link.again(Stage.FETCH, "ordered to be read again", run.now()) for link in chosen],
                run.origin(),
            )
        counts[Count.REOPENED] += len(chosen)
    return counts


def _is_ordered(link: Link, run: Run, tables: Tables) -> bool:
    states = set(State).intersection(run.params.refetch_only)
    flags = set(run.params.refetch_only) - states
    if not link.can_be_requeued or link.state not in (states or set(State) - {State.EXCLUDED}):
        return False
    if run.params.days and not run.params.days.holds(link.day_in(run.section.timezone)):
        return False
    document = tables.documents.latest(link.document_id) if flags and link.document_id else None
    return not flags or bool(
        flags.intersection(document.flags if document else link.fingerprint.flags if link.fingerprint else ())
    )
