"""What a page shows besides its text, and whether it is still being written."""

import re
from collections.abc import Iterator
from datetime import datetime

from lxml import etree

from airflow_provider_monitor.extract.dates import machine_date
from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.metadata.claims import StructuredData

_PLAYERS = ("video", "audio", "source", "iframe", "embed", "object")
_ATTACHMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|odt|mp[34])(?:\?|$)", re.IGNORECASE)
_LIVE_ADDRESS = re.compile(
    r"[/-](?:live-?(?:blog|ticker|updates)|en-(?:directo?|vivo))(?![a-z])|/(?:live|direct[oa]?|diretta)/"
)
_PLAYER_IDS = etree.XPath(
    ".//@*[starts-with(name(), 'data-') and contains(name(), 'id')]"
    "[contains(name(), 'video') or contains(../@class, 'video') or contains(../@class, 'player')]",
    smart_strings=False,
)
_MOST_MEDIA = 10


def media_of(claims: StructuredData, headline: Element | None) -> tuple[str, ...]:
    """The addresses or ids of the article's players, pictures and attached files."""
    holders = () if headline is None else headline.iterancestors("article", "main")
    scope = next(iter(holders), None)
    stated = [
        *claims.meta("og:video", "og:video:url", "og:audio", "twitter:player"),
        *claims.texts("embedUrl"),
    ]
    found = [
        *stated,
        *claims.texts("contentUrl"),
        *_shown(claims.html.root if scope is None else scope, scope is not None),
    ]
    scripted = _PLAYER_IDS(claims.html.root if scope is None else scope)
    return tuple(dict.fromkeys([*filter(None, map(claims.html.resolve, found)), *scripted]))[:_MOST_MEDIA]


def is_live(claims: StructuredData, zone: str, now: datetime) -> bool:
    """Whether it is a live blog that has not ended."""
    if not ("LiveBlogPosting" in claims.values("@type") or _LIVE_ADDRESS.search(claims.html.url)):
        return False
    ends_at = machine_date(next(claims.texts("coverageEndTime"), ""), zone)
    return not ends_at or ends_at > now


def _shown(scope: Element, is_article: bool) -> Iterator[str | None]:
    """Outside an article, a picture or a frame may as well be a logo or an advert."""
    for element in scope.iter(*_PLAYERS, "img") if is_article else scope.iter("video", "audio", "source"):
        yield element.get("data-src") or element.get("src") or element.get("data") or element.get("poster")
    yield from (
        href for link in scope.iter("a") if _ATTACHMENT.search(href := link.get("href", "")) and is_article
    )
