"""Reads feeds and sitemaps as listings."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, partial

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import Match
from airflow_provider_monitor.extract.fields.dates import latest_date, parse_date
from airflow_provider_monitor.extract.listing.feed_entries import (
    JSON_FEED_TYPE,
    Channel,
    entry_links,
    json_channel,
    resolve_link,
    xml_channel,
)
from airflow_provider_monitor.extract.listing.feed_markup import feed_markup, unpacked
from airflow_provider_monitor.extract.listing.sitemaps import SitemapEntry, sitemap_entries
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.page import Page

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml", JSON_FEED_TYPE)
_YEARS_OF_THE_EPOCH = (1969, 1970)  # templates print a missing date as 1 January 1970, in any zone

_DateReader = Callable[..., datetime | None]


@dataclass
class Feed:
    """What a feed, a sitemap or a sitemap index points to."""

    headlines: list[Headline] = field(default_factory=list)
    sitemaps: list[tuple[str, datetime | None]] = field(default_factory=list)
    """An index's sitemaps, each with the latest time at which it may have changed."""
    next: str | None = None
    """The feed's next page."""
    unlinked: list[str] = field(default_factory=list)
    """The entries that cannot be collected because they have no web address, by their titles or ids."""


def read_feed(page: Page, config: SectionConfig) -> Feed | None:
    """Reads a feed or a sitemap, and raises ExtractionError if it is incomplete. None for a web page."""
    page = unpacked(page)
    markup = feed_markup(page, config.encoding)
    date = cache(partial(_date, page, config))  # a sitemap may repeat one date thousands of times
    if markup and markup.is_sitemap:
        feed = _from_sitemap(sitemap_entries(markup), page.url, date)
    elif channel := xml_channel(markup, page.url) if markup else json_channel(page, config):
        feed = _from_channel(channel, date)
    else:
        return None
    if feed.unlinked and not (feed.headlines or feed.sitemaps):
        raise ExtractionError(f"none of the feed's {len(feed.unlinked)} entries has a web address")
    return feed


def advertised_feeds(html: Html) -> list[str]:
    """The feeds that a page names in its `link` elements."""
    urls = (html.resolve(link.get("href")) for link in html.root.iter("link") if _names_feed(link))
    return list(dict.fromkeys(filter(None, urls)))


def _names_feed(link: Element) -> bool:
    kind = link.get("type", "").partition(";")[0].strip().lower()
    # JSON Feed 1.0 has no type of its own, and sites name their APIs as `application/json` too.
    is_json_feed = kind == "application/json" and "feed" in f"{link.get('title')} {link.get('href')}".lower()
    relations = link.get("rel", "alternate").lower().split()
    return (kind in _FEED_TYPES or is_json_feed) and "alternate" in relations


def _date(
    page: Page, config: SectionConfig, read: _DateReader, text: str, own: str | None = None
) -> datetime | None:
    """The date that `read` finds in the text. `own` is the language that the feed declares."""
    own = own or page.headers.get("content-language", "").partition(",")[0]
    # Templates declare English on any site, so the section's language precedes it.
    pair = (config.language, own) if own.lower().startswith("en") else (own, config.language)
    languages: list[str | None] = [*dict.fromkeys(filter(None, pair))] or [None]
    readings = (read(text, zone=config.timezone, language=each, now=page.fetched_at) for each in languages)
    moment = next(filter(None, readings), None)
    return None if moment and moment.year in _YEARS_OF_THE_EPOCH else moment


def _from_sitemap(entries: list[SitemapEntry], base: str, date: _DateReader) -> Feed:
    feed = Feed()
    for is_sitemap, location, values in entries:
        modified = date(latest_date, values.get("lastmod", ""))
        title = Match(source=values["news/title"]).line() if values.get("news/title") else None
        if (url := resolve_link(location, base)) is None:
            feed.unlinked.append(title or location.strip() or "an entry with no `loc`")
        elif is_sitemap:
            feed.sitemaps.append((url, modified))
        else:
            published = date(parse_date, values.get("news/publication_date", ""))
            image = resolve_link(values.get("image/loc"), base)
            headline = Headline(url=url, title=title, date=published, image=image, modified=modified)
            feed.headlines.append(headline)
    return feed


def _from_channel(channel: Channel, date: _DateReader) -> Feed:
    uses = Counter(entry.id for entry in channel.entries)
    headlines = [
        Headline(
            url=url,
            title=entry.title,
            subtitle=entry.subtitle,
            date=date(parse_date, entry.published, entry.language),
            image=entry.image,
            modified=date(latest_date, entry.updated, entry.language),
            fragments=(entry.fragment,) if entry.fragment else (),
            feed_id=entry.id if entry.id and uses[entry.id] == 1 else None,
        )
        for url, entry in entry_links(channel)
    ]
    unlinked = [each.title or each.id or "an untitled entry" for each in channel.entries if not each.urls]
    return Feed(headlines, next=channel.next, unlinked=unlinked)
