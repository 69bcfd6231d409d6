"""What is asked of an article's pages as they come in. It does no I/O, so another process can do it."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from itertools import chain

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.article.article import read_article
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.gallery.gallery import find_slides, slide_matches
from airflow_provider_monitor.extract.response.block_page import block_page_of
from airflow_provider_monitor.extract.response.needs_browser import (
    RenderReason,
    has_body,
    is_ready,
    render_reason,
)
from airflow_provider_monitor.extract.response.pagination import next_article_page, next_slide_pages
from airflow_provider_monitor.model.article import Article, Slide
from airflow_provider_monitor.model.errors import ExtractionError, FetchError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.page import BlockKind, BlockPage, Page
from airflow_provider_monitor.model.pool import LinkPool


def first_look(
    config: SectionConfig, html: Html, headline: Headline | None, overlooked: RenderReason | None
) -> RenderReason | Article | None:
    """What the page needs a browser for, or else its story, unless that goes on in further pages."""
    if (need := examine(config, html)) not in (None, overlooked):
        return need
    return read_ahead(config, [html], headline) if _stands_alone(html, config) else None


def examine(config: SectionConfig, html: Html) -> RenderReason | None:
    """Raises if the page is no article. Else says what, if anything, it needs a browser for."""
    _require_web_page(html.page)
    may_render = config.fetch.strategy != "http"
    if wall := block_page_of(html):
        if may_render and config.fetch.consent and wall.kind is BlockKind.CONSENT and not html.page.rendered:
            return RenderReason.CONSENT
        raise wall.error()
    if _is_sent_to_listing(html.page, config):
        raise BlockPage(BlockKind.MISSING, "redirected to the section's listing").error()
    if _is_blank(html):
        raise FetchError("the page is empty")
    return render_reason(html, config) if may_render else None


def read_ahead(config: SectionConfig, pages: Sequence[Html], headline: Headline | None) -> Article | None:
    """Parsing is most of what an article costs, and its pages are parsed now. The next stages reuse this."""
    with suppress(Exception):  # filter_content then reads it, and reports what went wrong
        article = read_article(pages, config, headline)
        each_page = chain(pages[:1], map(copy, pages[1:]))  # a copy's tree is dropped with it
        found = (slide_matches(rule, html) for html in each_page for rule in config.filters.gallery)
        return article.replace(may_have_gallery=any(found))
    return None


def require_no_obstacle(_: SectionConfig, html: Html) -> None:
    if wall := block_page_of(html):
        raise wall.error()


def shows_body(config: SectionConfig, html: Html) -> bool:
    return has_body(html, config)


def shows_everything(config: SectionConfig, html: Html) -> bool:
    return is_ready(html, config)


def slides_on(config: SectionConfig, html: Html) -> list[Slide]:
    return find_slides([html], config.filters.gallery)


def page_after(config: SectionConfig, html: Html, first_url: str, number: int) -> str | None:
    return next_article_page(html, first_url, number, config)


def slide_pages_after(config: SectionConfig, html: Html) -> list[str]:
    return next_slide_pages(html, config)


def _stands_alone(html: Html, config: SectionConfig) -> bool:
    with suppress(ExtractionError):  # whoever follows the pages meets it again, and reports it
        return not (next_article_page(html, html.url, 2, config) or next_slide_pages(html, config))
    return False


def _is_sent_to_listing(page: Page, config: SectionConfig) -> bool:
    if page.requested_url in (None, page.url):
        return False
    listings = LinkPool(config.url)
    return page.url in listings and page.requested_url not in listings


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
