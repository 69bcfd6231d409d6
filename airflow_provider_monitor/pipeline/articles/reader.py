"""Gets all the pages of one article: over HTTP or in the browser, with its later pages and slides."""

from collections import deque
from dataclasses import dataclass, replace

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.needs import Need, has_body, is_ready, need_of, slide_count
from airflow_provider_monitor.extract.obstacles import obstacle
from airflow_provider_monitor.extract.paging import next_article_page, next_slide_pages
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import (
    BlockedError,
    ExtractionError,
    FetchError,
    MonitorError,
)
from airflow_provider_monitor.model.page import Page, Role
from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.pipeline.threads import in_reader

MAX_ARTICLE_PAGES = 50
MAX_SLIDES = 200
_ENOUGH_TO_KNOW = 3


@dataclass
class Article:
    pages: list[Html]
    shortfall: str | None = None
    """Why some of it is missing."""


class ArticleReader:
    def __init__(self, config: SectionConfig, fetcher: Fetcher) -> None:
        self._config = config
        self._fetcher = fetcher
        self._strategy = config.fetch.strategy
        self._browser_helped = 0
        self._browser_in_vain = 0

    @property
    def needs_browser(self) -> bool:
        """Whether enough articles in a row needed it that plain requests are a waste."""
        return self._browser_helped >= _ENOUGH_TO_KNOW

    async def read(self, url: str, copy: Page | None = None) -> Article:
        """`copy` is the first page, if another section or run has just fetched it."""
        if (self._strategy == "browser" or self.needs_browser) and not (copy and copy.rendered):
            article = await self._render(url)
        else:
            article = await self._plain_first(
                url, self._html(copy or await self._fetcher.get(url, Role.ARTICLE))
            )
        try:
            await self._add_later_pages(article)
        except (FetchError, ExtractionError) as error:
            article.shortfall = f"a later page could not be read: {error}"
        return article

    async def _plain_first(self, url: str, plain: Html) -> Article:
        need = await in_reader(self._examine, plain)
        if need is None or (need == Need.BODY and self._browser_in_vain >= _ENOUGH_TO_KNOW):
            self._browser_helped = self._browser_helped if self.needs_browser else 0
            return Article([plain])
        try:
            rendered = await self._render(url)
        except MonitorError as error:
            if need in (Need.EVERYTHING, Need.CONSENT):
                raise FetchError(f"it needs the browser: {error}") from error
            return Article([plain], None if need == Need.BODY else f"its gallery needs the browser: {error}")
        if need == Need.BODY and not has_body(rendered.pages[0], self._config):
            self._browser_in_vain += 1
            return Article([plain])
        self._browser_helped += need in (Need.EVERYTHING, Need.BODY, Need.CONSENT)
        return rendered

    def _examine(self, html: Html) -> Need | None:
        """Raises if the page is no article. Else says what, if anything, it needs a browser for."""
        _require_web_page(html.page)
        may_render = self._strategy != "http"
        if wall := obstacle(html):
            if (
                may_render
                and self._config.fetch.consent
                and wall.startswith("consent wall")
                and not html.page.rendered
            ):
                return Need.CONSENT
            raise FetchError(wall) if wall.startswith("soft 404") else BlockedError(wall)
        if self._is_sent_to_listing(html.page):
            raise FetchError("soft 404: redirected to the section's listing")
        if _is_blank(html):
            raise FetchError("the page is empty")
        return need_of(html, self._config) if may_render else None

    def _is_sent_to_listing(self, page: Page) -> bool:
        if page.requested_url in (None, page.url):
            return False
        listings = LinkPool(self._config.url)
        return page.url in listings and page.requested_url not in listings

    async def _render(self, url: str, role: Role = Role.ARTICLE) -> Article:
        async with self._fetcher.render(
            url, role, lambda page: is_ready(self._html(page), self._config)
        ) as tab:
            article = Article([self._html(tab.page)])
            self._examine(article.pages[0])
            for button in dict.fromkeys(rule.click for rule in self._config.filters.gallery if rule.click):
                idle = 0  # a slider may show an advert between slides, or go round for ever
                while (
                    idle < _ENOUGH_TO_KNOW
                    and len(article.pages) <= MAX_SLIDES
                    and (page := await tab.click(button))
                ):
                    state = self._html(replace(page, role=Role.SLIDE))
                    is_new = slide_count([*article.pages, state], self._config) > slide_count(
                        article.pages, self._config
                    )
                    article.pages += [state] if is_new else []
                    idle = 0 if is_new else idle + 1
        if len(article.pages) > MAX_SLIDES:
            article.shortfall = f"its gallery has more than {MAX_SLIDES} slides"
        return article

    async def _add_later_pages(self, article: Article) -> None:
        first = latest = article.pages[0]
        seen = LinkPool([first.url, first.page.requested_url or first.url])
        for number in range(2, MAX_ARTICLE_PAGES + 2):
            url = next_article_page(latest, first.url, number, self._config)
            if not url or not seen.add(url):
                break
            if number > MAX_ARTICLE_PAGES:
                raise ExtractionError(f"the article has more than {MAX_ARTICLE_PAGES} pages")
            latest = await self._later_page(url, Role.CONTINUATION, first)
            if latest.url != url and not seen.add(latest.url):
                break  # past its end, a site may redirect to the first page
            article.pages.append(latest)
        unread = deque(url for html in article.pages for url in next_slide_pages(html, self._config))
        while unread:
            if seen.add(url := unread.popleft()):
                if len(article.pages) > MAX_SLIDES:
                    raise ExtractionError(f"the gallery has more than {MAX_SLIDES} slides")
                article.pages.append(await self._later_page(url, Role.SLIDE, first))
                unread += next_slide_pages(article.pages[-1], self._config)

    async def _later_page(self, url: str, role: Role, first: Html) -> Html:
        if first.page.rendered:
            return (await self._render(url, role)).pages[0]
        html = self._html(await self._fetcher.get(url, role))
        if wall := obstacle(html):
            raise BlockedError(wall)
        return html

    def _html(self, page: Page) -> Html:
        return Html(page, self._config.encoding)


def _is_blank(html: Html) -> bool:
    """Only the frame of a page, as a server sends when its template fails."""
    shown = html.root.iter("img", "video", "audio", "iframe", "embed", "object", "script", "h1", "p")
    return next(shown, None) is None and not html.root.text_content().strip()


def _require_web_page(page: Page) -> None:
    if not page.body or page.body.isspace():
        raise FetchError("the page is empty")
    is_text = any(word in page.media_type for word in ("text/", "html", "xml", "json")) or not page.media_type
    if page.body.startswith(b"%PDF") or not (is_text or page.body[:100].lstrip().startswith(b"<")):
        raise ExtractionError(f"it is {page.media_type or 'a PDF'}, not a web page")
