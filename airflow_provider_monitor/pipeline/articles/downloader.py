"""Downloads all the pages of one article, over HTTP or in the browser, with its later pages and slides.

Only the process pool parses pages, so that its limits hold and this process keeps no trees.
"""

import math
from collections import deque
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.gallery.slide import distinct
from airflow_provider_monitor.extract.response.needs_browser import RenderReason
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import ExtractionError, FetchError, MonitorError
from airflow_provider_monitor.model.page import Page, Role
from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.pipeline.articles import inspection
from airflow_provider_monitor.pipeline.process_pool import InProcessPool, ProcessPool

if TYPE_CHECKING:
    from airflow_provider_monitor.fetch.browser.tab import Tab

MAX_ARTICLE_PAGES = 50
MAX_SLIDES = 200
_ENOUGH_TO_KNOW = 3  # renders or clicks with one result
_ALWAYS_INSPECTED = 20  # pages of each run


@dataclass
class ArticlePages:
    pages: list[Html]
    partial_reason: str | None = None
    """Why some of its pages are missing."""
    needs_inspection: bool = False
    """Whether the page was judged by its bytes alone."""


class ArticleDownloader:
    def __init__(self, config: SectionConfig, fetcher: Fetcher, processes: ProcessPool | None = None) -> None:
        """Without `processes`, pages are parsed in this process, with no limits."""
        self._config = config
        self.fetcher = fetcher
        self.processes = processes or InProcessPool(config)
        self._useful_renders = 0  # in a row
        self._useless_renders = 0
        self._to_inspect = float(_ALWAYS_INSPECTED)  # before any page may be left unparsed

    @property
    def needs_browser(self) -> bool:
        """Whether so many articles in a row needed the browser that plain requests are a waste."""
        return self._useful_renders >= _ENOUGH_TO_KNOW

    async def read(
        self, url: str, copy: Page | None = None, *, may_skip_parsing: bool = False
    ) -> ArticlePages:
        """The article's pages. `copy` is the first one, if the caller has it already.

        With `may_skip_parsing`, a long run on a site that needs no browser leaves ordinary pages unparsed.
        """
        if (self._config.fetch.strategy == "browser" or self.needs_browser) and not (copy and copy.rendered):
            return await self._with_later_pages(await self._render(url))
        plain = self._html(copy or await self.fetcher.get(url, Role.ARTICLE))
        if (
            may_skip_parsing
            and self._to_inspect <= 0
            and inspection.looks_like_single_page(self._config, plain.page)
        ):
            return ArticlePages([plain], needs_inspection=True)
        reason, has_more_pages = await self.processes.call(inspection.inspect, plain)
        if reason and (reason != RenderReason.BODY or self._useless_renders < _ENOUGH_TO_KNOW):
            return await self._with_later_pages(await self._with_browser(url, plain, reason, Role.ARTICLE))
        self._to_inspect -= 1
        if not self.needs_browser:
            self._useful_renders = 0
        article = ArticlePages([plain])
        return await self._with_later_pages(article) if has_more_pages else article

    async def _with_later_pages(self, article: ArticlePages) -> ArticlePages:
        try:
            await self._add_later_pages(article)
        except (FetchError, ExtractionError) as error:
            article.partial_reason = f"a later page could not be read: {error}"
        return article

    async def _with_browser(self, url: str, plain: Html, reason: RenderReason, role: Role) -> ArticlePages:
        """The rendered page, or the plain one if the browser fails or adds nothing and that page will do."""
        is_for_body = reason == RenderReason.BODY
        try:
            rendered = await self._render(url, role)
        except MonitorError as error:
            if reason in (RenderReason.EVERYTHING, RenderReason.CONSENT):
                raise FetchError(f"it needs the browser: {error}") from error
            return ArticlePages([plain], None if is_for_body else f"its gallery needs the browser: {error}")
        if is_for_body and not await self.processes.call(inspection.shows_body, rendered.pages[0]):
            self._useless_renders += 1
            return ArticlePages([plain])
        self._useful_renders += reason != RenderReason.GALLERY
        self._to_inspect = math.inf
        return rendered

    async def _render(self, url: str, role: Role = Role.ARTICLE) -> ArticlePages:
        def is_ready(page: Page) -> bool:  # the tab asks from a thread
            return self.processes.submit(inspection.shows_everything, self._html(page)).result()

        async with self.fetcher.render(url, role, is_ready) as tab:
            article = ArticlePages([self._html(tab.page)])
            await self.processes.call(inspection.check_article, article.pages[0])
            for button in dict.fromkeys(rule.click for rule in self._config.filters.gallery if rule.click):
                await self._click_through(tab, button, article.pages)
        if len(article.pages) > MAX_SLIDES:
            article.partial_reason = f"its gallery has more than {MAX_SLIDES} slides"
        return article

    async def _click_through(self, tab: "Tab", button: str, pages: list[Html]) -> None:
        """Adds each state of the page that shows a new slide."""
        idle = 0  # a slider may show an advert between slides, or go round for ever
        slides = [slide for html in pages for slide in await self.processes.call(inspection.slides_on, html)]
        while idle < _ENOUGH_TO_KNOW and len(pages) <= MAX_SLIDES and (page := await tab.click(button)):
            state = self._html(replace(page, role=Role.SLIDE))
            idle += 1
            with_state = distinct([*slides, *await self.processes.call(inspection.slides_on, state)])
            if len(with_state) > len(distinct(slides)):
                pages.append(state)
                slides, idle = with_state, 0

    async def _add_later_pages(self, article: ArticlePages) -> None:
        first = latest = article.pages[0]
        seen = LinkPool([first.url, first.page.requested_url or first.url])
        for number in range(2, MAX_ARTICLE_PAGES + 2):
            url = await self.processes.call(inspection.page_after, latest, first.url, number)
            if not url or not seen.add(url):
                break
            if number > MAX_ARTICLE_PAGES:
                raise ExtractionError(f"the article has more than {MAX_ARTICLE_PAGES} pages")
            later = await self._later_page(url, Role.CONTINUATION, first)
            latest = later.pages[0]
            if latest.url != url and not seen.add(latest.url):
                break  # past its end, a site may redirect to the first page
            article.pages += later.pages
            article.partial_reason = article.partial_reason or later.partial_reason
        slide_urls = deque[str]()
        for html in article.pages:
            slide_urls += await self.processes.call(inspection.slide_pages_after, html)
        while slide_urls:
            if seen.add(url := slide_urls.popleft()):
                if len(article.pages) > MAX_SLIDES:
                    raise ExtractionError(f"the gallery has more than {MAX_SLIDES} slides")
                article.pages += (await self._later_page(url, Role.SLIDE, first)).pages[:1]
                slide_urls += await self.processes.call(inspection.slide_pages_after, article.pages[-1])

    async def _later_page(self, url: str, role: Role, first: Html) -> ArticlePages:
        """The page, and each further state of its slider."""
        if first.page.rendered:
            return await self._render(url, role)
        plain = self._html(await self.fetcher.get(url, role))
        if await self.processes.call(inspection.check_later_page, plain):
            return await self._with_browser(url, plain, RenderReason.GALLERY, role)
        return ArticlePages([plain])

    def _html(self, page: Page) -> Html:
        return Html(page, self._config.encoding)
