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
from airflow_provider_monitor.extract.fields.dates import machine_date

_OWN_WRAPPERS = 3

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


def picture_of(declared: StructuredData, body: Body) -> str | None:
    """The one that the page offers for sharing, else the article's first."""
    return next(filter(None, _pictures(declared, body)), None)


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
    """An advert's or a teaser's picture changes from one visit to the next."""
    holders = [image, *image.iterancestors()]
    if not skipped.isdisjoint(holders) or any(map(is_boilerplate, holders[:_OWN_WRAPPERS])):
        return False
    return all(is_image_file(holder.get("href", "")) for holder in holders if holder.tag == "a")


def media_of(declared: StructuredData, headline: Element | None) -> tuple[str, ...]:
    """The addresses or ids of the article's players, pictures and attached files."""
    holders = () if headline is None else headline.iterancestors("article", "main")
    scope = next(iter(holders), None)
    stated = [
        *declared.meta("og:video", "og:video:url", "og:audio", "twitter:player"),
        *declared.texts("embedUrl"),
    ]
    found = [
        *stated,
        *declared.texts("contentUrl"),
        *_shown(declared.html.root if scope is None else scope, scope is not None),
    ]
    scripted = _PLAYER_IDS(declared.html.root if scope is None else scope)
    return tuple(dict.fromkeys([*filter(None, map(declared.html.resolve, found)), *scripted]))[:_MOST_MEDIA]


def is_live(declared: StructuredData, zone: str, now: datetime) -> bool:
    """Whether it is a live blog that has not ended."""
    if not ("LiveBlogPosting" in declared.values("@type") or _LIVE_ADDRESS.search(declared.html.url)):
        return False
    ends_at = machine_date(next(declared.texts("coverageEndTime"), ""), zone)
    return not ends_at or ends_at > now


def _shown(scope: Element, is_article: bool) -> Iterator[str | None]:
    """Outside an article, a picture or a frame may as well be a logo or an advert."""
    for element in scope.iter(*_PLAYERS, "img") if is_article else scope.iter("video", "audio", "source"):
        yield element.get("data-src") or element.get("src") or element.get("data") or element.get("poster")
    yield from (
        href for link in scope.iter("a") if _ATTACHMENT.search(href := link.get("href", "")) and is_article
    )
