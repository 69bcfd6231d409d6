"""Reads the entries of a JSON Feed, version 1.0 or 1.1."""

import json
import re
from collections.abc import Iterator
from typing import Any

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.feed_entries import Channel, FeedEntry, address, permalink
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.locate import locate
from airflow_provider_monitor.extract.text import clean
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.page import Page

JSON_FEED_TYPE = "application/feed+json"

_OBJECT = re.compile(rb"[\s\0\xef\xbb\xbf\xff\xfe]*\{")  # after a BOM
_VERSION = re.compile(r'"version"\s*:\s*"[^"]{0,20}jsonfeed\.org', re.IGNORECASE)


def json_channel(page: Page, config: SectionConfig) -> Channel | None:
    """None for any other page, and for a JSON Feed that the section reads with its own `json` filters."""
    if not _OBJECT.match(page.body):
        return None
    html = Html(page, config.encoding or "utf-8")
    if not (page.media_type == JSON_FEED_TYPE or _VERSION.search(html.source)):
        return None
    try:
        feed = json.JSONDecoder(strict=False).raw_decode(html.source.lstrip())[0]
    except (ValueError, RecursionError) as error:
        raise ExtractionError(f"the JSON Feed is cut off or broken: {error}") from None
    if any(locate(rule, html) for rule in config.filters.title if rule.jmespath):
        return None
    if not isinstance(items := feed.get("items"), list):
        raise ExtractionError("the JSON Feed has no list of `items`")
    entries = [_entry(item, page.url, _text(feed, "language")) for item in items]
    home, following = (address(_text(feed, key), page.url) for key in ("home_page_url", "next_url"))
    return Channel(entries, home, following)


def _entry(item: Any, base: str, language: str) -> FeedEntry:
    link, external, id_ = (_text(item, key) for key in ("url", "external_url", "id"))
    return FeedEntry(
        addresses=list(filter(None, (address(link, base), address(external, base), permalink(id_, base)))),
        id=id_,
        fragment=(link or external).partition("#")[2],
        title=clean(_text(item, "title")) or None,
        subtitle=clean(_text(item, "summary")) or None,
        image=address(next(filter(None, _images(item)), None), base),
        published=_text(item, "date_published"),
        updated=_text(item, "date_modified"),
        language=_text(item, "language") or language,
    )


def _images(item: Any) -> Iterator[str]:
    yield from (_text(item, "image"), _text(item, "banner_image"))
    attachments = item.get("attachments") if isinstance(item, dict) else None
    for attachment in attachments if isinstance(attachments, list) else ():
        if _text(attachment, "mime_type").startswith("image"):
            yield _text(attachment, "url")


def _text(item: Any, key: str) -> str:
    """Empty for a value that is missing or of the wrong type. Ids and times may be numbers."""
    value = item.get(key) if isinstance(item, dict) else None
    return str(value).encode(errors="replace").decode().strip() if type(value) in (str, int, float) else ""
