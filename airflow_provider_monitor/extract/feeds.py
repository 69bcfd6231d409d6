"""Reads feeds and sitemaps as listings."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Any

from lxml import etree

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dates import parse_date
from airflow_provider_monitor.extract.feed_markup import FeedMarkup, feed_markup
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.locate import Match
from airflow_provider_monitor.extract.text import clean
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.urls import resolve

_FEED_TYPES = frozenset({"application/rss+xml", "application/atom+xml", "application/rdf+xml"})
_SITEMAP_ENTRIES = {"urlset": "url", "sitemapindex": "sitemap"}
_YEARS_OF_THE_EPOCH = (1969, 1970)  # templates print a missing date as 1 January 1970, in any zone

_DateReader = Callable[[str | None], datetime | None]


@dataclass
class Feed:
    """What a feed, a sitemap or a sitemap index points to."""

    headlines: list[Headline] = field(default_factory=list)
    sitemaps: list[tuple[str, datetime | None]] = field(default_factory=list)
    """An index's sitemaps, each with the time of its last change."""
    modified: dict[str, datetime] = field(default_factory=dict)
    """When each URL last changed, which is not when it was published."""
    next: str | None = None
    """The feed's next page."""


def read_feed(page: Page, config: SectionConfig) -> Feed | None:
    """None for an ordinary web page. A feed that cannot be read to its end is an ExtractionError."""
    if (markup := feed_markup(page, config.encoding)) is None:
        return None

    @cache  # a sitemap repeats a few dates thousands of times
    def date(text: str | None) -> datetime | None:
        moment = parse_date(text or "", zone=config.timezone, language=config.language, now=page.fetched_at)
        return None if moment and moment.year in _YEARS_OF_THE_EPOCH else moment

    read = _read_sitemap if markup.kind in _SITEMAP_ENTRIES else _read_syndication
    return read(markup, page.url, date)


def advertised_feeds(html: Html) -> list[str]:
    """The feeds that a page names in its `link` elements."""
    urls = (
        html.resolve(link.get("href"))
        for link in html.root.iter("link")
        if link.get("type", "").partition(";")[0].strip().lower() in _FEED_TYPES
        and "alternate" in link.get("rel", "alternate").lower().split()
    )
    return list(dict.fromkeys(filter(None, urls)))


def _read_sitemap(markup: FeedMarkup, base: str, date: _DateReader) -> Feed:
    feed = Feed()
    entries = _sitemap_entries(markup)
    for entry in entries:
        if (url := _address(entry.get("loc"), base)) is None:
            continue
        modified = date(entry.get("lastmod"))
        if markup.kind == "sitemapindex":
            feed.sitemaps.append((url, modified))
            continue
        title, published = Match(source=entry.get("news/title")), date(entry.get("news/publication_date"))
        image = _address(entry.get("image/loc"), base)
        feed.headlines.append(
            Headline(url=url, title=title.source and title.line(), date=published, image=image)
        )
        if modified:
            feed.modified[url] = modified
    _expect_links(len(entries), feed)
    return feed


def _sitemap_entries(markup: FeedMarkup) -> list[dict[str, str]]:
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(markup.xml, parser)
    tag = _SITEMAP_ENTRIES[markup.kind]
    entries = [dict(reversed(list(_values(entry)))) for entry in root.iter(f"{{*}}{tag}")]
    if not entries and b"loc>" in markup.xml.lower():
        raise ExtractionError(f"the sitemap has addresses, but not in `{tag}` elements")
    if parser.error_log:
        markup.expect(sum("loc" in entry for entry in entries), tag)
    return entries


def _values(entry: etree._Element) -> Iterator[tuple[str, str]]:
    for child in entry:
        name = _plain_name(child.tag)
        yield name, child.text or ""
        for part in child:
            yield f"{name}/{_plain_name(part.tag)}", part.text or ""


def _plain_name(tag: object) -> str:
    """Sitemaps misspell their namespaces, or use prefixes that they never declare."""
    return str(tag).rpartition("}")[2].rpartition(":")[2]


def _read_syndication(markup: FeedMarkup, base: str, date: _DateReader) -> Feed:
    parsed = _parse_syndication(markup)
    following = (link.get("href") for link in parsed.feed.get("links", ()) if link.get("rel") == "next")
    feed = Feed(next=_address(next(following, None), base))
    for entry in parsed.entries:
        if (url := _link(entry, base, parsed.feed.get("link"))) is None:
            continue
        # feedparser files RSS's `dc:date` under `updated`. Only in Atom does that mean a change.
        published, updated = date(entry.get("published")), date(dict.get(entry, "updated"))
        feed.headlines.append(
            Headline(
                url=url,
                title=_text(entry.get("title_detail")),
                subtitle=_text(entry.get("summary_detail")),
                date=published if markup.kind == "feed" else published or updated,
                image=_address(next(_images(entry), None), base),
            )
        )
        if updated:
            feed.modified[url] = updated
    _expect_links(len(parsed.entries), feed)
    return feed


def _parse_syndication(markup: FeedMarkup) -> Any:
    import feedparser

    try:
        # A stream, because feedparser takes a string for the name of a file or URL to open.
        parsed = feedparser.parse(io.BytesIO(markup.xml), sanitize_html=False, resolve_relative_uris=False)
    except Exception as error:  # its fallback for broken XML fails in many ways of its own
        raise ExtractionError(f"the feed cannot be read: {error!r}") from None
    markup.expect(len(parsed.entries), "item", "entry")
    return parsed


def _link(entry: Any, base: str, home: str | None) -> str | None:
    """A guid never identifies a story, since sites reuse them, but it may be the only address given."""
    links = [link for link in entry.get("links", ()) if link.get("href")]
    alternates = [link for link in links if link.rel == "alternate"]
    # feedparser's own choice is the last one, which may be a translation.
    best: Any = min(alternates, key=lambda link: ("html" not in link.type, "hreflang" in link), default={})
    link = entry.get("feedburner_origlink") or best.get("href")
    guid = entry.get("id", "")
    permalink = resolve(guid, base if guid.startswith("/") else None)
    if link == home and permalink:  # a template's default, which would make one story of them all
        return permalink
    pages = (
        link.href for link in links if link.rel in ("self", "enclosure") and "html" in link.get("type", "")
    )
    return _address(link, base) or permalink or _address(next(pages, None), base)


def _text(detail: Any) -> str | None:
    if not detail:
        return None
    return (clean(detail.value) if detail.type == "text/plain" else Match(source=detail.value).line()) or None


def _images(entry: Any) -> Iterator[str]:
    for media in (*entry.get("media_content", ()), *entry.get("enclosures", ())):
        if (media.get("medium") or media.get("type") or "image").startswith("image"):
            yield media.get("url") or media.get("href")
    yield from (thumbnail.get("url") for thumbnail in entry.get("media_thumbnail", ()))
    if "<img" in (summary := entry.get("summary", "")):
        yield from Match(source=summary).tree.xpath(".//img[not(@width = 1)]/@src")


def _address(reference: str | None, base: str) -> str | None:
    return resolve(reference, base) if reference and not reference.isspace() else None


def _expect_links(entries: int, feed: Feed) -> None:
    if entries and not (feed.headlines or feed.sitemaps):
        raise ExtractionError(f"none of the feed's {entries} entries has a web address")
