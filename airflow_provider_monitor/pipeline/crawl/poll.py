"""A live poll: walks the listings, and stores them if they hold anything new."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence

from airflow_provider_monitor.extract.listing.listing import merge_headlines
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.poll import Poll
from airflow_provider_monitor.model.pool import ARTICLES, LISTINGS, LinkPool
from airflow_provider_monitor.model.time import Days
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.crawl.crawler import ListingCrawler, crawl_listings
from airflow_provider_monitor.pipeline.crawl.feed_audit import audit_feeds
from airflow_provider_monitor.pipeline.crawl.history import StoredCrawlHistory
from airflow_provider_monitor.pipeline.crawl.plan import CrawlPlan
from airflow_provider_monitor.pipeline.crawl.result import ListingResult
from airflow_provider_monitor.pipeline.frontier.enqueue import Enqueuer
from airflow_provider_monitor.pipeline.frontier.requeue import free_allowed
from airflow_provider_monitor.pipeline.health.listings import check_listings
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.store.archive.archive import pack
from airflow_provider_monitor.store.store import Tables


def poll_listings(run: Run, more_urls: Sequence[str]) -> StageReport:
    section, past = run.section, StoredCrawlHistory(run)
    plan = CrawlPlan(section, past, run.order.variables, more_urls)
    walk = asyncio.run(crawl_listings(run.fetching, plan, past, run.store))
    headlines = walk.headlines()
    findings, sources = check_listings(section, walk.visits, past.memory.sources | walk.reader.learnt)
    audited = audit_feeds(run, past, headlines)
    report = report_of(run, walk, headlines)
    report.findings += [*findings, *(found for audit in audited.audits.values() for found in audit.findings)]
    with run.store.read() as tables:
        admission = Enqueuer(section, run.now()).consider(headlines, tables)
    free_allowed(admission.refused, run)
    if admission.has_news or report.is_broken or run.config_changed:
        store_poll(run, walk.visits, days=None)
    with run.write() as tables:
        if not admission.has_news:
            _refresh_listings(run, tables, walk.visits)
        enqueue_pooled(run, tables, walk, headlines, days=None)
        from_feeds = Enqueuer(section, run.now()).consider(audited.missing, tables)
        from_feeds.save(run, tables)
        report.counts += from_feeds.counts
        left_out = [*audited.left_out, *(each for visit in walk.visits for each in visit.compared.left_out)]
        Enqueuer(section, run.now()).leave_out(left_out, tables, excluding=headlines).save(run, tables)
        memory = run.memory(tables)
        memory = memory.replace(
            sources=memory.sources | sources,
            # While a start page is down, its pools' pages are not read, and must not be forgotten.
            checkpoints=(memory.checkpoints if report.is_broken else {}) | plan.checkpoints,
            unread=(),
            pool_links=walk.pool_links(),
            sitemaps_read=memory.sitemaps_read | audited.sitemaps_read | walk.sitemaps_read(),
            feed_audits=audited.audits,
        )
        tables.sections.remember(section.id, memory, polled_at=run.now())
        if walk.visits:
            tables.sections.set_headlines(section.id, list(headlines.values()))
    return report


def report_of(run: Run, walk: ListingCrawler, headlines: Mapping[str, Headline]) -> StageReport:
    for chain in walk.chains:
        for visit in chain.visits:
            run.observer.tell(_describe(visit))
        run.observer.tell(f"Stopped following {chain.start.url}: {chain.ending}")
    counts = Counter({"pages": len(walk.visits), "headlines": len(headlines)})
    pools = {LISTINGS: LinkPool(visit.url for visit in walk.visits), **walk.pools}
    return StageReport(counts, pools, walk.findings)


def store_poll(run: Run, visits: Sequence[ListingResult], days: Days | None) -> None:
    """From here on, any run can finish the poll."""
    new_pages = [pack(visit.page) for visit in visits if not visit.answer.place]
    archived = run.archive.write(run.section.id, new_pages)
    places = iter(archived)
    pages = [visit.record().replace(place=visit.answer.place or next(places)) for visit in visits]
    with run.write() as tables:
        tables.pages.add(run.section.id, archived, live=days is None)
        if pages:
            tables.sections.add_poll(run.section.id, Poll(pages=tuple(pages), days=days))


def enqueue_pooled(
    run: Run, tables: Tables, walk: ListingCrawler, headlines: Mapping[str, Headline], days: Days | None
) -> None:
    """Articles that the config's own pool names, and that are not headlines as well."""
    pooled = {url_key(url): Headline(url=url) for url in walk.pools.get(ARTICLES, ())}
    unlisted = {key: headline for key, headline in pooled.items() if key not in headlines}
    admission = Enqueuer(run.section, run.now(), days, is_live_pool=days is None)
    admission.consider(unlisted, tables).save(run, tables)


def _refresh_listings(run: Run, tables: Tables, visits: Sequence[ListingResult]) -> None:
    """A page with no news is not stored again. The stored copy stands for it if it shows the same stories."""
    for visit in visits:
        if last := tables.sections.listing(run.section.id, visit.url):
            page = visit.record().replace(place=last.place)
            if page.gist != last.gist:
                page = page.replace(validators=last.validators, gist=last.gist)
            if page != last:
                tables.sections.keep_listing(run.section.id, page)


def _describe(visit: ListingResult) -> str:
    ways = {"stored copy": visit.answer.place, "rendered": visit.page.rendered, "feed": visit.is_feed}
    how = next((way for way, applies in ways.items() if applies), "HTTP")
    comparison = visit.comparison
    others = {"found automatically": len(comparison.missed_urls), "left out on purpose": comparison.left_out}
    counts = [f"`{rule}` matched {count}" for rule, count in visit.matches.items()]
    counts += [f"{count} {what}" for what, count in others.items() if count]
    return "; ".join(
        [f"Read {visit.url} ({how}): {len(merge_headlines(visit.headlines))} headlines", *counts]
    )
