"""Tells from a listing's bytes that its links are the same as at the last poll, so it need not be parsed."""

import asyncio
import hashlib
import re
from collections.abc import Iterable, Sequence
from html import unescape
from typing import Self

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.fetch.fetcher import NOT_MODIFIED, Fetcher
from airflow_provider_monitor.model.errors import FetchError
from airflow_provider_monitor.model.page import Page, Role
from airflow_provider_monitor.model.poll import Validators
from airflow_provider_monitor.model.record import Record
from airflow_provider_monitor.model.urls import resolve, url_key
from airflow_provider_monitor.pipeline.crawl.result import ListingResult
from airflow_provider_monitor.store.store import Store

_HREF = re.compile(rb"""href=("[^"]*|'[^']*|[^\s>]*)""")


class Snapshot(Record):
    """The first page of a listing, as a poll saw it."""

    url: str
    validators: Validators
    by_links: bool
    """Whether the digest is of the page's `href`s alone. Otherwise it is of all its bytes."""
    digest: str

    @classmethod
    def of(cls, result: ListingResult, config: SectionConfig) -> Self:
        record, by_links = result.to_store(), _takes_only_elements(config) and _has_stories_as_hrefs(result)
        validators = Validators() if record.ignores_changes else record.validators
        return cls(
            url=result.url, validators=validators, by_links=by_links, digest=_digest(result.page, by_links)
        )

    def matches(self, page: Page) -> bool:
        return page.status == NOT_MODIFIED or _digest(page, self.by_links) == self.digest


def snapshots_of(results: Sequence[ListingResult], config: SectionConfig) -> tuple[Snapshot, ...]:
    """A snapshot of each first page. None at all if one was rendered, since its bytes say nothing."""
    first_pages = [result for result in results if not result.depth]
    is_rendered = any(result.page.rendered for result in first_pages)
    return () if is_rendered else tuple(Snapshot.of(result, config) for result in first_pages)


def changed_pages(
    snapshots: Sequence[Snapshot], config: SectionConfig, store: Store
) -> dict[str, Page] | None:
    """Requests the pages. None if all are unchanged; otherwise those that came, for a poll to use."""

    async def request() -> list[Page]:
        async with Fetcher(config, store) as fetcher:
            return [await fetcher.get(each.url, Role.LISTING, each.validators or None) for each in snapshots]

    try:
        pages = asyncio.run(request())
    except FetchError:
        return {}  # the poll tries again, and says what is wrong
    if all(map(Snapshot.matches, snapshots, pages)):
        return None
    return {page.requested_url: page for page in pages if page.status != NOT_MODIFIED}


def _takes_only_elements(config: SectionConfig) -> bool:
    """Whether no locator takes links from JSON, the source or another attribute, where none may be today."""
    titles, pools = config.filters.title, (source for each in config.pools.values() for source in each)
    locators = (*titles, *(rule.url for rule in titles if rule.url), *pools)
    return not any(each.regex or each.jmespath or each.attr not in (None, "href") for each in locators)


def _has_stories_as_hrefs(result: ListingResult) -> bool:
    """Whether each story and page that the poll took stands in an `href`, as a new one then will."""
    if result.is_feed or not result.headlines:
        return False
    taken = {url_key(url) for url in (*(each.url for each in result.headlines), *result.linked_pages[1:])}
    return taken <= set(_keys(result.page))


def _keys(page: Page) -> Iterable[str]:
    written = (
        unescape(href.lstrip(b"\"'").decode(errors="replace")) for href in set(_HREF.findall(page.body))
    )
    return (url_key(url) for href in written if (url := resolve(href, page.url)))


def _digest(page: Page, by_links: bool) -> str:
    content = b" ".join(_HREF.findall(page.body)) if by_links else page.body
    return hashlib.sha256(page.url.encode() + b" " + content).hexdigest()[:32]
