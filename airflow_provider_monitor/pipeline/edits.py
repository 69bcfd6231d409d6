"""What an edited config, or a person's "try again", means for the links in the ledger."""

from datetime import datetime

from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.model.link import Hold, Link
from airflow_provider_monitor.model.poll import Memory, SourceMemory
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.store import Tables
from airflow_provider_monitor.store.table import chunks

_EDITED = "judged again, since the config was edited"


def adopt_config(run: Run, tables: Tables) -> bool:
    """Stores the section's config. If its meaning changed, reopens the links that this may affect."""
    section, fingerprint = run.section, run.section.fingerprint()
    standing = tables.sections.standing(section.id)
    if standing and standing.config == fingerprint:
        written = (section.source, section.site_source, str(section.path.absolute()))
        if (standing.source, standing.site_source, standing.path) != written:
            tables.sections.register(section, fingerprint, standing.memory)
        return False
    tables.sections.register(
        section, fingerprint, _after_edit(standing.memory, section) if standing else Memory()
    )
    tables.sections.forget_listings(section.id)
    withdrawn = tables.outbox.withdraw(section.site, section.id, but_for=list(run.sinks))
    rerouted = {link.id for link in tables.links.of_documents(withdrawn) if link.section == section.id}
    runaways: dict[str, str] = {}
    for ids in chunks(sorted(rerouted.union(tables.links.unsettled(section.id)))):
        judged = (
            _judged_again(link, link.id in rerouted, section, run.now(), runaways)
            for link in tables.links.by_id(ids)
        )
        tables.links.save([link for link in judged if link], run.stamp())
    return True


def retried(link: Link, reason: str, now: datetime) -> Link:
    """Due now, with a fresh page, whatever held it."""
    return link.again(Stage.FETCH, reason, now).but(days=None)


def retry_all(run: Run, tables: Tables) -> int:
    stuck = [
        link.again(Stage.FETCH, "tried again on request", run.now())
        for link in tables.links.by_id(tables.links.stuck(run.section.id))
        if link.is_resting
    ]
    tables.links.save(stuck, run.stamp())
    return len(stuck)


def _after_edit(memory: Memory, section: Section) -> Memory:
    rules = {str(rule) for rule in section.filters.title}
    sources = {name: _source_after_edit(source, rules) for name, source in memory.sources.items()}
    return memory.but(sources=sources, render_articles_until=None, backfilled={})


def _source_after_edit(source: SourceMemory, rules: set[str]) -> SourceMemory:
    """What is known of the filters that are still there stands, so that no edit hides a broken one."""
    if not source.steady.keys() <= rules:  # with a filter gone, less may be wanted
        source = source.but(yields=(), usual=None)
    if source.steady.keys() != rules:
        source = source.but(left_out=(), wanted_menus=())
    return source.but(is_learning=True, has_next_page=False, needs_browser=False, browser_tried_at=None)


def _judged_again(
    link: Link, rerouted: bool, section: Section, now: datetime, runaways: dict[str, str]
) -> Link | None:
    from airflow_provider_monitor.extract.listing import judged

    if link.hold == Hold.OTHER_DAY:
        return link.again(Stage.CONTENT, _EDITED, now) if _reads_dates_anew(link, section) else None
    if link.hold == Hold.PATTERN:
        headline = judged(link.headline, section, runaways)
        return None if headline.excluded else link.but(headline=headline).again(Stage.FETCH, _EDITED, now)
    if link.hold in (Hold.PAGE, Hold.GROUP) or rerouted or link.story:
        return link.again(Stage.CONTENT, _EDITED, now)
    if link.hold or (link.state == State.WAITING and link.failures and link.stage == Stage.FETCH):
        return link.again(Stage.FETCH, _EDITED, now)
    return link.but(stage=Stage.FETCH) if link.stage == Stage.GROUPS and not section.groups else None


def _reads_dates_anew(link: Link, section: Section) -> bool:
    return link.reading is None or link.reading.filters != section.article_rules
