"""Where a live poll starts, and how deep it goes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import product
from urllib.parse import quote

from airflow_provider_monitor.config.fetching import PoolSource
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.config.values import variables_in
from airflow_provider_monitor.extract.listing.story_lists import StoryList
from airflow_provider_monitor.model.errors import BlockedError, FetchError, MonitorError, RefusedError
from airflow_provider_monitor.model.health import Finding, FindingKind, broken, warning
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.poll import Checkpoint
from airflow_provider_monitor.model.pool import ARTICLES
from airflow_provider_monitor.model.urls import resolve
from airflow_provider_monitor.pipeline.crawl.gaps import Gap, checkpoint_of
from airflow_provider_monitor.pipeline.crawl.history import CrawlHistory
from airflow_provider_monitor.pipeline.crawl.result import ListingResult, Seed

MAX_GAP_PAGES = 50
_NEWEST_SITEMAPS = 5
# A sitemap of current news. Its index may never update its date.
_CURRENT = re.compile(r"(?<![a-z])(?:news|latest|recent|current|today)[^/\d]*$", re.IGNORECASE)
_ONE_DAY = timedelta(days=1)
_BACKFILL_ADVICE = "Stories may have come and gone unseen: backfill the days since the last poll."


class CrawlPlan:
    reuse_since: datetime | None = None
    """Stored pages from this time on are not requested again."""

    def __init__(
        self,
        config: SectionConfig,
        history: CrawlHistory,
        variables: Mapping[str, Sequence[str]] | None = None,
        more_urls: Sequence[str] = (),
    ) -> None:
        self.config, self.history = config, history
        self._variables, self._more_urls = variables or {}, more_urls
        self._max_pages = config.pagination.max_pages if config.pagination else 1
        self.fetched: Mapping[str, Page] = {}
        """Pages that were requested a moment ago, by URL, and need not be again."""
        self.findings: list[Finding] = []
        self.checkpoints: dict[str, Checkpoint] = {}
        self._overflowing: set[Seed] = set()
        self._gaps: dict[Seed, Gap] = {}
        self._watermarks: dict[str, tuple[datetime, datetime]] = {}  # by index: before and after this crawl
        self._failed: set[Seed] = set()

    def seeds(self) -> Iterator[Seed]:
        yield from (Seed(url, source=url) for url in self.config.url)
        yield from (Seed(url) for url in (*self._more_urls, *self.history.crawl_state.unread))
        for name, sources in self.config.pools.items():
            for source in sources:
                for template in source.url:
                    urls = self._fill_template(template, {**source.variables, **self._variables})
                    yield from (Seed(url, source=name, pool=name) for url in urls)

    def sitemaps(self, index: str, listed: Sequence[tuple[str, datetime | None]]) -> list[str]:
        """The files of an index to read: the newest, and any that may have changed. It may go back years."""
        now = self.history.now()
        # A time ahead, such as the end of this month, must not take the place of a newer file.
        past = (modified for _, modified in listed if modified and modified <= now + _ONE_DAY)
        dates = sorted(past, reverse=True)[:_NEWEST_SITEMAPS] or [now]
        read_up_to = self.history.crawl_state.sitemaps_read.get(index) or self.history.news_at
        since = min(dates[-1], min(read_up_to, now) - _ONE_DAY) if read_up_to else dates[-1]
        self._watermarks[index] = (min(read_up_to or since, now), min(dates[0], now))
        return [url for url, modified in listed if not modified or modified >= since or _CURRENT.search(url)]

    def sitemaps_read(self, *, is_complete: bool) -> dict[str, datetime]:
        """For each index, the time up to which its files have now been read."""
        is_complete = is_complete and not any(seed.is_sitemap for seed in self._failed)
        return {index: new if is_complete else old for index, (old, new) in self._watermarks.items()}

    def needs_next_page(self, result: ListingResult, fresh: list[StoryList]) -> bool:
        """Whether the page leaves a gap. `fresh` are its lists without what earlier pages showed."""
        seed = result.seed
        if not (checkpoint := self._checkpoint(seed)):
            return False
        first_seen = self.history.first_listed(key for each in fresh for key in each.headlines)
        gap = self._gaps.setdefault(seed, Gap(checkpoint))
        (gap.follow if result.depth else gap.begin)(fresh, first_seen)
        # Many stories put in below the top push known ones off the pages that a poll reads.
        was_read = result.depth and (result.last or seed in self._overflowing)
        self._overflowing.discard(seed)
        if was_read and not first_seen:
            self._overflowing.add(seed)
        return gap.is_open or seed in self._overflowing

    async def stop_reason(self, result: ListingResult, fresh: list[StoryList], has_next: bool) -> str | None:
        seed, pages = result.seed, result.depth + 1
        if not has_next:
            return "it has no next page"
        if pages < self._max_pages:
            return None
        if not (self._has_open_gap(seed) or seed in self._overflowing):
            return f"it has read {pages} of {self._max_pages} pages"
        if pages < self._max_pages + MAX_GAP_PAGES:
            return None
        del self._gaps[seed]
        message = f"{seed.url} had only new links on {pages} pages. {_BACKFILL_ADVICE}"
        self.findings.append(broken(FindingKind.GAP, message))
        return "the gap is too long to close"

    def ended(self, seed: Seed, results: list[ListingResult], reason: str, *, is_interrupted: bool) -> None:
        """Reports a gap that is still open, and moves the checkpoint unless the next poll is to try again."""
        now, before, gap = self.history.now(), self._checkpoint(seed), self._gaps.get(seed)
        if gap and gap.is_open and gap.is_certain and gap.new_stories > 2 and seed not in self._failed:
            message = (
                f"The main list of {seed.url} has {gap.new_stories} new stories, and ends before it reaches"
                f" those of the last poll: {reason}. {_BACKFILL_ADVICE}"
            )
            self.findings.append(warning(FindingKind.GAP, message))
        lists = results[0].lists if results else []
        kept = checkpoint_of(lists, now) if lists else before
        if lists and before and is_interrupted and self._has_open_gap(seed):
            held_since = before.held_since or now
            if seed in self._failed or now - held_since < _ONE_DAY:
                kept = before.replace(held_since=held_since)
        if kept and seed.source:
            self.checkpoints[seed.url] = kept

    def failed(self, seed: Seed, url: str, pages: int, error: MonitorError) -> None:
        is_gone = isinstance(error, FetchError) and error.status in (404, 410)
        is_absent = is_gone or isinstance(error, RefusedError)
        if is_absent and pages:
            return  # sites link to one page more than they have
        self._failed.add(seed)
        if isinstance(error, BlockedError):
            advice = "Ask the publisher for access, or set `fetch.consent` for a consent wall."
            self.findings.append(broken(FindingKind.BLOCKED, f"{url} blocks us: {error}. {advice}"))
        else:
            report = warning if is_absent and seed.pool else broken
            self.findings.append(report(FindingKind.UNREACHABLE, f"{url} could not be read: {error}."))

    def report_empty_pool(self, name: str, source: PoolSource) -> None:
        report, meanwhile = (warning, "") if name == ARTICLES else (broken, " Its last pages are still read.")
        message = (
            f"`{source}` has stopped finding links for the pool `{name}`.{meanwhile} Fix it or, if it is"
            " meant to be empty at times, give it `optional: true`."
        )
        self.findings.append(report(FindingKind.NO_MATCH, message))

    def report_unlinked(self, url: str, entries: Sequence[str]) -> None:
        message = f"{len(entries)} entries of {url} have no web address, such as “{entries[0][:80]}”."
        self.findings.append(warning(FindingKind.MISSED, f"{message} They cannot be collected."))

    def report_scripted_pagination(self, url: str) -> None:
        message = f"The next page of {url} is opened by a script, and was not read. Use `pagination.more`."
        self.findings.append(warning(FindingKind.GAP, message))

    def _checkpoint(self, seed: Seed) -> Checkpoint | None:
        """The seed's checkpoint. 0.1.0 stored none, so its sections get an empty one, and use the ledger."""
        state = self.history.crawl_state
        was_polled = seed.is_start_url and seed.source in state.sources and state.news_polls
        return state.checkpoints.get(seed.url) or (Checkpoint(at=self.history.now()) if was_polled else None)

    def _has_open_gap(self, seed: Seed) -> bool:
        return seed in self._gaps and self._gaps[seed].is_open

    def _fill_template(self, template: str, values: Mapping[str, Sequence[str]]) -> Iterator[str]:
        names = list(dict.fromkeys(variables_in(template)))
        if unset := [name for name in names if not values.get(name)]:
            advice = f"give `{unset[0]}` under `with`, or as a parameter of the run"
            self.findings.append(warning(FindingKind.CONFIG, f"{template} was left out: {advice}."))
            return
        for chosen in product(*(values[name] for name in names)):
            quoted = {name: quote(value, safe="/%:,") for name, value in zip(names, chosen, strict=True)}
            if url := resolve(template.format(**quoted)):
                yield url
