"""A section's pages as the site serves them now."""

import asyncio
from collections.abc import Iterator, Sequence

from airflow_provider_monitor.capture.config_edit import edited
from airflow_provider_monitor.capture.mending import ConfigPatch
from airflow_provider_monitor.capture.repair_listing import ListingRepair
from airflow_provider_monitor.capture.scout import SiteProbe, worth_sampling
from airflow_provider_monitor.capture.stored_pages import SamplePages
from airflow_provider_monitor.config.filters import Filters
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.listing import Listing
from airflow_provider_monitor.extract.locate import locate
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import FetchError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.pipeline.preview import preview_site

_TOP_STORIES = 6
_OTHER_STORIES = 10
_READ_AGAIN = 3
_LISTING_PAGES = 2


def live_samples(section: Section, stored: SamplePages, notes: list[str]) -> SamplePages:
    """It waits for no selector of the section's articles, since any of them may be broken."""
    pagination = section.pagination and section.pagination.model_copy(update={"max_pages": _LISTING_PAGES})
    fetch = section.fetch.model_copy(update={"wait_for": None})
    preview = preview_site(section.model_copy(update={"pagination": pagination, "fetch": fetch}))
    if not preview.visits:
        raise FetchError(" ".join(finding.message for finding in preview.findings))
    listings = [Html(visit.page, section.encoding) for visit in preview.visits]
    headlines = _headlines(section, listings, stored)
    urls = [*_newest(headlines), *worth_sampling(headlines, _OTHER_STORIES), *_with_fields(section, stored)]
    return SamplePages(listings, asyncio.run(_articles(section, list(dict.fromkeys(urls)), notes)))


def _headlines(section: Section, listings: list[Html], stored: SamplePages) -> list[Headline]:
    """By mended title filters, since broken ones may still match a sidebar or a menu."""
    mending = ConfigPatch()
    ListingRepair(section, listings + stored.listings, stored.memory, mending).mend()
    mended = edited(section, mending.changes)
    pages = [Listing(html.page, mended) for html in listings]
    return [found for each in pages for found in each.headlines() or each.headlines(each.every_story())]


def _with_fields(section: Section, stored: SamplePages) -> Iterator[str]:
    """For each field, a few stored articles that had a value. Read again, they show where it stands now."""
    for name, field in section.fields.items():
        copies = (html.url for html in stored.articles if locate(field, html))
        documents = (each.url for each in stored.delivered.values() if each.fields.get(name) is not None)
        yield from list(dict.fromkeys([*copies, *documents]))[:_READ_AGAIN]


def _newest(headlines: Sequence[Headline]) -> list[str]:
    """By their dates, else from the top. After a redesign, only these may have the new layout."""
    wanted = [headline for headline in headlines if not headline.excluded]
    wanted.sort(key=lambda headline: -headline.date.timestamp() if headline.date else 0)
    return list(dict.fromkeys(headline.url for headline in wanted))[:_TOP_STORIES]


async def _articles(section: Section, urls: list[str], notes: list[str]) -> list[Html]:
    rules = section.model_copy(update={"filters": Filters(), "fields": {}})
    async with Fetcher(rules) as fetcher:
        return [article.pages[0] for article in await SiteProbe(rules, fetcher, notes).articles(urls)]
