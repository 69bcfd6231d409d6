"""Requests the few pages that a draft or a repair needs, through the downloaders that a run uses."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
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
    """Only `first_page` raises. Any other page that fails is left out, and `notes` gets the reason."""

    def __init__(self, config: SectionConfig, fetcher: Fetcher, notes: list[str]) -> None:
        self._config, self._fetcher, self.notes = config, fetcher, notes
        self.may_render = config.fetch.strategy != "http"

    async def first_page(self, titles: Sequence[TitleFilter]) -> Listing:
        """The listing, as the first run of a section with these title filters would get it."""
        async with aclosing(self._pages(self._config.url[0], titles)) as pages:
            return await anext(pages)

    async def listing(self, url: str, titles: Sequence[TitleFilter], *, render: bool) -> Listing | None:
        """A listing page. With `render`, as a run gets it once it knows that the browser is needed."""
        if render and not self.may_render:
            return None
        try:
            async with aclosing(self._pages(url, titles, render=render)) as pages:
                return await anext(pages)
        except MonitorError as error:
            self.notes.append(f"{url} could not be {'rendered' if render else 'read'}: {error}.")
            return None

    async def after_click(self, titles: Sequence[TitleFilter], button: str) -> Listing | None:
        """The listing after one click on its "load more" button."""
        if not self.may_render:
            return None
        try:
            async with aclosing(self._pages(self._config.url[0], titles, button=button)) as pages:
                await anext(pages)
                return await anext(pages, None)
        except MonitorError as error:
            self.notes.append(f"`{button}` could not be clicked: {error}.")
            return None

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

    async def _pages(
        self, url: str, titles: Sequence[TitleFilter], *, render: bool = False, button: str | None = None
    ) -> AsyncGenerator[Listing]:
        rules = {"filters": Filters(title=tuple(titles)), "pagination": button and Pagination(more=button)}
        history = CrawlHistory()
        history.memory = CrawlState(sources={url: SourceState(needs_browser=render)})
        downloader = ListingDownloader(self._config.model_copy(update=rules), self._fetcher, history)
        async with aclosing(downloader.pages(url, url, None)) as responses:
            async for response in responses:
                self.notes += [finding.message for finding in downloader.findings]
                yield response.listing


def urls_to_sample(headlines: Sequence[Headline], limit: int) -> list[str]:
    """Up to `limit` URLs, spread over the listing. Galleries are rare, so likely ones get up to half."""
    titles = {headline.url: headline.title for headline in headlines if not headline.excluded}
    chosen = [url for url, title in titles.items() if SUGGESTS_GALLERY.search(f"{url} {title}")][: limit // 2]
    others = [url for url in titles if url not in chosen]
    count = min(len(others), limit - len(chosen))
    return chosen + [others[index * len(others) // count] for index in range(count)]
