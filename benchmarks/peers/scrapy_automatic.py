"""Scrapy with trafilatura in its fast mode, on the tree that Scrapy has parsed."""

from job import LINKS
from scrapy import Spider
from scrapy_setup import crawl
from trafilatura import bare_extraction


class News(Spider):
    def parse(self, response):
        yield from response.follow_all(css=LINKS, callback=self.article)

    def article(self, response):
        found = bare_extraction(
            response.selector.root, url=response.url, fast=True, with_metadata=True, include_comments=False
        )
        fields = found.as_dict() if found else {}
        yield {
            "url": response.url,
            "title": fields.get("title"),
            "text": fields.get("text"),
            "published": fields.get("date"),
            "authors": fields["author"].split("; ") if fields.get("author") else [],
            "image": fields.get("image"),
        }


crawl(News)
