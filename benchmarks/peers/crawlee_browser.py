"""Crawlee in the browser, with no disguise to compute."""

from crawlee.crawlers import PlaywrightCrawler
from crawlee_setup import crawl
from job import BODY, browser_options, document
from parsel import Selector


async def read_article(context):
    await context.page.wait_for_selector(BODY)
    return document(context.request.url, Selector(await context.page.content()))


crawl(PlaywrightCrawler, read_article, browser_launch_options=browser_options(), fingerprint_generator=None)
