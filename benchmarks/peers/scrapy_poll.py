"""Scrapy reads one listing, and adds to its output the links that are not there yet."""

import json
from pathlib import Path

from job import JOB, LINKS
from scrapy import Spider
from scrapy_setup import crawl

OUTPUT = Path(JOB["output"])


class News(Spider):
    def parse(self, response):
        with OUTPUT.open("a+") as output:
            output.seek(0)
            seen = {json.loads(line)["url"] for line in output}
            found = set(map(response.urljoin, response.css(f"{LINKS}::attr(href)").getall()))
            output.writelines(json.dumps({"url": url}) + "\n" for url in found - seen)


crawl(News, FEEDS={})
