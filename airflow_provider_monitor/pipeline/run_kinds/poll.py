"""A live poll: crawls the listings, and stores them if they hold anything new."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime

from airflow_provider_monitor.extract.listing.listing import merge_headlines
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import Finding
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.poll import Poll
from airflow_provider_monitor.model.pool import ARTICLES, LISTINGS, LinkPool
from airflow_provider_monitor.model.states import Count, Stage
from airflow_provider_monitor.model.time import Days
from airflow_provider_monitor.pipeline.crawl.crawler import ListingCrawler, crawl_listings
from airflow_provider_monitor.pipeline.crawl.feed_audit import audit_feeds
from airflow_provider_monitor.pipeline.crawl.history import StoredCrawlHistory
from airflow_provider_monitor.pipeline.crawl.result import ListingResult, headlines_of_days
from airflow_provider_monitor.pipeline.crawl.seeds_and_stop_rules import CrawlPlan
from airflow_provider_monitor.pipeline.frontier.enqueue import Enqueuer, headlines_for, leave_out
from airflow_provider_monitor.pipeline.frontier.requeue import requeue_allowed
from airflow_provider_monitor.pipeline.health.listings import check_listings
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.pipeline.upkeep.forgotten_listings import blank_stories
from airflow_provider_monitor.store.archive import pack
from airflow_provider_monitor.store.store import Tables


class LivePoll:
    """Crawls the listings and compares them with the ledger. Its caller decides what to store."""

    def __init__(self, run: Run, more_urls: Sequence[str] = (), fetched: Mapping[str, Page] = {}) -> None:
        """`fetched` has the pages that were requested a moment ago, by URL."""
        self._run, history = run, StoredCrawlHistory(run)
        self._plan = CrawlPlan(run.section_to_fetch, history, run.params.variables, more_urls)
        self._plan.fetched = fetched
        self._crawler = crawler = crawl_listings(self._plan, run.store)
        self.results, self.headlines = crawler.results, crawler.headlines()
        self._feeds = audit_feeds(run, history, self.headlines)
        with run.store.read() as tables:
            self.enqueuer = Enqueuer(run.section, run.now()).consider(self.headlines, tables)
        if self.enqueuer.forgotten:  # before a finding quotes them, or a row holds them even for a moment
            blank_stories(self.results, self.enqueuer.forgotten)
            self.headlines = crawler.headlines()
        known = history.crawl_state.sources | crawler.downloader.source_states
        findings, self._sources = check_listings(run.section, self.results, known)
        self.report = crawl_report(run, crawler, self.headlines)
        self.report.findings += [
            *findings,
            *(f for each in self._feeds.audits.values() for f in each.findings),
        ]
        requeue_allowed(self.enqueuer.forbidden, run)

    def save(self, tables: Tables, **times: datetime) -> None:
        """Saves what the next poll needs, and the links that came from no listing. Store the poll first."""
        run, crawler, feeds = self._run, self._crawler, self._feeds
        stored = tables.sections.state(run.section.id)
        if not stored or stored.config != run.section.config_digest():
            return  # an edit has since reset the state, and the run that applied it polls for itself
        if not self.enqueuer.has_news:
            _refresh_listings(run, tables, self.results)
        self.report.counts[Count.NEW] += enqueue_pooled(run, tables, crawler, self.headlines, days=None)
        from_feeds = Enqueuer(run.section, run.now()).consider(feeds.missing, tables)
        from_feeds.save(run, tables)
        self.report.counts += from_feeds.counts
        left_out = [link for result in self.results for link in result.filter_report.left_out]
        leave_out(run, tables, feeds.left_out + left_out, excluding=self.headlines)
        state = stored.crawl_state
        state = state.replace(
            sources=state.sources | self._sources,
            # While a start page is down, its pools' pages are not read, and must not be forgotten.
            checkpoints=(state.checkpoints if self.report.is_broken else {}) | self._plan.checkpoints,
            unread=(),
            pool_links=crawler.pool_links(),
            sitemaps_read=state.sitemaps_read | feeds.sitemaps_read | crawler.sitemaps_read(),
            feed_audits=feeds.audits,
        )
        tables.sections.save_crawl_state(run.section.id, state, **times)
        if self.results:
            tables.sections.set_headlines(run.section.id, list(self.headlines.values()))


def poll_listings(run: Run, more_urls: Sequence[str]) -> StageReport:
    if run.params.asked_by_watcher and not (more_urls or run.config_changed) and (report := _of_checks(run)):
        return report
    poll = LivePoll(run, more_urls)
    if poll.enqueuer.has_news or poll.report.is_broken or run.config_changed:
        store_poll(run, poll.results, days=None)
    else:
        poll.report.counts[Count.NOT_NEW] = len(poll.headlines)
    with run.write() as tables:
        poll.save(tables, polled_at=run.now())
    return poll.report


def crawl_report(run: Run, crawler: ListingCrawler, headlines: Mapping[str, Headline]) -> StageReport:
    """Logs each page that was read, and returns the crawl's counts, pools and findings."""
    for sequence in crawler.sequences:
        for result in sequence.results:
            run.observer.info(_describe(result))
        run.observer.info(f"Stopped following {sequence.seed.url}: {sequence.stop_reason}")
    counts = Counter[str]({Count.PAGES: len(crawler.results), Count.HEADLINES: len(headlines)})
    pools = {LISTINGS: LinkPool(result.url for result in crawler.results), **crawler.pools}
    return StageReport(counts, pools, crawler.findings)


def store_poll(
    run: Run, results: Sequence[ListingResult], days: Days | None, findings: tuple[Finding, ...] | None = None
) -> Poll:
    """Archives the pages and stores their headlines. After that, any run can finish the poll."""
    new_pages = [pack(result.page) for result in results if not result.record.warc_ref]
    archived = run.archive.write(run.section.id, new_pages)
    warc_refs = iter(archived)
    pages = [each.to_store().replace(warc_ref=each.record.warc_ref or next(warc_refs)) for each in results]
    found = (headline for result in results for headline in result.headlines)
    headlines = headlines_of_days(found, days, run.section.timezone)
    poll = Poll(
        pages=tuple(pages),
        headlines=headlines,
        config_digest=run.section.config_digest(),
        days=days,
        findings=findings,
    )
    with run.write() as tables:
        tables.pages.add(run.section.id, archived, live=days is None)
        if pages:
            tables.sections.add_poll(run.section.id, poll)
    return poll


def enqueue_pooled(
    run: Run, tables: Tables, crawler: ListingCrawler, headlines: Mapping[str, Headline], days: Days | None
) -> int:
    """Enqueues the links of the config's own `articles` pool that are no headlines, and counts the new."""
    pooled = headlines_for(crawler.pools.get(ARTICLES, ()))
    unlisted = {key: headline for key, headline in pooled.items() if key not in headlines}
    enqueuer = Enqueuer(run.section, run.now(), days, is_live_pool=days is None)
    enqueuer.consider(unlisted, tables).save(run, tables)
    return enqueuer.counts[Count.NEW]


def _of_checks(run: Run) -> StageReport | None:
    """The report of the polls that checks have stored for this run. None if it has to poll for itself."""
    with run.write() as tables:
        polls = list(tables.sections.open_polls(run.section.id, Stage.TITLES).values())
        if not polls or polls[-1].findings is None:
            return None
        tables.sections.save_crawl_state(run.section.id, run.crawl_state(tables), polled_at=run.now())
    urls = [page.url for poll in polls for page in poll.pages]
    run.observer.info(f"A check has read and stored {', '.join(urls)}")
    counts = Counter[str]({Count.PAGES: len(urls), Count.HEADLINES: sum(len(p.headlines) for p in polls)})
    return StageReport(counts, {LISTINGS: LinkPool(urls)}, list(polls[-1].findings))


def _refresh_listings(run: Run, tables: Tables, results: Sequence[ListingResult]) -> None:
    """Updates the records of pages with no news. New validators are kept only if the stories are equal."""
    for result in results:
        if last := tables.sections.listing(run.section.id, result.url):
            page = result.to_store().replace(warc_ref=last.warc_ref)
            if page.content_digest != last.content_digest:
                page = page.replace(validators=last.validators, content_digest=last.content_digest)
            if page != last:
                tables.sections.keep_listing(run.section.id, page)


def _describe(result: ListingResult) -> str:
    ways = {"stored copy": result.record.warc_ref, "rendered": result.page.rendered, "feed": result.is_feed}
    how = next((way for way, applies in ways.items() if applies), "HTTP")
    comparison = result.comparison
    others = {"found automatically": len(comparison.missed_urls), "left out on purpose": comparison.left_out}
    counts = [f"`{rule}` matched {count}" for rule, count in result.matches.items()]
    counts += [f"{count} {what}" for what, count in others.items() if count]
    total = len(merge_headlines(result.headlines))
    return "; ".join([f"Read {result.url} ({how}): {total} headlines", *counts])
