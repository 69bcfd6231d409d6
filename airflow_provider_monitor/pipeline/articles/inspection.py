"""What the downloader has to know of a page to choose its next request.

`looks_like_single_page` reads only bytes, in the stage's process. The rest parses, in the process pool.
"""

import re
from contextlib import suppress
from html import unescape
from itertools import islice
from typing import NamedTuple

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.gallery.gallery import find_slides
from airflow_provider_monitor.extract.response.block_page import block_page_of
from airflow_provider_monitor.extract.response.needs_browser import (
    RenderReason,
    has_body,
    is_ready,
    render_reason,
)
from airflow_provider_monitor.extract.response.pagination import (
    next_article_page,
    next_slide_pages,
    shared_start,
)
from airflow_provider_monitor.model.article import Slide
from airflow_provider_monitor.model.errors import ExtractionError, FetchError
from airflow_provider_monitor.model.page import BlockKind, BlockPage, Page, Role
from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.model.urls import resolve, url_key

_PARAGRAPH = re.compile(rb"<p[\s>][^<]{80}")
_PLAIN_PARAGRAPHS = 3
_CLASS_OR_ID = re.compile(r"[.#]([\w-]+)")
_LINK_TO_PAGE_TWO = re.compile(rb"""href=["']?([^"'\s>]*[12](?:/|\.[a-z]{3,5})?(?:[?&][^"'\s>]*)?)["'\s>#]""")


class Inspection(NamedTuple):
    render_reason: RenderReason | None
    has_more_pages: bool


def looks_like_single_page(config: SectionConfig, page: Page) -> bool:
    """Whether the bytes alone show an ordinary article on one page. `is_whole_article` must confirm it."""
    has_pager = any(r.next for r in config.filters.content) or any(r.next for r in config.filters.gallery)
    if has_pager or page.requested_url != page.url:
        return False
    if config.fetch.strategy != "http" and not _satisfies_filters(config, page.body):
        return False
    paragraphs = islice(_PARAGRAPH.finditer(page.body), _PLAIN_PARAGRAPHS)
    return len(list(paragraphs)) == _PLAIN_PARAGRAPHS and not _may_have_page_two(page)


def is_whole_article(config: SectionConfig, html: Html) -> bool:
    """Whether the page is the article, and calls for no further request."""
    with suppress(FetchError):
        return not any(inspect(config, html))
    return False


def inspect(config: SectionConfig, html: Html) -> Inspection:
    """What further requests the page calls for. Raises if it is no article."""
    reason = check_article(config, html)
    with suppress(ExtractionError):  # following the pages raises it again, and then it is reported
        further = next_article_page(html, html.url, 2, config) or next_slide_pages(html, config)
        return Inspection(reason, bool(further))
    return Inspection(reason, has_more_pages=True)


def check_article(config: SectionConfig, html: Html) -> RenderReason | None:
    """Why the page needs the browser, if it does. Raises if it is no article."""
    _require_web_page(html.page)
    may_render = config.fetch.strategy != "http"
    if block := block_page_of(html):
        if may_render and config.fetch.consent and block.kind is BlockKind.CONSENT and not html.page.rendered:
            return RenderReason.CONSENT
        raise block.error()
    if _is_sent_to_listing(html.page, config):
        raise BlockPage(BlockKind.MISSING, "redirected to the section's listing").error()
    if _is_blank(html):
        raise FetchError("the page is empty")
    return render_reason(html, config) if may_render else None


def check_later_page(config: SectionConfig, html: Html) -> bool:
    """Whether it continues the article, with a gallery that needs the browser. Raises for a block page."""
    if block := block_page_of(html):
        raise block.error()
    may_render = config.fetch.strategy != "http" and html.page.role is Role.CONTINUATION
    return may_render and render_reason(html, config) is RenderReason.GALLERY


# The pool passes the config first, and these five only adapt functions to that.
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


def _satisfies_filters(config: SectionConfig, body: bytes) -> bool:
    """Whether the page names the classes of a content filter, and no other rule could need the browser."""
    if config.filters.gallery or any(field.required for field in config.fields.values()):
        return False
    names = (_CLASS_OR_ID.findall(rule.css) for rule in config.filters.content if rule.css)
    return not config.filters.content or any(all(name.encode() in body for name in own) for own in names)


def _may_have_page_two(page: Page) -> bool:
    """Whether a link's address is the page's own with more after it, and ends in 1 or 2."""
    own = url_key(page.url)
    start = shared_start(page.url)
    references = (unescape(href.decode(errors="replace")) for href in _LINK_TO_PAGE_TWO.findall(page.body))
    keys = (url_key(url) for reference in references if (url := resolve(reference, page.url)))
    return any(key != own and key.startswith(start) for key in keys)


def _is_sent_to_listing(page: Page, config: SectionConfig) -> bool:
    if page.requested_url in (None, page.url):
        return False
    listings = LinkPool(config.url)
    return page.url in listings and page.requested_url not in listings


def _is_blank(html: Html) -> bool:
    """Whether the page is only an empty frame, as a server sends when its template fails."""
    shown = html.root.iter("img", "video", "audio", "iframe", "embed", "object", "script", "h1", "p")
    return next(shown, None) is None and not html.root.text_content().strip()


def _require_web_page(page: Page) -> None:
    if not page.body or page.body.isspace():
        raise FetchError("the page is empty")
    is_text = any(word in page.media_type for word in ("text/", "html", "xml", "json")) or not page.media_type
    if page.body.startswith(b"%PDF") or not (is_text or page.body[:100].lstrip().startswith(b"<")):
        raise ExtractionError(f"it is {page.media_type or 'a PDF'}, not a web page")
