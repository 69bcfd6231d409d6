"""Requests the few pages that a draft or a repair needs, through the downloaders that a run uses."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing

from airflow_provider_monitor.config.fetching import Pagination
from airflow_provider_monitor.config.filters import Filters, TitleFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.listing.listing import Listing
from airflow_provider_monitor.extract.vocabulary.story_kinds import SUGGESTS_GALLERY
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.poll import CrawlState, SourceState
from airflow_provider_monitor.pipeline.articles.downloader import ArticleDownloader
from airflow_provider_monitor.pipeline.crawl.downloader import ListingDownloader
from airflow_provider_monitor.pipeline.crawl.history import CrawlHistory


class SiteProbe:
    """Only `listing` raises. Any other page that fails is left out, and `notes` gets the reason."""

    def __init__(self, config: SectionConfig, fetcher: Fetcher, notes: list[str]) -> None:
        self._config, self._fetcher, self.notes = config, fetcher, notes
        self.may_render = config.fetch.strategy != "http"

    async def listing(self, url: str, titles: Sequence[TitleFilter], *, render: bool = False) -> Listing:
        """The page as the first run of a section with these title filters would get it.

        With `render`, as a run that knows it needs the browser.
        """
        return (await self._pages(url, titles, render=render))[0]

    async def try_listing(
        self, url: str, titles: Sequence[TitleFilter], *, render: bool = False
    ) -> Listing | None:
        """Like `listing`, but None if that fails, or if it needs a browser that the strategy forbids."""
        if render and not self.may_render:
            return None
        try:
            return await self.listing(url, titles, render=render)
        except MonitorError as error:
            self.notes.append(f"{url} could not be {'rendered' if render else 'read'}: {error}.")
            return None

    async def added_by(
        self, pagination: Pagination, url: str, titles: Sequence[TitleFilter]
    ) -> list[Headline]:
        """The stories that one click on the pagination's button, or one scroll, adds to the rendered page."""
        if not self.may_render:
            return []
        try:
            first, *later = await self._pages(url, titles, pagination=pagination)
        except MonitorError as error:
            what, action = (f"`{pagination.more}`", "clicked") if pagination.more else (url, "scrolled")
            self.notes.append(f"{what} could not be {action}: {error}.")
            return []
        seen = {headline.url for headline in first.headlines()}
        return [headline for page in later for headline in page.headlines() if headline.url not in seen]

    async def _pages(
        self,
        url: str,
        titles: Sequence[TitleFilter],
        *,
        render: bool = False,
        pagination: Pagination | None = None,
    ) -> list[Listing]:
        """The page, and what a pagination in the browser makes of it in one step."""
        rules = {"filters": Filters(title=tuple(titles)), "pagination": pagination}
        history = CrawlHistory()
        history.crawl_state = CrawlState(sources={url: SourceState(needs_browser=render)})
        downloader = ListingDownloader(self._config.model_copy(update=rules), self._fetcher, history)
        async with aclosing(downloader.pages(url, url, None)) as responses:
            pages = [await anext(responses), await anext(responses, None)]
        self.notes += [finding.message for finding in downloader.findings]
        return [page.listing for page in pages if page]

    async def articles(self, urls: Sequence[str], filters: Filters | None = None) -> list[list[Html]]:
        """The pages of each article that could be read."""
        config = self._config.model_copy(update={"filters": filters or Filters(), "fields": {}})
        downloader = ArticleDownloader(config, self._fetcher)
        slots = asyncio.Semaphore(config.fetch.concurrency)
        failures: dict[str, list[str]] = {}

        async def read(url: str) -> list[Html]:
            try:
                async with slots:
                    return (await downloader.read(url)).pages
            except MonitorError as error:
                failures.setdefault(str(error), []).append(url)
                return []

        found = await asyncio.gather(*map(read, urls))
        for cause, failed in failures.items():
            others = f" and {len(failed) - 1} more" if failed[1:] else ""
            self.notes.append(f"{failed[0]}{others} could not be sampled: {cause}.")
        return list(filter(None, found))


def urls_to_sample(headlines: Sequence[Headline], limit: int) -> list[str]:
    """Up to `limit` URLs, spread over the listing. Galleries are rare, so likely ones get up to half."""
    titles = {headline.url: headline.title for headline in headlines if not headline.excluded}
    chosen = [url for url, title in titles.items() if SUGGESTS_GALLERY.search(f"{url} {title}")][: limit // 2]
    others = [url for url in titles if url not in chosen]
    count = min(len(others), limit - len(chosen))
    return chosen + [others[index * len(others) // count] for index in range(count)]
