"""Reads the entries of an RSS or Atom feed."""

import io
import re
from collections.abc import Iterator
from typing import Any

from airflow_provider_monitor.extract.feed_entries import Channel, FeedEntry, address, permalink
from airflow_provider_monitor.extract.feed_markup import FeedMarkup
from airflow_provider_monitor.extract.locate import Match
from airflow_provider_monitor.extract.text import clean
from airflow_provider_monitor.model.errors import ExtractionError

_ID_TAG = re.compile(rb"<(guid|id)(?:\s[^<>]*)?(?<!/)>", re.IGNORECASE)


def xml_channel(markup: FeedMarkup, url: str) -> Channel:
    parsed = _parse(markup, url)
    following = (link.get("href") for link in parsed.feed.get("links", ()) if link.get("rel") == "next")
    entries = [_entry(entry, url, parsed.feed.get("language"), markup.kind) for entry in parsed.entries]
    return Channel(entries, address(parsed.feed.get("link"), url), address(next(following, None), url))


def _parse(markup: FeedMarkup, url: str) -> Any:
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
    markup.expect(len(parsed.entries), "item", "entry")
    return parsed


def _entry(entry: Any, url: str, language: str | None, kind: str) -> FeedEntry:
    title, summary = entry.get("title_detail") or {}, entry.get("summary_detail") or {}
    base = summary.get("base") or title.get("base") or url  # feedparser applies it only to links
    links = [link for link in entry.get("links", ()) if link.get("href")]
    alternates = [link for link in links if link.rel == "alternate"]
    # feedparser's own choice is the last one, which may be a translation.
    best: Any = min(alternates, key=lambda link: ("html" not in link.type, "hreflang" in link), default={})
    link, id_ = entry.get("feedburner_origlink") or best.get("href") or "", entry.get("id", "")
    pages = (
        each.href for each in links if each.rel in ("self", "enclosure") and "html" in each.get("type", "")
    )
    addresses = (address(link, base), permalink(id_, base), *(address(page, base) for page in pages))
    # feedparser files RSS's `dc:date` under `updated`. Only in Atom does that mean a change.
    published, updated = entry.get("published") or "", dict.get(entry, "updated") or ""
    return FeedEntry(
        addresses=list(filter(None, addresses)),
        id=id_,
        fragment=link.partition("#")[2],
        title=_text(title),
        subtitle=_text(summary),
        image=address(next(_images(entry), None), base),
        published=published if kind == "feed" else published or updated,
        updated=updated,
        language=entry.get("language") or title.get("language") or language,
    )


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
