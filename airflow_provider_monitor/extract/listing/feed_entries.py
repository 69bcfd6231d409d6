"""Reads the entries of an RSS, Atom or JSON feed, and gives each a link of its own."""

import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import Match, locate
from airflow_provider_monitor.extract.dom.text import clean
from airflow_provider_monitor.extract.listing.feed_markup import FeedMarkup
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.model.urls import resolve, url_key

JSON_FEED_TYPE = "application/feed+json"

_ID_TAG = re.compile(rb"<(guid|id)(?:\s[^<>]*)?(?<!/)>", re.IGNORECASE)
_JSON_OBJECT = re.compile(rb"[\s\0\xef\xbb\xbf\xff\xfe]*\{")  # after a BOM
_JSON_FEED_VERSION = re.compile(r'"version"\s*:\s*"[^"]{0,20}jsonfeed\.org', re.IGNORECASE)


@dataclass(frozen=True)
class FeedEntry:
    """One story of a feed, whatever the format. Its dates are as the feed wrote them."""

    urls: Sequence[str]
    """The URLs that may lead to it, best first."""
    id: str = ""
    fragment: str = ""
    """The place on the page that its link names."""
    title: str | None = None
    subtitle: str | None = None
    image: str | None = None
    published: str = ""
    updated: str = ""
    language: str | None = None

    @property
    def fingerprint(self) -> str:
        """A digest that a repeated entry shares. An id alone is not enough, since sites reuse them."""
        return digest(self.id, self.fragment, self.title)[:12]


@dataclass(frozen=True)
class Channel:
    """A feed's entries, and what it says of itself."""

    entries: Sequence[FeedEntry]
    home: str | None
    """The page that the feed belongs to."""
    next: str | None


def resolve_link(reference: str | None, base: str) -> str | None:
    """The URL of a link in a feed. None for a blank one, which would otherwise lead to the feed itself."""
    return resolve(reference, base) if reference and not reference.isspace() else None


def entry_links(channel: Channel) -> Iterator[tuple[str, FeedEntry]]:
    """The links to collect, in the feed's order.

    Where several entries link to one page, each is collected at another URL of its own. One that has none
    gets the page's URL with `#!` and its fingerprint, so the page is read again for each new entry.
    """
    by_page: dict[str, dict[str, FeedEntry]] = defaultdict(dict)
    for entry in channel.entries:
        if entry.urls:
            by_page[url_key(entry.urls[0])].setdefault(entry.fingerprint, entry)
    distinct = (entry for page in by_page.values() for entry in page.values())
    uses = Counter(key for entry in distinct for key in set(map(url_key, entry.urls)))
    for key, page in by_page.items():
        first, is_home = next(iter(page.values())), key == url_key(channel.home or "")
        own = {name: _own_url(entry, uses) for name, entry in page.items()}
        is_default = is_home or (len(by_page) == 1 and len({entry.title for entry in page.values()}) > 1)
        if not (is_default and all(own.values())):  # only a template's default is surely no story
            yield first.urls[0], first
        for name, entry in page.items():
            if len(page) > 1 or (is_home and own[name]):
                yield own[name] or f"{entry.urls[0]}#!{name}", entry


def xml_channel(markup: FeedMarkup, url: str) -> Channel:
    """Reads an RSS or Atom feed."""
    parsed = _parse_xml(markup, url)
    following = (link.get("href") for link in parsed.feed.get("links", ()) if link.get("rel") == "next")
    entries = [_xml_entry(entry, url, parsed.feed.get("language"), markup.kind) for entry in parsed.entries]
    home = resolve_link(parsed.feed.get("link"), url)
    return Channel(entries, home, resolve_link(next(following, None), url))


def json_channel(page: Page, config: SectionConfig) -> Channel | None:
    """Reads a JSON Feed. None for any other page, and for a feed that the section's `json` filters read."""
    if not _JSON_OBJECT.match(page.body):
        return None
    html = Html(page, config.encoding or "utf-8")
    if not (page.media_type == JSON_FEED_TYPE or _JSON_FEED_VERSION.search(html.source)):
        return None
    try:
        feed = json.JSONDecoder(strict=False).raw_decode(html.source.lstrip())[0]
    except (ValueError, RecursionError) as error:
        raise ExtractionError(f"the JSON Feed is cut off or broken: {error}") from None
    if any(locate(rule, html) for rule in config.filters.title if rule.jmespath):
        return None
    if not isinstance(items := feed.get("items"), list):
        raise ExtractionError("the JSON Feed has no list of `items`")
    entries = [_json_entry(item, page.url, _json_text(feed, "language")) for item in items]
    home, following = (resolve_link(_json_text(feed, key), page.url) for key in ("home_page_url", "next_url"))
    return Channel(entries, home, following)


def _own_url(entry: FeedEntry, uses: Counter[str]) -> str | None:
    """A further URL of the entry that no other entry has."""
    link, *others = entry.urls
    return next((url for url in others if uses[url_key(url)] == 1 and url_key(url) != url_key(link)), None)


def _permalink(id_: str, base: str) -> str | None:
    """The entry's id as a URL, if it is one. `17` is not."""
    return resolve(id_, base if id_.startswith("/") else None)


def _parse_xml(markup: FeedMarkup, url: str) -> Any:
    import feedparser

    xml, headers = markup.xml, {"content-type": "application/xml; charset=utf-8"}
    if b"xml:base" in xml.lower():
        # feedparser needs the feed's address to follow a relative base. It does not join addresses quite as
        # a browser does, so it gets that only here, and it would make an address of an id such as `17`.
        xml, headers["content-location"] = _ID_TAG.sub(rb'<\1 isPermaLink="false">', xml), url
    try:
        # A stream, because feedparser takes a string for the name of a file or URL to open.
        parsed = feedparser.parse(
            io.BytesIO(xml), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    except Exception as error:  # its fallback for broken XML fails in many ways of its own
        raise ExtractionError(f"the feed cannot be read: {error!r}") from None
    markup.check_count(len(parsed.entries), "item", "entry")
    return parsed


def _xml_entry(entry: Any, url: str, language: str | None, kind: str) -> FeedEntry:
    title, summary = entry.get("title_detail") or {}, entry.get("summary_detail") or {}
    base = summary.get("base") or title.get("base") or url  # feedparser applies it only to links
    links = [link for link in entry.get("links", ()) if link.get("href")]
    alternates = [link for link in links if link.rel == "alternate"]
    # feedparser's own choice is the last one, which may be a translation.
    best: Any = min(alternates, key=lambda link: ("html" not in link.type, "hreflang" in link), default={})
    link, id_ = entry.get("feedburner_origlink") or best.get("href") or "", entry.get("id", "")
    pages = (a.href for a in links if a.rel in ("self", "enclosure") and "html" in a.get("type", ""))
    urls = (resolve_link(link, base), _permalink(id_, base), *(resolve_link(page, base) for page in pages))
    # feedparser files RSS's `dc:date` under `updated`. Only in Atom does that mean a change.
    published, updated = entry.get("published") or "", dict.get(entry, "updated") or ""
    return FeedEntry(
        urls=list(filter(None, urls)),
        id=id_,
        fragment=link.partition("#")[2],
        title=_xml_text(title),
        subtitle=_xml_text(summary),
        image=resolve_link(next(_xml_images(entry), None), base),
        published=published if kind == "feed" else published or updated,
        updated=updated,
        language=entry.get("language") or title.get("language") or language,
    )


def _xml_text(detail: Any) -> str | None:
    if not detail:
        return None
    return (clean(detail.value) if detail.type == "text/plain" else Match(source=detail.value).line()) or None


def _xml_images(entry: Any) -> Iterator[str]:
    for media in (*entry.get("media_content", ()), *entry.get("enclosures", ())):
        if (media.get("medium") or media.get("type") or "image").startswith("image"):
            yield media.get("url") or media.get("href")
    yield from (thumbnail.get("url") for thumbnail in entry.get("media_thumbnail", ()))
    if "<img" in (summary := entry.get("summary", "")):
        yield from Match(source=summary).tree.xpath(".//img[not(@width = 1)]/@src")


def _json_entry(item: Any, base: str, language: str) -> FeedEntry:
    link, external, id_ = (_json_text(item, key) for key in ("url", "external_url", "id"))
    urls = (resolve_link(link, base), resolve_link(external, base), _permalink(id_, base))
    return FeedEntry(
        urls=list(filter(None, urls)),
        id=id_,
        fragment=(link or external).partition("#")[2],
        title=clean(_json_text(item, "title")) or None,
        subtitle=clean(_json_text(item, "summary")) or None,
        image=resolve_link(next(filter(None, _json_images(item)), None), base),
        published=_json_text(item, "date_published"),
        updated=_json_text(item, "date_modified"),
        language=_json_text(item, "language") or language,
    )


def _json_images(item: Any) -> Iterator[str]:
    yield from (_json_text(item, "image"), _json_text(item, "banner_image"))
    attachments = item.get("attachments") if isinstance(item, dict) else None
    for attachment in attachments if isinstance(attachments, list) else ():
        if _json_text(attachment, "mime_type").startswith("image"):
            yield _json_text(attachment, "url")


def _json_text(item: Any, key: str) -> str:
    """A string or a number as text, since ids and times may be numbers. Empty for any other value."""
    value = item.get(key) if isinstance(item, dict) else None
    return str(value).encode(errors="replace").decode().strip() if type(value) in (str, int, float) else ""
