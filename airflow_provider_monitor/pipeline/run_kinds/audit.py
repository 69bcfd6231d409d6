"""Looks for stories that a section should have delivered, in places that its title filters do not see."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.listing.feeds import advertised_feeds
from airflow_provider_monitor.extract.listing.listing import Listing
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import FetchError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import Finding, FindingKind, warning
from airflow_provider_monitor.model.link import HoldReason, Link
from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.model.time import Days
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.pipeline.crawl.crawler import ListingCrawler, crawl_listings
from airflow_provider_monitor.pipeline.crawl.feed_audit import FeedPlan
from airflow_provider_monitor.pipeline.crawl.history import CrawlHistory
from airflow_provider_monitor.pipeline.crawl.result import ListingResult, may_belong
from airflow_provider_monitor.pipeline.crawl.seeds_and_stop_rules import CrawlPlan
from airflow_provider_monitor.store.store import Store

_NO_FEED = "The site names no feed or sitemap, so only the listing was checked. Give one under `feed`."


@dataclass(frozen=True)
class MissingStory:
    url: str
    title: str | None
    seen_in: str
    state: str
    reason: str

    @property
    def can_be_collected(self) -> bool:
        """Whether `--collect` takes it. Only `monitor add` takes what the config excludes on purpose."""
        return self.state != State.EXCLUDED


@dataclass(frozen=True)
class Audit:
    checked: int
    missing: list[MissingStory]
    findings: list[Finding]


def audit(section: Section, store: Store, days: Days | None = None) -> Audit:
    listings = crawl_listings(CrawlPlan(section, CrawlHistory()), store)
    seen = [(result.url, each) for result in listings.results for each in _everything_on(result, section)]
    findings = listings.findings
    named = (*section.feed, *section.backfill.sitemap) or _advertised(listings, section)
    if feeds := named or tuple(asyncio.run(_sitemaps_in_robots(section, store))):
        crawler = crawl_listings(FeedPlan(section, CrawlHistory(), feeds), store)
        published = [(result.url, headline) for result in crawler.results for headline in result.headlines]
        seen += published if named else _under_section(published, section)
        findings += crawler.findings
    else:
        findings.append(warning(FindingKind.CONFIG, _NO_FEED))
    wanted = [(where, h) for where, h in seen if not days or may_belong(h, days, section.timezone)]
    stories = {url_key(headline.url): (where, headline) for where, headline in reversed(wanted)}
    with store.read() as tables:
        known = tables.links.in_site(section.site, stories)
    delivered = {link.key for link in known if link.state in (State.DELIVERED, State.DUPLICATE)}
    own = {link.key: link for link in known if link.section == section.id}
    missing = [
        MissingStory(headline.url, headline.title, where, *_state_and_reason(headline, own.get(key)))
        for key, (where, headline) in reversed(stories.items())
        if key not in delivered
    ]
    return Audit(len(stories), missing, findings)


def _everything_on(result: ListingResult, section: Section) -> list[Headline]:
    listing = Listing(result.page, section)
    return listing.headlines(listing.every_story())


def _advertised(crawler: ListingCrawler, section: Section) -> tuple[str, ...]:
    """The feeds that the section's own pages name."""
    pages = (result.page for result in crawler.results if result.seed.is_start_url and not result.is_feed)
    return tuple(
        dict.fromkeys(url for page in pages for url in advertised_feeds(Html(page, section.encoding)))
    )


async def _sitemaps_in_robots(section: Section, store: Store) -> list[str]:
    async with Fetcher(section, store) as fetcher:
        with suppress(FetchError):
            return await fetcher.robots.sitemaps(section.url[0])
    return []


def _under_section(published: list[tuple[str, Headline]], section: Section) -> list[tuple[str, Headline]]:
    """The stories under the section's URLs, or all if there are none. A sitemap covers the whole site."""
    folders = tuple(url.partition("?")[0].rstrip("/") + "/" for url in section.url)
    return [found for found in published if found[1].url.startswith(folders)] or published


def _state_and_reason(headline: Headline, link: Link | None) -> tuple[str, str]:
    if link:
        return HoldReason.LEFT_OUT if link.hold == HoldReason.LEFT_OUT else link.state, link.reason
    return (State.EXCLUDED, headline.excluded) if headline.excluded else ("unknown", "no poll has found it")
