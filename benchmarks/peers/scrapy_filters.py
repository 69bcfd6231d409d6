"""Scrapy with CSS selectors."""

from job import LINKS, document
from scrapy import Spider
from scrapy_setup import crawl


class News(Spider):
    def parse(self, response):
        yield from response.follow_all(css=LINKS, callback=self.article)

    def article(self, response):
        yield document(response.url, response)


crawl(News)
