"""Where a live poll starts, and how deep it goes."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import product
from urllib.parse import quote

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.config.values import variables_in
from airflow_provider_monitor.model.errors import BlockedError, FetchError, MonitorError, RefusedError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import Finding, Trouble, broken, warning
from airflow_provider_monitor.model.urls import resolve, url_key
from airflow_provider_monitor.pipeline.listings.past import Past
from airflow_provider_monitor.pipeline.listings.visit import Start

MAX_GAP_PAGES = 50
_NEWEST_SITEMAPS = 5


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

    def starts(self) -> Iterator[Start]:
        yield from (Start(url, source=url) for url in self._config.url)
        yield from (Start(url) for url in self._more_urls)
        yield from (Start(url, resumes_gap=True) for url in self._past.memory.unread)
        for name, sources in self._config.pools.items():
            for source in sources:
                for template in source.url:
                    urls = self._fill(template, {**source.variables, **self._variables})
                    yield from (Start(url, source=name, pool=name) for url in urls)

    def sitemaps(self, listed: Sequence[tuple[str, datetime | None]]) -> list[str]:
        """An index may go back for years. A poll reads its newest files, and any that may have changed."""
        dates = sorted((modified for _, modified in listed if modified), reverse=True)[:_NEWEST_SITEMAPS]
        if self._past.polled_at:
            dates.append(self._past.polled_at - timedelta(days=1))
        since = min(dates, default=None)
        return [url for url, modified in listed if not (modified and since) or modified >= since]

    async def reason_to_stop(
        self, start: Start, pages: int, moving: list[Headline], can_go_on: bool
    ) -> str | None:
        """`moving` is the page's main list, without what earlier pages showed."""
        if pages < self._depth and can_go_on and not start.resumes_gap:
            return None
        if not self._has_gap(start, moving):
            return f"it has read {pages} of {self._depth} pages" if can_go_on else "it has no next page"
        advice = "Stories may have come and gone unseen: backfill the days since the last poll."
        if pages >= self._depth + MAX_GAP_PAGES:
            self.findings.append(
                broken(Trouble.GAP, f"{start.url} had only new links on {pages} pages. {advice}")
            )
            return "the gap is too long to close"
        if not can_go_on and pages == 1 and start.is_watched and len(moving) > 2:
            message = f"{start.url} shares no link with the last poll, and has no next page. {advice}"
            self.findings.append(warning(Trouble.GAP, message))
        return None

    def failed(self, start: Start, url: str, pages: int, error: MonitorError) -> None:
        is_absent = isinstance(error, RefusedError) or (
            isinstance(error, FetchError) and error.status in (404, 410)
        )
        if is_absent and (pages or start.resumes_gap):
            return  # sites link to one page more than they have
        if pages >= self._depth or start.resumes_gap:
            self.unread.append(url)
        if isinstance(error, BlockedError):
            advice = "Ask the publisher for access, or set `fetch.consent` for a consent wall."
            self.findings.append(broken(Trouble.BLOCKED, f"{url} blocks us: {error}. {advice}"))
        else:
            report = warning if is_absent and start.pool else broken
            self.findings.append(report(Trouble.UNREACHABLE, f"{url} could not be read: {error}."))

    def meets_script(self, url: str) -> None:
        message = f"The next page of {url} is opened by a script, and was not read. Use `pagination.more`."
        self.findings.append(warning(Trouble.GAP, message))

    def _has_gap(self, start: Start, moving: list[Headline]) -> bool:
        keys = [url_key(headline.url) for headline in moving]
        has_history = start.resumes_gap or start.source in self._past.memory.sources
        known = self._past.listed_before(keys) if has_history else None
        new = [key for key in keys if key not in (known or ())]
        if known is None or not new:
            return False
        # Known links above the first new one may be pinned there, so they close no gap.
        is_unbroken = not any(key in known for key in keys[keys.index(new[0]) :]) and len(new) > len(known)
        return is_unbroken or start.resumes_gap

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
