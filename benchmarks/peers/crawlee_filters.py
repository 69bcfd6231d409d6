"""Crawlee with CSS selectors."""

from crawlee.crawlers import ParselCrawler
from crawlee_setup import crawl
from job import document


async def read_article(context):
    return document(context.request.url, context.selector)


crawl(ParselCrawler, read_article)
