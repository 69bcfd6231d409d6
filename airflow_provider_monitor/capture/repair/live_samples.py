"""Fetches today's listing and some of its articles, to try a section's filters on."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace

from airflow_provider_monitor.capture.repair.listing import repair_listing
from airflow_provider_monitor.capture.samples import SamplePages
from airflow_provider_monitor.capture.site_probe import SiteProbe, urls_to_sample
from airflow_provider_monitor.capture.yaml_edit.edit import ConfigPatch, edited
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import locate
from airflow_provider_monitor.extract.listing.listing import Listing
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import FetchError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.pipeline.run_kinds.preview import preview_site

_TOP_STORIES = 6
_OTHER_STORIES = 10
_READ_AGAIN = 3
_LISTING_PAGES = 2


def with_live_samples(section: Section, stored: SamplePages, notes: list[str]) -> SamplePages:
    """Today's pages, then the stored ones. Nothing waits for a selector that may be broken."""
    pagination = section.pagination and section.pagination.model_copy(update={"max_pages": _LISTING_PAGES})
    fetch = section.fetch.model_copy(update={"wait_for": None})
    preview = preview_site(section.model_copy(update={"pagination": pagination, "fetch": fetch}))
    if not preview.results:
        raise FetchError(" ".join(finding.message for finding in preview.findings))
    listings = [Html(result.page, section.encoding) for result in preview.results]
    pages = replace(stored, listings=listings + stored.listings)
    headlines = _headlines(section, listings, pages)
    urls = [*_newest(headlines), *urls_to_sample(headlines, _OTHER_STORIES), *_with_fields(section, stored)]
    articles = asyncio.run(_articles(section, list(dict.fromkeys(urls)), notes))
    return replace(pages, articles=articles + stored.articles)


def _headlines(section: Section, today: list[Html], pages: SamplePages) -> list[Headline]:
    """The headlines that repaired title filters give. Broken ones may still match a sidebar or a menu."""
    patch = ConfigPatch()
    repair_listing(section, pages, patch)
    repaired = edited(section, patch.changes)
    listings = [Listing(html.page, repaired) for html in today]
    return [found for each in listings for found in each.headlines() or each.headlines(each.every_story())]


def _with_fields(section: Section, stored: SamplePages) -> Iterator[str]:
    """For each field, a few stored articles that had a value. Read again, they show where it stands now."""
    for name, rule in section.fields.items():
        copies = (html.url for html in stored.articles if locate(rule, html))
        documents = (each.url for each in stored.delivered.values() if each.fields.get(name) is not None)
        yield from list(dict.fromkeys([*copies, *documents]))[:_READ_AGAIN]


def _newest(headlines: Sequence[Headline]) -> list[str]:
    """The URLs of the newest stories, by date or else from the top. Only these may have a new layout."""
    wanted = [headline for headline in headlines if not headline.excluded]
    wanted.sort(key=lambda headline: -headline.date.timestamp() if headline.date else 0)
    return list(dict.fromkeys(headline.url for headline in wanted))[:_TOP_STORIES]


async def _articles(section: Section, urls: list[str], notes: list[str]) -> list[Html]:
    async with Fetcher(section) as fetcher:
        return [pages[0] for pages in await SiteProbe(section, fetcher, notes).articles(urls)]
