"""Scrapy, set up for speed."""

from job import JOB
from scrapy.crawler import AsyncCrawlerProcess

SETTINGS = {
    "CONCURRENT_REQUESTS": JOB["in_flight"],
    "CONCURRENT_REQUESTS_PER_DOMAIN": JOB["in_flight"],
    "DOWNLOAD_DELAY": 0,
    "ROBOTSTXT_OBEY": True,
    "LOG_LEVEL": "ERROR",
    "COOKIES_ENABLED": False,  # handling them may download the list of public suffixes
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "FEEDS": {JOB["output"]: {"format": "jsonlines", "encoding": "utf-8"}},
}


def crawl(spider, **settings):
    process = AsyncCrawlerProcess(SETTINGS | settings)
    process.crawl(spider, name="news", start_urls=JOB["listings"])
    process.start()
