"""scrapy-playwright. The listing is plain HTML, so only the articles go through the browser."""

from job import BODY, JOB, LINKS, browser_options, document
from scrapy import Spider
from scrapy_playwright.page import PageMethod
from scrapy_setup import crawl


class News(Spider):
    def parse(self, response):
        for link in response.css(LINKS):
            meta = {"playwright": True, "playwright_page_methods": [PageMethod("wait_for_selector", BODY)]}
            yield response.follow(link, self.article, meta=meta)

    def article(self, response):
        yield document(response.url, response)


crawl(
    News,
    DOWNLOAD_HANDLERS={"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
    PLAYWRIGHT_LAUNCH_OPTIONS=browser_options(),
    PLAYWRIGHT_MAX_PAGES_PER_CONTEXT=JOB["in_flight"],
    PLAYWRIGHT_PROCESS_REQUEST_HEADERS=None,
)
