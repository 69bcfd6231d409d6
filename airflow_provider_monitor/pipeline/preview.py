"""A section's rules on a listing or an article, with nothing stored."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.listing import Listing, merge
from airflow_provider_monitor.extract.obstacles import obstacle
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import Finding
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.poll import ListingPage, SourceMemory
from airflow_provider_monitor.model.story import Story
from airflow_provider_monitor.pipeline.listings.comparison import Comparer
from airflow_provider_monitor.pipeline.listings.visit import Start, Visit
from airflow_provider_monitor.pipeline.listings.watch import review


@dataclass(frozen=True)
class Preview:
    headlines: list[Headline]
    """Excluded ones too, marked so. It shows what the filters do, so it adds no story that they miss."""
    findings: list[Finding]
    visits: list[Visit]


def preview_page(config: SectionConfig, page: Page) -> Preview:
    listing, start = Listing(page, config), Start(page.url, source=page.url)
    compared = Comparer(config, SourceMemory()).compare(listing)
    return _preview(config, [Visit.of(listing, ListingPage(url=page.url, place=""), start, compared)], [])


def preview_site(config: SectionConfig) -> Preview:
    from airflow_provider_monitor.pipeline.listings.past import Past
    from airflow_provider_monitor.pipeline.listings.plan import Plan
    from airflow_provider_monitor.pipeline.listings.walk import walk_listings

    walk = asyncio.run(walk_listings(config, Plan(config, Past()), Past()))
    return _preview(config, walk.visits, walk.findings)


def story_in(
    pages: Sequence[Html],
    config: SectionConfig,
    read_ahead: Story | None = None,
    headline: Headline | None = None,
) -> Story:
    """What the content and gallery stages make of an article."""
    from airflow_provider_monitor.extract.article import read_story
    from airflow_provider_monitor.extract.gallery import read_gallery

    if wall := obstacle(pages[0]):
        raise wall.error()
    return read_gallery(read_ahead or read_story(pages, config, headline), pages, config)


def story_at(url: str, config: SectionConfig) -> Story:
    from airflow_provider_monitor.fetch.fetcher import Fetcher
    from airflow_provider_monitor.pipeline.articles.reader import Article, ArticleReader

    async def read() -> Article:
        async with Fetcher(config) as fetcher:
            return await ArticleReader(config, fetcher).read(url)

    article = asyncio.run(read())
    story = story_in(article.pages, config, article.story)
    if article.shortfall:
        return story.flagged("partial").but(notes=(*story.notes, article.shortfall))
    return story


def _preview(config: SectionConfig, visits: list[Visit], findings: list[Finding]) -> Preview:
    own = (
        Listing(v.page, config).headlines(grouped=True) if v.comparison.missed else v.headlines
        for v in visits
    )
    headlines = merge(headline for found in own for headline in found)
    return Preview(list(headlines.values()), findings + review(config, visits, {})[0], visits)
