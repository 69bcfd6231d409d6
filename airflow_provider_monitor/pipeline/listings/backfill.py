"""Where a backfill starts, and how deep it goes."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dates import date_in_url
from airflow_provider_monitor.extract.story_lists import StoryList, central_lists
from airflow_provider_monitor.model.days import Days, day_of
from airflow_provider_monitor.model.errors import FetchError, MonitorError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import IssueKind, broken, warning
from airflow_provider_monitor.model.urls import resolve
from airflow_provider_monitor.pipeline.listings.past import CrawlHistory
from airflow_provider_monitor.pipeline.listings.plan import CrawlPlan
from airflow_provider_monitor.pipeline.listings.visit import ListingResult, Seed

_ARCHIVE = "backfill"
_ONE_DAY = timedelta(days=1)


class BackfillPlan(CrawlPlan):
    def __init__(
        self,
        config: SectionConfig,
        past: CrawlHistory,
        variables: Mapping[str, Sequence[str]],
        days: Days,
        published: Callable[[str], Awaitable[datetime | None]],
    ) -> None:
        """`published` reads an article's date from its own page."""
        super().__init__(config, past, variables)
        self._days = days
        self._published = published
        self._absent_days = 0

    def starts(self) -> Iterator[Seed]:
        backfill = self._config.backfill
        for day in self._days.each():
            if backfill.url and (url := resolve(backfill.url.format(date=day))):
                yield Seed(url, source=_ARCHIVE, feeds_pools=False)
        yield from (Seed(url, is_sitemap=True) for url in backfill.sitemap)
        if not (backfill.url or backfill.sitemap):
            yield from super().starts()

    def sitemaps(self, index: str, listed: Sequence[tuple[str, datetime | None]]) -> list[str]:
        return [
            url for url, modified in listed if not changed_before(modified, self._days, self._config.timezone)
        ]

    def needs_next_page(self, visit: ListingResult, fresh: list[StoryList]) -> bool:
        return visit.start.is_watched

    async def reason_to_stop(
        self, visit: ListingResult, fresh: list[StoryList], can_go_on: bool
    ) -> str | None:
        start, pages = visit.start, visit.depth + 1
        is_archive = start.source == _ARCHIVE
        oldest = await self._last_day(fresh, may_ask=can_go_on and not is_archive)
        if oldest and oldest < self._days.first:
            return f"it has reached stories of {oldest}"
        if not can_go_on and start.is_watched and (oldest > self._days.last if oldest else pages == 1):
            report = broken if oldest else warning
            reach = f"goes back only to {oldest}" if oldest else "has no next page"
            message = f"{start.url} {reach}. Give the section a `backfill.url` or `backfill.sitemap`."
            self.findings.append(report(IssueKind.GAP, message))
        return None

    def failed(self, start: Seed, url: str, pages: int, error: MonitorError) -> None:
        if start.source != _ARCHIVE or pages or not (isinstance(error, FetchError) and error.status == 404):
            super().failed(start, url, pages, error)
            return
        self._absent_days += 1
        report = broken if self._absent_days == len(self._days.each()) else warning
        message = f"{url} does not exist. If the site published on that day, check `backfill.url`."
        self.findings.append(report(IssueKind.UNREACHABLE, message))

    async def _last_day(self, lists: list[StoryList], may_ask: bool) -> date | None:
        """The day that the foot of the page has reached: the latest, as some stories are promotions."""
        zone = self._config.timezone
        largest = sorted(central_lists(lists), key=len, reverse=True)[:2]
        kept = (
            [h for h in each.headlines.values() if not h.excluded]
            for each in largest
            if 3 * len(each) > len(largest[0])
        )
        foot = [headline for headlines in kept for headline in headlines[-2:]]
        moments = [
            headline.date
            or date_in_url(headline.url, zone)
            or (await self._published(headline.url) if may_ask else None)
            for headline in foot
        ]
        return max((day_of(moment, zone) for moment in moments if moment), default=None)


def changed_before(modified: datetime | None, days: Days, zone: str) -> bool:
    """Nothing is published after its last change. A sitemap's bare date may be a day off in our zone."""
    return modified is not None and day_of(modified, zone) + _ONE_DAY < days.first


def may_belong(headline: Headline, days: Days, zone: str) -> bool:
    """Whether the story may be of these days. Where the listing cannot tell, the article's page will."""
    if headline.date:
        return days.holds(day_of(headline.date, zone))
    if in_url := date_in_url(headline.url, zone):
        return Days(days.first - _ONE_DAY, days.last + _ONE_DAY).holds(day_of(in_url, zone))
    return not changed_before(headline.modified, days, zone)
