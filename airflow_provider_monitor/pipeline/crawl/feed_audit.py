"""Reads a section's `feed` once an hour, and collects the stories that its listings did not give."""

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
from airflow_provider_monitor.pipeline.crawl.crawler import crawl_listings
from airflow_provider_monitor.pipeline.crawl.history import CrawlHistory
from airflow_provider_monitor.pipeline.crawl.result import Seed
from airflow_provider_monitor.pipeline.crawl.seeds_and_stop_rules import CrawlPlan
from airflow_provider_monitor.pipeline.frontier.enqueue import LeftOutLink
from airflow_provider_monitor.pipeline.run import Run

_AUDIT_INTERVAL = timedelta(hours=1)  # a busy feed keeps its entries for only a few hours
_MAX_OLD_STORIES = 100
_OLD = "left out: the `feed` had it before the section was first polled; a backfill takes it"


@dataclass
class AuditResult:
    missing: dict[str, Headline] = field(default_factory=dict)
    left_out: list[LeftOutLink] = field(default_factory=list)
    audits: dict[str, FeedAudit] = field(default_factory=dict)
    """The latest of each feed, whether or not it was read this time."""
    sitemaps_read: dict[str, datetime] = field(default_factory=dict)


class FeedPlan(CrawlPlan):
    """Reads only these feeds and sitemaps, and never with the browser."""

    def __init__(self, config: SectionConfig, history: CrawlHistory, feeds: Sequence[str]) -> None:
        super().__init__(config.with_strategy("http"), history)
        self._feeds = feeds

    def seeds(self) -> Iterator[Seed]:
        return (Seed(url, feeds_pools=False, is_sitemap=True) for url in self._feeds)


def audit_feeds(run: Run, history: CrawlHistory, listed: Collection[str]) -> AuditResult:
    """Audits the feeds that are due. `listed` are this poll's keys, which the ledger may not have yet."""
    result, now = AuditResult(), run.now()
    for url in run.section.feed:
        last = history.crawl_state.feed_audits.get(url)
        is_due = not (last and is_recent(last.last_at, now, _AUDIT_INTERVAL)) or run.config_changed
        result.audits[url] = last if last and not is_due else _audit(run, history, url, listed, result)
    return result


def _audit(
    run: Run, history: CrawlHistory, url: str, listed: Collection[str], result: AuditResult
) -> FeedAudit:
    last, now = history.crawl_state.feed_audits.get(url), run.now()
    first_at = last.first_at if last else None
    crawler = crawl_listings(FeedPlan(run.section, history, [url]), run.store)
    entries = {key: entry for key, entry in crawler.headlines().items() if key not in listed}
    with run.store.read() as tables:
        known = tables.links.by_key(run.section.id, entries)
    missing = {
        key: entry.replace(rank=None)
        for key, entry in entries.items()
        if key not in known or known[key].hold == HoldReason.LEFT_OUT
    }
    for key in _too_old(missing, first_at, now):
        result.left_out.append(LeftOutLink(missing.pop(key), HoldReason.IGNORED, _OLD))
    result.missing |= missing
    result.sitemaps_read |= crawler.sitemaps_read()
    # The listings still give their stories, so a feed that fails does not break the section.
    findings = [warning(f.kind, f"The `feed` was not audited. {f.message}") for f in crawler.findings]
    if first_at and (wanted := [entry.url for entry in missing.values() if not entry.excluded]):
        message = (
            f"The feed {url} had {len(wanted)} stories that no listing gave, such as {wanted[0]}."
            " They are collected. Check the title filters, `pagination` and `schedule`."
        )
        findings.append(warning(FindingKind.MISSED, message))
    first_at = first_at or (now if crawler.results else None)
    return FeedAudit(first_at=first_at, last_at=now, findings=tuple(findings))


def _too_old(missing: Mapping[str, Headline], first_at: datetime | None, now: datetime) -> list[str]:
    """The keys to leave out: all but the newest from before the first audit. A sitemap may go back years."""
    began = (first_at or now) - timedelta(days=1)
    dates = {key: entry.date or date_in_url(entry.url, "UTC") for key, entry in missing.items()}
    old = [key for key, date in dates.items() if (date < began if date else not first_at)]
    return sorted(old, key=lambda key: dates[key] or began, reverse=True)[_MAX_OLD_STORIES:]
