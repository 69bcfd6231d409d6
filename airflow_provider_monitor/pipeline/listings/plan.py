"""Where a live poll starts, and how deep it goes."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import product
from urllib.parse import quote

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.config.values import variables_in
from airflow_provider_monitor.extract.story_lists import StoryList
from airflow_provider_monitor.model.errors import BlockedError, FetchError, MonitorError, RefusedError
from airflow_provider_monitor.model.health import Finding, Trouble, broken, warning
from airflow_provider_monitor.model.urls import resolve
from airflow_provider_monitor.pipeline.listings.gaps import Gap
from airflow_provider_monitor.pipeline.listings.past import Past
from airflow_provider_monitor.pipeline.listings.visit import Start, Visit

MAX_GAP_PAGES = 50
_NEWEST_SITEMAPS = 5
_ONE_DAY = timedelta(days=1)
_BACKFILL = "Stories may have come and gone unseen: backfill the days since the last poll."


class Plan:
    reuse_since: datetime | None = None
    """Stored pages from this time on are not requested again."""

    def __init__(
        self,
        config: SectionConfig,
        past: Past,
        variables: Mapping[str, Sequence[str]] | None = None,
        more_urls: Sequence[str] = (),
    ) -> None:
        self._config = config
        self._past = past
        self._variables = variables or {}
        self._more_urls = more_urls
        self._depth = config.pagination.max_pages if config.pagination else 1
        self.findings: list[Finding] = []
        self.unread: list[str] = []
        self._gaps: dict[Start, Gap] = {}
        self._watermarks: dict[str, tuple[datetime, datetime]] = {}
        self._lacks_a_sitemap = False

    def starts(self) -> Iterator[Start]:
        yield from (Start(url, source=url) for url in self._config.url)
        yield from (Start(url) for url in self._more_urls)
        yield from (Start(url, resumes_gap=True) for url in self._past.memory.unread)
        for name, sources in self._config.pools.items():
            for source in sources:
                for template in source.url:
                    urls = self._fill(template, {**source.variables, **self._variables})
                    yield from (Start(url, source=name, pool=name) for url in urls)

    def sitemaps(self, index: str, listed: Sequence[tuple[str, datetime | None]]) -> list[str]:
        """An index may go back for years. A poll reads its newest files, and any that may have changed."""
        now = self._past.now()
        # A time ahead, such as the end of this month, must not take the place of a newer file.
        dates = sorted(
            (modified for _, modified in listed if modified and modified <= now + _ONE_DAY), reverse=True
        )[:_NEWEST_SITEMAPS] or [now]
        read_up_to = self._past.memory.sitemaps_read.get(index) or self._past.news_at
        since = min(dates[-1], min(read_up_to, now) - _ONE_DAY) if read_up_to else dates[-1]
        self._watermarks[index] = (min(read_up_to or since, now), min(dates[0], now))
        return [url for url, modified in listed if not modified or modified >= since]

    def sitemaps_read(self, *, is_complete: bool) -> dict[str, datetime]:
        """For each index, the time up to which its files have now been read."""
        is_complete = is_complete and not self._lacks_a_sitemap
        return {index: new if is_complete else old for index, (old, new) in self._watermarks.items()}

    def needs_next_page(self, visit: Visit, fresh: list[StoryList]) -> bool:
        """Whether the page leaves a gap. `fresh` are its lists without what earlier pages showed."""
        start, keys = visit.start, [key for each in fresh for key in each.headlines]
        has_history = start.resumes_gap or start.source in self._past.memory.sources
        if not has_history or (known := self._past.listed_before(keys)) is None:
            return False
        gap = self._gaps.setdefault(start, Gap())
        gap.follow(fresh, known, visit.last.order if visit.last else (), anew=visit.depth < self._depth)
        # Stories have moved on since this page failed, so known ones may stand above those that it had.
        gap.is_open |= start.resumes_gap and any(key not in known for key in keys)
        return gap.is_open

    async def reason_to_stop(self, visit: Visit, fresh: list[StoryList], can_go_on: bool) -> str | None:
        start, pages = visit.start, visit.depth + 1
        if not can_go_on:
            return "it has no next page"
        if pages < self._depth and not start.resumes_gap:
            return None
        if not (start in self._gaps and self._gaps[start].is_open):
            return f"it has read {pages} of {self._depth} pages"
        if pages < self._depth + MAX_GAP_PAGES:
            return None
        del self._gaps[start]
        self.findings.append(
            broken(Trouble.GAP, f"{start.url} had only new links on {pages} pages. {_BACKFILL}")
        )
        return "the gap is too long to close"

    def ended(self, start: Start, ending: str) -> None:
        """Reports a gap that the listing's pages did not close."""
        gap = self._gaps.get(start)
        if gap and gap.is_open and gap.is_certain and gap.new_stories > 2 and start.is_watched:
            message = (
                f"The main list of {start.url} has {gap.new_stories} new stories, and ends before it reaches"
                f" those of the last poll: {ending}. {_BACKFILL}"
            )
            self.findings.append(warning(Trouble.GAP, message))

    def failed(self, start: Start, url: str, pages: int, error: MonitorError) -> None:
        is_absent = isinstance(error, RefusedError) or (
            isinstance(error, FetchError) and error.status in (404, 410)
        )
        self._lacks_a_sitemap |= start.is_sitemap
        if is_absent and (pages or start.resumes_gap):
            return  # sites link to one page more than they have
        if pages >= self._depth or start.resumes_gap:
            self.unread.append(url)
        self._gaps.pop(start, None)  # the next poll goes on from here
        if isinstance(error, BlockedError):
            advice = "Ask the publisher for access, or set `fetch.consent` for a consent wall."
            self.findings.append(broken(Trouble.BLOCKED, f"{url} blocks us: {error}. {advice}"))
        else:
            report = warning if is_absent and start.pool else broken
            self.findings.append(report(Trouble.UNREACHABLE, f"{url} could not be read: {error}."))

    def meets_unlinked(self, url: str, entries: Sequence[str]) -> None:
        message = f"{len(entries)} entries of {url} have no web address, such as “{entries[0][:80]}”."
        self.findings.append(warning(Trouble.MISSED, f"{message} They cannot be collected."))

    def meets_script(self, url: str) -> None:
        message = f"The next page of {url} is opened by a script, and was not read. Use `pagination.more`."
        self.findings.append(warning(Trouble.GAP, message))

    def _fill(self, template: str, values: Mapping[str, Sequence[str]]) -> Iterator[str]:
        names = list(dict.fromkeys(variables_in(template)))
        if unset := [name for name in names if not values.get(name)]:
            message = (
                f"{template} was left out: give `{unset[0]}` under `with`, or as a parameter of the run."
            )
            self.findings.append(warning(Trouble.CONFIG, message))
            return
        for chosen in product(*(values[name] for name in names)):
            quoted = {name: quote(value, safe="/%:,") for name, value in zip(names, chosen, strict=True)}
            if url := resolve(template.format(**quoted)):
                yield url
