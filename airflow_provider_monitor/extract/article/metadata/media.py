"""An article's main picture and other media, and whether it is a live blog."""

import re
from collections.abc import Iterator
from datetime import datetime

from lxml import etree

from airflow_provider_monitor.extract.article.auto.body import Body
from airflow_provider_monitor.extract.article.metadata.structured_data import StructuredData
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.images import image_of, is_image_file
from airflow_provider_monitor.extract.dom.roles import is_boilerplate
from airflow_provider_monitor.extract.dom.tree import lineage
from airflow_provider_monitor.extract.fields.dates import machine_date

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
_OWN_WRAPPERS = 3  # levels around a picture that may mark it as boilerplate


def picture_of(declared: StructuredData, body: Body) -> str | None:
    """The picture that the page offers for sharing, or else the article's first."""
    return next(filter(None, _pictures(declared, body)), None)


def media_of(declared: StructuredData, headline: Element | None) -> tuple[str, ...]:
    """The addresses or ids of the article's players, pictures and attached files."""
    article = None if headline is None else next(headline.iterancestors("article", "main"), None)
    scope = declared.html.root if article is None else article
    stated = declared.meta("og:video", "og:video:url", "og:audio", "twitter:player")
    shown = _shown(scope, is_article=article is not None)
    found = [*stated, *declared.texts("embedUrl"), *declared.texts("contentUrl"), *shown]
    urls = filter(None, map(declared.html.resolve, found))
    return tuple(dict.fromkeys([*urls, *_PLAYER_IDS(scope)]))[:_MOST_MEDIA]


def is_live(declared: StructuredData, zone: str, now: datetime) -> bool:
    """Whether it is a live blog that has not ended."""
    if not ("LiveBlogPosting" in declared.values("@type") or _LIVE_ADDRESS.search(declared.html.url)):
        return False
    ends_at = machine_date(next(declared.texts("coverageEndTime"), ""), zone)
    return not ends_at or ends_at > now


def _pictures(declared: StructuredData, body: Body) -> Iterator[str | None]:
    html = declared.html
    yield from map(html.resolve, declared.meta("og:image", "og:image:url"))
    yield from map(html.resolve, declared.texts("image", inner="url"))
    yield from map(html.resolve, declared.meta("twitter:image", "twitter:image:src"))
    skipped = set(body.skipped)
    for image in (image for frame in _frames(body) for image in frame.iter("img", "amp-img")):
        if _is_own(image, skipped):
            yield image_of(image, html)


def _frames(body: Body) -> list[Element]:
    """The body's boxes, and the figures of the article around it, in page order."""
    boxes = {next(box.iterancestors("figure"), box): None for box in body.containers}
    article = next((article for box in boxes for article in box.iterancestors("article")), None)
    if article is None:
        return list(boxes)
    figures = set(article.xpath(".//figure[not(ancestor::aside)]"))
    inside = (element for element in article.iter() if element in boxes or element in figures)
    return list(dict.fromkeys([*inside, *boxes]))


def _is_own(image: Element, skipped: set[Element]) -> bool:
    """Whether it is the article's. An advert's or a card's picture changes from one visit to the next."""
    holders = list(lineage(image))
    if not skipped.isdisjoint(holders) or any(map(is_boilerplate, holders[:_OWN_WRAPPERS])):
        return False
    return all(is_image_file(holder.get("href", "")) for holder in holders if holder.tag == "a")


def _shown(scope: Element, is_article: bool) -> Iterator[str | None]:
    """The addresses of media. Outside an article only players count: a picture may be a logo or an advert."""
    for element in scope.iter(*_PLAYERS, "img") if is_article else scope.iter("video", "audio", "source"):
        yield element.get("data-src") or element.get("src") or element.get("data") or element.get("poster")
    if is_article:
        yield from filter(_ATTACHMENT.search, (link.get("href", "") for link in scope.iter("a")))
