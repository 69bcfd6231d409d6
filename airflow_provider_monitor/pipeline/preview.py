"""A section's rules on a listing or an article, with nothing stored."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.listing import Listing, merge_headlines
from airflow_provider_monitor.extract.obstacles import block_page_of
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import Finding
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.poll import ListingPage, SourceState
from airflow_provider_monitor.model.story import Article
from airflow_provider_monitor.pipeline.listings.comparison import Comparer
from airflow_provider_monitor.pipeline.listings.visit import ListingResult, Seed
from airflow_provider_monitor.pipeline.listings.watch import check_listings


@dataclass(frozen=True)
class Preview:
    headlines: list[Headline]
    """Excluded ones too, marked so. It shows what the filters do, so it adds no story that they miss."""
    findings: list[Finding]
    visits: list[ListingResult]


def preview_page(config: SectionConfig, page: Page) -> Preview:
    listing, start = Listing(page, config), Seed(page.url, source=page.url)
    compared = Comparer(config, SourceState()).compare(listing)
    return _preview(
        config, [ListingResult.of(listing, ListingPage(url=page.url, place=""), start, compared)], []
    )


def preview_site(config: SectionConfig) -> Preview:
    from airflow_provider_monitor.pipeline.listings.past import CrawlHistory
    from airflow_provider_monitor.pipeline.listings.plan import CrawlPlan
    from airflow_provider_monitor.pipeline.listings.walk import crawl_listings

    walk = asyncio.run(crawl_listings(config, CrawlPlan(config, CrawlHistory()), CrawlHistory()))
    return _preview(config, walk.visits, walk.findings)


def article_in(
    pages: Sequence[Html],
    config: SectionConfig,
    read_ahead: Article | None = None,
    headline: Headline | None = None,
) -> Article:
    """What the content and gallery stages make of an article."""
    from airflow_provider_monitor.extract.article import read_article
    from airflow_provider_monitor.extract.gallery import read_gallery

    if wall := block_page_of(pages[0]):
        raise wall.error()
    return read_gallery(read_ahead or read_article(pages, config, headline), pages, config)


def article_at(url: str, config: SectionConfig) -> Article:
    from airflow_provider_monitor.fetch.fetcher import Fetcher
    from airflow_provider_monitor.pipeline.articles.reader import ArticleDownloader, ArticlePages

    async def read() -> ArticlePages:
        async with Fetcher(config) as fetcher:
            return await ArticleDownloader(config, fetcher).read(url)

    article = asyncio.run(read())
    story = article_in(article.pages, config, article.story)
    if article.shortfall:
        return story.flagged("partial").replace(notes=(*story.notes, article.shortfall))
    return story


def _preview(config: SectionConfig, visits: list[ListingResult], findings: list[Finding]) -> Preview:
    own = (
        Listing(v.page, config).headlines(grouped=True) if v.comparison.missed else v.headlines
        for v in visits
    )
    headlines = merge_headlines(headline for found in own for headline in found)
    return Preview(list(headlines.values()), findings + check_listings(config, visits, {})[0], visits)
