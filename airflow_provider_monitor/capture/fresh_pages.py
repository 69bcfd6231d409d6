"""A section's pages as the site serves them now."""

import asyncio

from airflow_provider_monitor.capture.scout import Scout, worth_sampling
from airflow_provider_monitor.capture.stored_pages import Pages
from airflow_provider_monitor.config.filters import Filters
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.listing import Listing
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import FetchError
from airflow_provider_monitor.pipeline.preview import preview_site

_ARTICLES = 12
_LISTING_PAGES = 2


def fresh_pages(section: Section, notes: list[str]) -> Pages:
    """It waits for no selector of the section's articles, since any of them may be broken."""
    pagination = section.pagination and section.pagination.model_copy(update={"max_pages": _LISTING_PAGES})
    fetch = section.fetch.model_copy(update={"wait_for": None})
    preview = preview_site(section.model_copy(update={"pagination": pagination, "fetch": fetch}))
    if not preview.visits:
        raise FetchError(" ".join(finding.message for finding in preview.findings))
    listings = [Listing(visit.page, section) for visit in preview.visits]
    headlines = [found for each in listings for found in each.headlines() or each.headlines(falls_back=True)]
    urls = worth_sampling(headlines, _ARTICLES)
    return Pages([listing.html for listing in listings], asyncio.run(_articles(section, urls, notes)))


async def _articles(section: Section, urls: list[str], notes: list[str]) -> list[Html]:
    rules = section.model_copy(update={"filters": Filters(), "fields": {}})
    async with Fetcher(rules) as fetcher:
        return [article.pages[0] for article in await Scout(rules, fetcher, notes).articles(urls)]
