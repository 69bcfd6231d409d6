"""Requests the few pages that a draft or a repair needs. Only the listing is indispensable."""

import asyncio
import re
from collections.abc import Sequence

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.listing.auto.classify import story_links
from airflow_provider_monitor.extract.listing.feeds import read_feed
from airflow_provider_monitor.extract.response.block_page import block_page_of
from airflow_provider_monitor.extract.response.needs_browser import has_scripts
from airflow_provider_monitor.fetch.fetcher import Fetcher, Rendering
from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.pipeline.articles.downloader import ArticleDownloader, ArticlePages

_FEW_STORIES = 4  # a page that scripts fill often comes with a teaser or two of its own
_PROMISES_PICTURES = re.compile(
    r"galler|galeri|slideshow|diaporama|(?<![a-z])(?:photos?|fotos?|pictures|images|imagenes|bilder)",
    re.IGNORECASE,
)


class SiteProbe:
    def __init__(self, config: SectionConfig, fetcher: Fetcher, notes: list[str]) -> None:
        self._config, self._fetcher, self._notes = config, fetcher, notes
        self.may_render = config.fetch.strategy != "http"
        self.plain: Html | None = None
        """The listing as the server sent it."""

    async def listing(self, url: str, hint: str | None) -> Html:
        """Over HTTP, or in the browser if that shows more. A wall is reported and not got round."""
        if self._config.fetch.strategy == "browser":
            return self._unless_walled(await self._render(url, hint), hint)
        self.plain = plain = self._unless_walled(Html(await self._fetcher.get(url, Role.LISTING)), hint)
        if read_feed(plain.page, self._config) or not has_scripts(plain):
            return plain
        count = _stories(plain, hint)
        rendered = await self.rendered(url, hint) if count < _FEW_STORIES else None
        return rendered if rendered and _stories(rendered, hint) > count else plain

    async def rendered(self, url: str, hint: str | None = None) -> Html | None:
        try:
            return await self._render(url, hint) if self.may_render else None
        except MonitorError as error:
            self._notes.append(f"{url} could not be rendered: {error}.")
            return None

    async def later_page(self, url: str, *, rendered: bool) -> Html | None:
        try:
            return (
                await self._render(url, None)
                if rendered
                else Html(await self._fetcher.get(url, Role.LISTING))
            )
        except MonitorError as error:
            self._notes.append(f"The next page, {url}, could not be read: {error}.")
            return None

    async def after_click(self, url: str, button: str) -> Html | None:
        try:
            async with self._open(url, None) as tab, self._fetcher.slot(url):
                page = await tab.click(button)
        except MonitorError as error:
            self._notes.append(f"`{button}` could not be clicked: {error}.")
            return None
        return Html(page) if page else None

    async def articles(self, urls: Sequence[str], config: SectionConfig | None = None) -> list[ArticlePages]:
        """Those that could be read, each with its later pages."""
        rules = config or self._config
        reader = ArticleDownloader(rules, self._fetcher)
        turns = asyncio.Semaphore(rules.fetch.concurrency)
        failures: dict[str, list[str]] = {}

        async def read(url: str) -> ArticlePages | None:
            try:
                async with turns:
                    return await reader.read(url)
            except MonitorError as error:
                failures.setdefault(str(error), []).append(url)
                return None

        found = await asyncio.gather(*map(read, urls))
        for cause, failed in failures.items():
            others = f" and {len(failed) - 1} more" if failed[1:] else ""
            self._notes.append(f"{failed[0]}{others} could not be sampled: {cause}.")
        return list(filter(None, found))

    def _unless_walled(self, html: Html, hint: str | None) -> Html:
        if (
            not read_feed(html.page, self._config)
            and (wall := block_page_of(html))
            and _stories(html, hint) < _FEW_STORIES
        ):
            raise wall.error()
        return html

    async def _render(self, url: str, hint: str | None) -> Html:
        async with self._open(url, hint) as tab:
            return Html(tab.page)

    def _open(self, url: str, hint: str | None) -> Rendering:
        return self._fetcher.render(url, Role.LISTING, lambda page: _stories(Html(page), hint) > 1)


def worth_sampling(headlines: Sequence[Headline], limit: int) -> list[str]:
    """Galleries are rare, so stories that promise pictures get up to half the places. The rest are spread."""
    titles = {headline.url: headline.title for headline in headlines if not headline.excluded}
    promising = [url for url, title in titles.items() if _PROMISES_PICTURES.search(f"{url} {title}")]
    chosen = promising[: limit // 2]
    others = [url for url in titles if url not in chosen]
    places = min(len(others), limit - len(chosen))
    return chosen + [others[place * len(others) // places] for place in range(places)]


def _stories(html: Html, hint: str | None) -> int:
    return len(select(hint, html.root) if hint else {link.url for link in story_links(html)})
