"""Puts every headline of the fetched listings in the ledger, kept or excluded."""

from collections.abc import Iterable
from datetime import timedelta

from airflow_provider_monitor.extract.listing.listing import Listing
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import FindingKind
from airflow_provider_monitor.model.poll import Poll
from airflow_provider_monitor.model.pool import ARTICLES, LinkPool
from airflow_provider_monitor.model.states import Count, Stage
from airflow_provider_monitor.pipeline.crawl.result import headlines_of_days
from airflow_provider_monitor.pipeline.frontier.enqueue import Enqueuer
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.pipeline.stored_pages import unread_findings
from airflow_provider_monitor.pipeline.upkeep.forgotten_listings import erase_listings
from airflow_provider_monitor.store.archive import PageGoneError
from airflow_provider_monitor.store.store import Tables

_UNREAD = "The next poll takes the stories that are still listed; run a backfill for the others."


def filter_titles(run: Run, pool: LinkPool) -> StageReport:
    has_groups = bool(run.section.groups)
    # An edit may have taken the groups away while a poll was waiting for them.
    waiting_for = [Stage.TITLES] if has_groups else [Stage.TITLES, Stage.GROUPS]
    report, _ = enqueue_polls(run, waiting_for, awaits_groups=has_groups)
    report.pools[ARTICLES].extend(pool)
    return report


def enqueue_polls(
    run: Run, stages: Iterable[Stage], *, awaits_groups: bool
) -> tuple[StageReport, list[Headline]]:
    """Enqueues the headlines of every poll that waits for one of the stages, and returns the kept ones."""
    report, kept, all_unread = StageReport(), list[Headline](), dict[str, str]()
    with run.store.read() as tables:
        polls = tables.sections.open_polls(run.section.id, *stages)
    for poll_id, poll in polls.items():
        headlines, unread = _headlines(run, poll)
        if awaits_groups:
            headlines = {key: each.replace(pocket=None, also_in=()) for key, each in headlines.items()}
        all_unread |= unread
        kept += [headline for headline in headlines.values() if not headline.excluded]
        with run.write() as tables:
            enqueuer = Enqueuer(run.section, run.now(), poll.days, awaits_groups, poll.is_past)
            enqueuer.consider(headlines, tables).save(run, tables)
            tables.sections.advance_poll(poll_id, Stage.GROUPS if awaits_groups else None)
            if poll.days and unread:  # or the same backfill would take its days for done
                state = run.crawl_state(tables).replace(backfilled={})
                tables.sections.save_crawl_state(run.section.id, state)
            if not (poll.days or poll.is_past):
                read = poll.replace(pages=tuple(page for page in poll.pages if page.url not in unread))
                _note_live_poll(run, tables, read, has_news=bool(enqueuer.counts[Count.NEW]))
            if enqueuer.forgotten and not awaits_groups:
                erase_listings(run, tables, poll, [headlines[key].url for key in enqueuer.forgotten])
        report.counts += enqueuer.counts
        # A check's other findings last, but no later poll can see its gap.
        report.findings += [each for each in poll.findings or () if each.kind == FindingKind.GAP]
    report.pools[ARTICLES] = LinkPool(headline.url for headline in kept)
    report.findings += unread_findings(run, all_unread, _UNREAD)
    return report, kept


def _headlines(run: Run, poll: Poll) -> tuple[dict[str, Headline], dict[str, str]]:
    """The poll's headlines by key, and the reason for each URL whose stored page could not be read."""
    if poll.config_digest == run.section.config_digest():
        return poll.headlines, {}
    found, unread = list[Headline](), dict[str, str]()
    for page in poll.pages:
        try:
            listing = Listing(run.archive.read(page.warc_ref), run.section)
            matches = listing.every_story() if page.falls_back else listing.headline_matches(page.comparison)
            found += listing.headlines(matches, grouped=True)
        except (PageGoneError, ExtractionError) as error:
            unread[page.url] = str(error)
    return headlines_of_days(found, poll.days, run.section.timezone), unread


def _note_live_poll(run: Run, tables: Tables, poll: Poll, has_news: bool) -> None:
    for page in poll.pages:  # with the links, so that "not modified" can never hide one
        tables.sections.keep_listing(run.section.id, page)
    if has_news and (state := tables.sections.state(run.section.id)):
        crawl, now = state.crawl_state, run.now()
        silence = max(crawl.longest_silence, now - state.news_at if state.news_at else timedelta())
        crawl = crawl.replace(news_polls=crawl.news_polls + 1, longest_silence=silence)
        tables.sections.save_crawl_state(run.section.id, crawl, news_at=now)
