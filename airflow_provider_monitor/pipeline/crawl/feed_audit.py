"""Reads a section's `feed` now and then, and collects the stories that its listings did not give."""

import asyncio
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.fields.dates import date_in_url
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import FindingKind, warning
from airflow_provider_monitor.model.link import HoldReason
from airflow_provider_monitor.model.poll import FeedAudit
from airflow_provider_monitor.model.time import is_recent
from airflow_provider_monitor.pipeline.crawl.crawler import ListingCrawler, crawl_listings
from airflow_provider_monitor.pipeline.crawl.history import CrawlHistory
from airflow_provider_monitor.pipeline.crawl.plan import CrawlPlan
from airflow_provider_monitor.pipeline.crawl.result import Seed
from airflow_provider_monitor.pipeline.frontier.enqueue import LeftOutLink
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.store import Store

_EVERY = timedelta(hours=1)  # a busy feed keeps its entries for only a few hours
_MOST_OLD_STORIES = 100
_OLD = "left out: the `feed` had it before the section was first polled; a backfill takes it"


@dataclass
class Audited:
    missing: dict[str, Headline] = field(default_factory=dict)
    left_out: list[LeftOutLink] = field(default_factory=list)
    audits: dict[str, FeedAudit] = field(default_factory=dict)
    """The latest of each feed, whether or not it was read this time."""
    sitemaps_read: dict[str, datetime] = field(default_factory=dict)


class FeedPlan(CrawlPlan):
    def __init__(self, config: SectionConfig, history: CrawlHistory, feeds: Sequence[str]) -> None:
        super().__init__(config, history)
        self._feeds = feeds

    def seeds(self) -> Iterator[Seed]:
        return (Seed(url, feeds_pools=False, is_sitemap=True) for url in self._feeds)


def crawl_feeds(
    config: SectionConfig, feeds: Sequence[str], history: CrawlHistory, store: Store
) -> ListingCrawler:
    plain = config.with_strategy("http")
    return asyncio.run(crawl_listings(plain, FeedPlan(plain, history, feeds), history, store))


def audit_feeds(run: Run, history: CrawlHistory, listed: Collection[str]) -> Audited:
    """`listed` are the keys of this poll's headlines, which the ledger may not have yet."""
    audited, now = Audited(), run.now()
    for url in run.section.feed:
        last = history.crawl_state.feed_audits.get(url)
        is_due = not (last and is_recent(last.last_at, now, _EVERY)) or run.config_changed
        audited.audits[url] = last if last and not is_due else _audit(run, history, url, listed, audited)
    return audited


def _audit(run: Run, history: CrawlHistory, url: str, listed: Collection[str], audited: Audited) -> FeedAudit:
    last, now = history.crawl_state.feed_audits.get(url), run.now()
    first_at = last.first_at if last else None
    crawler = crawl_feeds(run.section, [url], history, run.store)
    entries = {key: entry for key, entry in crawler.headlines().items() if key not in listed}
    with run.store.read() as tables:
        known = tables.links.by_key(run.section.id, entries)
    missing = {
        key: entry.replace(rank=None)
        for key, entry in entries.items()
        if key not in known or known[key].hold == HoldReason.LEFT_OUT
    }
    for key in _archive_among(missing, first_at, now):
        audited.left_out.append(LeftOutLink(missing.pop(key), HoldReason.IGNORED, _OLD))
    audited.missing |= missing
    audited.sitemaps_read |= crawler.sitemaps_read()
    # The listings still give their stories, so a feed that fails does not break the section.
    findings = [
        warning(found.kind, f"The `feed` was not audited. {found.message}") for found in crawler.findings
    ]
    if first_at and (wanted := [entry.url for entry in missing.values() if not entry.excluded]):
        message = (
            f"The feed {url} had {len(wanted)} stories that no listing gave, such as {wanted[0]}."
            " They are collected. Check the title filters, `pagination` and `schedule`."
        )
        findings.append(warning(FindingKind.MISSED, message))
    return FeedAudit(
        first_at=first_at or (now if crawler.results else None), last_at=now, findings=tuple(findings)
    )


def _archive_among(missing: Mapping[str, Headline], first_at: datetime | None, now: datetime) -> list[str]:
    """A sitemap may go back for years. Of what it had before it was first read, only the newest is wanted."""
    began = (first_at or now) - timedelta(days=1)
    dates = {key: entry.date or date_in_url(entry.url, "UTC") for key, entry in missing.items()}
    old = [key for key, date in dates.items() if (date < began if date else not first_at)]
    return sorted(old, key=lambda key: dates[key] or began, reverse=True)[_MOST_OLD_STORIES:]
