"""Proposes a config in which the rules that a redesign broke are mended."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from airflow_provider_monitor.capture.repair.articles import ArticleRepair
from airflow_provider_monitor.capture.repair.copies import ArticleCopies
from airflow_provider_monitor.capture.repair.fields import FieldRepair
from airflow_provider_monitor.capture.repair.listing import ListingRepair
from airflow_provider_monitor.capture.repair.patch import ConfigPatch
from airflow_provider_monitor.capture.samples import SamplePages, stored_samples
from airflow_provider_monitor.capture.site_probe import SiteProbe, worth_sampling
from airflow_provider_monitor.capture.yaml_edit.edit import edited
from airflow_provider_monitor.config.filters import Filters, TitleFilter
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import locate
from airflow_provider_monitor.extract.listing.listing import Listing
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import FetchError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.pipeline.commands.preview import preview_site
from airflow_provider_monitor.store.archive import Archive
from airflow_provider_monitor.store.store import Store

_TOP_STORIES = 6
_OTHER_STORIES = 10
_READ_AGAIN = 3
_LISTING_PAGES = 2


@dataclass(frozen=True)
class Repair:
    text: str
    """The section's whole file."""
    evidence: list[str]
    """Plain sentences. They may quote the site."""
    changed: bool
    has_failed: bool = False
    """Something is broken for which there is no proposal."""
    warnings: tuple[str, ...] = ()
    """What could not be checked. These sentences also end the evidence."""


def propose_repair(section: Section, store: Store, archive: Archive) -> Repair:
    """From stored pages alone. It requests nothing and stores nothing."""
    return repair_from(section, stored_samples(section, store, archive))


def repair_from(section: Section, pages: SamplePages) -> Repair:
    if not (pages.listings or pages.articles):
        return Repair(section.source, [f"There is no page of {section.id} to judge by."], changed=False)
    mending = ConfigPatch()
    ListingRepair(section, pages.listings, pages.memory, mending).mend()
    titles = cast("Sequence[TitleFilter]", mending.changes.get(("filters", "title"), section.filters.title))
    copies = ArticleCopies(section, pages, titles)
    ArticleRepair(section, copies, mending).mend()
    for name in section.fields:
        FieldRepair(name, section, copies, mending).mend()
    tried = f"{len(pages.listings)} listing pages and {len(copies.today)} articles"
    return Repair(
        text=edited(section, mending.changes).source,
        evidence=[*mending.evidence, *mending.warnings] or [f"Nothing is broken on {tried}."],
        changed=bool(mending.changes),
        has_failed=mending.has_failed,
        warnings=tuple(mending.warnings),
    )


def live_samples(section: Section, stored: SamplePages, notes: list[str]) -> SamplePages:
    """It waits for no selector of the section's articles, since any of them may be broken."""
    pagination = section.pagination and section.pagination.model_copy(update={"max_pages": _LISTING_PAGES})
    fetch = section.fetch.model_copy(update={"wait_for": None})
    preview = preview_site(section.model_copy(update={"pagination": pagination, "fetch": fetch}))
    if not preview.results:
        raise FetchError(" ".join(finding.message for finding in preview.findings))
    listings = [Html(result.page, section.encoding) for result in preview.results]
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
    for name, rule in section.fields.items():
        copies = (html.url for html in stored.articles if locate(rule, html))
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
