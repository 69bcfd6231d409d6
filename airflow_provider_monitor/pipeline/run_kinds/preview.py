"""Applies a section's rules to a live or saved page, and stores nothing."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.listing.feed_markup import feed_markup
from airflow_provider_monitor.extract.listing.listing import Listing, merge_headlines
from airflow_provider_monitor.extract.response.block_page import block_page_of
from airflow_provider_monitor.model.article import Article
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import Finding
from airflow_provider_monitor.model.page import MAX_LISTING_BYTES, Page, Role
from airflow_provider_monitor.model.poll import ListingPage, SourceState
from airflow_provider_monitor.pipeline.crawl.comparison import FilterChecker
from airflow_provider_monitor.pipeline.crawl.result import ListingResult, Seed
from airflow_provider_monitor.pipeline.health.listings import check_listings

if TYPE_CHECKING:
    from airflow_provider_monitor.pipeline.articles.downloader import ArticlePages

_AS_HTML = "save the page as HTML only"
_OTHER_FORMATS = {
    re.compile(rb"\x1f\x8b"): "is gzipped; unpack it first",
    re.compile(rb"PK\x03\x04"): "is a zip archive; unpack it first",
    re.compile(rb"%PDF-"): f"is a PDF; {_AS_HTML}",
    re.compile(rb"bplist"): f"is a web archive; {_AS_HTML}",
    re.compile(rb"(?i)[\w-]+:[^\0]{,4000}?\ncontent-type: *multipart/related"): f"is MHTML; {_AS_HTML}",
}
_LOCAL_PICTURE = re.compile(rb'(?i)<img [^<>]{,2000}?src="(?:\./)?[^"/]+_files/')


@dataclass(frozen=True)
class Preview:
    headlines: list[Headline]
    """What the filters match, excluded headlines too. Stories that they miss are not added."""
    findings: list[Finding]
    results: list[ListingResult]


def preview_page(config: SectionConfig, page: Page) -> Preview:
    listing, record = Listing(page, config), ListingPage(url=page.url, warc_ref="")
    report = FilterChecker(config, SourceState()).check(listing)
    return _preview(config, [ListingResult.of(listing, record, Seed(page.url, source=page.url), report)], [])


def preview_site(config: SectionConfig) -> Preview:
    from airflow_provider_monitor.pipeline.crawl.crawler import crawl_listings
    from airflow_provider_monitor.pipeline.crawl.history import CrawlHistory
    from airflow_provider_monitor.pipeline.crawl.seeds_and_stop_rules import CrawlPlan

    crawler = crawl_listings(CrawlPlan(config, CrawlHistory()))
    return _preview(config, crawler.results, crawler.findings)


def article_in(pages: Sequence[Html], config: SectionConfig) -> Article:
    """What the content and gallery filters make of an article's pages. No processor runs."""
    return _extract(config.model_copy(update={"processors": ()}), pages)


def preview_article(config: SectionConfig, url: str, saved: Page | None = None) -> Article:
    """The article at `url`, or on a saved copy of its page, as a run would extract it."""
    if saved:
        return _extract(config, [Html(saved, config.encoding)])
    fetched = asyncio.run(_download(config, url))
    article, reason = _extract(config, fetched.pages), fetched.partial_reason
    return article.flagged("partial").replace(notes=(*article.notes, reason)) if reason else article


def saved_page(file: Path, url: str, role: Role, saved_at: datetime | None = None) -> Page:
    """The file as a page fetched at `saved_at`, or else now."""
    page = Page(url, _read_file(file), saved_at or datetime.now(UTC), url, role=role)
    problem = next((problem for start, problem in _OTHER_FORMATS.items() if start.match(page.body)), None)
    if problem and not (role is Role.LISTING and feed_markup(page, None)):  # sites serve sitemaps gzipped
        raise UsageError(f"{file} {problem}")
    return page


def has_local_pictures(page: Page) -> bool:
    """Whether the page points at pictures in a folder beside it, as a browser's "complete" copy does."""
    return bool(_LOCAL_PICTURE.search(page.body))


def _extract(config: SectionConfig, pages: Sequence[Html]) -> Article:
    from airflow_provider_monitor.pipeline.articles.extraction import extract_article

    if block_page := block_page_of(pages[0]):
        raise block_page.error()
    return extract_article(config, pages)


async def _download(config: SectionConfig, url: str) -> "ArticlePages":
    from airflow_provider_monitor.fetch.fetcher import Fetcher
    from airflow_provider_monitor.pipeline.articles.downloader import ArticleDownloader

    named = config.model_copy(update={"url": (url, *config.url)})  # so it may be on a private network
    async with Fetcher(named) as fetcher:
        return await ArticleDownloader(config, fetcher).read(url)


def _preview(config: SectionConfig, results: list[ListingResult], findings: list[Finding]) -> Preview:
    def filtered(result: ListingResult) -> list[Headline]:
        has_others = result.comparison.missed
        return Listing(result.page, config).headlines(grouped=True) if has_others else result.headlines

    headlines = merge_headlines(headline for result in results for headline in filtered(result))
    return Preview(list(headlines.values()), findings + check_listings(config, results, {})[0], results)


def _read_file(file: Path) -> bytes:
    try:
        with file.open("rb") as opened:
            body = opened.read(MAX_LISTING_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}") from None
    if len(body) > MAX_LISTING_BYTES:
        raise UsageError(f"{file} is larger than {MAX_LISTING_BYTES >> 20} MB, the limit for a page")
    if not body.strip():
        raise UsageError(f"{file} is empty")
    return body
